use cineflow::{FrequencyFilter, Hilbert, Image, Spectrum, apply};

use super::prelude::*;
use crate::support::cineflow;

fn image(array: &Array) -> Image {
    Image::from_array(array).unwrap()
}

#[test]
fn the_spectrum_matches_numpy() {
    let mut numpy = NumPy::start();
    for (input, axes) in [
        ("sample('u1', 30, 37)", "(0, 1)"),
        ("sample('f4', 9, 8, 3)", "(0, 1)"),
        ("sample('f8', 4, 5, 6)", "(0, 1, 2)"),
    ] {
        let [a] = numpy.given([input]);
        let levels = format!("fft.fftshift(log1p(abs(fft.fftn(a.astype('f8'), axes={axes}))), {axes})");
        numpy.within_l2(&apply(Spectrum::default().normalize(false), image(&a)).unwrap(), &levels, 5e-6);
        numpy.within_l2(
            &apply(Spectrum::default(), image(&a)).unwrap(),
            &format!("{levels} / {levels}.max()"),
            5e-6,
        );
    }
    numpy.same(
        &apply(Spectrum::default(), image(&np::zeros(&[2, 2], DType::U8).unwrap())).unwrap(),
        "zeros((2, 2), 'f4')",
    );
}

#[test]
fn the_frequency_filter_is_butterworths() {
    let mut numpy = NumPy::start();
    let [a, b] = numpy.given([
        "rng.integers(0, 256, (33, 40, 3), 'u1')",
        "hypot(fft.fftfreq(33)[:, None], fft.fftfreq(40))[..., None]",
    ]);
    assert_eq!(b.shape(), [33, 40, 1]);
    let filtered = |gain: &str| format!("fft.ifft2(fft.fft2(a, axes=(0, 1)) * ({gain}), axes=(0, 1)).real");
    let cases = [
        (FrequencyFilter::low_pass(0.1), "1 / (1 + (b / 0.1) ** 4)"),
        (FrequencyFilter::high_pass(0.2).order(1), "1 / (1 + (0.2 / b) ** 2)"),
        (
            FrequencyFilter::band_pass(0.05, 0.3).order(32).keep_mean(true),
            "(b == 0) + 1 / (1 + (0.05 / b) ** 64) / (1 + (b / 0.3) ** 64)",
        ),
    ];
    for (filter, gain) in cases {
        numpy.within_l2(&apply(filter.to(DType::F32), image(&a)).unwrap(), &filtered(gain), 5e-6);
    }
    // A value within 1e-4 of a half could round either way; these have none.
    let rounded = format!("{}.round().clip(0, 255).astype('u1')", filtered("1 / (1 + (0.2 / b) ** 4)"));
    numpy.same(&apply(FrequencyFilter::high_pass(0.2), image(&a)).unwrap(), &rounded);
    let signed = apply(FrequencyFilter::high_pass(0.2).to(DType::F32), image(&a)).unwrap();
    numpy.within_l2(&signed, &filtered("1 / (1 + (0.2 / b) ** 4)"), 5e-6);
    assert_mentions(
        apply(FrequencyFilter::band_pass(0.3, 0.1), image(&a)),
        &["frequency-filter", "`min`", "less than `max`"],
    );
}

#[test]
fn the_analytic_signal_matches_scipy() {
    let mut numpy = NumPy::start();
    let [a] = numpy.given(["sample('i2', 7, 24, 19)"]);
    for (node, axis) in [(Hilbert::z as fn() -> Hilbert, 0), (Hilbert::y, 1), (Hilbert::x, 2)] {
        let (analytic, run) =
            (format!("scipy.signal.hilbert(a, axis={axis})"), |node| apply(node, image(&a)).unwrap());
        numpy.within_l2(&run(node()), &format!("stack([{analytic}.real, {analytic}.imag], -1)"), 5e-6);
        numpy.within_l2(&run(node().envelope()), &format!("abs({analytic})"), 5e-6);
        numpy.within_l2(&run(node().imaginary()), &format!("{analytic}.imag"), 5e-6);
        // As a cosine, which does not jump at 180 degrees.
        numpy.within_l2(
            np::cos(run(node().phase()).array() * 1f64.to_radians()) * &run(node().envelope()),
            "a",
            5e-6,
        );
    }
    assert_mentions(apply(Hilbert::z(), image(&a.slice(index![0]).unwrap())), &["hilbert", "a volume"]);
}

#[test]
fn the_benchmark_reports_each_figure() {
    let folder = tempfile::tempdir().unwrap();
    let table = cineflow(
        folder.path(),
        &["bench", "fft", "--shape", "3x20x37", "--axes", "-1,0", "--device", "0"],
        0,
        &[],
    );
    let fields: Vec<&str> = table.lines().last().unwrap().split_whitespace().collect();
    assert_eq!(fields[..2], ["3x20x37", "2,0"]);
    let error: f64 = fields[6].parse().unwrap();
    assert!(error > 1e-9 && error < 5e-6, "{table}");
    cineflow(folder.path(), &["bench", "fft", "--shape", "3x0"], 2, &["`--shape`", "4x1024x1024"]);
    cineflow(folder.path(), &["bench", "fft", "--shape", "3x4", "--axes", "1,1"], 1, &["repeated"]);
}

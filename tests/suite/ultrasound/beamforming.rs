use cineflow::nodes::Scatterer;

use super::*;

const GRID: &str = "x-min=-6,x-max=9,z-min=4,z-max=14,width=23,height=17";
const POINTS: &str = "*meshgrid(linspace(-6, 9, 23), linspace(4, 14, 17))";

#[test]
fn demodulation_is_pymusts_also_when_band_pass_sampled() {
    let mut numpy = python();
    for (changes, samples, dtype) in
        [("t0=array([3.3e-6])", 301, "i2"), ("fs=7.6e6 * 4 / 3, bandwidth=15", 97, "f4")]
    {
        numpy.run(&format!("(s := noisy('a', p := probe('L11-5v', Nelements=7, {changes}), [('plane', 0), ('plane', 5)], 2, {samples}, '{dtype}'))"));
        // A recursive filter in f32 keeps about five digits.
        numpy.within_l2(
            stacked(recorded(numpy.path("a.npy")), "demodulate"),
            "parts(demodulated(s[0], p))",
            2e-5,
        );
        numpy.within_l2(
            stacked(recorded(numpy.path("a.npy")), "demodulate:decimation=3"),
            "parts(demodulated(s[0], p))[:, :, ::3]",
            2e-5,
        );
    }
    let gain = "10 ** ((2 * 0.7 * 7.6 * arange(97) / p.fs * 77000 + linspace(0, 6, 97)) / 20)";
    numpy.within_l2(
        stacked(recorded(numpy.path("a.npy")), "tgc:attenuation=0.7,gains=0,3,6"),
        &format!("s[0] * ({gain})[:, None]"),
        1e-6,
    );
}

#[test]
fn demodulation_is_scipys_at_any_cutoff_and_length() {
    let mut numpy = python();
    // A GPU cuts a line into 64 segments: here of one step, ragged, and far shorter than the filter rings.
    // The narrower the filter, the nearer its poles are to 1, and the fewer digits of their distance f32 keeps.
    for (samples, cutoff, tolerance) in
        [(2, 3.0, 2e-5), (19, 3.0, 2e-5), (92, 11.0, 2e-5), (1501, 0.6, 1e-4), (5000, 0.061, 1e-2)]
    {
        numpy.run(&format!(
            "(s := noisy('a', p := probe('L11-5v', Nelements=5), [('plane', 0)], 1, {samples}))"
        ));
        numpy.within_l2(
            stacked(recorded(numpy.path("a.npy")), &format!("demodulate:cutoff={cutoff}")),
            &format!("parts(low_passed(s[0], p, {cutoff}e6)) # {samples} samples"),
            tolerance,
        );
    }
}

#[test]
fn grids_finer_than_the_samples_give_the_plain_sum() {
    let mut numpy = python();
    // On a software driver these pixels share their loads. The cases are mirrored with a middle column,
    // mirrored without one and past both ends of the recording, lopsided from the surface down, and RF.
    for (x, z, width, transmits, (window, taper), is_iq) in [
        ([-1.5, 1.5], [9.0, 14.0], 31, "[('plane', 0)]", ("rectangular", 0.0), true),
        ([-1.0, 1.0], [2.0, 25.0], 22, "[('plane', -7), ('plane', 3)]", ("hamming", 0.46), true),
        ([4.0, 6.0], [0.0, 9.0], 37, "[('plane', 5)]", ("hann", 0.5), true),
        ([-1.0, 1.0], [4.0, 22.0], 19, "[('plane', 4), ('plane', 0)]", ("rectangular", 0.0), false),
    ] {
        numpy.run(&format!(
            "(s := noisy('a', p := probe('P4-2v', Nelements=32, fnumber=1, t0=array([6e-6])), {transmits}, 3, 240, 'i2'))"
        ));
        let (signals, parts, before) =
            if is_iq { ("demodulated(s[0], p)", "parts", "demodulate") } else { ("1.0 * s[0]", "", "") };
        let (path, step) = (
            numpy.path("a.npy"),
            format!(
                "beamform:x-min={},x-max={},z-min={},z-max={},width={width},height=11,apodization={window}",
                x[0], x[1], z[0], z[1]
            ),
        );
        let points = format!("*meshgrid(linspace(*{x:?}, {width}), linspace(*{z:?}, 11))");
        numpy.run(&format!("(b := {parts}(summed({signals}, s[1], p, {points}, {taper})))"));
        // The phase is good to 5e-5, while one wrong element changes a pixel by a fifth.
        numpy.within_l2(stacked(recorded(&path), &format!("{before} {step}")), &format!("b # {step}"), 1e-4);
        numpy.within_l2(stacked(recorded(&path), &format!("ensemble:3 {before} {step}")), "b[None]", 1e-4);
    }
}

#[test]
fn delay_and_sum_is_pymusts_matrix() {
    let mut numpy = python();
    for (f_number, transmits) in
        [(1.0, "[('plane', 0)]"), (0.0, "[('plane', -7), ('focus', (2, -20)), ('plane', 4)]")]
    {
        numpy.run(&format!("(s := noisy('a', p := probe('P4-2v', fnumber={f_number}, t0=array([6e-6])), {transmits}, 11, 300))"));
        let (path, step) = (numpy.path("a.npy"), format!("beamform:{GRID},f-number={f_number}"));
        // PyMUST takes the first arrival from four points for each element, and we from one. At
        // these depths that turns the phase by up to a thirtieth of a radian.
        numpy.within_l2(
            stacked(recorded(&path), &step),
            &format!("beamformed(s[0], s[1], p, {POINTS})"),
            0.03,
        );
        let by_frame = stacked(recorded(&path), &format!("demodulate {step}")).unwrap();
        numpy.within_l2(
            &by_frame,
            &format!("parts(beamformed(demodulated(s[0], p), s[1], p, {POINTS}))"),
            0.03,
        );
        np::save(numpy.path("by_frame.npy"), by_frame).unwrap();
        numpy.within_l2(
            stacked(recorded(&path), &format!("ensemble:11 demodulate {step}")),
            "load('by_frame.npy')[None]",
            1e-6,
        );
    }
}

#[test]
fn each_window_weighs_the_aperture_by_its_formula() {
    let acquisition = Acquisition::new(9, 0.3e-3, 5e6, 20e6);
    let ramp = Image::from_vec(9, 400, (0..3600).map(|index| (index % 9).min(4) as f32).collect()).unwrap();
    for (window, taper) in
        [(Apodization::Rectangular, 0.0), (Apodization::Hann, 0.5), (Apodization::Hamming, 0.46)]
    {
        let beamform =
            Beamform::cartesian([0.0, 0.0], [9.0, 9.0]).width(1).height(1).f_number(0.0).apodization(window);
        let sum = apply(beamform, ChannelData::new(ramp.clone(), &acquisition).unwrap()).unwrap();
        let weighed = (0..9).map(|k| {
            f64::from(k.min(4))
                * (1.0 - taper - taper * (std::f64::consts::TAU * (f64::from(k) + 0.5) / 9.0).cos())
        });
        assert_within(&[pixels::<f32>(&sum)[0].into()], &[weighed.sum()], 1e-3);
    }
}

#[test]
fn pymusts_point_targets_land_within_a_quarter_wavelength() {
    let mut numpy = python();
    let arrays = [("L11-5v", 0.2026, 1.0), ("P4-2v", 0.566, 2.0), ("C5-2v", 0.431, 2.0)];
    for (probe, wavelength, scale) in arrays {
        let at = |x: f64, z: f64| [x * scale, z * scale];
        let focus = |x: f64, z: f64| format!("('focus', {:?})", at(x, z));
        let cases = [
            ("[('plane', -8), ('plane', 0), ('plane', 6)]".into(), [at(-4.0, 15.0), at(5.0, 28.0)]),
            ("[('plane', 10)]".into(), [at(1.0, 15.0), at(6.0, 28.0)]),
            (format!("[{}]", focus(2.0, -25.0)), [at(-5.0, 15.0), at(6.0, 28.0)]),
            // Before the focus and beyond it.
            (format!("[{}]", focus(2.0, 22.0)), [at(1.2, 14.0), at(3.0, 32.0)]),
            (format!("[{}, {}]", focus(-4.0, 24.0), focus(4.0, 24.0)), [at(-4.0, 24.0), at(5.0, 30.0)]),
        ];
        for (transmits, targets) in cases {
            numpy.run(&format!("simulate('a', probe('{probe}'), {transmits}, {targets:?})"));
            for [x, z] in targets {
                let (reach, angle, depth) = (4.0 * wavelength, x.atan2(z).to_degrees(), x.hypot(z));
                let rectangle = format!(
                    "x-min={},x-max={},z-min={},z-max={},width=81,height=81",
                    x - reach,
                    x + reach,
                    z - reach,
                    z + reach
                );
                let fan = format!(
                    "angle-min={},angle-max={},z-min={},z-max={},width=400,height=400",
                    angle.min(0.0) - 3.0,
                    angle.max(0.0) + 3.0,
                    depth - 14.0,
                    depth + 2.0
                );
                for (grid, more) in [(rectangle, ""), (fan, "scan-convert")] {
                    let image = &results(
                        recorded(numpy.path("a.npy")),
                        &format!("demodulate beamform:{grid} envelope {more}"),
                    )
                    .unwrap()[0];
                    let peak = peak_near(image, [x, z], reach);
                    let error = (peak[0] - x).hypot(peak[1] - z) / wavelength;
                    assert!(
                        error <= 0.25,
                        "{probe} {transmits} {more}: {:?} is at {peak:?}, {error} wavelengths off",
                        [x, z]
                    );
                }
            }
        }
    }
}

#[test]
fn a_frame_too_large_for_a_binding_gives_the_same_in_chunks() {
    let acquisition = Acquisition::new(32, 0.3e-3, 5e6, 20e6)
        .plane_waves(&[-9.0, -6.0, -3.0, 0.0, 3.0, 6.0, 9.0])
        .ensemble(2);
    let wire = || {
        Ok(Pipeline::new(SimulatedEchoes::new(&acquisition, 400, [Scatterer::new(1.0, 9.0, 1.0)])?.limit(2)))
    };
    let steps = "tgc demodulate beamform:x-min=0,x-max=2,z-min=8,z-max=10,width=41,height=41 envelope slice";
    let whole = results(wire(), steps).unwrap();
    assert_within(&peak_near(&whole[1], [1.0, 9.0], 1.0), &[1.0, 9.0], 0.051);
    // One frame of RF takes 700 KiB.
    let (mut graph, kept) = graph(wire(), steps).unwrap();
    graph.set_gpu(gpu_with(interop::wgpu::Limits {
        max_storage_buffer_binding_size: 512 << 10,
        ..Default::default()
    }));
    graph.run().unwrap();
    let wide = |image: &Image| pixels::<f32>(image).into_iter().map(f64::from).collect::<Vec<_>>();
    assert_within(&wide(&values(&kept)[1]), &wide(&whole[1]), 1e-4);
}

#[test]
#[ignore = "needs the public data"]
fn the_rotating_disk_agrees_with_pymust() {
    let (mut numpy, disk) = (python(), || recorded(data().join("rf/PWI_disk.npy")));
    let steps =
        "demodulate beamform:x-min=-12.5,x-max=12.5,z-min=10,z-max=35,width=251,height=251,f-number=1";
    np::save(numpy.path("envelope.npy"), stacked(disk(), &format!("{steps} envelope"))).unwrap();
    np::save(numpy.path("velocity.npy"), stacked(disk(), &format!("{steps} doppler:ensemble=32,smooth=5")))
        .unwrap();
    numpy.run(&format!("(d := disk({:?}))", data()));
    numpy.run(
        "testing.assert_array_less(0.9999, corrcoef(load('envelope.npy').ravel(), abs(d[0]).ravel())[0, 1])",
    );
    numpy.run("testing.assert_array_less(sqrt(mean((load('velocity.npy')[0] - velocity(d[0], d[1], 5))[d[2]] ** 2)), 0.005)");
}

use np::Overlap;

use super::prelude::*;

type Function = fn(Array, fft::Options) -> Result<Array>;

macro_rules! named {
    ($($name:ident)*) => { [$((stringify!($name), fft::$name as Function)),*] };
}

#[test]
fn lengths_axes_and_norms_mean_what_they_do_in_numpy() {
    let mut numpy = NumPy::start();
    for input in ["sample('f4', 6, 5, 8)", "sample('c8', 7, 37, 9)"] {
        for [a] in numpy.both_ways([input]) {
            let mut check = |(name, function): (&str, Function), options, text: &str| {
                // Points near 1, and sums of up to a thousand of them.
                numpy.close(function(a.clone(), options), &format!("fft.{name}(a, {text})"), 1000.0);
            };
            for function in named!(fft ifft rfft irfft) {
                check(function, over(..), "");
                check(function, over(0).norm(Norm::Ortho), "axis=0, norm='ortho'");
                check(function, over(1).lengths([3]).norm(Norm::Forward), "3, 1, 'forward'");
                check(function, over(-1).lengths([82]), "82");
                check(function, over(0).lengths([2]), "2, 0");
                check(function, over(0).lengths([1]), "1, 0");
                check(function, over(0).lengths([0]), "0, 0");
            }
            for function in named!(fft2 ifft2 rfft2 irfft2) {
                check(function, over(..), "");
                check(function, over([2, 0]).lengths([4, 9]).norm(Norm::Ortho), "(4, 9), (2, 0), 'ortho'");
            }
            for function in named!(fftn ifftn rfftn irfftn) {
                check(function, over(..), "");
                check(function, over(..).lengths([6, 6]), "(6, 6), (1, 2)");
            }
        }
    }
}

#[test]
fn every_type_and_empty_batches_transform_as_in_numpy() {
    let mut numpy = NumPy::start();
    for code in ALL {
        let [a] = numpy.given([&format!("sample('{code}', 12)")]);
        // NumPy rounds the scale for f16 to f16, so only the unscaled direction is compared.
        numpy.close(fft::fft(&a, 0), "fft.fft(a)", 64.0);
    }
    let [a] = numpy.given(["zeros((0, 6), 'f4')"]);
    numpy.same(fft::rfft(&a, 1), "fft.rfft(a)");
    numpy.same(fft::fft(&a, 0), "fft.fft(a, axis=0)");
}

#[test]
fn frequencies_and_shifts_match_numpy() {
    let mut numpy = NumPy::start();
    for length in [1, 8, 9] {
        numpy.close(fft::fftfreq(length, 0.3, None), &format!("fft.fftfreq({length}, 0.3)"), 2.0);
        numpy.close(
            fft::rfftfreq(length, 2.0, DType::F32),
            &format!("fft.rfftfreq({length}, 2).astype('f4')"),
            1.0,
        );
    }
    let [a] = numpy.given(["sample('c8', 5, 4, 7)"]);
    numpy.same(fft::fftshift(&a, ..), "fft.fftshift(a)");
    numpy.same(fft::ifftshift(&a, [0, -1]), "fft.ifftshift(a, (0, -1))");
    let fast = [0, 1, 11, 13, 127, 1009, 100_001].map(fft::next_fast_len);
    assert_eq!(fast, [1, 1, 12, 14, 128, 1024, 100_352]);
}

#[test]
fn convolution_matches_scipy() {
    let mut numpy = NumPy::start();
    let cases = [
        ("f4", "300", "41", &[0isize][..]),
        ("f4", "5, 8", "20, 31", &[0, 1]),
        ("c8", "6, 40", "1, 4", &[1]),
        ("i2", "9, 9, 3", "2, 4, 3", &[0, 1]),
    ];
    for (code, a, b, axes) in cases {
        let [a, b] = numpy.given([&format!("sample('{code}', {a})"), &format!("sample('{code}', {b})")]);
        for (overlap, name) in [(Overlap::Full, "full"), (Overlap::Same, "same"), (Overlap::Valid, "valid")] {
            let expected =
                format!("scipy.signal.fftconvolve(a * float64(1), b * float64(1), '{name}', {axes:?})");
            numpy.within_l2(fft::fftconvolve(&a, &b, overlap, axes), &expected, 1e-6);
        }
    }
    let (tall, wide) = (np::ones(&[5, 2], None).unwrap(), np::ones(&[2, 5], None).unwrap());
    assert_mentions(fft::fftconvolve(&tall, &wide, Overlap::Valid, ..), &["lies within"]);
}

#[test]
fn bad_input_is_told_what_would_work() {
    let a = np::ones(&[4, 6], DType::Complex64).unwrap();
    assert_mentions(fft::fft2(&a, [1, -1]), &["axis 1 is repeated", "once"]);
    assert_mentions(fft::fft(&a, [0, 1]), &["[0, 1]", "`fftn`"]);
    assert_mentions(fft::fft(&a, 2), &["no axis 2"]);
    assert_mentions(fft::rfft2(&a, ..), &["complex64", "use `fft2`"]);
    assert_mentions(fft::fft(&a, over(0).lengths([1 << 40])), &["this device allows"]);
    modest_gpu().scope(|| {
        assert_mentions(fft::fft([1f64, 2.0], 0), &["cannot compute in f64", "f32"]);
        let spectrum = fft::fft([1u8, 2], 0).unwrap();
        assert_eq!(*spectrum.read::<Complex<f32>>().unwrap(), [3.0.into(), (-1.0).into()]);
    });
}

use super::prelude::*;

fn check_lengths(code: &str) {
    let mut numpy = NumPy::start();
    for length in (1..=256).chain([1009, 4096, 8192, 65_536, 1 << 20]) {
        let [a] = numpy.given([&format!("sample('{code}', 3, {length})")]);
        numpy.within_l2(fft::fft(&a, -1), "fft.fft(a.astype('c16'))", allowed(code, &[length]));
        numpy.within_l2(fft::ifft(&a, -1), "fft.ifft(a.astype('c16'))", allowed(code, &[length]));
    }
}

#[test]
fn every_length_is_exact_to_single_precision() {
    check_lengths("c8");
}

#[test]
fn every_length_is_exact_to_double_precision() {
    check_lengths("c16");
}

#[test]
fn real_transforms_go_there_and_back() {
    let mut numpy = NumPy::start();
    for code in ["f4", "f8"] {
        let [a] = numpy.given([&format!("sample('{code}', 256, 280)")]);
        let spectrum = fft::rfft2(&a, ..).unwrap();
        numpy.within_l2(&spectrum, "fft.rfft2(a.astype('f8'))", allowed(code, &[]));
        numpy.within_l2(fft::irfft2(spectrum, ..), "a", allowed(code, &[]));
    }
}

#[test]
fn each_axis_and_each_pair_is_exact() {
    let mut numpy = NumPy::start();
    for code in ["c8", "c16"] {
        let [a] = numpy.given([&format!("sample('{code}', 1024, 256, 13)")]);
        for axes in [&[0isize][..], &[1], &[2], &[0, 1], &[0, 2], &[1, 2]] {
            let expected = format!("scipy.fft.fftn(a.astype('c16'), axes={axes:?})");
            numpy.within_l2(fft::fftn(&a, axes), &expected, allowed(code, &[]));
        }
    }
}

#[test]
fn large_images_are_exact_in_and_out_of_place() {
    let mut numpy = NumPy::start();
    for code in ["c8", "c16"] {
        for shape in ["1024, 1024", "4, 1024, 1024"] {
            let [mut a] = numpy.given([&format!("sample('{code}', {shape})")]);
            let mut output = np::zeros_like(&a).unwrap();
            let plan = Plan::new(&a, &output, [-2, -1]).unwrap();
            plan.run_into(&a, &mut output).unwrap();
            numpy.within_l2(output, "(b := scipy.fft.fft2(a.astype('c16')))", allowed(code, &[]));
            numpy.same(&a, "a");
            plan.run_in_place(&mut a).unwrap();
            numpy.within_l2(&a, "b", allowed(code, &[]));
            plan.inverse().unwrap().run_in_place(&mut a).unwrap();
            numpy.within_l2(a, "a", allowed(code, &[]));
        }
    }
}

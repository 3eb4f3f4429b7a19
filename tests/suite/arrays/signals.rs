use np::Overlap;

use super::prelude::*;

#[test]
fn convolution_and_correlation_match_numpy() {
    let mut numpy = NumPy::start();
    let lengths = [(1, 1), (37, 4), (6, 41), (7, 40), (16, 16)].map(|(a, b)| ("f4", a, b));
    for (code, a, b) in
        lengths.into_iter().chain([("c8", 5, 22), ("u1", 90, 31), ("bool", 9, 2), ("i8", 9000, 8301)])
    {
        for [a, b] in numpy.both_ways([&format!("sample('{code}', {a})"), &format!("sample('{code}', {b})")])
        {
            for (overlap, name) in
                [(Overlap::Full, "full"), (Overlap::Same, "same"), (Overlap::Valid, "valid")]
            {
                numpy.close(np::convolve(&a, &b, overlap), &format!("convolve(a, b, '{name}')"), 16.0);
                numpy.close(np::correlate(&a, &b, overlap), &format!("correlate(a, b, '{name}')"), 16.0);
            }
        }
    }
    let [a, b] = numpy.given(["r_[ones(9), nan, ones(9)]", "array([1, inf, 2])"]);
    numpy.same(np::convolve(&a, &b, Overlap::Full), "convolve(a, b)");
    assert_mentions(np::convolve(&a, Vec::<f64>::new(), Overlap::Full), &["at least one"]);
}

#[test]
fn differences_match_numpy() {
    let mut numpy = NumPy::start();
    for input in
        ["holed('f4', 9, 2, 13) * 4", "sample('u1', 3, 2, 70)", "cumsum(sample('f8', 3, 4, 200), -1) * 3"]
    {
        for [a] in numpy.both_ways([input]) {
            for axis in 0..3 {
                numpy.same(np::diff(&a, 3, axis), &format!("diff(a, 3, {axis})"));
                numpy.close(np::gradient(&a, 0.25, axis), &format!("gradient(a, 0.25, axis={axis})"), 4.0);
                let floats = if a.dtype().is_float() { "a" } else { "a * 1.0" };
                numpy.close(np::unwrap(&a, axis), &format!("unwrap({floats}, axis={axis})"), 2000.0);
            }
            numpy.same(np::diff(np::greater(&a, 1), 1, -1), "diff(a > 1)");
        }
    }
}

#[test]
fn interpolation_and_polynomials_match_numpy() {
    let mut numpy = NumPy::start();
    for [a, b, c] in numpy.both_ways([
        "spiked('f4', 7, 19)",
        "r_[-2, sort(rng.uniform(-1, 1, 20)), 1.5, 2.5]",
        "sample('f8', 23)",
    ]) {
        numpy.close(np::interp(&a, &b, &c), "interp(a, b, c)", 16.0);
        numpy.same(np::interp(np::clip(&b, 0, 2), [1], [5]), "interp(clip(b, 0, 2), [1], [5])");
        numpy.close(np::polyval(c.slice(index![..6]), &a), "polyval(c[:6], a)", 4.0);
        numpy.within_l2(np::polyfit(&b * 1000, &c, 5), "polyfit(b * 1000, c, 5)", 1e-10);
        numpy.within_l2(np::polyfit(&b, np::stack([&c, &b], 1), 2), "polyfit(b, stack([c, b], 1), 2)", 1e-12);
    }
    numpy.close(np::polyval(np::ones(&[200], None), [0.5, -1.0]), "polyval(ones(200), [0.5, -1])", 4.0);
    assert_mentions(np::polyfit([1, 2], [1, 2], 2), &["degree 2"]);
}

#[test]
fn windows_match_numpy() {
    let mut numpy = NumPy::start();
    for length in [0, 1, 2, 31, 64] {
        numpy.close(np::bartlett(length, None), &format!("bartlett({length})"), 4.0);
        numpy.close(np::hanning(length, None), &format!("hanning({length})"), 4.0);
        numpy.close(np::hamming(length, DType::F32), &format!("hamming({length}).astype('f4')"), 1.0);
        numpy.close(np::blackman(length, None), &format!("blackman({length})"), 4.0);
        numpy.close(np::kaiser(length, 14.0, None), &format!("kaiser({length}, 14)"), 32.0);
    }
}

use np::Axes;

use super::prelude::*;

macro_rules! named {
    ($($name:ident)*) => { [$((stringify!($name), np::$name as fn(Array, Axes) -> Result<Array>)),*] };
}

fn all_axes() -> [(Axes, &'static str); 5] {
    [
        ((..).into(), "None"),
        (0.into(), "0"),
        ((-1).into(), "-1"),
        ([0, 2].into(), "(0, 2)"),
        (keepdims(1), "1, keepdims=True"),
    ]
}

#[test]
fn reductions_match_numpy_in_every_type() {
    let mut numpy = NumPy::start();
    for code in ALL {
        let [a] = numpy.given([&format!("sample('{code}', 5, 131)")]);
        // NumPy adds f16 in f16 along an outer axis, so only the last one is compared.
        for (name, function) in named!(sum mean any all count_nonzero) {
            numpy.close(function(a.clone(), (-1).into()), &format!("{name}(a, -1)"), 32.0);
        }
        numpy.close(np::prod(a.slice(index![.., ..9]), -1), "prod(a[:, :9], -1)", 8.0);
        numpy.close(np::var(&a, -1, 1.0), "var(a, -1, ddof=1)", 8.0);
        numpy.close(np::std(&a, .., 0.0), "std(a)", 8.0);
        let wide = if code == "f2" { "f4" } else { code };
        let back = if code == "f2" { ".astype('f2')" } else { "" };
        numpy.close(np::cumsum(&a, 1), &format!("cumsum(a.astype('{wide}'), 1){back}"), 64.0);
        numpy.close(np::cumprod(&a, 0), &format!("cumprod(a.astype('{wide}'), 0){back}"), 8.0);
    }
    for code in REALS {
        let [a] = numpy.given([&format!("spiked('{code}', 37, 9)")]);
        for (name, function) in named!(min max argmin argmax) {
            numpy.same(function(a.clone(), 1.into()), &format!("{name}(a, 1)"));
        }
    }
}

#[test]
fn reductions_match_numpy_over_any_axes_of_views_with_nan() {
    let mut numpy = NumPy::start();
    for input in ["holed('f4', 3, 70, 9)", "sample('f8', 67, 2, 260)", "sample('i2', 1, 5000, 4)"] {
        for [a] in numpy.both_ways([input]) {
            for (axes, text) in all_axes() {
                for (name, function) in named!(sum mean nansum nanmean) {
                    // Sums of up to 35,000 numbers near 1, which NumPy adds in another order.
                    numpy.close(function(a.clone(), axes.clone()), &format!("{name}(a, axis={text})"), 500.0);
                }
                for (name, function) in named!(min max nanmin nanmax any) {
                    numpy.same(function(a.clone(), axes.clone()), &format!("{name}(a, axis={text})"));
                }
                numpy.close(np::var(&a, axes.clone(), 0.0), &format!("var(a, axis={text})"), 64.0);
                numpy.close(
                    np::nanvar(&a, axes.clone(), 1.0),
                    &format!("nanvar(a, ddof=1, axis={text})"),
                    64.0,
                );
                numpy.close(np::nanstd(&a, axes.clone(), 0.0), &format!("nanstd(a, axis={text})"), 64.0);
                for (name, function) in
                    named!(argmin argmax nanargmin nanargmax).into_iter().filter(|_| text != "(0, 2)")
                {
                    numpy.same(function(a.clone(), axes.clone()), &format!("{name}(a, axis={text})"));
                }
            }
            numpy.same(np::argmax(&a, [0, 2]), "argmax(a.transpose(1, 0, 2).reshape(a.shape[1], -1), 1)");
            numpy.close(np::nanprod(&a, 0), "nanprod(a, 0)", 16.0);
            numpy.close(np::nancumprod(&a, 0), "nancumprod(a, 0)", 16.0);
            for axis in 0..3 {
                numpy.close(np::nancumsum(&a, axis), &format!("nancumsum(a, {axis})"), 200.0);
            }
        }
    }
}

#[test]
fn reductions_of_empty_and_zero_dimensional_arrays_match_numpy() {
    let mut numpy = NumPy::start();
    for input in ["zeros((0, 3), 'f4')", "zeros((3, 0), 'u1')", "float32(2.5)"] {
        let [a] = numpy.given([input]);
        for (name, function) in named!(sum prod mean any all max argmin nansum) {
            numpy.same(function(a.clone(), (..).into()), &format!("{name}(a)"));
            if a.ndim() > 0 {
                numpy.same(function(a.clone(), 0.into()), &format!("{name}(a, 0)"));
            }
        }
        numpy.same(np::var(&a, .., 0.0), "var(a)");
        numpy.same(np::cumsum(a.ravel(), 0), "cumsum(a)");
    }
}

#[test]
fn a_variance_survives_a_large_mean() {
    let mut numpy = NumPy::start();
    let [a] = numpy.given(["sample('f4', 10001) + 1e4"]);
    numpy.within_l2(np::var(&a, .., 0.0), "a.astype('f8').var()", 1e-5);
}

#[test]
fn covariances_match_numpy() {
    let mut numpy = NumPy::start();
    for input in ["sample('f4', 5, 301)", "sample('c8', 3, 41)", "sample('u1', 77)"] {
        for [a] in numpy.both_ways([input]) {
            numpy.close(np::cov(&a, 1.0), "cov(a)", 16.0);
        }
    }
}

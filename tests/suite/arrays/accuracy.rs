//! The accuracy that `docs/arrays.md` states, against references in a wider type.

use super::prelude::*;

const COUNT: usize = 40_000;

/// Magnitudes from 10^low to 10^high, as NumPy code.
fn spread(code: &str, low: f64, high: f64, is_signed: bool) -> String {
    let sign = if is_signed { format!("rng.choice([-1, 1], {COUNT})") } else { "1".into() };
    format!("({sign} * 10 ** rng.uniform({low}, {high}, {COUNT})).astype('{code}')")
}

#[test]
fn float_functions_are_as_exact_as_the_manual_says() {
    let mut numpy = NumPy::start();
    for (code, decades, exp_decades) in [("f4", 37.0, 1.93), ("f8", 307.0, 2.84)] {
        let mut check = |name: &str, function: fn(Array) -> Expression, inputs: &[&String], ulps: f64| {
            for input in inputs {
                let [a] = numpy.given([input]);
                numpy.within_ulps(function(a), &format!("{name}(a.astype(longdouble))"), ulps);
            }
        };
        let (any, positive) = (spread(code, -decades, decades, true), spread(code, -decades, decades, false));
        let (moderate, exponents) = (spread(code, -3.0, 7.0, true), spread(code, -9.0, exp_decades, true));
        let (fraction, near_one) = (spread(code, -4.0, 0.0, true), spread(code, -0.4, 0.4, false));
        let quarter_turns = format!("(arange(1, {COUNT}) * pi / 2).astype('{code}')");
        check("exp", np::exp, &[&exponents], 1.5);
        check("exp2", np::exp2, &[&exponents], 1.5);
        check("log", np::log, &[&positive, &near_one], 1.5);
        check("log2", np::log2, &[&positive, &near_one], 1.5);
        check("log10", np::log10, &[&positive, &near_one], 1.5);
        check("log1p", np::log1p, &[&positive, &fraction], 2.0);
        check("expm1", np::expm1, &[&exponents], 2.0);
        check("sin", np::sin, &[&any, &moderate, &quarter_turns], 3.0);
        check("cos", np::cos, &[&any, &moderate, &quarter_turns], 3.0);
        check("tan", np::tan, &[&any, &moderate], 5.0);
        check("atan", np::atan, &[&any, &near_one], 3.0);
        check("asin", np::asin, &[&fraction], 4.0);
        check("acos", np::acos, &[&fraction], 4.0);
        check("sinh", np::sinh, &[&exponents], 4.0);
        check("cosh", np::cosh, &[&exponents], 4.0);
        check("tanh", np::tanh, &[&exponents], 4.0);
        check("asinh", np::asinh, &[&any, &moderate], 4.0);
        check("acosh", np::acosh, &[&positive, &near_one], 4.0);
        check("atanh", np::atanh, &[&fraction], 4.0);

        let [a, b] = numpy.given([&moderate, &moderate]);
        numpy.within_ulps(np::atan2(&a, &b), "atan2(a.astype(longdouble), b)", 3.0);
        let [a, b] = numpy.given([&any, &any]);
        numpy.within_ulps(np::hypot(&a, &b), "hypot(a.astype(longdouble), b)", 2.0);
        let [a, b] = numpy.given([&any, &moderate]);
        numpy.same(np::fmod(&a, &b), "fmod(a, b)");
        let [a, b] = numpy.given([&spread(code, -3.0, 3.0, false), &spread(code, -2.0, 1.0, true)]);
        numpy.within_ulps(np::pow(&a, &b), "a.astype(longdouble) ** b", 3.0);
        // The worst case: the logarithm's error is magnified as far as the result can go.
        let [a, b] = numpy.given([
            &near_one,
            &format!("(rng.uniform(-1, 1, {COUNT}) * {decades} / log10(a)).astype('{code}')"),
        ]);
        numpy.within_ulps(
            np::pow(&a, &b),
            "a.astype(longdouble) ** b",
            if code == "f4" { 4.0 } else { 24.0 },
        );
    }
}

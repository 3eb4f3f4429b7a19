use super::prelude::*;

macro_rules! named {
    ($($name:ident)*) => { [$((stringify!($name), np::$name as _)),*] };
}

type Unary = (&'static str, fn(Array) -> Expression);
type Binary = (&'static str, fn(Array, Array) -> Expression);

#[test]
fn exact_functions_of_one_argument_match_numpy_in_every_type() {
    let functions: [Unary; 15] = named!(negative square floor ceil trunc real imag conj bitwise_invert logical_not isnan isinf isfinite sign round);
    let mut numpy = NumPy::start();
    for code in ALL {
        let [a] = numpy.given([&format!("spiked('{code}', 7, 29)")]);
        for (name, function) in functions {
            // NumPy makes numbers of truth values here; the array API standard keeps the type.
            if code != "bool" || !["conj", "round"].contains(&name) {
                numpy.close(
                    function(a.clone()),
                    &format!("{name}(a)"),
                    if code.starts_with('c') { 2.0 } else { 0.0 },
                );
            }
        }
        numpy.close(np::abs(&a), "abs(a)", 2.0);
        numpy.same(np::signbit(&a), "signbit(a)");
    }
}

#[test]
fn arithmetic_and_comparisons_match_numpy_on_every_pair_of_edge_cases() {
    let functions: [Binary; 23] = named!(add subtract multiply floor_divide remainder fmod maximum minimum fmax fmin
        bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift
        equal not_equal less less_equal greater greater_equal logical_xor copysign);
    let mut numpy = NumPy::start();
    for code in REALS {
        let values = format!("r_[edges('{code}'), sample('{code}', 10)]");
        let [a, b] = numpy.given([&format!("{values}[:, None]"), &values]);
        for (name, function) in functions {
            numpy.same(function(a.clone(), b.clone()), &format!("{name}(a, b)"));
        }
        // Devices may divide by multiplying with a rounded reciprocal.
        numpy.close(&a / &b, "a / b", 3.0);
    }
}

#[test]
fn float_functions_match_numpy_at_their_edges() {
    let unary: [Unary; 21] = named!(sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh angle);
    let binary: [Binary; 4] = named!(hypot atan2 logaddexp pow);
    let mut numpy = NumPy::start();
    for code in ["f2", "f4", "f8", "i2"] {
        let values = format!("r_[edges('{code}'), sample('{code}', 10)]");
        let [a, b] = numpy.given([&format!("{values}[:, None]"), &values]);
        for (name, function) in unary {
            numpy.close(function(a.clone()), &format!("{name}(a)"), 4.0);
        }
        for (name, function) in &binary[..if code == "i2" { 3 } else { 4 }] {
            numpy.close(function(a.clone(), b.clone()), &format!("{name}(a, b)"), 8.0);
        }
    }
}

#[test]
fn complex_functions_match_numpy() {
    let unary: [Unary; 15] =
        named!(sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh angle);
    let binary: [Binary; 7] = named!(add subtract multiply divide pow equal not_equal);
    let mut numpy = NumPy::start();
    for code in ["c8", "c16"] {
        let [a, b] = numpy.given([&format!("spiked('{code}', 5, 23)"), &format!("sample('{code}', 23)")]);
        // Each is a few real functions, and errors count against the number's magnitude.
        for (name, function) in unary {
            numpy.close(function(strided(&b)), &format!("{name}(b)"), 16.0);
        }
        for (name, function) in binary {
            numpy.close(function(a.clone(), b.clone()), &format!("{name}(a, b)"), 16.0);
        }
        numpy.close(np::sqrt(&a), "sqrt(a)", 4.0);
        numpy.same(np::complex(np::imag(&a), np::real(&b)), "a.imag + 1j * b.real");
        assert_mentions(
            np::asarray(np::less(&a, &b)),
            &["`less` is not defined for complex", "`real` or `abs`"],
        );
    }
}

#[test]
fn types_promote_and_convert_as_in_numpy() {
    let mut numpy = NumPy::start();
    for from in ALL {
        let [a] = numpy.given([&format!("sample('{from}', 37) * sample('{from}', 37)")]);
        for to in ALL {
            numpy.same(
                np::zeros(&[0], dtype(from).promote(dtype(to))),
                &format!("zeros(0, promote_types('{from}', '{to}'))"),
            );
        }
        numpy.same(&a + 3, "a + 3");
        numpy.same(0.5 * &a, "0.5 * a");
        numpy.same(&a * Complex::new(0.0, 2.0), "a * 2j");
        numpy.same(&a + true, "a + True");
        numpy.same(&a - 300, "a - 300");

        let [a] = numpy.given([&format!("spiked('{from}', 67)")]);
        for to in ALL.into_iter().filter(|to| !from.starts_with('c') || to.starts_with(['b', 'c'])) {
            // What a float outside an integer type becomes is not defined.
            if from.starts_with('f') && to.starts_with(['i', 'u']) {
                let kept = np::where_(
                    np::isfinite(&a),
                    if to.starts_with('u') { np::abs(&a) } else { (&a).into() },
                    0,
                );
                let value = if to.starts_with('u') { "abs(a)" } else { "a" };
                numpy.same(kept.astype(dtype(to)), &format!("where(isfinite(a), {value}, 0).astype('{to}')"));
            } else {
                numpy.same(a.astype(dtype(to)), &format!("a.astype('{to}')"));
            }
        }
    }
    assert_mentions(np::asarray(Complex::new(1.0, 2.0)).unwrap().astype(DType::F64), &["imaginary part"]);
}

#[test]
fn mixed_integers_compare_exactly() {
    let mut numpy = NumPy::start();
    let [a, b, c] =
        numpy.given(["r_[edges('i8'), 2**62 + 1][:, None]", "r_[edges('u8'), uint64(2**62)]", "edges('u1')"]);
    numpy.same(np::less(&a, &b), "a < b");
    numpy.same(np::greater_equal(&b, &a), "b >= a");
    numpy.same(np::equal(&a, &b), "a == b");
    numpy.same(np::less(&c, 300), "c < 300");
    numpy.same(np::less(-1, &c), "-1 < c");
}

#[test]
fn operators_powers_and_choices_work_on_views() {
    let mut numpy = NumPy::start();
    for [a, b, c] in numpy.both_ways(["spiked('f4', 5, 1, 9)", "sample('i2', 3, 9)", "sample('u1', 5, 3, 1)"])
    {
        numpy.close((&a + &b) * -&c / 4 - 2 % &b, "(a + b) * -c / 4 - 2 % b", 3.0);
        numpy.same(!&b & 6 | (&c ^ 3) << 2 >> 1, "~b & 6 | (c ^ 3) << 2 >> 1");
        numpy.same(&a - &a, "a - a");
        numpy.same((&a + 1e8) - 1e8, "(a + 1e8) - 1e8");
        numpy.same(np::where_(&b, &a, &c), "where(b, a, c)");
        numpy.same(np::clip(&a, -0.5, &c), "clip(a, -0.5, c)");
        numpy.same(np::clip(&c, -7, 5), "clip(c, -7, 5)");
        numpy.same(np::logical_and(&a, &b), "logical_and(a, b)");
        numpy.same(np::logical_or(&c, &b), "logical_or(c, b)");
        numpy.same(np::isclose(&a, &b, 0.1, 0.3), "isclose(a, b, 0.1, 0.3)");
        numpy.same(np::pow(&b, &c), "b ** c");
        numpy.same(np::pow(&a, 2), "a ** 2");
        numpy.close(np::pow(&a, 0.5), "a ** 0.5", 2.0);
        numpy.same(np::pow(&b, -1), "b ** -1");
    }
}

#[test]
fn empty_and_zero_dimensional_arrays_work() {
    let mut numpy = NumPy::start();
    let [a, b, c] = numpy.given(["zeros((3, 0, 2), 'f4')", "float32(2.5)", "sample('f4', 2)"]);
    numpy.same(np::exp(&a) + &c, "exp(a) + c");
    numpy.same(&b * &b, "b * b");
    numpy.same(&b * &c, "b * c");
    numpy.same(np::add(1, 2.5), "add(1, 2.5)");
    assert_eq!(np::asarray(&b + 1).unwrap().item::<f32>().unwrap(), 3.5);
}

#[test]
fn the_first_error_of_an_expression_gives_its_values() {
    let (a, b) = (np::ones(&[3, 4], DType::U8).unwrap(), np::ones(&[2, 5], DType::F32).unwrap());
    let outcome = np::sum(np::sqrt(&a + &b) * 2, ..);
    assert!(matches!(outcome, Err(Error::Shape { .. })));
    assert_mentions(outcome, &["[3, 4] and [2, 5]", "4 meets 5"]);
    assert_mentions(np::asarray(&a + 300), &["300 does not fit in u8"]);
    assert_mentions(np::asarray(&b << 1), &["bitwise_left_shift", "f32"]);
    assert_mentions(a.read::<f32>(), &["u8, not f32"]);
    assert_mentions(a.item::<u8>(), &["[3, 4]"]);
}

use np::Index::{Ellipsis, NewAxis};
use np::{Indexing, PadMode};
use proptest::prelude::*;

use super::prelude::*;

#[test]
fn views_match_numpy_and_copy_nothing() {
    let mut numpy = NumPy::start();
    for code in ["u1", "i2", "f4", "c16"] {
        for [a] in numpy.both_ways([&format!("sample('{code}', 4, 1, 6, 5)")]) {
            let views = [
                (a.slice(index![1..;2, Ellipsis, 4..0;-3]), "a[1::2, ..., 4:0:-3]"),
                (a.slice(index![-1, NewAxis, 0, -100..100]), "a[-1, None, 0, -100:100]"),
                (a.slice(index![3..1]), "a[3:1]"),
                (a.slice(index![2, 0, 5, 4]), "a[2, 0, 5, 4]"),
                (Ok(a.transpose()), "a.T"),
                (a.permute_dims(&[2, 0, -1, 1]), "a.transpose(2, 0, -1, 1)"),
                (a.swapaxes(0, -1), "a.swapaxes(0, -1)"),
                (a.moveaxis(0, 2), "moveaxis(a, 0, 2)"),
                (a.reshape(&[2, 2, 3, -1, 5]), "a.reshape(2, 2, 3, -1, 5)"),
                (a.squeeze(..), "a.squeeze()"),
                (a.expand_dims(-2), "expand_dims(a, -2)"),
                (a.broadcast_to(&[2, 4, 3, 6, 5]), "broadcast_to(a, (2, 4, 3, 6, 5))"),
                (a.flip([0, -1]), "flip(a, (0, -1))"),
                (a.diagonal(2), "a.diagonal(2, -2, -1)"),
                (a.diagonal(-2), "a.diagonal(-2, -2, -1)"),
            ];
            for (view, code) in views {
                let view = view.unwrap();
                assert!(view.shares_memory(&a), "{code}");
                numpy.same(view.copy(), code);
                numpy.same(view, code);
            }
            numpy.same(a.transpose().reshape(&[-1, 8]), "a.T.reshape(-1, 8)");
            numpy.same(a.view(DType::U8), "a.view('u1')");
        }
    }
    let [a] = numpy.given(["sample('f4', 3, 8)"]);
    numpy.same(np::asarray(&a * 2).unwrap().view(DType::Complex64).unwrap() * 3, "(a * 2).view('c8') * 3");
    numpy.same(
        a.as_strided(&[5, 3], &[2, 1], 1).unwrap().copy(),
        "lib.stride_tricks.sliding_window_view(a.ravel()[1:], 3)[:10:2]",
    );
}

#[test]
fn new_arrays_match_numpy() {
    let mut numpy = NumPy::start();
    for code in ALL {
        numpy.same(np::zeros(&[3, 5], dtype(code)), &format!("zeros((3, 5), '{code}')"));
        numpy.same(np::ones(&[], dtype(code)), &format!("ones((), '{code}')"));
        numpy.same(np::eye(3, 5, -1, dtype(code)), &format!("eye(3, 5, -1, '{code}')"));
    }
    let [a, b] = numpy.given(["sample('i2', 2, 4, 3)", "sample('f4', 5)"]);
    numpy.same(np::zeros(&[2], None), "zeros(2)");
    numpy.same(np::full(&[2, 5], &b, None), "full((2, 5), b)");
    numpy.same(np::full(&[7], -3, None), "full(7, -3)");
    numpy.same(np::full_like(&a, -7.9), "full_like(a, -7.9)");
    numpy.same(np::zeros_like(&a), "zeros_like(a)");
    numpy.same(np::ones_like(&b), "ones_like(b)");
    numpy.same(np::tril(&a, 0), "tril(a)");
    numpy.same(np::triu(&a, -1), "triu(a, -1)");
    numpy.same(np::arange(7, -9, -3, None), "arange(7, -9, -3)");
    numpy.same(np::arange(7, 9, -3, None), "arange(7, 9, -3)");
    numpy.same(np::arange(-100, 100, 7, DType::I8), "arange(-100, 100, 7, 'i1')");
    numpy.same(np::arange(1i64 << 60, (1i64 << 60) + 5, 2, None), "arange(2**60, 2**60 + 5, 2)");
    numpy.close(np::arange(0.5, 2, 0.1, None), "arange(0.5, 2, 0.1)", 8.0);
    numpy.close(np::linspace(-1, 0.3, 11, None), "linspace(-1, 0.3, 11)", 1.0);
    numpy.same(np::linspace(0, -10, 4, DType::I32), "linspace(0, -10, 4, dtype='i4')");
    numpy.same(np::linspace(2, 3, 1, DType::F32), "linspace(2, 3, 1, dtype='f4')");
    let c = a.slice(index![0, 0]).unwrap();
    for (indexing, name) in [(Indexing::Xy, "xy"), (Indexing::Ij, "ij")] {
        for (number, grid) in np::meshgrid(&[&b, &c, &b], indexing).unwrap().into_iter().enumerate() {
            numpy.same(grid, &format!("meshgrid(b, a[0, 0], b, indexing='{name}')[{number}]"));
        }
    }
}

#[test]
fn joining_repeating_and_padding_match_numpy() {
    let mut numpy = NumPy::start();
    for code in ["bool", "u1", "f2", "f4", "c16"] {
        for [a, b] in
            numpy.both_ways([&format!("sample('{code}', 3, 5, 4)"), &format!("sample('{code}', 3, 2, 4)")])
        {
            numpy.same(
                np::concatenate([&a, &b, &b.slice(index![.., ..0]).unwrap(), &a], 1),
                "concatenate([a, b, a], 1)",
            );
            numpy.same(np::concatenate([&a, &b], 0), "concatenate([a, b], 0)");
            numpy.same(np::stack([&a, &a, &a], -1), "stack([a, a, a], -1)");
            numpy.same(np::split(&a, 2, -1).unwrap().remove(1), "split(a, 2, -1)[1]");
            numpy.same(np::split_at(&a, &[1, 3, 9], 1).unwrap().remove(2), "split(a, [1, 3, 9], 1)[2]");
            numpy.same(np::tile(&a, &[2, 1, 3, 2]), "tile(a, (2, 1, 3, 2))");
            numpy.same(np::tile(&a, &[0]), "tile(a, 0)");
            numpy.same(np::repeat(&a, 3, 1), "repeat(a, 3, 1)");
            numpy.same(np::repeat(&a, [2, 0, 5], 0), "repeat(a, [2, 0, 5], 0)");
            numpy.same(np::roll(&a, -7, 1), "roll(a, -7, 1)");
            let modes = [
                (PadMode::Edge, "edge"),
                (PadMode::Reflect, "reflect"),
                (PadMode::Symmetric, "symmetric"),
                (PadMode::Wrap, "wrap"),
            ];
            for (mode, name) in modes {
                numpy.same(
                    np::pad(&a, &[(8, 1), (0, 0), (2, 9)], mode),
                    &format!("pad(a, [(8, 1), (0, 0), (2, 9)], '{name}')"),
                );
            }
            numpy.same(
                np::pad(&b, &[(1, 2)], PadMode::Constant(1.into())),
                "pad(b, (1, 2), constant_values=1)",
            );
        }
    }
    let [a, b] = numpy.given(["sample('i1', 120, 7)", "sample('f4', 1, 7)"]);
    numpy.same(np::concatenate([&a, &b], 0), "concatenate([a, b])");
    numpy.same(np::stack((0..120).map(|row| a.slice(index![row])), 1), "a.T");
    numpy.same(np::pad(&b, &[(2, 2)], PadMode::Reflect), "pad(b, 2, 'reflect')");
}

#[test]
fn picking_matches_numpy() {
    let mut numpy = NumPy::start();
    for code in ["u1", "f4", "c16"] {
        let inputs = [
            &format!("sample('{code}', 5, 7, 3)"),
            "rng.integers(-7, 7, (2, 6))",
            "rng.random((5, 7)) < 0.4",
        ];
        for [a, b, c] in numpy.both_ways(inputs) {
            numpy.same(np::take(&a, &b, 1), "take(a, b, 1)");
            numpy.same(np::take(&a, -1, -1), "take(a, -1, -1)");
            numpy.same(np::take(&a, &b, 0), "take(a, b, 0)");
            numpy.same(
                np::take_along_axis(&a, b.reshape(&[1, 4, 3]), 1),
                "take_along_axis(a, b.reshape(1, 4, 3), 1)",
            );
            numpy.same(a.select(&c), "a[c]");
            numpy.same(a.select(&c & false), "a[c & False]");
            numpy.same(a.select(np::greater(np::real(&a), 1)), "a[a.real > 1]");
            numpy.same(
                np::stack(np::nonzero(np::greater(np::real(&a), 1)).unwrap(), 0),
                "stack(nonzero(a.real > 1))",
            );
        }
    }
}

#[test]
fn bad_axes_indices_and_shapes_are_errors_that_give_the_values() {
    let a = np::zeros(&[3, 4], DType::F32).unwrap();
    assert_mentions(np::sum(&a, 2), &["no axis 2", "2 axes", "-2 to 1"]);
    assert_mentions(np::sum(&a, [1, -1]), &["axis 1 is repeated"]);
    assert_mentions(a.slice(index![0, -5]), &["index -5", "axis 1", "length is 4"]);
    assert_mentions(a.slice(index![0, 0, 0]), &["3 indices", "[3, 4]"]);
    assert_mentions(a.slice(index![..;0]), &["step 0"]);
    assert_mentions(np::take(&a, np::arange(0, 9, 1, None), 0), &["index 8", "length is 3"]);
    assert_mentions(np::take(&a, [0.5], 0), &["indices cannot be f64"]);
    assert_mentions(a.select([true, false]), &["[2]", "[3, 4]"]);
    assert_mentions(a.reshape(&[5, -1]), &["12 elements", "[5, -1]"]);
    assert_mentions(a.reshape(&[-1, -1]), &["at most one"]);
    assert_mentions(a.broadcast_to(&[3, 5]), &["[3, 4]", "[3, 5]"]);
    assert_mentions(a.as_strided(&[3, 4], &[4, 1], 1), &["1 to 12", "the 12"]);
    assert_mentions(np::concatenate([&a, &a.transpose()], 0), &["array 1", "[4, 3]", "[3, 4]"]);
    assert_mentions(np::split(&a, 3, 1), &["length of 4", "3 equal"]);
    assert_mentions(np::arange(0, 1, 0, None), &["steps of 0"]);
    assert_mentions(np::repeat(&a, [1, -1, 2], 0), &["-1"]);
    assert_mentions(np::zeros(&[usize::MAX, 2], None), &["no memory could hold"]);
    assert_mentions(np::zeros(&[1; 33], None), &["33 axes"]);
    assert!(matches!(
        np::zeros(&[1 << 20, 1 << 20], DType::U8),
        Err(Error::DeviceLimit { needed: 0x100_0000_0000, .. })
    ));
    assert!(matches!(np::tile(&a, &[1 << 20, 1 << 20]), Err(Error::DeviceLimit { .. })));
    assert!(matches!(np::sum(a.broadcast_to(&[1 << 40, 3, 4]), ..), Err(Error::DeviceLimit { .. })));
}

#[test]
fn arrays_print_their_elements() {
    let a = np::asarray(np::arange(0, 6, 1, DType::F32).unwrap().reshape(&[2, 3]).unwrap() / 10).unwrap();
    assert_eq!(format!("{a:.1}"), "[[0.0, 0.1, 0.2],\n [0.3, 0.4, 0.5]]");
    assert_eq!(np::arange(0, 1000, 1, None).unwrap().to_string(), "[0, 1, 2, …, 997, 998, 999]");
}

fn any_index() -> impl Strategy<Value = (np::Index, String)> {
    let end = || prop::option::of(prop_oneof![8 => -9isize..9, 1 => Just(isize::MIN), 1 => Just(isize::MAX)]);
    let text = |end: Option<isize>| end.map(|end| end.to_string()).unwrap_or_default();
    prop_oneof![
        1 => (-5isize..5).prop_map(|at| (np::Index::At(at), at.to_string())),
        1 => Just((NewAxis, "None".to_string())),
        1 => Just((Ellipsis, "...".to_string())),
        6 => (end(), end(), end()).prop_map(move |(start, stop, step)| {
            (np::Index::Slice { start, stop, step: step.unwrap_or(1) }, format!("{}:{}:{}", text(start), text(stop), text(step)))
        }),
    ]
}

#[test]
fn random_slices_read_compute_and_assign_as_in_numpy() {
    let numpy = std::cell::RefCell::new(NumPy::start());
    let [a] = numpy.borrow_mut().given(["sample('i2', 4, 7, 8)"]);
    proptest!(seeded(150), |(items in prop::collection::vec(any_index(), 1..4))| {
        let (indices, texts): (Vec<_>, Vec<_>) = items.into_iter().unzip();
        let (mut numpy, code) = (numpy.borrow_mut(), texts.join(", "));
        numpy.same(a.slice(&indices), &format!("a[{code}]"));
        numpy.same(np::negative(a.slice(&indices).and_then(|view| view.ravel())), &format!("-a[{code}].ravel()"));
        let mut changed = a.clone();
        let outcome = changed.set(&indices, np::negative(a.slice(&indices))).map(|()| changed);
        numpy.same(outcome, &format!("(b := a.copy(), b.__setitem__(s_[{code}], -a[{code}]))[0]"));
    });
}

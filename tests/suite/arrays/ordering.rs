use np::Side;

use super::prelude::*;

#[test]
fn sorting_matches_numpy_in_every_real_type() {
    let mut numpy = NumPy::start();
    for code in REALS {
        let [a, b] =
            numpy.given([&format!("spiked('{code}', 3, 333)"), &format!("sort(spiked('{code}', 50))")]);
        numpy.same(np::sort(&a, -1), "sort(a)");
        numpy.same(np::argsort(&a, -1), "argsort(a, kind='stable')");
        numpy.same(np::searchsorted(&b, &a, Side::Left), "searchsorted(b, a)");
        numpy.same(np::searchsorted(&b, &a, Side::Right), "searchsorted(b, a, 'right')");
        numpy.same(np::unique(&a), "unique(a)");
    }
    assert_mentions(np::sort([Complex::new(1f32, 2.0)], 0), &["`sort` is not defined for complex64"]);
}

#[test]
fn sorting_works_at_every_length_and_on_any_axis() {
    let mut numpy = NumPy::start();
    for length in (0..70).chain([255, 256, 257, 1023, 4097, 70_001]) {
        let [a] = numpy.given([&format!("spiked('f4', 2, {length})")]);
        numpy.same(np::sort(&a, 1), "sort(a)");
        numpy.same(np::argsort(&a, 1), "argsort(a, kind='stable')");
    }
    for [a] in numpy.both_ways(["spiked('f4', 19, 40, 3)"]) {
        for axis in 0..3 {
            numpy.same(np::sort(&a, axis), &format!("sort(a, {axis})"));
            numpy.same(np::argsort(&a, axis), &format!("argsort(a, {axis}, kind='stable')"));
        }
    }
}

#[test]
fn distinct_elements_match_numpy() {
    let mut numpy = NumPy::start();
    for input in ["holed('f4', 9, 31).round()", "sample('i2', 1000)", "zeros((0, 2), 'u1')", "array(3, 'i4')"]
    {
        for [a] in numpy.both_ways([input]) {
            let found = np::unique_all(&a).unwrap();
            numpy.same(found.values, "unique_all(a).values");
            numpy.same(found.indices, "unique_all(a).indices");
            numpy.same(found.inverse_indices, "unique_all(a).inverse_indices");
            numpy.same(found.counts, "unique_all(a).counts");
            numpy.same(np::unique(&a), "unique(a)");
        }
    }
}

#[test]
fn percentiles_match_numpy() {
    let mut numpy = NumPy::start();
    for input in ["sample('f4', 5, 33, 4)", "holed('f8', 5, 3, 4)", "sample('u1', 5, 100, 1)"] {
        for [a] in numpy.both_ways([input]) {
            numpy.close(np::median(&a, ..), "median(a)", 2.0);
            numpy.close(np::median(&a, keepdims([0, 2])), "median(a, (0, 2), keepdims=True)", 2.0);
            numpy.close(np::nanmedian(&a, 1), "nanmedian(a, 1)", 2.0);
            numpy.close(np::percentile(&a, 37.5, 1), "percentile(a, 37.5, 1)", 8.0);
            numpy.close(np::nanpercentile(&a, 100, -1), "nanpercentile(a, 100, -1)", 8.0);
            let dtype = "a.dtype if a.dtype.kind == 'f' else 'f8'";
            numpy.close(
                np::quantile(&a, [0.0, 0.1, 0.95], 0),
                &format!("quantile(a, [0, 0.1, 0.95], 0).astype({dtype})"),
                8.0,
            );
            numpy.close(
                np::nanquantile(&a, [0.3], ..),
                &format!("nanquantile(a, [0.3]).astype({dtype})"),
                32.0,
            );
        }
    }
    numpy.same(np::median([1.0, f64::INFINITY], ..), "median([1, inf])");
    numpy.same(np::median(np::zeros(&[2, 0], None), 1), "median(zeros((2, 0)), 1)");
    numpy.close(np::quantile([-3e38f32, 3e38], 0.1, ..), "float32(-2.4e38)", 4.0);
    assert_mentions(np::percentile([1.0], 101, ..), &["101", "0 to 100"]);
}

#[test]
fn counts_match_numpy() {
    let mut numpy = NumPy::start();
    for input in ["sample('f4', 77, 41)", "sample('u1', 5000)", "ones(5)", "zeros(0)"] {
        for [a] in numpy.both_ways([input]) {
            let (counts, edges) = np::histogram(&a, 9, None).unwrap();
            numpy.same(counts, "histogram(a, 9)[0]");
            numpy.close(edges, "histogram(a, 9)[1]", 4.0);
            numpy.same(np::histogram(&a, 4, (-1.0, 3.0)).unwrap().0, "histogram(a, 4, (-1, 3))[0]");
            numpy.same(
                np::histogram_with_edges(&a, [-1.0, 0.25, 1.0, 7.0]),
                "histogram(a, [-1, 0.25, 1, 7])[0]",
            );
        }
    }
    let [a] = numpy.given(["spiked('f4', 500)"]);
    numpy.same(np::histogram(&a, 5, (-2.0, 3.0)).unwrap().0, "histogram(a, 5, (-2, 3))[0]");
    assert_mentions(np::histogram([1e8f32, 1e8], 4, None), &["4 bins", "wider type"]);
    assert_mentions(np::histogram(&a, 5, None), &["NaN", "finite"]);
    // The first bin needs three levels of partial sums.
    for [a, b] in numpy.both_ways([
        "rng.permutation(r_[zeros(70000, 'i4'), rng.integers(3, 40, 999)])",
        "sample('f4', 70999)",
    ]) {
        numpy.same(np::bincount(&a, 0), "bincount(a)");
        numpy.same(np::bincount(&a, 50), "bincount(a, minlength=50)");
        numpy.close(np::bincount_weighted(&a, &b, 0), "bincount(a, b)", 1000.0);
    }
    numpy.same(np::bincount(Vec::<i32>::new(), 2), "zeros(2, int)");
    assert_mentions(np::bincount([3, -1], 0), &["-1", "from 0 up"]);
}

//! Sizes that need more than 65,535 workgroups, with plain loops as the reference.

use super::prelude::*;
use crate::support::noise;

#[test]
fn the_sum_of_many_floats_is_within_a_millionth() {
    let fractions: Vec<f32> = noise(1 << 24, 3).into_iter().map(|byte| f32::from(byte) / 255.0).collect();
    // Equal values round the same way each time, which is the worst case.
    for values in [fractions, vec![0.1; 1 << 24], vec![1.0 / 3.0; 1 << 24]] {
        let exact: f64 = values.iter().map(|&value| f64::from(value)).sum();
        let sum = np::sum(values, ..).unwrap().item::<f32>().unwrap();
        assert!((f64::from(sum) / exact - 1.0).abs() <= 1e-6, "{sum} is not {exact}");
    }
}

#[test]
fn maps_and_assignments_reach_the_last_element() {
    let mut numpy = NumPy::start();
    // An invocation takes four f32, and a workgroup has 64.
    let [a] = numpy.given(["sample('f4', 4099, 4101)"]);
    numpy.same(&a * 2 + a.flip(..), "a * 2 + flip(a)");
    numpy.same(np::take(&a, np::arange(4100, -1, -1, DType::I32), 1), "a[:, ::-1]");
    numpy.same(
        np::concatenate([a.slice(index![.., 2001..]), a.slice(index![.., ..2001])], 1),
        "roll(a, -2001, 1)",
    );
    numpy.same(np::convolve(a.ravel(), [1f32, -1.0], np::Overlap::Valid), "diff(a.ravel())");
    numpy.same(a.select(np::greater(&a, 3)), "a[a > 3]");
}

#[test]
fn kernels_with_one_result_for_each_invocation_reach_the_last() {
    let mut numpy = NumPy::start();
    let [a] = numpy.given(["sample('i4', 2, 65536 * 64 + 77)"]);
    numpy.same(np::max(&a, 0), "a.max(0)");
    numpy.same(np::argmin(&a, 0), "a.argmin(0)");
    numpy.same(np::cumsum(&a, 0), "a.cumsum(0)");
    numpy.same(np::cumsum(a.ravel(), 0), "a.cumsum()");
    numpy.same(np::sort(&a, 0), "sort(a, 0)");
    numpy.same(np::sort(a.slice(index![1]), 0), "sort(a[1])");
    numpy.same(np::searchsorted([-3, 0, 4], &a, np::Side::Left), "searchsorted([-3, 0, 4], a)");
    numpy.same(np::bincount(np::abs(a.ravel()), 0), "bincount(abs(a.ravel()))");
    let [a] = numpy.given(["sample('i4', 65536 * 16 + 5, 2, 2)"]);
    numpy.same(np::matmul(&a, &a), "a @ a");
}

#[test]
fn a_product_too_long_for_one_submission_is_made_in_bands() {
    let mut numpy = NumPy::start();
    // Small whole numbers, whose sums are exact in any order.
    let [a, b] = numpy
        .given(["sample('i1', 2101, 2048).astype('f4') % 7", "sample('i1', 2048, 4096).astype('f4') % 7"]);
    numpy.same(np::matmul(&a, &b), "a @ b");
}

#[test]
fn a_percentile_counts_past_what_f32_can() {
    modest_gpu().scope(|| {
        let last = (1 << 24) + 1;
        let mut values = vec![0u8; last + 1];
        values[0] = 9;
        let greatest = np::percentile(values, 100, ..).unwrap();
        assert_eq!(greatest.item::<f32>().unwrap(), 9.0);
    });
}

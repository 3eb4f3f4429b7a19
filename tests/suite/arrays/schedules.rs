//! The sizes at which a GPU's kernels share their work in another way, and how many passes they take.
//! Integers and small whole floats give the same totals in any order, so the results must be NumPy's exactly.

use cineflow::array::fft;

use super::prelude::*;

/// Teams that are narrow, ragged or many to a workgroup, with one part and with several, for each kind of load.
const TEAM_SHAPES: [&str; 12] = [
    "1, 1025, 1",
    "1, 16385, 1",
    "3, 20004, 1",
    "3, 16387, 1",
    "301, 7, 1",
    "70, 36, 1",
    "2, 4099, 3",
    "5, 65, 4",
    "2, 1030, 17",
    "1, 1100, 68",
    "3, 64, 16",
    "9, 2, 333",
];

#[test]
fn totals_and_running_totals_match_numpy_for_every_shape_of_team() {
    let mut numpy = NumPy::start();
    for shape in TEAM_SHAPES {
        for code in ["i2", "f4", "c16"] {
            let [a] = numpy.given([&format!("(4 * sample('{code}', {shape})).round()")]);
            numpy.same(np::sum(&a, 1), "a.sum(1)");
            numpy.same(np::cumsum(&a, 1), "a.cumsum(1)");
        }
        let [a] = numpy.given([&format!("sample('f4', {shape})")]);
        numpy.same(np::argmin(&a, 1), "a.argmin(1)");
    }
}

#[test]
fn what_lies_past_the_end_of_a_running_total_cannot_overflow_it() {
    let mut numpy = NumPy::start();
    modest_gpu().scope(|| {
        let [a] = numpy.given(["zeros(5, 'i4')"]);
        numpy.same(np::cumsum(&a + i32::MAX / 5, 0), "(a + (2**31 - 1) // 5).cumsum().astype('i4')");
    });
}

#[test]
fn a_long_running_sum_stays_within_a_millionth() {
    let sums = np::cumsum(vec![0.1f32; 1 << 22], 0).unwrap();
    for (count, &sum) in (1..).zip(sums.read::<f32>().unwrap().iter()) {
        let exact = f64::from(0.1f32) * f64::from(count);
        assert!((f64::from(sum) / exact - 1.0).abs() <= 1e-6, "{sum} is not {exact}");
    }
}

#[test]
fn long_rows_of_every_real_type_sort_stably() {
    let mut numpy = NumPy::start();
    for code in REALS {
        // The first has many equal elements, and in the second every byte matters.
        let bytes = format!("rng.integers(0, 256, (2, 4500 * dtype('{code}').itemsize), 'u1')");
        let random = if code == "bool" { format!("{bytes} > 9") } else { format!("{bytes}.view('{code}')") };
        for input in [format!("spiked('{code}', 2, 4500)"), random] {
            let [a] = numpy.given([&input]);
            numpy.same(np::sort(&a, 1), "sort(a)");
            numpy.same(np::argsort(&a, 1), "argsort(a, kind='stable')");
        }
    }
}

#[test]
fn a_row_with_more_parts_than_a_workgroup_adds_up_is_sorted() {
    let mut numpy = NumPy::start();
    let [a] = numpy.given(["rng.integers(0, 256, 256 * 16384 + 77, 'u1')"]);
    numpy.same(np::sort(&a, 0), "sort(a)");
}

#[test]
fn rows_sort_on_both_sides_of_what_a_workgroup_holds() {
    let mut numpy = NumPy::start();
    // The last has two tiles in each part.
    for shape in ["67, 17", "3, 1024", "3, 1025", "3, 2048", "3, 2049", "3, 4096", "0, 5000", "53, 8193"] {
        for code in ["f4", "i8"] {
            let [a] = numpy.given([&format!("spiked('{code}', {shape})")]);
            numpy.same(np::sort(&a, 1), "sort(a)");
            numpy.same(np::argsort(&a, 1), "argsort(a, kind='stable')");
        }
    }
}

#[test]
fn products_match_numpy_across_tiles_in_either_storage_order() {
    let mut numpy = NumPy::start();
    let transposed = |array: &Array| array.swapaxes(-1, -2).unwrap();
    // Ragged tiles, a batch that broadcasts, and an inner axis that is split.
    let shapes = [("65, 19", "19, 130"), ("2, 1, 33, 2", "3, 2, 64"), ("32, 1100", "1100, 35")];
    for code in ["i4", "f4", "i8", "f8", "c8", "c16"] {
        for (left, right) in shapes {
            let whole = |shape| format!("(4 * sample('{code}', {shape})).round()");
            let [a, b, c, d] = numpy.given([&whole(left), &whole(right), "a.mT.copy()", "b.mT.copy()"]);
            for (left, right) in [(&a, &b), (&transposed(&c), &transposed(&d)), (&a, &transposed(&d))] {
                // Adding 0 drops the sign of a zero.
                numpy.same(np::matmul(left, right).unwrap() + 0, "a @ b + 0");
            }
        }
    }
    // No infinity meets the zeros that fill a tile.
    let [a] = numpy.given(["where(eye(40, 21) > 0, inf, 1).astype('f4')"]);
    numpy.same(np::matmul(&a, a.transpose()), "a @ a.T");
}

#[test]
fn large_operations_take_few_passes() {
    let gpu = Gpu::open("0").unwrap();
    let dispatches = |work: &dyn Fn() -> Result<Array>| {
        let before = gpu.activity().dispatches;
        gpu.scope(work).unwrap();
        gpu.activity().dispatches - before
    };
    let schedule = gpu.schedule();
    let long = Array::from(vec![1f32; 1 << 22]);
    assert_eq!(dispatches(&|| np::sum(&long, ..)), schedule.choose(2, 3));
    assert_eq!(dispatches(&|| np::cumsum(&long, 0)), schedule.choose(3, 7));
    assert_eq!(dispatches(&|| np::argsort(long.slice(index![..1 << 19]), 0)), schedule.choose(8, 16));
    let rows = Array::from_vec(vec![1f32; 65 * 1001], &[65, 1001]).unwrap();
    assert_eq!(dispatches(&|| np::sort(&rows, 1)), schedule.choose(1, 7));
    let square = Array::from_vec(vec![Complex::new(1f32, 0.0); 1 << 20], &[1024, 1024]).unwrap();
    assert_eq!(dispatches(&|| fft::fft2(&square, ..)), 2);
}

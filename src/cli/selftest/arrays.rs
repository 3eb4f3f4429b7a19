//! Checks each kind of array kernel against plain loops on the host.
//!
//! Sizes are the least that reach a kernel's ragged ends and its further passes. Sums are of whole
//! numbers, which are exact in any order.

use super::Check;
use super::compare::{
    array, epsilon, expect, expect_close, expect_exactly, from_numbers, noise, values, whole_noise,
};
use crate::array::{
    self as np, CsrMatrix, ElementwiseKernel, Expression, Number, Overlap, ReductionKernel, Side, index,
};
use crate::{Array, Complex, DType, Result};

/// The error allowed to a function, in units of its type's epsilon. The manual promises under 5 units
/// in the last place where division and `sqrt` are exact, and WGSL lets a GPU's be off by 2.5.
const ROUNDINGS: f64 = 16.0;

/// A function's name, its two forms, and the range of its arguments.
type Function = (&'static str, fn(&Array, &Array) -> Expression, fn(f64, f64) -> f64, [f64; 2]);

/// A kind of operation's name, the types that it is checked in, and its check.
type Operation = (&'static str, &'static [DType], fn(DType) -> Result<()>);

const FUNCTIONS: [Function; 10] = [
    ("sqrt", |a, _| np::sqrt(a), |a, _| a.sqrt(), [0.0, 1e6]),
    ("exp", |a, _| np::exp(a), |a, _| a.exp(), [-80.0, 80.0]),
    ("log", |a, _| np::log(a), |a, _| a.ln(), [1e-3, 3.0]),
    ("sin", |a, _| np::sin(a), |a, _| a.sin(), [-1e4, 1e4]),
    ("tanh", |a, _| np::tanh(a), |a, _| a.tanh(), [-4.0, 4.0]),
    ("atan2", |a, b| np::atan2(a, b), f64::atan2, [-2.0, 2.0]),
    ("pow", |a, b| np::pow(a, b), f64::powf, [0.1, 20.0]),
    ("divide", |a, b| np::divide(a, b), |a, b| a / b, [0.1, 1e3]),
    ("fmod", |a, b| np::fmod(a, b), |a, b| a % b, [0.1, 1e3]),
    ("round", |a, _| np::round(a), |a, _| a.round_ties_even(), [-9.0, 9.0]),
];

pub(super) fn checks() -> Vec<Check> {
    use DType::{Complex64, F16, F32, F64, I8, I16, I32, I64, U8, U32};
    let functions = [F32, F64].into_iter().flat_map(|dtype| {
        FUNCTIONS.map(|function| Check::in_type(function.0, dtype, move |dtype| elementwise(function, dtype)))
    });
    let others: [Operation; 17] = [
        ("whole quotients", &[F32], whole_quotients),
        ("NaN and infinity", &[F32], special_values),
        ("integer arithmetic", &[I8, I32, I64], integer_arithmetic),
        ("complex arithmetic", &[Complex64], complex_arithmetic),
        ("casts", &[F16, U8], casts),
        ("sums", &[F32, I64], sums),
        ("extremes", &[I16], extremes),
        ("running sums", &[F32], running_sums),
        ("sorting", &[F32, F64], sorting),
        ("searching", &[I32], searching),
        ("counting", &[U8], counting),
        ("indexing and assignment", &[U8, F32], indexing),
        ("matrix products", &[F32, F64], matrix_products),
        ("sparse products", &[F32], sparse_products),
        ("convolution", &[F32], convolution),
        ("random numbers", &[F32], random_numbers),
        ("own kernels", &[U32], own_kernels),
    ];
    let others = others
        .into_iter()
        .flat_map(|(name, dtypes, run)| dtypes.iter().map(move |&dtype| Check::in_type(name, dtype, run)));
    functions.chain(others).collect()
}

/// Whole numbers under `end`, on the host and as an array.
fn whole(shape: &[usize], end: u32, dtype: DType) -> Result<(Vec<f64>, Array)> {
    let numbers = whole_noise(shape.iter().product(), end, shape[0] as u64);
    array(&numbers, shape, dtype).map(|array| (numbers, array))
}

fn each(count: usize, value: impl FnMut(usize) -> f64) -> Vec<f64> {
    (0..count).map(value).collect()
}

fn elementwise((_, on_device, on_host, range): Function, dtype: DType) -> Result<()> {
    let [a, b] = [1, 2].map(|seed| noise(1001, range, seed));
    let found = values(on_device(&array(&a, &[1001], dtype)?, &array(&b, &[1001], dtype)?))?;
    expect(&found, &each(1001, |k| on_host(a[k], b[k])), |value| ROUNDINGS * epsilon(dtype) * value.abs())
}

fn whole_quotients(dtype: DType) -> Result<()> {
    let a = array(&each(9999, |k| k as f64 + 1.0), &[9999], dtype)?;
    expect_exactly(&a * 255 / &a, &[255.0; 9999])
}

/// Compilers for GPUs may assume that floats are finite.
fn special_values(dtype: DType) -> Result<()> {
    let a = array(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1.0, -2.0], &[5], dtype)?;
    expect_exactly(np::isnan(&a), &[1.0, 0.0, 0.0, 0.0, 0.0])?;
    expect_exactly(np::maximum(&a, 0), &[f64::NAN, f64::INFINITY, 0.0, 1.0, 0.0])?;
    expect_exactly(np::sort(&a, 0), &[f64::NEG_INFINITY, -2.0, 1.0, f64::INFINITY, f64::NAN])
}

/// Shading languages differ on the signs of quotients and remainders.
fn integer_arithmetic(dtype: DType) -> Result<()> {
    let (a, b) = (each(203, |k| k as f64 - 101.0), each(203, |k| [-7.0, 3.0, -2.0, 11.0][k % 4]));
    let (left, right) = (array(&a, &[203], dtype)?, array(&b, &[203], dtype)?);
    let floor = |k: usize| (a[k] / b[k]).floor();
    expect_exactly(
        np::floor_divide(&left, &right) - np::remainder(&left, &right),
        &each(203, |k| floor(k) - (a[k] - b[k] * floor(k))),
    )
}

fn complex_arithmetic(dtype: DType) -> Result<()> {
    let numbers: Vec<_> =
        noise(202, [-2.0, 2.0], 1).chunks(2).map(|pair| Complex::new(pair[0], pair[1])).collect();
    let a = from_numbers(numbers.iter().copied().map(Number::from), &[101], dtype)?;
    let expected = numbers.iter().map(|a| a * a / a.exp()).flat_map(|result| [result.re, result.im]);
    expect_close(&a * &a / np::exp(&a), &expected.collect::<Vec<_>>(), ROUNDINGS * epsilon(dtype))
}

fn casts(dtype: DType) -> Result<()> {
    let numbers = noise(1001, [1.0, 255.0], 1);
    let narrow =
        |value: f64| if dtype.is_float() { half::f16::from_f64(value).into() } else { value.trunc() };
    expect_exactly(array(&numbers, &[1001], DType::F32)?.astype(dtype), &each(1001, |k| narrow(numbers[k])))
}

fn sums(dtype: DType) -> Result<()> {
    let (numbers, a) = whole(&[259, 132], 100, dtype)?;
    let column = |first: usize| numbers[first..].iter().step_by(132).sum();
    expect_exactly(np::sum(&a, ..), &[numbers.iter().sum()])?;
    expect_exactly(np::sum(&a, 0), &each(132, column))?;
    expect_exactly(
        np::sum(a.slice(index![.., 1..]), 1),
        &each(259, |row| numbers[row * 132..][1..132].iter().sum()),
    )
}

fn extremes(dtype: DType) -> Result<()> {
    let (numbers, a) = whole(&[20_011], 9999, dtype)?;
    let most = numbers.iter().copied().fold(0.0, f64::max);
    expect_exactly(np::max(&a, ..), &[most])?;
    expect_exactly(np::argmax(&a, ..), &[numbers.iter().take_while(|&&number| number < most).count() as f64])
}

fn running_sums(dtype: DType) -> Result<()> {
    let ((numbers, a), mut total) = (whole(&[20_011], 100, dtype)?, 0.0);
    let expected = each(numbers.len(), |k| {
        total += numbers[k];
        total
    });
    expect_exactly(np::cumsum(&a, 0), &expected)
}

/// Many keys are equal, which shows whether their order is kept.
fn sorting(dtype: DType) -> Result<()> {
    let (numbers, a) = whole(&[3, 1501], 500, dtype)?;
    let mut order: Vec<usize> = (0..numbers.len()).collect();
    order.chunks_mut(1501).for_each(|row| row.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b])));
    expect_exactly(np::sort(a.slice(index![0]), 0), &each(1501, |k| numbers[order[k]]))?;
    expect_exactly(np::argsort(&a, 1), &each(order.len(), |k| (order[k] % 1501) as f64))
}

fn searching(dtype: DType) -> Result<()> {
    let ((numbers, a), threes) =
        (whole(&[1001], 3000, dtype)?, array(&each(1000, |k| 3.0 * k as f64), &[1000], dtype));
    expect_exactly(np::searchsorted(threes, &a, Side::Left), &each(1001, |k| (numbers[k] / 3.0).ceil()))?;
    expect_exactly(
        a.select(np::less(&a, 700)),
        &numbers.into_iter().filter(|&number| number < 700.0).collect::<Vec<_>>(),
    )
}

/// Many invocations add to the same few counters.
fn counting(dtype: DType) -> Result<()> {
    let (numbers, a) = whole(&[20_011], 7, dtype)?;
    expect_exactly(
        np::bincount(&a, 0),
        &each(7, |bin| numbers.iter().filter(|&&number| number == bin as f64).count() as f64),
    )
}

/// Neighboring bytes share a word, which different invocations write.
fn indexing(dtype: DType) -> Result<()> {
    let (numbers, mut a) = whole(&[37, 67], 256, dtype)?;
    expect_exactly(a.transpose().copy(), &each(numbers.len(), |k| numbers[k % 37 * 67 + k / 37]))?;
    expect_exactly(np::take(&a, [36, 0], 0), &[&numbers[36 * 67..], &numbers[..67]].concat())?;
    a.set(index![.., ..;2], 9)?;
    expect_exactly(&a, &each(numbers.len(), |k| if k % 67 % 2 == 0 { 9.0 } else { numbers[k] }))
}

/// The first takes the widest tiles, and the second is summed in parts.
fn matrix_products(dtype: DType) -> Result<()> {
    [[67, 13, 261], [5, 1030, 7]].into_iter().try_for_each(|[rows, depth, columns]| {
        let ((a, left), (b, right)) =
            (whole(&[rows, depth], 10, dtype)?, whole(&[depth, columns], 10, dtype)?);
        let product =
            |at: usize| (0..depth).map(|k| a[at / columns * depth + k] * b[k * columns + at % columns]).sum();
        expect_exactly(np::matmul(&left, &right), &each(rows * columns, product))
    })
}

/// Row `r` has ones in its first `r` columns.
fn sparse_products(dtype: DType) -> Result<()> {
    const ROWS: i32 = 70;
    let (numbers, vector) = whole(&[ROWS as usize], 100, dtype)?;
    let columns = Array::from_iter((0..ROWS).flat_map(|row| 0..row));
    let starts = Array::from_iter((0..=ROWS).map(|row| row * (row - 1) / 2));
    let ones = array(&vec![1.0; columns.size()], columns.shape(), dtype);
    let matrix = CsrMatrix::new(ones, columns, starts, [ROWS as usize; 2])?;
    expect_exactly(matrix.matmul(&vector), &each(ROWS as usize, |row| numbers[..row].iter().sum()))
}

fn convolution(dtype: DType) -> Result<()> {
    let ((a, signal), (b, taps)) = (whole(&[1001], 100, dtype)?, whole(&[37], 100, dtype)?);
    let sum = |at: usize| (0..37).map(|k| a[at + k] * b[36 - k]).sum();
    expect_exactly(np::convolve(&signal, &taps, Overlap::Valid), &each(1001 - 36, sum))
}

fn random_numbers(dtype: DType) -> Result<()> {
    // With seed 0, the first word is the one that the generator's authors publish for Philox4x32-10.
    let fractions = values(np::Generator::new(0).uniform(0.0, 1.0, &[40_001], dtype))?;
    expect(&fractions[..1], &[f64::from(0x6627_e8d5_u32 >> 8) / f64::from(1 << 24)], |_| 0.0)?;
    // This is seven standard errors of the mean.
    expect(&[fractions.iter().sum::<f64>() / 40_001.0], &[0.5], |_| 0.01)
}

fn own_kernels(dtype: DType) -> Result<()> {
    let (numbers, a) = whole(&[1001], 1000, dtype)?;
    expect_exactly(
        ElementwiseKernel::new("x", "x * x + 1").call(&a),
        &each(1001, |k| numbers[k] * numbers[k] + 1.0),
    )?;
    let differing_bits = numbers.iter().fold(0, |bits, &number| bits ^ number as u32);
    expect_exactly(ReductionKernel::new("x", "x", "a ^ b", "0").call(&a, ..), &[differing_bits.into()])
}

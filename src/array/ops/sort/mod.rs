//! Sorting, by the method that suits the device and the rows' length.
//!
//! Elements become keys of one or two words whose unsigned order is theirs, so any device can sort
//! any real type. For `argsort` the position is one more word, which also makes the sort stable.

mod bitonic;
mod merge;
mod radix;

use super::creation::iota;
use super::expect_real;
use crate::Result;
use crate::array::lazy::Formula;
use crate::array::promotion::default_integer;
use crate::array::shape::axis_of;
use crate::array::{Array, DType, Expression, asarray};
use crate::gpu::Schedule;

/// The keys of a real array. With `merges_zeros`, -0.0 has the key of 0.0.
pub(super) fn keys(array: &Array, merges_zeros: bool) -> Result<Array> {
    let expression = match (array.dtype().kind(), array.dtype().size()) {
        ('f', 8) if merges_zeros => "key_of_f64(select(a, vec2(0u), all(a == vec2(0u, 0x80000000u))))",
        ('f', 8) => "key_of_f64(a)",
        ('f', _) if merges_zeros => {
            "key_of_f32(bitcast<f32>(select(bitcast<u32>(a), 0u, bitcast<u32>(a) == 0x80000000u)))"
        }
        ('f', _) => "key_of_f32(a)",
        ('i', 8) => "a ^ vec2(0u, 0x80000000u)",
        ('i', _) => "bitcast<u32>(a) ^ 0x80000000u",
        _ => "a",
    };
    Formula::on_words(expression)
        .apply(&[array], if array.dtype().size() == 8 { DType::U64 } else { DType::U32 })
}

fn values(keys: &Array, dtype: DType) -> Result<Array> {
    let expression = match (dtype.kind(), dtype.size()) {
        ('f', 8) => "f64_of_key(a)",
        ('f', _) => "f32_of_key(a)",
        ('i', 8) => "a ^ vec2(0u, 0x80000000u)",
        ('i', _) => "bitcast<i32>(a ^ 0x80000000u)",
        _ => "a",
    };
    Formula::on_words(expression).apply(&[keys], dtype)
}

/// The library function that compares these keys.
pub(super) fn comparison(keys: &Array) -> String {
    format!("is_before_{}", (keys.dtype().size() / 4).min(3))
}

/// Sorts records along their last axis. Each has the key of an element of `dtype`, from the word `first_word` on.
fn sorted_records(records: &dyn Fn() -> Result<Array>, dtype: DType, first_word: usize) -> Result<Array> {
    let unsorted = records()?;
    let length = unsorted.shape().last().copied().unwrap_or(1);
    if Schedule::current()? == Schedule::FewThreads || length <= merge::FIRST_RUN {
        merge::sorted(&unsorted)
    } else if length <= bitonic::capacity(unsorted.dtype()) {
        bitonic::sorted(&unsorted, length)
    } else {
        radix::sorted(records, length, dtype, first_word)
    }
}

/// Sorts a real array along its last axis.
pub(super) fn sorted(array: &Array) -> Result<Array> {
    values(&sorted_records(&|| keys(array, false), array.dtype(), 0)?, array.dtype())
}

/// The `u32` positions that sort a real array along its last axis.
pub(super) fn sorting_order(array: &Array) -> Result<Array> {
    let records = || {
        let inputs = [&keys(array, true)?, &iota(&array.shape()[array.ndim() - 1..])?];
        match inputs[0].dtype() {
            DType::U32 => Formula::on_words("vec2(b, a)").apply(&inputs, DType::U64),
            // That type serves only as a holder of four words.
            _ => Formula::on_words("vec4(b, a, 0u)").apply(&inputs, DType::Complex128),
        }
    };
    Formula::on_words("a.x").apply(&[&sorted_records(&records, array.dtype(), 1)?], DType::U32)
}

fn along(name: &str, array: Array, axis: isize, sort: impl FnOnce(&Array) -> Result<Array>) -> Result<Array> {
    expect_real(name, &array)?;
    let axis = axis_of(axis, array.ndim())?;
    Ok(sort(&array.moved(axis, array.ndim() - 1))?.started()?.moved(array.ndim() - 1, axis))
}

/// The elements in rising order along `axis`, with NaN last.
pub fn sort(array: impl Into<Expression>, axis: isize) -> Result<Array> {
    along("sort", asarray(array)?, axis, sorted)
}

/// The positions that would [`sort`] along `axis`. Equal elements keep their order.
pub fn argsort(array: impl Into<Expression>, axis: isize) -> Result<Array> {
    along("argsort", asarray(array)?, axis, |array| sorting_order(array)?.astype(default_integer()?))
}

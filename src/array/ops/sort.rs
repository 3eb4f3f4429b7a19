//! Sorting: short runs in registers, then passes that merge them.
//!
//! Elements become keys of one or two words whose unsigned order is theirs, so any device can sort
//! any real type. For `argsort` the position is one more word, which also makes the sort stable.

use super::creation::iota;
use super::expect_real;
use crate::array::lazy::{Formula, Handling, shader, words_type};
use crate::array::promotion::default_integer;
use crate::array::shape::axis_of;
use crate::array::{Array, DType, Expression, asarray};
use crate::kernel::Kernel;
use crate::{Gpu, Result};

/// The keys that one invocation sorts in registers.
const FIRST_RUN: usize = 16;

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

/// The pairs of Batcher's odd-even merge network, which sorts a power of two of values.
fn network(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count.ilog2()).flat_map(move |level| {
        (0..=level).rev().flat_map(move |step| {
            let (run, distance) = (1 << level, 1 << step);
            let is_paired = move |&low: &usize| {
                (low + distance - distance % run) & distance != 0
                    && low / (2 * run) == (low + distance) / (2 * run)
            };
            (0..count - distance).filter(is_paired).map(move |low| (low, low + distance))
        })
    })
}

/// Writes WGSL that sorts each [`FIRST_RUN`] keys of a row. A short last run is filled with the greatest key.
fn first_runs(keys: &Array) -> String {
    let (words, is_before) = (words_type(keys.dtype()), comparison(keys));
    let loads = (0..FIRST_RUN)
        .map(|k| format!("var k{k} = select({words}(0xffffffffu), get_keys(first + min({k}u, count - 1u)), {k}u < count);\n"));
    let exchanges = network(FIRST_RUN).map(|(low, high)| {
        format!(
            "{{ let swaps = {is_before}(k{high}, k{low}); let least = select(k{low}, k{high}, swaps); \
             k{high} = select(k{high}, k{low}, swaps); k{low} = least; }}\n"
        )
    });
    let stores = (0..FIRST_RUN).map(|k| format!("if {k}u < count {{ put(first + {k}u, k{k}); }}\n"));
    format!(
        "import package::inputs::get_keys; import package::output::put;\n\
         fn thread(t: u32) {{\nlet start = t % params.runs * {FIRST_RUN}u;\n\
         let first = t / params.runs * params.length + start;\nlet count = params.length - start;\n{}}}\n",
        loads.chain(exchanges).chain(stores).collect::<String>()
    )
}

/// Sorts keys along their last axis.
fn sorted_keys(keys: &Array) -> Result<Array> {
    let (shape, dtype) = (keys.shape(), keys.dtype());
    let length = shape.last().copied().unwrap_or(1);
    let (rows, runs) = (keys.size() / length.max(1), length.div_ceil(FIRST_RUN));
    let mut sorted = Kernel::threads(first_runs(keys), rows * runs)
        .bind_with("keys", keys, keys.reach_when_unrolled())
        .size("length", length)
        .size("runs", runs)
        .launch("array sort", Handling::Words, shape, dtype)?;
    let (step, store) = match rows == 1 || length.is_multiple_of(4) {
        true => ("4u", "put4(at >> 2u, array(least(&runs), least(&runs), least(&runs), least(&runs)))"),
        false => ("1u", "put(at, least(&runs))"),
    };
    let merge = shader!("merge.wgsl")
        .define("IS_BEFORE", comparison(keys))
        .define("STEP", step)
        .define("STORE", store);
    // Long shares spend less on bisection, but a GPU needs many invocations.
    let longest_share = if Gpu::current()?.adapter().is_software() { 256 } else { 16 };
    for run in (FIRST_RUN.ilog2()..).map(|level| 1 << level).take_while(|&run| run < length) {
        let share = usize::min(2 * run, longest_share);
        sorted = Kernel::threads(merge.clone(), rows * length.div_ceil(share))
            .bind_stored("keys", &sorted)
            .size("length", length)
            .size("run", run)
            .size("share", share)
            .size("shares", length.div_ceil(share))
            .launch("array sort, merging", Handling::Words, shape, dtype)?;
    }
    Ok(sorted)
}

/// Sorts a real array along its last axis.
pub(super) fn sorted(array: &Array) -> Result<Array> {
    values(&sorted_keys(&keys(array, false)?)?, array.dtype())
}

/// The `u32` positions that sort a real array along its last axis.
pub(super) fn sorting_order(array: &Array) -> Result<Array> {
    let inputs = [&keys(array, true)?, &iota(&array.shape()[array.ndim() - 1..])?];
    let records = match inputs[0].dtype() {
        DType::U32 => Formula::on_words("vec2(b, a)").apply(&inputs, DType::U64),
        // That type serves only as a holder of four words.
        _ => Formula::on_words("vec4(b, a, 0u)").apply(&inputs, DType::Complex128),
    };
    Formula::on_words("a.x").apply(&[&sorted_keys(&records?)?], DType::U32)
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

//! Sorts short runs in registers, and merges them in passes. It needs no barrier, which suits a software driver.

use super::comparison;
use crate::Result;
use crate::array::Array;
use crate::array::lazy::{Handling, shader, words_type};
use crate::kernel::Kernel;

/// The keys that one invocation sorts in registers.
pub(super) const FIRST_RUN: usize = 16;
/// The most keys that one invocation merges. Long shares spend less on bisection.
const LONGEST_SHARE: usize = 256;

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
pub(super) fn sorted(keys: &Array) -> Result<Array> {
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
    let merge = shader!("sort/merge.wgsl")
        .define("IS_BEFORE", comparison(keys))
        .define("STEP", step)
        .define("STORE", store);
    for run in (FIRST_RUN.ilog2()..).map(|level| 1 << level).take_while(|&run| run < length) {
        let share = usize::min(2 * run, LONGEST_SHARE);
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

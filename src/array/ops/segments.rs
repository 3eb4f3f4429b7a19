//! Sums over consecutive runs of entries whose lengths the host knows.

use crate::array::Array;
use crate::array::lazy::{Handling, shader};
use crate::kernel::{Kernel, Reach, Wgsl};
use crate::{DType, Result};

/// Longer runs are cut into segments, whose sums the next level adds up.
const LONGEST: usize = 256;

/// For each level, where each of its segments starts, and where the last ends.
#[derive(Clone, Debug)]
pub(crate) struct Segments(Vec<Array>);

impl Segments {
    /// Cuts runs of these `lengths` into segments. Their sum must fit in a `u32`.
    pub fn new(lengths: impl Iterator<Item = usize>) -> Self {
        let (mut lengths, mut levels): (Vec<usize>, _) = (lengths.collect(), Vec::new());
        loop {
            let (mut starts, mut end) = (vec![0u32], 0);
            for length in &mut lengths {
                let pieces = length.div_ceil(LONGEST).max(1);
                starts.extend((1..=pieces).map(|piece| (end + (piece * LONGEST).min(*length)) as u32));
                (end, *length) = (end + *length, pieces);
            }
            let is_last = starts.len() == lengths.len() + 1;
            levels.push(starts.into());
            if is_last {
                return Self(levels);
            }
        }
    }

    /// Gives the sums of the terms, as `[runs, columns]`.
    pub fn sum(&self, terms: Terms, columns: usize, dtype: DType) -> Result<Array> {
        let level = |Terms { wgsl, inputs }: Terms, starts: &Array| {
            let count = starts.size() - 1;
            let kernel =
                Kernel::threads(shader!("segments.wgsl").with_module("terms", wgsl), count * columns);
            (inputs.iter())
                .fold(kernel, |kernel, (name, array, reach)| kernel.bind_with(name, array, *reach))
                .bind_stored("starts", starts)
                .size("columns", columns)
                .launch("array sum of segments", Handling::Values, &[count, columns], dtype)
        };
        self.0[1..]
            .iter()
            .try_fold(level(terms, &self.0[0])?, |sums, starts| level(Terms::rows(sums), starts))
    }

    /// Gives the sums of the runs of rows in `entries`, which has `columns` elements in each.
    pub fn sum_rows(&self, entries: &Array, columns: usize) -> Result<Array> {
        self.sum(Terms::rows(entries.clone()), columns, entries.dtype())
    }
}

/// What is summed: a file of `shaders/array/terms/`, with the arrays that it reads.
pub(crate) struct Terms {
    pub wgsl: Wgsl,
    pub inputs: Vec<(&'static str, Array, Reach)>,
}

impl Terms {
    fn rows(rows: Array) -> Self {
        Self { wgsl: shader!("terms/rows.wgsl"), inputs: vec![("rows", rows, Reach::Once)] }
    }
}

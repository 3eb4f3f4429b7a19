//! Sums over consecutive runs of entries whose lengths the host knows.

use crate::array::Array;
use crate::array::lazy::{Launch, shader};
use crate::kernel::Reach;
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

    /// The sums, as `[runs, columns]`, of WGSL's `fn term(entry: u32, column: u32) -> VALUE`.
    pub fn sum(&self, term: Launch, columns: usize, dtype: DType) -> Result<Array> {
        let level = |term: Launch, starts: &Array| {
            let launch =
                term.append(shader!("segments.wgsl")).computing_in(dtype).parameter("columns", columns);
            let count = starts.size() - 1;
            launch.input("starts", starts, Reach::Stored).on_threads(
                count * columns,
                &[count, columns],
                dtype,
            )
        };
        self.0[1..].iter().try_fold(level(term, &self.0[0])?, |sums, starts| level(row_terms(&sums), starts))
    }

    /// The sums of the runs of rows in `entries`, which has `columns` elements in each.
    pub fn sum_rows(&self, entries: &Array, columns: usize) -> Result<Array> {
        self.sum(row_terms(entries), columns, entries.dtype())
    }
}

fn row_terms(rows: &Array) -> Launch {
    Launch::new(
        "fn term(entry: u32, column: u32) -> VALUE { return get_rows(entry * params.columns + column); }\n",
    )
    .input("rows", rows, Reach::Once)
}

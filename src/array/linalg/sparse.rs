//! Sparse matrices.

use crate::array::lazy::shader;
use crate::array::ops::length_of;
use crate::array::ops::segments::{Segments, Terms};
use crate::array::{Array, Expression, Number, asarray};
use crate::kernel::Reach;
use crate::{Error, Result};

/// A sparse matrix in compressed rows, as SciPy's `csr_matrix` stores one.
///
/// ```
/// use cineflow::array::CsrMatrix;
///
/// // [[0, 2, 0], [1, 0, 3]]
/// let matrix = CsrMatrix::new([2f32, 1.0, 3.0], [1, 0, 2], [0, 1, 3], [2, 3])?;
/// assert_eq!(*matrix.matmul([1f32, 10.0, 100.0])?.read::<f32>()?, [20.0, 301.0]);
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct CsrMatrix {
    values: Array,
    columns: Array,
    rows: Segments,
    shape: [usize; 2],
}

fn integers(what: &str, array: impl Into<Expression>) -> Result<Vec<i128>> {
    let array = asarray(array)?;
    length_of(what, &array)?;
    if !array.dtype().is_integer() {
        return Err(Error::of_type(format!("{what} cannot be {}; give integers", array.dtype())));
    }
    array.numbers(Number::integer)
}

impl CsrMatrix {
    /// Makes a matrix from SciPy's `data`, `indices` and `indptr`: row `r` has the `values`, and their `columns`,
    /// from `row_starts[r]` up to `row_starts[r + 1]`. Values in the same place add up.
    pub fn new(
        values: impl Into<Expression>,
        columns: impl Into<Expression>,
        row_starts: impl Into<Expression>,
        shape: [usize; 2],
    ) -> Result<Self> {
        let (values, columns, starts) =
            (asarray(values)?, integers("`columns`", columns)?, integers("`row_starts`", row_starts)?);
        let count = length_of("`values`", &values)?;
        let spans_all = starts.first() == Some(&0) && starts.last() == Some(&(count as i128));
        if columns.len() != count
            || starts.len().checked_sub(1) != Some(shape[0])
            || !spans_all
            || !starts.is_sorted()
        {
            return Err(Error::shape(format!(
                "{count} values, {} columns and {} row starts are no matrix of shape {shape:?}; give a column for each \
                 value, and one more start than rows, rising from 0 to {count}",
                columns.len(),
                starts.len()
            )));
        }
        let column = |&column: &i128| {
            u32::try_from(column).ok().filter(|&column| (column as usize) < shape[1]).ok_or_else(|| {
                Error::index(format!(
                    "there is no column {column} in a matrix of shape {shape:?}; count them from 0"
                ))
            })
        };
        let columns = columns.iter().map(column).collect::<Result<Array>>()?;
        let rows = Segments::new(starts.windows(2).map(|ends| (ends[1] - ends[0]) as usize));
        Ok(Self { values: values.packed()?.started()?, columns, rows, shape })
    }

    /// The numbers of its rows and columns.
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    /// The product with a dense vector or matrix.
    pub fn matmul(&self, dense: impl Into<Expression>) -> Result<Array> {
        let dense = asarray(dense)?;
        if dense.ndim() > 2 || dense.shape().first() != Some(&self.shape[1]) {
            return Err(Error::shape(format!(
                "cannot multiply a sparse {:?} with {dense:?}; give a vector or matrix of {} rows",
                self.shape, self.shape[1]
            )));
        }
        let (dtype, rest) = (self.values.dtype().promote(dense.dtype()), &dense.shape()[1..]);
        let inputs = vec![
            ("values", self.values.astype(dtype.widened())?, Reach::Many),
            ("columns", self.columns.clone(), Reach::Stored),
            ("dense", dense.astype(dtype.widened())?, Reach::Stored),
        ];
        let sums = self.rows.sum(
            Terms { wgsl: shader!("terms/sparse.wgsl"), inputs },
            rest.iter().product(),
            dtype.widened(),
        )?;
        sums.reshaped(&[&self.shape[..1], rest].concat())?.astype(dtype)?.started()
    }
}

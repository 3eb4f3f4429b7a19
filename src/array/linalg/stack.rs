//! The matrices that a decomposition works through.

use crate::array::shape::checked_size;
use crate::array::{Array, DType, Number};
use crate::{Error, Result};

/// Matrices in the last two axes of an array.
pub(super) struct Stack {
    pub array: Array,
    /// The lengths of the axes before the last two.
    pub batch: Vec<usize>,
    pub rows: usize,
    pub columns: usize,
    /// The element type of results.
    pub dtype: DType,
}

impl Stack {
    pub fn new(operation: &str, array: Array, must_be_square: bool) -> Result<Self> {
        match *array.shape() {
            [ref batch @ .., rows, columns] if rows == columns || !must_be_square => {
                Ok(Self { batch: batch.to_vec(), rows, columns, dtype: array.dtype().for_fraction()?, array })
            }
            _ => Err(Error::shape(format!(
                "`{operation}` cannot take the shape {:?}; give {}matrices in the last two axes",
                array.shape(),
                if must_be_square { "square " } else { "" }
            ))),
        }
    }

    /// Gives one result of shape `each` for each matrix. Those that `values` lacks are zero.
    pub fn results(&self, values: Vec<Number>, each: &[usize], dtype: DType) -> Result<Array> {
        let shape = [&self.batch, each].concat();
        let values = values.into_iter().chain(std::iter::repeat(0.into())).take(checked_size(&shape)?);
        Array::from_numbers(values, &shape, dtype)
    }
}

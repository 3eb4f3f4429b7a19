//! The array type.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::{DType, Element};
use crate::gpu::Storage;
use crate::{Error, Result};

/// Elements of one type in C order, on the host, the device or both.
///
/// An array goes to the device when a kernel first binds it and comes back when it is first
/// read; each happens once. Clones share the elements.
///
/// ```
/// let table = cineflow::Array::from_vec(vec![1u8, 2, 3, 4, 5, 6], &[2, 3])?;
/// assert_eq!(table.strides(), [3, 1]);
/// assert_eq!(table.read::<u8>()?[4], 5);
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone)]
pub struct Array {
    shape: Arc<[usize]>,
    dtype: DType,
    storage: Arc<Storage>,
}

/// An array's elements in host memory, as a slice.
pub struct ReadGuard<'a, T>(&'a [T]);

impl<T> Deref for ReadGuard<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0
    }
}

/// The bytes in an array of this shape, unless that overflows.
pub(crate) fn byte_size(shape: &[usize], dtype: DType) -> Option<usize> {
    shape.iter().try_fold(dtype.size(), |bytes, &length| bytes.checked_mul(length))
}

impl Array {
    /// Takes `values` without copying them. Their number must fit `shape`.
    pub fn from_vec<T: Element>(values: Vec<T>, shape: &[usize]) -> Result<Self> {
        let bytes = size_of_val(values.as_slice());
        if byte_size(shape, T::DTYPE) != Some(bytes) {
            return Err(Error::invalid(format!(
                "{} values do not fill the shape {shape:?}; give one value for each element",
                values.len()
            )));
        }
        Ok(Self::from_storage(Storage::on_host(values, bytes), shape, T::DTYPE))
    }

    pub(crate) fn from_storage(storage: Arc<Storage>, shape: &[usize], dtype: DType) -> Self {
        Self { shape: shape.into(), dtype, storage }
    }

    /// The length of each axis, outermost first.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The step along each axis, in elements.
    pub fn strides(&self) -> Vec<isize> {
        let inner = |axis: usize| {
            self.shape[axis + 1..].iter().fold(1isize, |step, &length| step.wrapping_mul(length as isize))
        };
        (0..self.shape.len()).map(inner).collect()
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The number of elements.
    pub fn size(&self) -> usize {
        self.storage.len() / self.dtype.size()
    }

    /// The elements, after waiting for the GPU if need be. `T` must be the array's type.
    pub fn read<T: Element>(&self) -> Result<ReadGuard<'_, T>> {
        if T::DTYPE != self.dtype {
            return Err(Error::invalid(format!(
                "the elements are {0}, not {1}; read them as {0} or cast them first",
                self.dtype,
                T::DTYPE
            )));
        }
        bytemuck::try_cast_slice(self.storage.read()?).map(ReadGuard).map_err(Error::device)
    }

    /// The elements as bytes in the machine's order.
    pub fn read_bytes(&self) -> Result<ReadGuard<'_, u8>> {
        self.storage.read().map(ReadGuard)
    }

    pub(crate) fn storage(&self) -> &Arc<Storage> {
        &self.storage
    }
}

impl<T: Element> FromIterator<T> for Array {
    /// Collects a one-dimensional array.
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let values: Vec<T> = values.into_iter().collect();
        let length = values.len();
        Self::from_storage(Storage::on_host(values, length * size_of::<T>()), &[length], T::DTYPE)
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Array({:?} {})", self.shape, self.dtype)
    }
}

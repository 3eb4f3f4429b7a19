//! The array type: making one from host values, and reading it back.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::lazy::Node;
use super::shape::checked_size;
use super::view::View;
use super::{DType, Element, Number};
use crate::gpu::{HostBytes, Storage};
use crate::{Error, Result};

/// An N-dimensional array of one element type, on the host, the device or both.
///
/// An array goes to the device when a kernel first needs it and comes back when it is first read.
/// It is a value: clones and views share memory, but [assigning](Array::set) to one never changes
/// another. See the [module](mod@crate::array) for what arrays can do.
///
/// ```
/// let table = cineflow::Array::from_vec(vec![1u8, 2, 3, 4, 5, 6], &[2, 3])?;
/// assert_eq!(table.strides(), [3, 1]);
/// assert_eq!(*table.transpose().read::<u8>()?, [1, 4, 2, 5, 3, 6]);
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone)]
pub struct Array {
    pub(super) node: Arc<Node>,
    pub(super) view: View,
    /// The element type. It is the node's, unless the node's bytes are viewed as another type.
    pub(super) dtype: DType,
}

/// An array's elements in host memory, as a slice in C order.
#[derive(Debug)]
pub struct ReadGuard<'a, T: Clone>(Cow<'a, [T]>);

impl<T: Clone> Deref for ReadGuard<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl Array {
    /// Takes `values`, in C order, without copying them. Their number must fit `shape`.
    pub fn from_vec<T: Element>(values: Vec<T>, shape: &[usize]) -> Result<Self> {
        if checked_size(shape)? != values.len() {
            return Err(Error::shape(format!(
                "{} values do not fill the shape {shape:?}; give one value for each element",
                values.len()
            )));
        }
        Ok(Self::on_host(T::into_raw(values), shape, T::DTYPE))
    }

    /// Takes host memory without a copy. `shape` must be checked, and `values` must hold at least its elements.
    pub(crate) fn on_host(values: impl HostBytes, shape: &[usize], dtype: DType) -> Self {
        let bytes = shape.iter().product::<usize>() * dtype.size();
        Self::from_storage(Storage::on_host(values, bytes), shape, dtype)
    }

    pub(crate) fn from_storage(storage: Arc<Storage>, shape: &[usize], dtype: DType) -> Self {
        Self { node: Node::stored(storage, dtype), view: View::packed(shape), dtype }
    }

    /// Makes an array of these numbers. It converts them on the host, so it needs no device.
    pub(crate) fn from_numbers<N: Into<Number>>(
        numbers: impl IntoIterator<Item = N>,
        shape: &[usize],
        dtype: DType,
    ) -> Result<Self> {
        let mut bytes = Vec::new();
        bytes
            .try_reserve_exact(checked_size(shape)? * dtype.size())
            .map_err(|_| no_host_memory(shape, dtype))?;
        numbers.into_iter().try_for_each(|number| number.into().append_to(&mut bytes, dtype))?;
        Ok(Self::on_host(bytemuck::pod_collect_to_vec::<u8, u64>(&bytes), shape, dtype))
    }

    pub(crate) fn scalar(number: impl Into<Number>, dtype: DType) -> Result<Self> {
        Self::from_numbers([number], &[], dtype)
    }

    /// The length of each axis, outermost first.
    pub fn shape(&self) -> &[usize] {
        &self.view.shape
    }

    /// The number of axes.
    pub fn ndim(&self) -> usize {
        self.view.shape.len()
    }

    /// The number of elements.
    pub fn size(&self) -> usize {
        self.view.size()
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The step along each axis, in elements.
    pub fn strides(&self) -> &[isize] {
        &self.view.strides
    }

    /// The first element's place in the memory that it shares with its views, in elements.
    pub fn offset(&self) -> usize {
        self.view.offset
    }

    /// Whether both are views of the same memory.
    pub fn shares_memory(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.node, &other.node)
    }

    /// The elements in C order, after waiting for the GPU if need be. `T` must be the array's type.
    pub fn read<T: Element>(&self) -> Result<ReadGuard<'_, T>> {
        self.dtype.expect::<T>()?;
        let bytes = self.host_bytes()?;
        if let Cow::Borrowed(bytes) = bytes
            && let Ok(elements) = bytemuck::checked::try_cast_slice(bytes)
        {
            return Ok(ReadGuard(Cow::Borrowed(elements)));
        }
        let elements = bytes.chunks_exact(size_of::<T>()).map(bytemuck::checked::try_pod_read_unaligned);
        let invalid =
            |_| Error::of_type("these bytes are not all 0 or 1, so they are no bools; compare them with 0");
        Ok(ReadGuard(Cow::Owned(elements.collect::<Result<_, _>>().map_err(invalid)?)))
    }

    /// The elements in C order, as bytes in the machine's order.
    pub fn read_bytes(&self) -> Result<ReadGuard<'_, u8>> {
        self.host_bytes().map(ReadGuard)
    }

    /// The only element. `T` must be the array's type.
    pub fn item<T: Element>(&self) -> Result<T> {
        self.expect_one()?;
        Ok(self.read::<T>()?[0])
    }

    /// The only element, whatever its type.
    pub fn number(&self) -> Result<Number> {
        self.expect_one()?;
        Ok(Number::from_bytes(&self.host_bytes()?, self.dtype))
    }

    /// The elements, each converted on the host.
    pub(crate) fn numbers<T>(&self, convert: impl Fn(Number) -> T) -> Result<Vec<T>> {
        let number = |bytes| convert(Number::from_bytes(bytes, self.dtype));
        Ok(self.host_bytes()?.chunks_exact(self.dtype.size()).map(number).collect())
    }

    fn expect_one(&self) -> Result<()> {
        match self.size() {
            1 => Ok(()),
            _ => Err(Error::shape(format!(
                "an array of shape {:?} is not one number; index or reduce it",
                self.shape()
            ))),
        }
    }

    fn host_bytes(&self) -> Result<Cow<'_, [u8]>> {
        let (storage, size) = (self.node.storage()?, self.dtype.size());
        let (start, length) = (self.view.offset * size, self.size() * size);
        if length == 0 {
            return Ok(Cow::Borrowed(&[]));
        }
        let is_contiguous = self.view.is_contiguous();
        // The device picks the elements out, unless most of them would come over anyway.
        if !(storage.is_on_host() || (is_contiguous && 2 * length >= storage.len())) {
            return Ok(Cow::Owned(self.packed_storage()?.read()?.to_vec()));
        }
        let stored = storage.read()?;
        if is_contiguous {
            return Ok(Cow::Borrowed(&stored[start..start + length]));
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length).map_err(|_| no_host_memory(self.shape(), self.dtype))?;
        self.view
            .positions()
            .for_each(|position| bytes.extend_from_slice(&stored[position * size..][..size]));
        Ok(Cow::Owned(bytes))
    }
}

/// Allocates room for such an array on the host, aligned for every type.
pub(crate) fn zeroed_words(shape: &[usize], dtype: DType) -> Result<Vec<u64>> {
    bytemuck::try_zeroed_vec((checked_size(shape)? * dtype.size()).div_ceil(8))
        .map_err(|()| no_host_memory(shape, dtype))
}

pub(crate) fn no_host_memory(shape: &[usize], dtype: DType) -> Error {
    Error::too_large(format!(
        "there is no host memory for {shape:?} of {dtype}; free some or work on smaller pieces"
    ))
}

impl DType {
    pub(super) fn expect<T: Element>(self) -> Result<()> {
        match T::DTYPE {
            asked if asked == self => Ok(()),
            asked => Err(Error::of_type(format!(
                "the elements are {self}, not {asked}; take them as {self} or cast them first"
            ))),
        }
    }
}

impl<T: Element> FromIterator<T> for Array {
    /// Collects a one-dimensional array.
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Vec::from_iter(values).into()
    }
}

impl<T: Element> From<Vec<T>> for Array {
    /// A one-dimensional array, without a copy.
    fn from(values: Vec<T>) -> Self {
        let length = values.len();
        Self::on_host(T::into_raw(values), &[length], T::DTYPE)
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Array({:?} {})", self.shape(), self.dtype)
    }
}

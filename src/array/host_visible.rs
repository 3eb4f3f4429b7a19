//! Arrays in memory that the host and the device can both reach.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use bytemuck::Pod;

use super::dense::zeroed_words;
use super::{Array, DType, Element, Expression, ReadGuard, asarray};
use crate::gpu::{Gpu, HostBytes, Mapping, Recorder, Resident, Role, Storage};
use crate::{Error, Result};

/// An array that the host fills and reads in place.
///
/// Where memory is [unified](HostArray::is_unified), the host writes the bytes that kernels use.
/// Elsewhere the host has its own, and they are copied when the other side needs them. On a GPU, memory
/// that the host can write is very slow for it to read, so there it reads a copy that the device makes.
///
/// A guard borrows the array exclusively, so no kernel can be given it meanwhile, and work that
/// was submitted earlier is waited for. It is also an [`Array`]: use it in expressions, and
/// [`set`](Array::set) results into it. While clones or unevaluated expressions still hold its old
/// values, taking a guard costs a copy.
///
/// ```
/// use cineflow::{DType, array::HostArray};
///
/// let mut input = HostArray::new(DType::F32, 2, 3, 1)?;
/// input.map_write::<f32>()?.fill_with(|k| k as f32);
/// let mut output = HostArray::zeros(input.shape(), DType::F32)?;
/// output.set(&[], &*input * 2)?;
/// assert_eq!(*output.map_read::<f32>()?, [0.0, 2.0, 4.0, 6.0, 8.0, 10.0]);
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Debug)]
pub struct HostArray {
    pub(super) array: Array,
    pub(super) gpu: Gpu,
    /// Whether the elements are kept in a buffer of [`Role::Shared`].
    pub(super) is_unified: bool,
}

impl HostArray {
    /// Zeros in `height` rows of `width` pixels of 1 to 4 components. The shape is
    /// `[height, width, components]`, without the last axis for one component.
    pub fn new(dtype: DType, components: usize, width: usize, height: usize) -> Result<Self> {
        if !(1..=4).contains(&components) {
            return Err(Error::shape(format!("a pixel cannot have {components} components; give it 1 to 4")));
        }
        Self::zeros(&[height, width, components][..2 + usize::from(components > 1)], dtype)
    }

    /// Zeros of any shape, for the [current](Gpu::current) device.
    pub fn zeros(shape: &[usize], dtype: DType) -> Result<Self> {
        Self::from_array(super::zeros(shape, dtype))
    }

    /// The values of an expression, such as `ones(…)`, computed straight into host-visible memory.
    pub fn from_array(value: impl Into<Expression>) -> Result<Self> {
        let gpu = Gpu::current()?;
        let mut host = Self { array: asarray(value)?, is_unified: gpu.0.unified, gpu };
        host.own_storage()?;
        Ok(host)
    }

    /// Whether the host writes the bytes that kernels use, so that nothing is uploaded.
    pub fn is_unified(&self) -> bool {
        self.is_unified
    }

    /// The bytes from one entry of the first axis to the next. Rows have no padding.
    pub fn row_pitch(&self) -> usize {
        self.shape().iter().skip(1).product::<usize>() * self.dtype().size()
    }

    /// Waits for the device, and lends the elements for reading. `T` must be the array's type.
    pub fn map_read<T: Element + Pod>(&mut self) -> Result<MappedSlice<'_, T>> {
        self.dtype().expect::<T>()?;
        let memory = match self.shared_buffer()?.filter(|_| self.gpu.reads_shared_memory()) {
            Some(Resident { gpu, pooled, .. }) => Readable::Mapped(Mapping::for_reading(&gpu, &pooled)?),
            None => Readable::Host(self.array.read()?),
        };
        Ok(MappedSlice { memory, shape: self.array.shape(), size: self.array.size() })
    }

    /// Waits for the device, and lends the elements for writing. `T` must be the array's type.
    pub fn map_write<T: Element>(&mut self) -> Result<MappedSliceMut<'_, T>> {
        self.dtype().expect::<T>()?;
        Ok(MappedSliceMut { size: self.size(), memory: self.writable()?, element: PhantomData })
    }

    pub(super) fn writable(&mut self) -> Result<Writable<'_>> {
        let (shared, shape, dtype) = (self.shared_buffer()?, self.shape().to_vec(), self.dtype());
        let storage = self.own_storage()?;
        if let Some(Resident { gpu, pooled, .. }) = shared {
            *storage = storage.without_host_copy();
            return Ok(Writable::Mapped(Mapping::for_writing(&gpu, &pooled)?));
        }
        if storage.host_mut().is_none() {
            *storage = host_copy(storage, &shape, dtype)?;
        }
        Ok(Writable::Host(storage.host_mut().unwrap_or_default()))
    }

    /// Waits for the buffer that the host shares with kernels, if memory is unified.
    fn shared_buffer(&mut self) -> Result<Option<Resident>> {
        let is_unified = self.is_unified;
        let storage = self.own_storage()?;
        storage.wait().map(|()| storage.resident().filter(|_| is_unified))
    }

    /// Moves the elements to where the host can reach them and nothing else can see them.
    fn own_storage(&mut self) -> Result<&mut Arc<Storage>> {
        let (array, gpu, is_unified) = (&mut self.array, &self.gpu, self.is_unified);
        let is_settled = array.is_whole()
            && array.node.exclusive_storage().is_some()
            && (!is_unified || (array.role() == Role::Shared && array.is_exclusive_on(gpu)));
        if !is_settled {
            let copy = gpu.scope(|| array.copy())?;
            let role = if is_unified { Role::Shared } else { Role::Device };
            let mut storage = copy.node.storage_in(role)?.clone();
            // The copy is elsewhere if it is empty, or if a long chain has already computed it.
            if is_unified && copy.role() != Role::Shared {
                let mut recorder = Recorder::new(gpu);
                recorder.set_label("a host array".into());
                storage = recorder.duplicate(&storage, role)?;
                recorder.submit()?;
            }
            drop(copy);
            *array = Array::from_storage(storage, array.shape(), array.dtype());
        }
        array.node.exclusive_storage().ok_or_else(|| Error::device("a new buffer is already in use"))
    }
}

fn host_copy(storage: &Arc<Storage>, shape: &[usize], dtype: DType) -> Result<Arc<Storage>> {
    let (mut words, bytes) = (zeroed_words(shape, dtype)?, storage.len());
    bytemuck::cast_slice_mut(&mut words)[..bytes].copy_from_slice(storage.read()?);
    Ok(Storage::on_host(words, bytes))
}

impl Deref for HostArray {
    type Target = Array;

    fn deref(&self) -> &Array {
        &self.array
    }
}

impl DerefMut for HostArray {
    fn deref_mut(&mut self) -> &mut Array {
        &mut self.array
    }
}

impl From<&HostArray> for Expression {
    fn from(host: &HostArray) -> Self {
        (&host.array).into()
    }
}

enum Readable<'a, T: Clone> {
    Mapped(Mapping<wgpu::BufferView>),
    Host(ReadGuard<'a, T>),
}

/// The elements of a [`HostArray`], as a slice in C order.
pub struct MappedSlice<'a, T: Clone> {
    memory: Readable<'a, T>,
    shape: &'a [usize],
    size: usize,
}

impl<T: Clone> fmt::Debug for MappedSlice<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MappedSlice").field("shape", &self.shape).finish_non_exhaustive()
    }
}

impl<T: Pod> Deref for MappedSlice<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match &self.memory {
            // wgpu aligns a mapping to eight bytes, which is enough for every element type.
            Readable::Mapped(mapping) => bytemuck::cast_slice(&mapping.bytes()[..self.size * size_of::<T>()]),
            Readable::Host(elements) => elements,
        }
    }
}

#[cfg(feature = "ndarray")]
impl<T: Pod> MappedSlice<'_, T> {
    /// The same elements in the array's shape, as a view of the `ndarray` crate, version 0.17.
    pub fn as_ndarray(&self) -> Result<ndarray::ArrayViewD<'_, T>> {
        ndarray::ArrayView::from_shape(self.shape, self).map_err(Error::other)
    }
}

pub(super) enum Writable<'a> {
    Mapped(Mapping<wgpu::BufferViewMut>),
    Host(&'a mut [u8]),
}

/// The elements of a [`HostArray`] in C order, as a slice that can only be written.
///
/// A device's memory may be write-combining, where Rust's `&mut` references are not sound.
pub struct MappedSliceMut<'a, T> {
    memory: Writable<'a>,
    size: usize,
    element: PhantomData<T>,
}

impl<T> fmt::Debug for MappedSliceMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MappedSliceMut").field("size", &self.size).finish_non_exhaustive()
    }
}

impl<T: Element> MappedSliceMut<'_, T> {
    /// The number of elements.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Overwrites the elements from number `start` on. The others keep their values.
    pub fn write(&mut self, start: usize, values: &[T]) -> Result<()> {
        if start.checked_add(values.len()).is_none_or(|end| end > self.size) {
            return Err(Error::index(format!(
                "{} elements from number {start} on do not fit in {}; write fewer, or start earlier",
                values.len(),
                self.size
            )));
        }
        self.write_within(start, values);
        Ok(())
    }

    /// Sets each element from its number.
    pub fn fill_with(&mut self, mut value: impl FnMut(usize) -> T) {
        const BLOCK: usize = 4096;
        let mut block = Vec::with_capacity(BLOCK);
        for start in (0..self.size).step_by(BLOCK) {
            block.clear();
            block.extend((start..self.size.min(start + BLOCK)).map(&mut value));
            self.write_within(start, &block);
        }
    }

    fn write_within(&mut self, start: usize, values: &[T]) {
        let (start, bytes) = (start * size_of::<T>(), bytemuck::cast_slice(values));
        match &mut self.memory {
            Writable::Mapped(mapping) => mapping.write(start, bytes),
            Writable::Host(memory) => memory[start..][..bytes.len()].copy_from_slice(bytes),
        }
    }
}

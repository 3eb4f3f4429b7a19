//! An array as NumPy has it: views see assignments to the memory that they share.
//!
//! A Rust array is a value, so the views of one hold it in a cell, and each knows only its strides.

use std::sync::{Arc, Weak};

use cineflow::array::{Axes, Expression, Index};
use cineflow::{Array, DType, Error, Result, bindings};
use parking_lot::{Mutex, MutexGuard};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use super::Given;
use crate::errors::{carried, raised};
use crate::interpreter::working;

#[derive(Debug)]
struct Memory {
    array: Array,
    loan: Weak<bindings::Loan>,
}

#[derive(Debug)]
#[pyclass(frozen, module = "cineflow._core")]
pub struct Dense {
    memory: Arc<Mutex<Memory>>,
    #[pyo3(get)]
    shape: Vec<usize>,
    dtype: DType,
    /// A view's strides and offset, in the elements of the memory in C order.
    #[pyo3(get)]
    view: Option<(Vec<isize>, usize)>,
}

/// The memory stays at its address, and unused by the GPU, while this lives.
#[derive(Debug)]
#[pyclass(frozen, module = "cineflow._core")]
pub struct Loan {
    // This is dropped first, because the buffer must be unmapped before it returns to the pool.
    lent: Arc<bindings::Loan>,
    _memory: Arc<Mutex<Memory>>,
}

#[pymethods]
impl Loan {
    #[getter]
    fn address(&self) -> usize {
        self.lent.address
    }
}

impl From<Array> for Dense {
    fn from(array: Array) -> Self {
        let (shape, dtype) = (array.shape().to_vec(), array.dtype());
        Self { memory: Arc::new(Mutex::new(Memory { array, loan: Weak::new() })), shape, dtype, view: None }
    }
}

impl Dense {
    fn unlent(&self) -> Result<MutexGuard<'_, Memory>> {
        Some(self.memory.lock())
            .filter(|memory| memory.loan.strong_count() == 0)
            .ok_or_else(|| Error::other(crate::errors::Lent))
    }

    /// The part of `whole` that this array views.
    fn part_of(&self, whole: &Array) -> Result<Array> {
        self.view
            .as_ref()
            .map_or(Ok(whole.clone()), |(strides, offset)| whole.as_strided(&self.shape, strides, *offset))
    }

    pub fn current(&self) -> Result<Array> {
        let mut memory = self.unlent()?;
        if self.view.is_some() {
            bindings::make_whole(&mut memory.array)?;
        }
        self.part_of(&memory.array)
    }

    /// The elements as they are now.
    pub fn value(&self) -> PyResult<Array> {
        self.current().map_err(raised)
    }

    fn viewed(&self, py: Python, of: impl FnOnce(Array) -> Result<Array> + Send) -> PyResult<Self> {
        working(py, || {
            let mut memory = self.unlent()?;
            bindings::make_whole(&mut memory.array)?;
            let result = of(self.part_of(&memory.array)?)?;
            if !result.shares_memory(&memory.array) {
                return Ok(result.into());
            }
            let view = Some((result.strides().to_vec(), result.offset()));
            Ok(Self { memory: self.memory.clone(), shape: result.shape().to_vec(), dtype: self.dtype, view })
        })
    }

    /// Lets `change` work on the elements in place.
    pub fn change(&self, change: impl FnOnce(&mut Array) -> Result<()>) -> Result<()> {
        if self.view.is_none() {
            return change(&mut self.unlent()?.array);
        }
        let mut part = self.current()?;
        change(&mut part)?;
        self.unlent()?.array.set_view(|whole| self.part_of(whole), part)
    }

    /// Takes the elements out until they are put back, so that a kernel can write them without a copy.
    pub fn lease(&self) -> Result<Array> {
        match self.view {
            Some(_) => self.current(),
            None => Ok(std::mem::replace(&mut self.unlent()?.array, Vec::<u8>::new().into())),
        }
    }

    pub fn put_back(&self, leased: Array) -> Result<()> {
        self.change(|array| {
            *array = leased;
            Ok(())
        })
    }
}

#[pymethods]
impl Dense {
    /// Makes an array from bytes in C order.
    #[new]
    fn new(py: Python, bytes: PyBuffer<u8>, shape: Vec<usize>, dtype: &Bound<PyAny>) -> PyResult<Self> {
        let fill = |room: &mut [u8]| bytes.copy_to_slice(py, room).map_err(carried);
        bindings::array_from_bytes(&shape, DType::given(dtype)?, fill).map(Self::from).map_err(raised)
    }

    #[getter]
    fn dtype(&self) -> &'static str {
        self.dtype.numpy_name()
    }

    fn read<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        let array = self.value()?;
        let bytes = working(py, || array.read_bytes())?;
        PyByteArray::new_with(py, bytes.len(), |room| {
            room.copy_from_slice(&bytes);
            Ok(())
        })
    }

    pub fn shares_memory(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.memory, &other.memory)
    }

    fn slice(&self, py: Python, indices: &Bound<PyAny>) -> PyResult<Self> {
        let indices = Vec::<Index>::given(indices)?;
        self.viewed(py, |array| array.slice(&indices))
    }

    /// One of the methods that give a view, with its axes or lengths.
    fn rearranged(&self, py: Python, method: &str, numbers: Vec<isize>) -> PyResult<Self> {
        let lengths = || {
            numbers
                .iter()
                .map(|&length| usize::try_from(length).map_err(Error::other))
                .collect::<Result<Vec<_>>>()
        };
        self.viewed(py, |array| match (method, &numbers[..]) {
            ("reshape", shape) => array.reshape(shape),
            ("permute_dims", order) => array.permute_dims(order),
            ("squeeze", axes) => array.squeeze(Axes::from(axes)),
            ("flip", axes) => array.flip(Axes::from(axes)),
            ("broadcast_to", _) => array.broadcast_to(&lengths()?),
            ("diagonal", &[offset]) => array.diagonal(offset),
            _ => Err(Error::other(format!("there is no view `{method}`"))),
        })
    }

    fn assign(&self, py: Python, value: &Bound<PyAny>) -> PyResult<()> {
        let value = Expression::given(value)?;
        working(py, || self.unlent()?.array.set_view(|whole| self.part_of(whole), value))
    }

    fn assign_where(&self, py: Python, mask: &Self, value: &Bound<PyAny>) -> PyResult<()> {
        let (mask, value) = (mask.value()?, Expression::given(value)?);
        working(py, || self.change(|array| array.set_where(mask, value)))
    }

    fn put(&self, py: Python, indices: &Self, value: &Bound<PyAny>, axis: isize) -> PyResult<()> {
        let (indices, value) = (indices.value()?, Expression::given(value)?);
        working(py, || self.change(|array| array.put(indices, value, axis)))
    }

    fn lend(&self, py: Python) -> PyResult<Loan> {
        working(py, || {
            let mut memory = self.memory.lock();
            let lent =
                memory.loan.upgrade().map_or_else(|| bindings::lend(&mut memory.array).map(Arc::new), Ok)?;
            memory.loan = Arc::downgrade(&lent);
            Ok(Loan { lent, _memory: self.memory.clone() })
        })
    }
}

//! Views that give the same elements another shape or order, without copying them.

use super::shape::{MAX_AXES, axis_of, checked_size};
use super::view::View;
use super::{Array, Axes, DType};
use crate::{Error, Result};

impl Array {
    pub(super) fn with_view(&self, mut view: View) -> Self {
        if view.size() == 0 {
            view = View::packed(&view.shape);
        }
        Self { node: self.node.clone(), view, dtype: self.dtype }
    }

    /// The same elements, in C order, under another shape. One length may be -1, for "the rest".
    ///
    /// This is a view if strides can express it, as in NumPy.
    pub fn reshape(&self, shape: &[isize]) -> Result<Self> {
        let known: Vec<usize> = shape.iter().filter_map(|&length| length.try_into().ok()).collect();
        let rest = self.size().checked_div(checked_size(&known)?);
        let lengths = shape.iter().map(|&length| if length == -1 { rest } else { length.try_into().ok() });
        let fits = |lengths: &Vec<usize>| {
            known.len() + 1 >= shape.len() && checked_size(lengths).ok() == Some(self.size())
        };
        match lengths.collect::<Option<Vec<usize>>>().filter(fits) {
            Some(lengths) => self.reshaped(&lengths),
            None => Err(Error::shape(format!(
                "the {} elements of {:?} do not fill the shape {shape:?}; give lengths with that product, at most one of them -1",
                self.size(),
                self.shape()
            ))),
        }
    }

    /// This is [`Array::reshape`] for a `shape` that is known to have as many elements.
    pub(crate) fn reshaped(&self, shape: &[usize]) -> Result<Self> {
        checked_size(shape)?;
        match self.view.reshaped(shape) {
            Some(view) => Ok(self.with_view(view)),
            None => Ok(self.copy()?.with_view(View::packed(shape))),
        }
    }

    /// All the elements on one `axis`, among `ndim` axes of which the others have length 1.
    ///
    /// This lines a vector up with that axis of another array, for broadcasting.
    pub fn along(&self, axis: usize, ndim: usize) -> Result<Self> {
        if axis >= ndim || ndim > MAX_AXES {
            return Err(Error::index(format!(
                "an array of {ndim} axes cannot have an axis {axis}; count from 0, among at most {MAX_AXES} axes"
            )));
        }
        let mut shape = vec![1; ndim];
        shape[axis] = self.size();
        self.reshaped(&shape)
    }

    /// The elements along one axis.
    pub fn ravel(&self) -> Result<Self> {
        self.reshaped(&[self.size()])
    }

    /// The axes in reverse order: NumPy's `a.T`.
    #[must_use]
    pub fn transpose(&self) -> Self {
        self.with_view(View::from_axes(self.view.axes().rev(), self.view.offset))
    }

    /// The axes in the given order.
    pub fn permute_dims(&self, order: &[isize]) -> Result<Self> {
        let resolved = Axes::from(order).resolve(self.ndim())?;
        if resolved.len() != self.ndim() {
            return Err(Error::index(format!(
                "{order:?} does not order {} axes; name each once",
                self.ndim()
            )));
        }
        Ok(self.permuted(&resolved))
    }

    pub(crate) fn permuted(&self, order: &[usize]) -> Self {
        let axes = order.iter().map(|&axis| (self.view.shape[axis], self.view.strides[axis]));
        self.with_view(View::from_axes(axes, self.view.offset))
    }

    /// Exchanges two axes. `swapaxes(-1, -2)` transposes a stack of matrices.
    pub fn swapaxes(&self, one: isize, another: isize) -> Result<Self> {
        let mut order: Vec<usize> = (0..self.ndim()).collect();
        order.swap(axis_of(one, self.ndim())?, axis_of(another, self.ndim())?);
        Ok(self.permuted(&order))
    }

    /// Moves one axis; the others keep their order.
    pub fn moveaxis(&self, from: isize, to: isize) -> Result<Self> {
        Ok(self.moved(axis_of(from, self.ndim())?, axis_of(to, self.ndim())?))
    }

    pub(crate) fn moved(&self, from: usize, to: usize) -> Self {
        let mut order: Vec<usize> = (0..self.ndim()).filter(|&axis| axis != from).collect();
        order.insert(to, from);
        self.permuted(&order)
    }

    /// Adds an axis of length 1, which will be number `axis`.
    pub fn expand_dims(&self, axis: isize) -> Result<Self> {
        let mut shape = self.shape().to_vec();
        shape.insert(axis_of(axis, self.ndim() + 1)?, 1);
        self.reshaped(&shape)
    }

    /// Removes axes of length 1: those named, or with `..` all such.
    pub fn squeeze(&self, axes: impl Into<Axes>) -> Result<Self> {
        let axes = axes.into();
        let named = axes.resolve(self.ndim())?;
        if let Some(axis) = named.iter().find(|&&axis| self.shape()[axis] != 1 && !axes.is_all()) {
            return Err(Error::shape(format!(
                "axis {axis} of {:?} is not of length 1; index it instead",
                self.shape()
            )));
        }
        let kept =
            self.view.axes().enumerate().filter(|(axis, (length, _))| *length != 1 || !named.contains(axis));
        Ok(self.with_view(View::from_axes(kept.map(|(_, axis)| axis), self.view.offset)))
    }

    /// Repeats axes of length 1, and adds outer ones, to get `shape`.
    pub fn broadcast_to(&self, shape: &[usize]) -> Result<Self> {
        checked_size(shape)?;
        self.view.broadcast(shape).map(|view| self.with_view(view)).ok_or_else(|| {
            Error::shape(format!(
                "the shape {:?} does not broadcast to {shape:?}; counted from the last axis, its lengths must be the same or 1",
                self.shape()
            ))
        })
    }

    /// Reverses the order along `axes`.
    pub fn flip(&self, axes: impl Into<Axes>) -> Result<Self> {
        let mut view = self.view.clone();
        for axis in axes.into().resolve(self.ndim())? {
            view.advance(axis, view.shape[axis].saturating_sub(1));
            view.strides[axis] *= -1;
        }
        Ok(self.with_view(view))
    }

    /// The diagonal of each matrix in the last two axes, `offset` above the main one.
    pub fn diagonal(&self, offset: isize) -> Result<Self> {
        let (rows, columns) = (axis_of(-2, self.ndim())?, self.ndim() - 1);
        let skipping = if offset < 0 { rows } else { columns };
        let length = self.shape()[skipping];
        let mut view = self.narrow(skipping, offset.unsigned_abs().min(length)..length).view;
        view.shape[rows] = view.shape[rows].min(view.shape[columns]);
        view.strides[rows] += view.strides[columns];
        Ok(self.with_view(View::from_axes(view.axes().take(columns), view.offset)))
    }

    /// Any view of the memory behind this array. `strides` and `offset` count elements, as
    /// [`Array::strides`] and [`Array::offset`] do. A view that would leave that memory is refused.
    pub fn as_strided(&self, shape: &[usize], strides: &[isize], offset: usize) -> Result<Self> {
        let is_empty = checked_size(shape)? == 0;
        let stored = self.node.bytes() / self.dtype.size();
        let spans =
            || shape.iter().zip(strides).map(|(&length, &stride)| (length as i128 - 1) * stride as i128);
        let least = offset as i128 + spans().filter(|span| *span < 0).sum::<i128>();
        let most = offset as i128 + spans().filter(|span| *span > 0).sum::<i128>();
        if shape.len() != strides.len() || !(is_empty || (least >= 0 && most < stored as i128)) {
            return Err(Error::index(format!(
                "the shape {shape:?} with strides {strides:?} reaches elements {least} to {most}; \
                 give a stride for each axis, and stay within the {stored} that there are"
            )));
        }
        let axes =
            shape.iter().zip(strides).map(|(&length, &stride)| (length, if length > 1 { stride } else { 0 }));
        Ok(self.with_view(View::from_axes(axes, offset)))
    }

    /// The same bytes as another type. If its size differs, so does the length of the last axis:
    /// `[n]` of `Complex64` is `[2 * n]` of `F32`.
    pub fn view(&self, dtype: DType) -> Result<Self> {
        if dtype.size() == self.dtype.size() {
            return Ok(Self { dtype, ..self.clone() });
        }
        let mut shape = self.shape().to_vec();
        let Some(last) =
            shape.last_mut().filter(|last| (**last * self.dtype.size()).is_multiple_of(dtype.size()))
        else {
            return Err(Error::shape(format!(
                "the last axis of {:?} {} is no whole number of {dtype}; reshape or slice it first",
                self.shape(),
                self.dtype
            )));
        };
        *last = *last * self.dtype.size() / dtype.size();
        Ok(Self { node: self.packed()?.node, view: View::packed(&shape), dtype })
    }
}

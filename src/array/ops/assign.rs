//! Assignment. It writes in place if nothing else can see the array, and else into a copy.

use std::sync::Arc;

use super::comparison::where_;
use super::creation::{iota, zeros};
use super::places::Places;
use super::scan::running_count;
use super::select::{checked_indices, checked_mask};
use crate::array::lazy::{Formula, Handling, shader};
use crate::array::shape::{axis_of, with_length};
use crate::array::view::View;
use crate::array::{Array, DType, Expression, Index, asarray};
use crate::gpu::{Resident, Role};
use crate::kernel::{Kernel, Reach};
use crate::{Error, Gpu, Result};

impl Array {
    /// NumPy's `a[indices] = value`. The value is converted to the array's type and broadcast.
    ///
    /// Clones, views and expressions made earlier keep the old values. While there are none, the
    /// cost is that of the elements assigned; otherwise the array is copied first.
    ///
    /// ```
    /// use cineflow::array::{self as np, index};
    ///
    /// let mut a = np::zeros(&[2, 3], cineflow::DType::U8)?;
    /// let before = np::asarray(&a + 1)?;
    /// a.set(index![.., 1..], 7)?;
    /// assert_eq!((&*a.read::<u8>()?, &*before.read::<u8>()?), (&[0, 7, 7, 0, 7, 7][..], &[1; 6][..]));
    /// # Ok::<(), cineflow::Error>(())
    /// ```
    pub fn set(&mut self, indices: &[Index], value: impl Into<Expression>) -> Result<()> {
        self.set_view(|array| array.slice(indices), value)
    }

    /// Like [`Array::set`], through whatever view `of` makes: `|a| a.transpose().diagonal(1)`.
    pub fn set_view(
        &mut self,
        of: impl FnOnce(&Self) -> Result<Self>,
        value: impl Into<Expression>,
    ) -> Result<()> {
        let value = value.into().0?.cast(self.dtype)?;
        self.make_whole()?;
        let target = of(self)?;
        if !target.shares_memory(self) || target.dtype != self.dtype || !target.view.is_one_to_one() {
            return Err(Error::invalid(format!(
                "{target:?} is a copy, has another type or repeats elements, so it cannot be assigned through; \
                 make it from {self:?} by slicing, flipping and reordering axes"
            )));
        }
        let view = target.view.clone();
        drop(target);
        let value = without_spare_axes(value, view.shape.len())?;
        self.scatter(&view.into(), value)?;
        self.evaluate().map(drop)
    }

    /// NumPy's `a[mask] = value`, for a mask over the array's first axes. The value is the same for
    /// each selected part, or has one more axis, with an entry for each.
    pub fn set_where(&mut self, mask: impl Into<Expression>, value: impl Into<Expression>) -> Result<()> {
        let mask = checked_mask(mask, self)?;
        let part = self.shape()[mask.ndim()..].to_vec();
        let mut value = without_spare_axes(value.into().0?.cast(self.dtype)?, part.len())?;
        if value.ndim() > part.len() {
            let (before, count) = running_count(&mask)?;
            value = value.broadcast_to(&[&[count], &part[..]].concat())?;
            if count == 0 {
                return Ok(());
            }
            let entry = Formula::on_words("max(a, 1u) - 1u").apply(&[&before], DType::U32)?;
            value = value.picked(0, &entry.reshaped(mask.shape())?)?;
        } else {
            value.broadcast_to(&part)?;
        }
        let mask = mask.reshaped(&[mask.shape(), &vec![1; part.len()]].concat())?;
        *self = asarray(where_(mask, value, &*self))?;
        Ok(())
    }

    /// NumPy's `a[:, indices] = value` with `indices` on `axis`. Of equal indices, the last counts.
    pub fn put(
        &mut self,
        indices: impl Into<Expression>,
        value: impl Into<Expression>,
        axis: isize,
    ) -> Result<()> {
        let axis = axis_of(axis, self.ndim())?;
        let indices = checked_indices(indices, axis, self.shape()[axis])?;
        let shape = [&self.shape()[..axis], indices.shape(), &self.shape()[axis + 1..]].concat();
        let value =
            without_spare_axes(value.into().0?.cast(self.dtype)?, shape.len())?.broadcast_to(&shape)?;
        let (indices, shape) = (indices.ravel()?, with_length(self.shape(), axis, indices.size()));
        let last = Kernel::threads(shader!("last_index.wgsl"), indices.size())
            .bind_with("indices", &indices, Reach::Once)
            .updating(&zeros(&[self.shape()[axis]], DType::U32)?)
            .launch("array put", Handling::Words, &[self.shape()[axis]], DType::U32)?;
        let inputs = [&indices, &last.picked(0, &indices)?, &iota(indices.shape())?];
        let steps = Formula::on_words("select(0xffffffffu, a, b == c)").apply(&inputs, DType::U32)?;
        self.make_whole()?;
        let mut view = View { shape: shape.clone(), ..self.view.clone() };
        let stride = std::mem::take(&mut view.strides[axis]);
        self.scatter(
            &Places { view, steps: Some((steps.along(axis, shape.len())?, stride)) },
            value.reshaped(&shape)?,
        )?;
        self.evaluate().map(drop)
    }

    /// Gives the array another shape and size. Elements keep their C order, and new ones are zero.
    pub fn resize(&mut self, shape: &[usize]) -> Result<()> {
        let mut resized = zeros(shape, self.dtype)?;
        let kept = self.ravel()?.narrow(0, 0..self.size().min(resized.size()));
        resized.scatter(&View::packed(kept.shape()).into(), kept)?;
        *self = resized.started()?;
        Ok(())
    }

    pub(crate) fn make_whole(&mut self) -> Result<()> {
        if !self.is_whole() {
            *self = self.copy()?;
        }
        Ok(())
    }

    /// Whether kernels on `gpu` may change its buffer, because nothing else can see that.
    pub(crate) fn is_exclusive_on(&mut self, gpu: &Gpu) -> bool {
        let resident = self.node.exclusive_storage().and_then(|storage| storage.resident());
        // The storage has one count, and `resident` the other. An upload may not be written twice.
        resident.is_some_and(|Resident { gpu: owner, pooled, .. }| {
            owner.is(gpu)
                && (pooled.role == Role::Shared
                    || (pooled.role == Role::Device && Arc::strong_count(&pooled) == 2))
        })
    }

    /// The memory that a changed copy goes to: a host-visible array stays so.
    pub(crate) fn role(&self) -> Role {
        let resident = self.node.if_stored().and_then(|storage| storage.resident());
        resident
            .map(|resident| resident.pooled.role)
            .filter(|role| *role == Role::Shared)
            .unwrap_or(Role::Device)
    }

    /// Stores `values` in `places` of this array, which must be whole.
    pub(crate) fn scatter(&mut self, places: &Places, mut values: Self) -> Result<()> {
        values.broadcast_to(&places.view.shape)?;
        if places.view.size() == 0 {
            return Ok(());
        }
        let gpu = Gpu::current()?;
        let is_traced =
            values.is_traced() || places.steps.as_ref().is_some_and(|(steps, _)| steps.is_traced());
        if self.node.if_stored().is_some() && !self.is_exclusive_on(&gpu) && values.size() < self.size() {
            // In `a[0] = a[1] + 1` it is the value that holds on to the array, until it is computed.
            values = if values.shares_memory(self) { values.copy()? } else { values }.started()?;
        }
        let (may_overwrite, role) = (!is_traced && self.is_exclusive_on(&gpu), self.role());
        let mut kernel = places.kernel(&values, self.size())?.updating(&*self);
        kernel.may_overwrite = may_overwrite;
        let changed = kernel.launch("array assignment", Handling::Words, self.shape(), self.dtype)?;
        if may_overwrite || (role == Role::Shared && !is_traced) {
            changed.node.storage_in(role)?;
        }
        *self = changed;
        Ok(())
    }
}

/// NumPy lets an assigned value have more axes than its target, if they are of length 1.
fn without_spare_axes(value: Array, ndim: usize) -> Result<Array> {
    let spare =
        value.shape().iter().take(value.ndim().saturating_sub(ndim)).take_while(|&&length| length == 1);
    value.reshaped(&value.shape()[spare.count()..])
}

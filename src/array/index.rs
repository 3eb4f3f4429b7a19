//! Slicing, with Python's rules.

use std::ops::{Range, RangeFrom, RangeFull, RangeTo};

use super::Array;
use super::shape::{checked_size, position_on};
use super::view::View;
use crate::{Error, Result};

/// What to take of one axis. [`index!`](crate::index) makes a list of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Index {
    /// One position; the axis goes away.
    At(isize),
    /// Python's `start:stop:step`. Ends past the axis are clipped.
    #[allow(missing_docs, reason = "they are Python's")]
    Slice { start: Option<isize>, stop: Option<isize>, step: isize },
    /// A new axis of length 1.
    NewAxis,
    /// All of as many axes as the rest of the list leaves.
    Ellipsis,
}

/// A list of [`Index`](crate::array::Index), for [`Array::slice`] and [`Array::set`].
///
/// `start..stop;step` means what `start:stop:step` does in Python, negative numbers included.
///
/// ```
/// use cineflow::array::{self as np, Index::NewAxis, index};
///
/// let a = np::arange(0, 12, 1, cineflow::DType::I32)?.reshape(&[3, 4])?;
/// let corner = a.slice(index![-1, NewAxis, ..;-2])?; // a[-1, None, ::-2]
/// assert_eq!((corner.shape(), &*corner.read::<i32>()?), (&[1, 2][..], &[11, 9][..]));
/// # Ok::<(), cineflow::Error>(())
/// ```
#[macro_export]
macro_rules! index {
    ($($item:expr $(; $step:expr)?),* $(,)?) => {
        &[$({
            #[allow(clippy::reversed_empty_ranges)]
            let item = $crate::array::Index::from($item);
            item$(.step_by($step))?
        }),*]
    };
}

impl Index {
    /// The same slice with another step. What is not a slice stays as it is.
    #[must_use]
    pub fn step_by(self, step: isize) -> Self {
        if let Self::Slice { start, stop, .. } = self { Self::Slice { start, stop, step } } else { self }
    }
}

macro_rules! indices {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Index {
            fn from(position: $integer) -> Self {
                Self::At(signed(position))
            }
        }

        impl From<Range<$integer>> for Index {
            fn from(range: Range<$integer>) -> Self {
                Self::Slice { start: Some(signed(range.start)), stop: Some(signed(range.end)), step: 1 }
            }
        }

        impl From<RangeFrom<$integer>> for Index {
            fn from(range: RangeFrom<$integer>) -> Self {
                Self::Slice { start: Some(signed(range.start)), stop: None, step: 1 }
            }
        }

        impl From<RangeTo<$integer>> for Index {
            fn from(range: RangeTo<$integer>) -> Self {
                Self::Slice { start: None, stop: Some(signed(range.end)), step: 1 }
            }
        }
    )*};
}

indices!(i32, isize, usize);

fn signed(position: impl TryInto<isize>) -> isize {
    position.try_into().unwrap_or(isize::MAX)
}

impl From<RangeFull> for Index {
    fn from(_: RangeFull) -> Self {
        Self::Slice { start: None, stop: None, step: 1 }
    }
}

/// The first position of a slice, and how many it has.
fn first_and_count(start: Option<isize>, stop: Option<isize>, step: isize, length: usize) -> (usize, usize) {
    let length = length as isize;
    let (before, after) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let clipped = |end: isize| (if end < 0 { end + length } else { end }).clamp(before, after);
    let (from, to) = if step > 0 { (before, after) } else { (after, before) };
    let (from, to) = (start.map_or(from, clipped), stop.map_or(to, clipped));
    let span = ((to - from) * step.signum()).max(0) as usize;
    (if span > 0 { from as usize } else { 0 }, span.div_ceil(step.unsigned_abs()))
}

impl Array {
    /// A view of part of the array. Axes that the list leaves out are taken whole.
    pub fn slice(&self, indices: &[Index]) -> Result<Self> {
        let named =
            indices.iter().filter(|index| matches!(index, Index::At(_) | Index::Slice { .. })).count();
        let Some(unnamed) = self.ndim().checked_sub(named) else {
            return Err(Error::index(format!(
                "{named} indices are too many for the shape {:?}; give at most {}",
                self.shape(),
                self.ndim()
            )));
        };
        if indices.iter().filter(|index| **index == Index::Ellipsis).count() > 1 {
            return Err(Error::index("an index has two ellipses; keep one"));
        }
        let (mut moved, mut axes, mut axis) = (self.view.clone(), Vec::new(), 0);
        for &index in indices {
            match index {
                Index::NewAxis => axes.push((1, 0)),
                Index::Ellipsis => {
                    axes.extend(self.view.axes().skip(axis).take(unnamed));
                    axis += unnamed;
                }
                Index::At(position) => {
                    moved.advance(axis, position_on(axis, position as i128, moved.shape[axis])?);
                    axis += 1;
                }
                Index::Slice { step: 0, .. } => {
                    return Err(Error::index(format!(
                        "the slice of axis {axis} has the step 0; give another"
                    )));
                }
                Index::Slice { start, stop, step } => {
                    let (first, count) = first_and_count(start, stop, step, moved.shape[axis]);
                    moved.advance(axis, first);
                    axes.push((count, moved.strides[axis] * if count > 1 { step } else { 1 }));
                    axis += 1;
                }
            }
        }
        let view = View::from_axes(axes.into_iter().chain(self.view.axes().skip(axis)), moved.offset);
        checked_size(&view.shape)?;
        Ok(self.with_view(view))
    }

    /// Gives a view of `range`, which must lie within `axis`.
    pub(crate) fn narrow(&self, axis: usize, range: Range<usize>) -> Self {
        let mut view = self.view.clone();
        view.advance(axis, range.start);
        view.shape[axis] = range.len();
        self.with_view(view)
    }

    /// Gives a view of `position`, which must lie within `axis`. That axis goes away.
    pub(crate) fn at(&self, axis: usize, position: usize) -> Self {
        let mut view = self.view.clone();
        view.advance(axis, position);
        view.shape.remove(axis);
        view.strides.remove(axis);
        self.with_view(view)
    }
}

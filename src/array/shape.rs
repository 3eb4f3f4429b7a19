//! Shapes and axes: checking them, and broadcasting.

use std::ops::RangeFull;

use super::DType;
use crate::{Error, Result};

/// The most axes that an array can have.
pub(super) const MAX_AXES: usize = 32;

/// The bytes in an array of this shape, unless that overflows.
pub(crate) fn byte_size(shape: &[usize], dtype: DType) -> Option<usize> {
    shape.iter().try_fold(dtype.size(), |bytes, &length| bytes.checked_mul(length))
}

/// The number of elements. After this check, no product of the lengths or of bytes overflows.
pub(crate) fn checked_size(shape: &[usize]) -> Result<usize> {
    if shape.len() > MAX_AXES {
        return Err(Error::shape(format!(
            "an array cannot have {} axes; give it at most {MAX_AXES}",
            shape.len()
        )));
    }
    let widest =
        shape.iter().try_fold(DType::Complex128.size(), |bytes, &length| bytes.checked_mul(length.max(1)));
    match widest.filter(|&bytes| bytes <= isize::MAX as usize) {
        Some(_) => Ok(shape.iter().product()),
        None => Err(Error::shape(format!("no memory could hold the shape {shape:?}; give a smaller one"))),
    }
}

/// The shape that arrays of these shapes broadcast to.
pub fn broadcast_shapes(shapes: &[&[usize]]) -> Result<Vec<usize>> {
    let mut common = vec![1; shapes.iter().map(|shape| shape.len()).max().unwrap_or(0)];
    for shape in shapes {
        for (length, &wanted) in common.iter_mut().rev().zip(shape.iter().rev()) {
            if *length != wanted && *length != 1 && wanted != 1 {
                let listed: Vec<String> = shapes.iter().map(|shape| format!("{shape:?}")).collect();
                return Err(Error::shape(format!(
                    "the shapes {} do not broadcast, because {length} meets {wanted}; \
                     counted from the last axis, lengths must be equal or 1",
                    listed.join(" and ")
                )));
            }
            *length = if wanted == 1 { *length } else { wanted };
        }
    }
    checked_size(&common).map(|_| common)
}

/// Counts a negative `position` from the end.
pub(crate) fn within(position: i128, length: usize) -> Option<usize> {
    let position = if position < 0 { position + length as i128 } else { position };
    usize::try_from(position).ok().filter(|&position| position < length)
}

pub(crate) fn axis_of(axis: isize, ndim: usize) -> Result<usize> {
    within(axis as i128, ndim).ok_or_else(|| {
        let mend = match ndim {
            0 => "reshape it to have one".into(),
            _ => format!("give one from -{ndim} to {}", ndim - 1),
        };
        Error::index(format!("there is no axis {axis} in an array of {ndim} axes; {mend}"))
    })
}

pub(crate) fn position_on(axis: usize, position: i128, length: usize) -> Result<usize> {
    within(position, length).ok_or_else(|| {
        let mend = match length {
            0 => "it has nothing to pick".into(),
            _ => format!("give one from -{length} to {}", length - 1),
        };
        Error::index(format!("index {position} is outside axis {axis}, whose length is {length}; {mend}"))
    })
}

/// `shape` with another length on one axis.
pub(crate) fn with_length(shape: &[usize], axis: usize, length: usize) -> Vec<usize> {
    [&shape[..axis], &[length], &shape[axis + 1..]].concat()
}

/// The axes that an operation works over: `..` for all, one such as `-1`, or several such as
/// `[0, 2]`. Negative ones count from the last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axes {
    /// The axes that were named, or `None` for all.
    listed: Option<Vec<isize>>,
    pub(crate) are_kept: bool,
}

/// Makes a reduction leave these axes in its result, with length 1.
pub fn keepdims(axes: impl Into<Axes>) -> Axes {
    Axes { are_kept: true, ..axes.into() }
}

impl Axes {
    /// Gives the axes' numbers among `ndim`, in the order in which they were named.
    pub(crate) fn resolve(&self, ndim: usize) -> Result<Vec<usize>> {
        let Some(listed) = &self.listed else { return Ok((0..ndim).collect()) };
        let mut axes = Vec::new();
        for &axis in listed {
            let axis = axis_of(axis, ndim)?;
            if axes.contains(&axis) {
                return Err(Error::index(format!(
                    "axis {axis} is repeated in {listed:?}; name each axis once"
                )));
            }
            axes.push(axis);
        }
        Ok(axes)
    }

    pub(crate) fn is_all(&self) -> bool {
        self.listed.is_none()
    }
}

impl From<RangeFull> for Axes {
    fn from(_: RangeFull) -> Self {
        Self { listed: None, are_kept: false }
    }
}

impl From<&[isize]> for Axes {
    fn from(axes: &[isize]) -> Self {
        Self { listed: Some(axes.to_vec()), are_kept: false }
    }
}

impl<const N: usize> From<[isize; N]> for Axes {
    fn from(axes: [isize; N]) -> Self {
        axes.as_slice().into()
    }
}

impl From<isize> for Axes {
    fn from(axis: isize) -> Self {
        [axis].into()
    }
}

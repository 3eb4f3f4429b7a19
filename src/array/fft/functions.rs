//! One-call transforms. Their tables and kernels are cached, so a second call costs only the work.

use super::Norm;
use super::transform::{Direction, Transform, working_type};
use crate::array::{Array, Axes, Expression, PadMode, asarray, pad};
use crate::{Error, Result};

/// The axes of a transform, and optionally its lengths and scaling. Axes alone convert to it.
///
/// `..` means NumPy's default: the last axis for `fft`, the last two for `fft2`, and for `fftn`
/// all of them, or as many as there are lengths.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    axes: Axes,
    lengths: Option<Vec<usize>>,
    norm: Norm,
}

/// Options for a transform over these axes.
pub fn over(axes: impl Into<Axes>) -> Options {
    Options { axes: axes.into(), lengths: None, norm: Norm::default() }
}

impl<A: Into<Axes>> From<A> for Options {
    fn from(axes: A) -> Self {
        over(axes)
    }
}

impl Options {
    /// NumPy's `n` or `s`: the signal's length on each axis. The input is cut, or padded with zeros.
    pub fn lengths(self, lengths: impl Into<Vec<usize>>) -> Self {
        Self { lengths: Some(lengths.into()), ..self }
    }

    /// Sets which direction is scaled.
    pub fn norm(self, norm: Norm) -> Self {
        Self { norm, ..self }
    }
}

/// `count` is the number of axes that the function `name` works over, if that is fixed.
fn transformed(
    name: &str,
    array: Array,
    options: Options,
    count: Option<usize>,
    direction: Direction,
) -> Result<Array> {
    let Options { axes, lengths, norm } = options;
    let wanted = count.or(lengths.as_ref().map(Vec::len));
    let axes = match wanted.filter(|_| axes.is_all()) {
        Some(count) => Axes::from(&(-(count as isize)..0).collect::<Vec<_>>()[..]),
        None => axes,
    }
    .resolve(array.ndim())?;
    if let Some(count) =
        [count, lengths.as_ref().map(Vec::len)].into_iter().flatten().find(|&count| count != axes.len())
    {
        return Err(Error::index(format!(
            "`{name}` got the axes {axes:?} where it needs {count}; give a length for each axis, and use `fftn` for any number of them"
        )));
    }
    if direction == Direction::FromReal && array.dtype().is_complex() {
        return Err(Error::of_type(format!(
            "`{name}` is for real signals, not {}; use `{}`",
            array.dtype(),
            &name[1..]
        )));
    }
    let mut shape = array.shape().to_vec();
    match (lengths, axes.last()) {
        (Some(lengths), _) => axes.iter().zip(lengths).for_each(|(&axis, length)| shape[axis] = length),
        (None, Some(&axis)) if direction == Direction::ToReal => {
            shape[axis] = 2 * shape[axis].saturating_sub(1)
        }
        (None, _) => {}
    }
    let mut transform = Transform::new(&shape, axes, working_type(array.dtype())?, direction)?;
    transform.norm = norm;
    let [(shape, dtype), _] = transform.sides();
    transform.apply(&fitted(array, &shape)?.astype(dtype)?, false)?.started()
}

/// Cuts or pads the end of each axis.
fn fitted(array: Array, shape: &[usize]) -> Result<Array> {
    if array.shape() == shape {
        return Ok(array);
    }
    let cut = shape
        .iter()
        .enumerate()
        .fold(array, |array, (axis, &length)| array.narrow(axis, 0..length.min(array.shape()[axis])));
    let widths: Vec<_> = shape.iter().zip(cut.shape()).map(|(wanted, length)| (0, wanted - length)).collect();
    pad(cut, &widths, PadMode::ZEROS)
}

macro_rules! transforms {
    ($($(#[$doc:meta])* $name:ident $direction:ident $count:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(array: impl Into<Expression>, options: impl Into<Options>) -> Result<Array> {
            transformed(stringify!($name), asarray(array)?, options.into(), $count, Direction::$direction)
        }
    )*};
}

transforms! {
    /// The transform along one axis.
    fft Forward Some(1);
    /// The transform over two axes.
    fft2 Forward Some(2);
    /// The transform over any axes.
    fftn Forward None;
    /// The inverse of [`fft()`].
    ifft Inverse Some(1);
    /// The inverse of [`fft2`].
    ifft2 Inverse Some(2);
    /// The inverse of [`fftn`].
    ifftn Inverse None;
    /// The transform of a real signal along one axis: the `n / 2 + 1` frequencies from zero up.
    rfft FromReal Some(1);
    /// The transform of a real signal over two axes, halved on the second.
    rfft2 FromReal Some(2);
    /// The transform of a real signal over any axes, halved on the last named.
    rfftn FromReal None;
    /// The inverse of [`rfft`]. The length is even, unless it is given.
    irfft ToReal Some(1);
    /// The inverse of [`rfft2`]. The second length is even, unless it is given.
    irfft2 ToReal Some(2);
    /// The inverse of [`rfftn`]. The last length is even, unless it is given.
    irfftn ToReal None;
}

//! A node whose body is an array expression.

use crate::array::{Array, Expression};
use crate::{Description, FilterPorts, Image, Plan, Process, Result};

/// A GPU node that computes an array expression of each frame, fused with its neighbors.
///
/// The closure is not called for each frame, but once for each size and type of frame, with an
/// array that stands for them all. See [`Plan::array`] and [`Plan::compute_array`], which also
/// serve nodes with parameters or several inputs. What it draws from a [`Generator`](crate::array::Generator) is
/// fresh for each frame.
///
/// ```
/// use cineflow::{ArrayFn, DType, Image, array as np};
///
/// let centered = ArrayFn::new(|frame| {
///     let frame = frame.astype(DType::F32)?;
///     Ok(&frame - np::mean(&frame, ..))
/// });
/// let result = cineflow::apply(centered, Image::from_vec(2, 1, vec![10u8, 30])?)?;
/// assert_eq!(*result.read::<f32>()?, [-10.0, 10.0]);
/// # Ok::<(), cineflow::Error>(())
/// ```
pub struct ArrayFn(Body);

type Body = Box<dyn FnMut(&Array) -> Result<Expression> + Send>;

impl ArrayFn {
    /// `body` gets the frame in the shape that [`ImageSpec::shape`](crate::ImageSpec::shape) gives.
    pub fn new<R: Into<Expression>>(mut body: impl FnMut(&Array) -> Result<R> + Send + 'static) -> Self {
        Self(Box::new(move |frame| body(frame).map(Into::into)))
    }
}

impl Process for ArrayFn {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Description::new("array-fn", "Computes an array expression of each frame")
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let result = (self.0)(&plan.array(ports.input)?)?;
        plan.compute_array(ports.output, result)
    }
}

impl std::fmt::Debug for ArrayFn {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("ArrayFn")
    }
}

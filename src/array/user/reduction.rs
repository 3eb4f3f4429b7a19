//! A user's reduction.

use super::Arguments;
use super::elementwise::ElementwiseKernel;
use super::snippet;
use crate::Result;
use crate::array::lazy::{Snippet, value_type};
use crate::array::ops::reduce::{Monoid, Reduction};
use crate::array::{Array, Axes, DType};
use crate::kernel::Wgsl;

/// A reduction from three WGSL expressions, compiled once for each set of types.
///
/// ```
/// let energy = cineflow::array::ReductionKernel::new("x", "x * x", "a + b", "0");
/// assert_eq!(energy.call(([3f32, 4.0],), ..)?.item::<f32>()?, 25.0);
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ReductionKernel {
    map: ElementwiseKernel,
    combine: String,
    identity: String,
}

impl ReductionKernel {
    /// `map` gives each element's share, as in [`ElementwiseKernel::new`]. `combine` joins two shares
    /// `a` and `b`, in any order and grouping, and `identity` is the share that changes nothing.
    pub fn new(parameters: &str, map: &str, combine: &str, identity: &str) -> Self {
        Self {
            map: ElementwiseKernel::new(parameters, map),
            combine: combine.into(),
            identity: identity.into(),
        }
    }

    /// Adds functions and constants for the expressions to use.
    pub fn preamble(self, wgsl: impl Into<Wgsl>) -> Self {
        Self { map: self.map.preamble(wgsl), ..self }
    }

    /// Sets the type of the shares and the result, which is otherwise `T`.
    pub fn returns(self, dtype: DType) -> Self {
        Self { map: self.map.returns(dtype), ..self }
    }

    /// Broadcasts the arguments and reduces over `axes`.
    pub fn call(&self, arguments: impl Into<Arguments>, axes: impl Into<Axes>) -> Result<Array> {
        let bound = self.map.bind(&arguments.into().terms()?, None)?;
        let (generic, stubs) = (bound.generic, bound.stubs());
        let shares = bound.apply(None)?;
        let (dtype, value) = (shares.dtype(), value_type(shares.dtype()));
        let functions =
            snippet::function(&format!("cf_combine(a: {value}, b: {value})"), &self.combine, dtype)?
                + &snippet::function("cf_identity()", &self.identity, dtype)?;
        let expressions = format!("`{}` or `{}`", self.combine, self.identity);
        let Snippet { text, prefix, .. } =
            Snippet::checked(&self.map.preamble, &functions, &expressions, &stubs, generic)?;
        // The preamble may read tables, which only the map is given.
        let text = format!("{text}{}", stubs.replace("load_", &format!("{prefix}load_"))).into();
        let monoid = Monoid {
            preamble: Some(text),
            ..Monoid::new(
                "ReductionKernel",
                &format!("{prefix}cf_combine(a, b)"),
                &format!("{prefix}cf_identity()"),
            )
        };
        let reduction = Reduction::new(&shares, axes)?;
        reduction.finish(reduction.apply(&shares, &monoid))
    }
}

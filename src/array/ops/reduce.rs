//! The passes that combine the elements along axes into one.

use std::sync::Arc;

use crate::array::lazy::{Launch, shader};
use crate::array::{Array, Axes};
use crate::kernel::{Reach, WORKGROUP_SIZE};
use crate::{Gpu, Result};

/// The units that one invocation of `reduce/pass.wgsl` combines.
pub(super) const CHUNK: usize = 64;

/// WGSL over `a` and `b` whose order and grouping do not matter, and the value that changes nothing.
/// `VALUE` and `FAMILY` stand for the type.
pub(crate) struct Monoid {
    pub combine: String,
    pub identity: String,
    pub preamble: Option<Arc<str>>,
    /// Whether `a` and `b` are the elements' words, so that the device need not support their type.
    pub is_on_words: bool,
}

impl Monoid {
    pub fn new(combine: &str, identity: &str) -> Self {
        Self { combine: combine.into(), identity: identity.into(), preamble: None, is_on_words: false }
    }

    pub fn sum() -> Self {
        Self::new("a + b", "VALUE()")
    }

    pub fn product(is_complex: bool) -> Self {
        Self::new("multiply_FAMILY(a, b)", if is_complex { "VALUE(1, 0)" } else { "VALUE(1)" })
    }

    pub fn minimum() -> Self {
        Self::new("minimum_FAMILY(a, b)", "highest_FAMILY()")
    }

    pub fn maximum() -> Self {
        Self::new("maximum_FAMILY(a, b)", "lowest_FAMILY()")
    }

    /// `text`, with `combine` and `identity` for the elements of `array`, which is bound as `x`.
    pub(super) fn launch(&self, text: &str, array: &Array) -> Launch {
        let Self { combine, identity, preamble, is_on_words } = self;
        let functions = format!(
            "fn combine(a: VALUE, b: VALUE) -> VALUE {{ return {combine}; }}\nfn identity() -> VALUE {{ return {identity}; }}\n"
        );
        let launch = Launch::new(text).append(&functions);
        let launch =
            if *is_on_words { launch.on_words(array.dtype()) } else { launch.computing_in(array.dtype()) };
        launch.append(preamble.as_deref().unwrap_or_default()).input("x", array, Reach::Once)
    }

    /// Shortens the middle axis of `array`, taken as `[outer, length, inner]`. If `in_order`, each
    /// result stands for [`CHUNK`] neighbors.
    pub(super) fn pass(
        &self,
        array: &Array,
        [outer, length, inner]: [usize; 3],
        in_order: bool,
    ) -> Result<Array> {
        let (unit, units, columns) = match inner {
            1 if !in_order && (outer == 1 || length.is_multiple_of(4)) => {
                (shader!("reduce/along.wgsl"), length.div_ceil(4), 1)
            }
            _ if inner.is_multiple_of(4) => (shader!("reduce/across.wgsl"), length, inner / 4),
            _ => (shader!("reduce/single.wgsl"), length, inner),
        };
        // A software driver runs a few lanes to their end before it starts the next few.
        let together = if Gpu::current()?.adapter().is_software() { 8 } else { WORKGROUP_SIZE };
        let lanes = if !in_order && inner == 1 && units >= together * CHUNK { together } else { 1 };
        let parts = units.div_ceil(lanes * CHUNK).max(1) * lanes;
        self.launch(&[shader!("reduce/pass.wgsl"), unit].concat(), array)
            .parameter("length", length)
            .parameter("units", units)
            .parameter("inner", columns)
            .parameter("lanes", lanes)
            .parameter("parts", parts)
            .on_threads(outer * parts * columns, &[outer, parts, inner], array.dtype())
    }
}

/// Some axes of an array, checked.
pub(crate) struct Reduction {
    shape: Vec<usize>,
    is_reduced: Vec<bool>,
    are_kept: bool,
}

impl Reduction {
    pub fn new(array: &Array, axes: impl Into<Axes>) -> Result<Self> {
        let axes = axes.into();
        let resolved = axes.resolve(array.ndim())?;
        let is_reduced = (0..array.ndim()).map(|axis| resolved.contains(&axis)).collect();
        Ok(Self { shape: array.shape().to_vec(), is_reduced, are_kept: axes.are_kept })
    }

    /// The axes that are reduced, or those that are not.
    pub fn axes(&self, reduced: bool) -> impl Iterator<Item = usize> + Clone {
        (0..self.shape.len()).filter(move |&axis| self.is_reduced[axis] == reduced)
    }

    /// The shape with the axes that are reduced, or those that are not, at length 1.
    pub fn shape_without(&self, reduced: bool) -> Vec<usize> {
        self.shape
            .iter()
            .zip(&self.is_reduced)
            .map(|(&length, &is)| if is == reduced { 1 } else { length })
            .collect()
    }

    /// The elements behind each result.
    pub fn count(&self) -> usize {
        self.shape_without(false).iter().product()
    }

    /// The shape that the caller asked for.
    pub fn result_shape(&self) -> Vec<usize> {
        if self.are_kept {
            self.shape_without(true)
        } else {
            self.axes(false).map(|axis| self.shape[axis]).collect()
        }
    }

    /// The result, with every axis still there so that it broadcasts against `array`.
    pub fn apply(&self, array: &Array, monoid: &Monoid) -> Result<Array> {
        // The axes after the last reduced one stay innermost, so neighbors load neighbors.
        let last = self.axes(true).last().unwrap_or(0);
        let (before, after): (Vec<usize>, Vec<usize>) = self.axes(false).partition(|&axis| axis < last);
        let [outer, inner] =
            [&before, &after].map(|axes| axes.iter().map(|&axis| self.shape[axis]).product());
        let mut partial = array.permuted(&[before, self.axes(true).collect(), after].concat());
        let mut length = self.count();
        while length != 1 {
            partial = monoid.pass(&partial, [outer, length, inner], false)?;
            length = partial.shape()[1];
        }
        partial.reshaped(&self.shape_without(true))
    }

    /// Gives a result of [`Reduction::apply`] the shape that the caller asked for, and starts it.
    pub fn finish(&self, result: impl Into<crate::array::Expression>) -> Result<Array> {
        crate::array::asarray(result)?.reshaped(&self.result_shape())?.started()
    }
}

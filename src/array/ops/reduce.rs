//! The passes that combine the elements along axes into one.

use std::sync::Arc;

use super::teams::Teams;
use crate::Result;
use crate::array::lazy::{Handling, shader};
use crate::array::{Array, Axes};
use crate::gpu::Schedule;
use crate::kernel::{Kernel, Reach, Wgsl};

/// The most units that one invocation of `reduce/runs.wgsl` combines.
pub(super) const CHUNK: usize = 64;
/// A software driver runs this many lanes to their end before it starts the next.
const LANES: usize = 8;

/// An operation whose order and grouping do not matter. In its WGSL, `$VALUE` and `$FAMILY` stand for the type.
pub(crate) struct Monoid {
    /// The name that profilers and errors give its reductions.
    pub label: &'static str,
    /// An expression that joins `a` and `b`.
    pub combine: String,
    /// The value that changes nothing.
    pub identity: String,
    /// A user's declarations, which the two expressions call.
    pub preamble: Option<Arc<str>>,
    pub handling: Handling,
}

impl Monoid {
    pub fn new(label: &'static str, combine: &str, identity: &str) -> Self {
        Self {
            label,
            combine: combine.into(),
            identity: identity.into(),
            preamble: None,
            handling: Handling::Values,
        }
    }

    pub fn sum() -> Self {
        Self::new("array sum", "a + b", "$VALUE()")
    }

    pub fn product(is_complex: bool) -> Self {
        Self::new(
            "array product",
            "multiply_$FAMILY(a, b)",
            if is_complex { "$VALUE(1, 0)" } else { "$VALUE(1)" },
        )
    }

    pub fn minimum() -> Self {
        Self::new("array minimum", "minimum_$FAMILY(a, b)", "highest_$FAMILY()")
    }

    pub fn maximum() -> Self {
        Self::new("array maximum", "maximum_$FAMILY(a, b)", "lowest_$FAMILY()")
    }

    /// Gives `wgsl` the module `monoid`, with this operation.
    pub(super) fn supply(&self, wgsl: Wgsl) -> Wgsl {
        let monoid =
            shader!("monoid.wgsl").define("COMBINE", &self.combine).define("IDENTITY", &self.identity);
        self.preamble.iter().fold(wgsl.with_module("monoid", monoid), |wgsl, text| wgsl.with_generated(text))
    }

    /// Gives a pass's `wgsl` its modules for an array of `[outer, length, inner]`. Also gives that shape in
    /// units, and how many elements of the middle axis a unit has. Only if it `takes_rows` can that be four.
    fn in_units(
        &self,
        wgsl: Wgsl,
        [outer, length, inner]: [usize; 3],
        takes_rows: bool,
    ) -> (Wgsl, [usize; 3], usize) {
        let (unit, total, along, across) = match inner {
            1 if takes_rows && (outer == 1 || length.is_multiple_of(4)) => {
                (shader!("reduce/along.wgsl"), "$VALUE", 4, 1)
            }
            _ if inner.is_multiple_of(4) => (shader!("reduce/across.wgsl"), "array<$VALUE, 4>", 1, 4),
            _ => (shader!("reduce/single.wgsl"), "$VALUE", 1, 1),
        };
        let wgsl = wgsl.with_module("runs", shader!("reduce/runs.wgsl")).with_module("units", unit);
        (self.supply(wgsl.define("TOTAL", total)), [outer, length.div_ceil(along), inner / across], along)
    }

    /// Shortens the middle axis of `array`, taken as `[outer, length, inner]`, with an invocation for each
    /// result. If `in_order`, each result stands for [`CHUNK`] neighbors.
    pub(super) fn pass(&self, array: &Array, shape: [usize; 3], in_order: bool) -> Result<Array> {
        let [outer, length, inner] = shape;
        let (wgsl, [_, units, columns], _) = self.in_units(shader!("reduce/pass.wgsl"), shape, !in_order);
        let lanes = if !in_order && inner == 1 && units >= LANES * CHUNK { LANES } else { 1 };
        let parts = units.div_ceil(lanes * CHUNK).max(1) * lanes;
        Kernel::threads(wgsl, outer * parts * columns)
            .bind_with("x", array, Reach::Once)
            .size("length", length)
            .size("units", units)
            .size("inner", columns)
            .size("lanes", lanes)
            .size("parts", parts)
            .launch(self.label, self.handling, &[outer, parts, inner], array.dtype())
    }

    /// Shortens the middle axis as [`Monoid::pass`] does, with a team of invocations for each result. That
    /// stands for `span` neighbors, if a scan's teams have settled how many.
    pub(super) fn tree_pass(&self, array: &Array, shape: [usize; 3], span: Option<usize>) -> Result<Array> {
        let [outer, length, inner] = shape;
        let (wgsl, units, unit_length) = self.in_units(shader!("reduce/tree.wgsl"), shape, true);
        let mut teams = Teams::new(units, CHUNK);
        teams.span = span.map_or(teams.span, |span| span / unit_length);
        teams.kernel(wgsl).bind_with("x", array, Reach::Once).size("length", length).launch(
            self.label,
            self.handling,
            &[outer, teams.parts(), inner],
            array.dtype(),
        )
    }
}

/// The axes of an array that a reduction runs over, which are known to exist.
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
            partial = match Schedule::current()? {
                Schedule::ManyThreads => monoid.tree_pass(&partial, [outer, length, inner], None),
                Schedule::FewThreads => monoid.pass(&partial, [outer, length, inner], false),
            }?;
            length = partial.shape()[1];
        }
        partial.reshaped(&self.shape_without(true))
    }

    /// Gives a result of [`Reduction::apply`] the shape that the caller asked for, and starts it.
    pub fn finish(&self, result: impl Into<crate::array::Expression>) -> Result<Array> {
        crate::array::asarray(result)?.reshaped(&self.result_shape())?.started()
    }
}

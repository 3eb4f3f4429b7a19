//! Passes a tensor, or a frame that has the model's shape already, to a model as it is.

use super::feeding::Feeding;
use super::input_axes::{InputAxes, Role};
use crate::frame::AnyImage;
use crate::network::{Model, TensorInfo};
use crate::{Array, DType, Error, ImageSpec, Input, Labels, Plan, Result};

/// The search for a shape grows quickly with the axes, so an input with more must be matched exactly.
const MAX_SEARCHED_AXES: usize = 12;

fn long_axes(shape: impl IntoIterator<Item = usize>) -> Vec<usize> {
    shape.into_iter().filter(|length| *length != 1).collect()
}

/// Spreads the `long` lengths over the `declared` axes, in order and as late as can be. The others become 1.
fn spread(long: &[usize], declared: &[Option<usize>]) -> Option<Vec<usize>> {
    let Some((last, earlier)) = declared.split_last() else { return long.is_empty().then(Vec::new) };
    let ending_in = |length: usize, rest: &[usize]| {
        let shape = last.is_none_or(|fixed| fixed == length).then(|| spread(rest, earlier))??;
        Some([shape, vec![length]].concat())
    };
    long.split_last().and_then(|(length, rest)| ending_in(*length, rest)).or_else(|| ending_in(1, long))
}

/// The shape of `spec` as the model's input has it, if only axes of length 1 are in the way.
fn fitted(spec: &ImageSpec, info: &TensorInfo) -> Option<Vec<usize>> {
    let (own, Some(declared)) = (spec.shape(), info.shape()) else { return Some(spec.shape()) };
    let fits = |shape: &Vec<usize>| {
        shape.len() == declared.len()
            && shape.iter().zip(declared).all(|(length, fixed)| fixed.is_none_or(|fixed| fixed == *length))
    };
    let batched = [vec![1; declared.len().saturating_sub(own.len())], own.clone()].concat();
    let searched = || spread(&long_axes(own), declared);
    Some(batched).filter(fits).or_else(|| (declared.len() <= MAX_SEARCHED_AXES).then(searched)?)
}

impl Feeding {
    /// Whether a frame is resized and laid out for this input. Otherwise it is passed as it is.
    pub fn takes_as_picture(&self, spec: &ImageSpec, info: &TensorInfo) -> bool {
        let Some(axes) = InputAxes::of(info.shape(), self.layout, spec).filter(|_| !spec.is_tensor()) else {
            return false;
        };
        let has_sides = [Role::Width, Role::Height].map(|role| axes.fixed(role))
            == [spec.width(), spec.height()].map(Some);
        // A file of small arrays cannot say which of its axes are channels.
        let has_shape = info.shape().is_some_and(|declared| {
            declared.iter().skip(1).all(Option::is_some)
                && long_axes(declared.iter().flatten().copied()) == long_axes(spec.shape())
        });
        has_sides || !has_shape
    }

    /// Gives the model's input, and a sentence for the user that says what was done.
    pub fn pass(
        &self,
        plan: &mut Plan,
        input: Input<AnyImage>,
        model: &Model,
        info: &TensorInfo,
    ) -> Result<(Array, String)> {
        let spec = plan.spec(input)?;
        let misfit = |problem: String| Error::file(model.path(), format!("it takes {info}, but {problem}"));
        let dtype = info
            .dtype()
            .ok_or_else(|| misfit("only numbers can be fed; export it with such inputs".into()))?;
        let shape = fitted(&spec, info).filter(|_| spec.pixels() > 0).ok_or_else(|| {
            misfit(format!(
                "gets frames of the shape {:?}; give it that many values along each axis. The first axis of a .npy file with three or more counts the frames",
                spec.shape()
            ))
        })?;
        let lengths = Vec::from_iter(shape.iter().map(|length| *length as isize));
        let values = plan.array(input)?.reshape(&lengths)?;
        let axes = InputAxes::of(info.shape(), self.layout, &spec);
        let is_unscaled = axes.is_none() || spec.is_tensor() || plan.carries::<Labels>(input);
        let (values, scaling) = if self.mean.len().max(self.std.len()) > 1 && !shape.is_empty() {
            let channel = axes.and_then(|axes| axes.roles().position(|role| role == Role::Channel));
            let channel = channel.filter(|axis| *axis < shape.len()).map_or(-1, |axis| axis as isize);
            let (values, scaling) = self.scaled(values.moveaxis(channel, -1)?, dtype, is_unscaled)?;
            (values.moveaxis(-1, channel)?, scaling)
        } else {
            // Whole numbers that the model's type holds must not take the way over `f32`.
            let values = if holds(dtype, spec.dtype()) { values.astype(dtype)? } else { values };
            let (values, scaling) = self.scaled(values.reshape(&[-1, 1])?, dtype, is_unscaled)?;
            (values.reshape(&lengths)?, scaling)
        };
        if dtype != spec.dtype() && !holds(dtype, spec.dtype()) {
            plan.rounds_to_f32(plan.image(input)?)?;
        }
        Ok((values, format!("For {info}, each frame of the shape {:?} is {scaling}.", spec.shape())))
    }
}

/// Whether both are types of integers, and the first has all values of the second.
fn holds(wide: DType, narrow: DType) -> bool {
    let ranges = wide.integer_range().zip(narrow.integer_range());
    ranges.is_some_and(|((least, most), (low, high))| least <= low && high <= most)
}

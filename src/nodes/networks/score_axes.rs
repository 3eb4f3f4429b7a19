//! Works out from the shape of a model's output what each axis of its scores is.

use super::feeding::Fed;
use super::input_axes::Role;
use crate::array::Index;
use crate::frame::PixelMap;
use crate::nodes::geometry::warp;
use crate::{Array, ImageSpec, Result};

/// An output that has some values for each place of a grid, which covers the model's input.
#[derive(Clone)]
pub(super) struct ScoreAxes {
    /// The output's shape as batch, frame, class, place and class again. One of the two has the classes.
    shape: [usize; 5],
    /// The frames come after the classes.
    are_frames_inner: bool,
    pub classes: usize,
    /// The grid's width, height and depth.
    pub extent: [usize; 3],
}

/// Whether the last two of some lengths are to each other as those of the input, but for rounding by a place.
fn has_proportions(lengths: &[usize], input: &[usize]) -> bool {
    let (&[.., height, width], &[.., rows, columns]) = (lengths, input) else { return false };
    (height as u128 * columns as u128).abs_diff(width as u128 * rows as u128) < (rows + columns) as u128
}

impl ScoreAxes {
    /// It gives `None` for an output that has no such grid. `axes` is 3 if the frames are volumes, and else 2.
    pub fn of(shape: &[usize], fed: &Fed, axes: usize) -> Option<Self> {
        let axes = if fed.axes.has(Role::Depth) { axes } else { 2 };
        let given = Vec::from_iter(fed.extent[..axes].iter().rev().copied());
        let batches = fed.axes.fixed(Role::Batch).unwrap_or(1);
        let mut rest = match *shape {
            // Keras models often end with one row for each pixel.
            [batch, places, classes]
                if batch == batches && places == given.iter().product::<usize>() && places > 1 =>
            {
                [&given[..], &[classes]].concat()
            }
            [batch, ref rest @ ..] if batch == batches && rest.len() >= axes => rest.to_vec(),
            _ if batches == 1 => shape.to_vec(),
            _ => return None,
        };
        let has_frames = axes == 2 && rest.len() == 4;
        let (if_first, if_last) = (&rest[..], rest.split_last()?.1);
        let (is_same, is_alike) =
            (|sides: &[usize]| sides.ends_with(&given), |sides| has_proportions(sides, &given));
        // The output has the input's layout, unless only the other gives it the input's size or proportions.
        let is_last = match [[if_first, if_last].map(is_same), [if_first, if_last].map(is_alike)] {
            [_, [false, _]] if rest.len() == axes => return None,
            _ if rest.len() == axes => false,
            [[first, last], _] if first != last => last,
            [[false, false], [first, last]] if first != last => last,
            _ => fed.axes.has_channels_last(),
        };
        let are_frames_inner = has_frames && !is_last && !fed.axes.has_depth_before_channels();
        let frames = if has_frames { rest.remove(are_frames_inner.into()) } else { 1 };
        let classes = match rest.len().checked_sub(axes)? {
            0 => 1,
            1 => rest.remove(if is_last { axes } else { 0 }),
            _ => return None,
        };
        let (mut extent, places) = ([1; 3], rest.iter().product());
        extent.iter_mut().zip(rest.iter().rev()).for_each(|(side, length)| *side = *length);
        let [before, after] = if is_last { [1, classes] } else { [classes, 1] };
        let shape = if are_frames_inner {
            [batches, before, frames, places, after]
        } else {
            [batches, frames, before, places, after]
        };
        // A classifier's scores would pass for a grid of one row or one place.
        let is_grid = !shape.contains(&0) && (0..2).all(|axis| extent[axis] > 1 || fed.extent[axis] == 1);
        is_grid.then_some(Self { shape, are_frames_inner, classes, extent })
    }

    /// A view of the latest frame's values, with a row for each class and a column for each place.
    pub fn by_class(&self, output: &Array) -> Result<Array> {
        let all = output.reshape(&self.shape.map(|length| length as isize))?;
        let all = if self.are_frames_inner { all.swapaxes(1, 2)? } else { all };
        all.slice(&[Index::At(0), Index::At(-1)])?.swapaxes(1, 2)?.reshape(&[self.classes as isize, -1])
    }

    /// The spec of one channel on the grid, in the place of the `frame` that was fed.
    pub fn placed(&self, fed: &Fed, frame: &ImageSpec) -> ImageSpec {
        let steps = [0, 1, 2].map(|axis| {
            (frame.extent()[axis] * fed.extent[axis]) as f64 / (fed.content[axis] * self.extent[axis]) as f64
        });
        frame.mapped(self.extent, &PixelMap::new(warp::scaling(steps))).with_channels(1)
    }

    /// For each pixel along one of the `frame`'s axes, the grid's place that holds its center. Where the frame was
    /// cut off, that lies past the grid's end.
    pub fn nearest(&self, fed: &Fed, frame: &ImageSpec, axis: usize) -> Vec<u32> {
        let length = frame.extent()[axis] as u128;
        let (over, under) =
            ((fed.content[axis] * self.extent[axis]) as u128, 2 * length * fed.extent[axis] as u128);
        (0..length).map(|at| ((2 * at + 1) * over / under) as u32).collect()
    }
}

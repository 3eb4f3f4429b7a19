//! Tells from a model's declared shapes whether an output is a picture, and makes an image of one that is.

use super::feeding::Fed;
use super::input_axes::Role::{self, *};
use super::input_axes::{InputAxes, TensorLayout};
use crate::frame::PixelMap;
use crate::network::TensorInfo;
use crate::nodes::geometry::warp;
use crate::{Array, DType, ImageSpec, Result};

const MAX_CHANNELS: usize = 4;
/// An output that is more elongated, and not as its input is, is taken for a list.
const MAX_ELONGATION: usize = 8;
/// An output of fewer than four axes is taken for a table if it has a shorter side.
const MIN_PLAIN_SIDE: usize = 8;

/// The role of each axis of an output that is a picture.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PictureAxes(&'static [Role]);

/// Whether a height and a width are those of the input, or one multiple or fraction of both.
fn is_like_input(sides: [Option<usize>; 2], input: Option<&InputAxes>) -> bool {
    match (sides, input.map(|input| [Height, Width].map(|role| input.fixed(role)))) {
        ([Some(height), Some(width)], Some([Some(rows), Some(columns)])) => {
            height as u128 * columns as u128 == width as u128 * rows as u128
        }
        (sides, given) => given == Some(sides),
    }
}

impl PictureAxes {
    /// It gives `None` for an output that is a tensor. `input` is the model's first.
    pub fn of(output: &TensorInfo, input: &TensorInfo) -> Option<Self> {
        let shape = output.shape()?;
        let input = InputAxes::of(input.shape(), TensorLayout::Auto, &ImageSpec::new(1, 1, DType::F32));
        let (input, last) = (input.as_ref(), shape.len().checked_sub(1)?);
        let is_short = |axis: usize| shape[axis].is_some_and(|length| (1..=MAX_CHANNELS).contains(&length));
        let is_last = |first: usize| {
            is_short(last) && (!is_short(first) || input.is_some_and(InputAxes::has_channels_last))
        };
        let volume = input.filter(|input| input.has(Depth));
        let this = Self(match shape.len() {
            2 => &[Height, Width],
            3 if matches!(shape[0], None | Some(1)) && !is_short(last) => &[Batch, Height, Width],
            3 if is_last(0) => &[Height, Width, Channel],
            3 => &[Channel, Height, Width],
            4 if is_last(1) => &[Batch, Height, Width, Channel],
            4 if !is_short(1) && volume.is_some_and(|input| input.fixed(Depth) == shape[1]) => {
                &[Batch, Depth, Height, Width]
            }
            4 => &[Batch, Channel, Height, Width],
            // Of a 2D model, five axes are a detector's anchors.
            5 if volume.is_none() => return None,
            5 if is_last(1) => &[Batch, Depth, Height, Width, Channel],
            5 => &[Batch, Channel, Depth, Height, Width],
            _ => return None,
        });
        let length = |role: Role| this.axis(role).map_or(Some(1), |axis| shape[axis]);
        let sides = [Height, Width].map(length);
        let shortest = if shape.len() < 4 { MIN_PLAIN_SIDE } else { 2 };
        let has_proportions = match sides {
            _ if is_like_input(sides, input) => true,
            // A list of tokens or boxes has two long axes too.
            _ if shape.len() < 4 => false,
            [Some(height), Some(width)] => height.max(width) / MAX_ELONGATION <= height.min(width),
            [height, width] => height.is_none() && width.is_none(),
        };
        let is_picture = has_proportions
            && sides.iter().flatten().all(|side| *side >= shortest)
            && matches!(length(Batch), None | Some(1))
            && this.axis(Channel).is_none_or(is_short);
        is_picture.then_some(this)
    }

    fn axis(self, role: Role) -> Option<usize> {
        self.0.iter().position(|own| *own == role)
    }

    /// The spec of the image that a result of this shape makes, if it makes one. A batch of several becomes slices.
    ///
    /// It covers the same area as the frame that was fed, if one was.
    pub fn spec(self, shape: &[usize], dtype: DType, fed: Option<(&Fed, ImageSpec)>) -> Option<ImageSpec> {
        let length = |role: Role| self.axis(role).map_or(Some(1), |axis| shape.get(axis).copied());
        let (batch, has_depth) = (length(Batch)?, self.axis(Depth).is_some());
        let extent = [length(Width)?, length(Height)?, batch * length(Depth)?];
        let depth = (has_depth || batch > 1).then_some(extent[2]);
        // The slices that a 2D frame gives are no places in space.
        let grid = match fed.filter(|(_, frame)| frame.depth().is_some() || extent[2] == 1) {
            Some((fed, frame)) => {
                let steps = [0, 1, 2].map(|axis| {
                    let covered = (frame.extent()[axis] * fed.extent[axis]) as f64 / fed.content[axis] as f64;
                    covered / extent[axis] as f64
                });
                frame.mapped(extent, &PixelMap::new(warp::scaling(steps)))
            }
            None => ImageSpec::new(extent[0], extent[1], dtype).unplaced(),
        };
        let dtype = if dtype == DType::Bool { DType::U8 } else { dtype };
        let spec = grid.with_depth(depth).with_channels(length(Channel)?).with_dtype(dtype).with_new_values();
        let fits = shape.len() == self.0.len() && !(has_depth && batch > 1) && spec.checked_bytes().is_ok();
        fits.then_some(spec)
    }

    /// A result's elements in an image's order.
    pub fn arranged(self, result: &Array) -> Result<Array> {
        self.axis(Channel).map_or(Ok(result.clone()), |axis| result.moveaxis(axis as isize, -1))
    }
}

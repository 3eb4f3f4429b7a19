//! Makes a model's input of a frame: its size, channels, values and order of axes.

use super::input_axes::{InputAxes, Role, TensorLayout};
use crate::array::{self as np, PadMode, asarray, index};
use crate::graph::Temporary;
use crate::network::{Model, TensorInfo};
use crate::nodes::color::gray::luma;
use crate::nodes::geometry::warp::{self, Interpolation};
use crate::nodes::toolkit::Border;
use crate::{Array, DType, Error, Image, ImageSpec, Input, Labels, Plan, Result, choices};

const MAX_SIDE: f64 = 65536.0;
/// A greater mean was meant for stored values, such as 127.5, and not for values from 0 to 1.
const MAX_MEAN_OF_SHARES: f64 = 10.0;

choices! {
    /// How a frame is brought to the size of a model's input.
    pub enum Fit {
        /// Each axis is scaled by itself.
        Stretch,
        /// The whole frame keeps its proportions, and zeros fill the right or the bottom.
        Pad,
        /// The frame keeps its proportions and fills the width. Its bottom is cut off or filled with zeros.
        Width,
    }
}

/// A node's settings; `network_node!` explains each.
pub(super) struct Feeding {
    pub scale: Option<f64>,
    pub mean: Vec<f64>,
    pub std: Vec<f64>,
    pub size: Vec<f64>,
    pub fit: Fit,
    pub layout: TensorLayout,
    pub frames: Option<usize>,
}

/// A frame as the model takes it.
pub(super) struct Fed {
    pub array: Array,
    pub axes: InputAxes,
    /// The width, height and depth of the model's input. Earlier frames do not count as depth.
    pub extent: [usize; 3],
    /// Those of the frame once it is resized. It starts at the same corner, and is then padded or cut.
    pub content: [usize; 3],
    /// What was done, as a sentence for the user.
    pub account: String,
}

fn size_in_words(extent: [usize; 3], axes: usize) -> String {
    Vec::from_iter(extent[..axes].iter().map(usize::to_string)).join("x")
}

fn list_in_words(numbers: &[f64]) -> String {
    Vec::from_iter(numbers.iter().map(f64::to_string)).join(",")
}

impl Feeding {
    pub fn feed(
        &self,
        plan: &mut Plan,
        input: Input<Image>,
        model: &Model,
        info: &TensorInfo,
    ) -> Result<Fed> {
        let spec = plan.spec(input)?;
        let misfit = |problem: String| Error::file(model.path(), format!("it takes {info}, {problem}"));
        let axes = InputAxes::of(info.shape(), self.layout, &spec).filter(|_| info.dtype().is_some());
        let axes =
            axes.ok_or_else(|| misfit("which is no picture of numbers; use a model that takes one".into()))?;
        let layers = self.layers(&axes, &spec).map_err(misfit)?;
        let channels = channels(&axes, &spec, layers).map_err(misfit)?;
        let extent = self.extent(&axes, &spec).map_err(misfit)?;
        let (content, mut done) = (self.content(&spec, extent), Vec::new());

        let mut image = resized(plan, input, content)?;
        if content != spec.extent() {
            done.push(format!("resized to {}", size_in_words(content, spec.axes())));
        }
        if content != extent {
            let change = if content[1] > extent[1] { "cut" } else { "padded" };
            done.push(format!("{change} to {}", size_in_words(extent, spec.axes())));
        }
        if channels == 1 && spec.channels() > 1 {
            image = luma(plan, image)?;
            done.push("made gray".into());
        } else if channels != spec.channels() {
            done.push(if channels < spec.channels() { "rid of alpha" } else { "repeated as RGB" }.into());
        }
        let frames = if spec.depth().is_none() { layers } else { 1 };
        if frames > 1 {
            done.push(format!("put after the {} before it", frames - 1));
        }
        let pixels = stacked(plan, image, frames, extent, channels)?;
        let dtype = info.dtype().unwrap_or(DType::F32);
        let (values, scaling) = self.scaled(pixels.clone(), dtype, plan.carries::<Labels>(input))?;
        if !values.shares_memory(&pixels) && dtype != spec.dtype() {
            plan.rounds_to_f32(image)?;
        }
        let done: String = done.iter().map(|step| format!("{step}, ")).collect();
        let account = format!(
            "For {info}, each frame of {spec} is {done}{}{scaling}.",
            if done.is_empty() { "" } else { "and " }
        );
        Ok(Fed { array: in_order(&values, &axes)?, axes, extent, content, account })
    }

    /// How many slices or frames lie behind each other in the input.
    fn layers(&self, axes: &InputAxes, spec: &ImageSpec) -> Result<usize, String> {
        let slices_as_channels =
            spec.depth().filter(|depth| axes.fixed(Role::Channel) == Some(depth * spec.channels()));
        match (spec.depth(), axes.has(Role::Depth), self.frames) {
            (Some(_), _, Some(2..)) => Err("but `frames` is for 2D frames, and these are volumes".into()),
            (Some(_), true, _) => Ok(1),
            (Some(1), false, _) => Ok(1),
            (Some(_), false, _) => slices_as_channels.ok_or_else(|| {
                format!("but the frames are volumes of {spec}; play their slices with `--slices`, or use a 3D model")
            }),
            (None, false, frames) => Ok(frames.unwrap_or(1)),
            (None, true, frames) => match (axes.fixed(Role::Depth), frames) {
                (Some(fixed), Some(frames)) if fixed != frames => Err(format!("so `frames` must be {fixed}")),
                (fixed, frames) => fixed.or(frames).ok_or_else(|| {
                    "but the frames are 2D; feed it volumes, or say with `frames=N` how many frames it takes".into()
                }),
            },
        }
    }

    fn extent(&self, axes: &InputAxes, spec: &ImageSpec) -> Result<[usize; 3], String> {
        let is_side = |side: &f64| side.fract() == 0.0 && (1.0..=MAX_SIDE).contains(side);
        if !self.size.iter().all(is_side) || self.size.len() > spec.axes() {
            return Err(format!("and `size` needs up to {} whole numbers from 1 to {MAX_SIDE}", spec.axes()));
        }
        let mut extent = spec.extent();
        let sides = if axes.has(Role::Depth) { spec.axes() } else { 2 };
        for (axis, role) in [Role::Width, Role::Height, Role::Depth].into_iter().enumerate().take(sides) {
            // One number stands for all sides.
            let chosen =
                self.size.get(if self.size.len() == 1 { 0 } else { axis }).map(|side| *side as usize);
            extent[axis] = match (axes.fixed(role), chosen) {
                (Some(fixed), Some(chosen)) if fixed != chosen => {
                    return Err("whose size is fixed; leave out `size`".into());
                }
                (fixed, chosen) => fixed.or(chosen).unwrap_or(extent[axis]),
            };
        }
        Ok(extent)
    }

    fn content(&self, spec: &ImageSpec, extent: [usize; 3]) -> [usize; 3] {
        let factor = |axis: usize| extent[axis] as f64 / spec.extent()[axis] as f64;
        let common = match self.fit {
            Fit::Stretch => return extent,
            Fit::Pad => factor(0).min(factor(1)),
            Fit::Width => factor(0),
        };
        let side = |axis: usize| (spec.extent()[axis] as f64 * common).round().max(1.0) as usize;
        [side(0), side(1), extent[2]]
    }

    /// Gives the values that the model takes, and how they came about in words. Their last axis is the channels.
    pub fn scaled(&self, pixels: Array, wanted: DType, is_labels: bool) -> Result<(Array, String)> {
        let channels = pixels.shape()[pixels.ndim() - 1];
        let natural = pixels.dtype().integer_range().filter(|_| wanted.is_float() && !is_labels);
        let (mut formula, factor, offset) = match (self.scale, natural) {
            (Some(scale), _) => (format!("v * {scale}"), scale, 0.0),
            (None, Some((0, most))) => (format!("v / {most}"), 1.0 / most as f64, 0.0),
            (None, Some((least, most))) => {
                let width = (most - least) as f64;
                (format!("(v + {}) / {width}", -least), 1.0 / width, -least as f64 / width)
            }
            (None, None) => ("v".to_string(), 1.0, 0.0),
        };
        let per_channel = |name: &str, numbers: &[f64], default: f64| match *numbers {
            _ if name == "std" && numbers.contains(&0.0) => {
                Err(Error::parameter(name, 0, "a number other than 0"))
            }
            [] => Ok(vec![default; channels]),
            [all] => Ok(vec![all; channels]),
            _ if numbers.len() == channels => Ok(numbers.to_vec()),
            _ => Err(Error::parameter(
                name,
                list_in_words(numbers),
                format!("one number, or one for each of {channels} channels"),
            )),
        };
        let (means, spreads) = (per_channel("mean", &self.mean, 0.0)?, per_channel("std", &self.std, 1.0)?);
        if self.scale.is_none()
            && natural.is_some()
            && means.iter().any(|mean| mean.abs() > MAX_MEAN_OF_SHARES)
        {
            let expected =
                "one for values from 0 to 1, or add `scale=1` to subtract it from the stored values";
            return Err(Error::parameter("mean", list_in_words(&self.mean), expected));
        }
        if !self.mean.is_empty() {
            formula = format!("({formula} - {})", list_in_words(&self.mean));
        }
        if !self.std.is_empty() {
            formula += &format!(" / {}", list_in_words(&self.std));
        }
        if formula == "v" {
            let values = if pixels.dtype() == wanted {
                pixels
            } else {
                converted(pixels.astype(DType::F32)?, wanted)?
            };
            return Ok((
                values,
                "passed with its values unchanged; `scale`, `mean` and `std` would change them".into(),
            ));
        }
        let factors = Array::from_iter(spreads.iter().map(|spread| (factor / spread) as f32));
        let offsets = Array::from_iter(
            means.iter().zip(&spreads).map(|(mean, spread)| ((offset - mean) / spread) as f32),
        );
        let values = converted(asarray(pixels.astype(DType::F32)? * factors + offsets)?, wanted)?;
        let is_default = self.scale.is_none() && self.mean.is_empty() && self.std.is_empty();
        let hint = if is_default {
            "; if it was trained on other values, set `scale`, `mean` and `std`"
        } else {
            ""
        };
        Ok((values, format!("scaled as {formula}{hint}")))
    }
}

/// The channels of each slice or frame in the input.
fn channels(axes: &InputAxes, spec: &ImageSpec, layers: usize) -> Result<usize, String> {
    let sharing = if axes.has(Role::Depth) { 1 } else { layers };
    let all = axes.fixed(Role::Channel).unwrap_or(spec.channels() * sharing);
    match (all.is_multiple_of(sharing).then_some(all / sharing), spec.channels()) {
        (Some(wanted), given) if wanted == given => Ok(wanted),
        (Some(wanted @ 1), 3 | 4) | (Some(wanted @ 3), 1 | 4) => Ok(wanted),
        (_, given) if all == given => {
            Err(format!("with {all} channels, which is one frame; leave out `frames`"))
        }
        (_, given) if all.is_multiple_of(given) && !axes.has(Role::Depth) && spec.depth().is_none() => {
            Err(format!(
                "with {all} channels, but the frames are {spec}; if it takes the latest frames, say `frames={}`",
                all / given
            ))
        }
        _ => {
            Err(format!("with {all} channels, but the frames are {spec}; give them as many, or set `layout`"))
        }
    }
}

/// Resizes as the node `resize` does, in the frame's own type.
fn resized(plan: &mut Plan, input: Input<Image>, extent: [usize; 3]) -> Result<Temporary> {
    let spec = plan.spec(input)?;
    if extent == spec.extent() {
        return plan.image(input);
    }
    let steps = [0, 1, 2].map(|axis| spec.extent()[axis] as f64 / extent[axis] as f64);
    let output = spec.with_extent(extent);
    let kernel =
        warp::kernel(plan, input, &output, warp::scaling(steps), Interpolation::Linear, Border::Repeat)?;
    plan.temporary(output, kernel)
}

/// The latest `frames` images, oldest first, padded or cut to `extent`. The axes are depth, height, width and channel.
fn stacked(
    plan: &mut Plan,
    image: Temporary,
    frames: usize,
    extent: [usize; 3],
    channels: usize,
) -> Result<Array> {
    let ([width, height, depth], given) = (image.spec().extent(), image.spec().channels());
    let mut layers = Vec::new();
    for age in (0..frames).rev() {
        let earlier = if age == 0 { image } else { plan.earlier(image, age)? };
        layers.push(
            plan.array_of(earlier).reshape(&[depth, height, width, given].map(|length| length as isize))?,
        );
    }
    let all = if frames == 1 { layers.remove(0) } else { np::concatenate(layers, 0)? };
    let widths =
        [0, extent[1].saturating_sub(height), extent[0].saturating_sub(width), 0].map(|after| (0, after));
    let fitted =
        np::pad(all, &widths, PadMode::ZEROS)?.slice(index![.., ..extent[1], ..extent[0], ..channels])?;
    fitted.broadcast_to(&[frames * depth, extent[1], extent[0], channels])
}

/// Floats become integers as pixels do: they are rounded, and saturate.
fn converted(values: Array, dtype: DType) -> Result<Array> {
    match dtype.integer_range().filter(|_| dtype.is_integer()) {
        Some((least, most)) => asarray(np::clip(np::round(values), least as f64, most as f64).astype(dtype)),
        None => values.astype(dtype),
    }
}

/// Brings the axes of [`stacked`] into the model's order. A batch of a fixed size repeats the frame.
fn in_order(values: &Array, axes: &InputAxes) -> Result<Array> {
    let &[_, height, width, _] = values.shape() else { return Ok(values.clone()) };
    let values = match axes.has(Role::Depth) {
        true => values.clone(),
        false => values.moveaxis(0, 2)?.reshape(&[1, height as isize, width as isize, -1])?,
    };
    let all = [Role::Batch, Role::Depth, Role::Height, Role::Width, Role::Channel];
    let batch = values.broadcast_to(&[&[axes.fixed(Role::Batch).unwrap_or(1)], values.shape()].concat())?;
    let position = |role: Role| all.iter().position(|own| *own == role).unwrap_or(0) as isize;
    let lacking = Vec::from_iter(all.into_iter().filter(|role| !axes.has(*role)).map(position));
    let order = Vec::from_iter(lacking.iter().copied().chain(axes.roles().map(position)));
    batch.permute_dims(&order)?.squeeze(&Vec::from_iter(0..lacking.len() as isize)[..])
}

//! `Resize` and its forerunner `Upsample`, one axis at a time.
//!
//! Positions are worked out in `f32`, as ONNX Runtime does, so that both engines break ties alike.

use super::Rule::One;
use super::operation::{axis_among, lengths};
use super::{Operation, Rules, single_precision};
use crate::array::{self as np, Array, asarray};
use crate::network::kernels::{Taps, resample};
use crate::network::onnx::Attribute;
use crate::{Error, Result};

pub(super) const RULES: Rules = &[("Resize", One(resize)), ("Upsample", One(resize))];

const MAX_LENGTH: usize = 1 << 20;
/// With `antialias`, an axis may shrink until each result has this many taps.
const MAX_TAPS: usize = 1 << 12;
const CROPPING: &str = "tf_crop_and_resize";

/// How one axis changes.
struct Stretch {
    axis: usize,
    length: usize,
    count: usize,
    scale: f32,
    /// The part of the axis that is kept when cropping, in shares of it.
    region: [f32; 2],
}

impl Stretch {
    /// Where each place of the result lies in the input.
    fn positions(&self, operation: &Operation, transform: &str) -> Result<Vec<f32>> {
        let (length, count, scale, [start, end]) =
            (self.length as f32, self.count as f32, self.scale, self.region);
        let position = |at: f32| match transform {
            "align_corners" | "pytorch_half_pixel" if self.count == 1 => Ok(0.0),
            "align_corners" => Ok(at * (length - 1.0) / (count - 1.0)),
            "asymmetric" => Ok(at / scale),
            "half_pixel" | "pytorch_half_pixel" => Ok((at + 0.5) / scale - 0.5),
            "half_pixel_symmetric" => {
                Ok(length / 2.0 * (1.0 - count / (scale * length)) + (at + 0.5) / scale - 0.5)
            }
            "tf_half_pixel_for_nn" => Ok((at + 0.5) / scale),
            CROPPING if self.count == 1 => Ok((start + end) / 2.0 * (length - 1.0)),
            CROPPING => Ok(start * (length - 1.0) + at * (end - start) * (length - 1.0) / (count - 1.0)),
            other => Err(operation.unknown("coordinate_transformation_mode", other)),
        };
        (0..self.count).map(|at| position(at as f32)).collect()
    }
}

fn floats(operation: &Operation, position: usize) -> Result<Vec<f32>> {
    Ok(operation.fixed(position, |number| number.real() as f32)?.unwrap_or_default())
}

fn stretches(operation: &Operation) -> Result<Vec<Stretch>> {
    let shape = operation.input(0)?.shape();
    let axes: Vec<usize> = match operation.integers("axes")? {
        Some(axes) => axes.iter().map(|&axis| axis_among(axis, shape.len())).collect::<Result<_>>()?,
        None => (0..shape.len()).collect(),
    };
    let (region, mut scales) = match operation.attribute("scales") {
        Some(Attribute::Floats(scales)) => (Vec::new(), scales.clone()),
        _ if operation.opset < 11 => (Vec::new(), floats(operation, 1)?),
        _ => (floats(operation, 1)?, floats(operation, 2)?),
    };
    let mut counts = lengths(&operation.fixed_integers(3)?.unwrap_or_default())?;
    let policy = operation.text("keep_aspect_ratio_policy", "stretch")?;
    let scaled = |scales: &[f32], round: fn(f32) -> f32| {
        Vec::from_iter(
            axes.iter().zip(scales).map(|(&axis, scale)| round(scale * shape[axis] as f32) as usize),
        )
    };
    if counts.is_empty() {
        counts = scaled(&scales, f32::floor);
    } else {
        scales = axes.iter().zip(&counts).map(|(&axis, &count)| count as f32 / shape[axis] as f32).collect();
        let common = match policy {
            "stretch" => None,
            "not_larger" => scales.iter().copied().reduce(f32::min),
            "not_smaller" => scales.iter().copied().reduce(f32::max),
            other => return Err(operation.unknown("keep_aspect_ratio_policy", other)),
        };
        if let Some(common) = common {
            scales.fill(common);
            counts = scaled(&scales, f32::round);
        }
    }
    let is_repeated = (1..axes.len()).any(|later| axes[..later].contains(&axes[later]));
    if counts.len() != axes.len()
        || is_repeated
        || shape.contains(&0)
        || counts.iter().any(|count| !(1..=MAX_LENGTH).contains(count))
    {
        return Err(Error::shape(format!("the shape {shape:?} cannot get the lengths {counts:?}")));
    }
    let stretch = |(at, &axis): (usize, &usize)| Stretch {
        axis,
        length: shape[axis],
        count: counts[at],
        scale: scales[at],
        region: [region.get(at).copied().unwrap_or(0.0), region.get(axes.len() + at).copied().unwrap_or(1.0)],
    };
    Ok(axes.iter().enumerate().map(stretch).collect())
}

/// How values between the input's places are found.
struct Filter<'a> {
    mode: &'a str,
    rounding: &'a str,
    /// The slope of the cubic at a distance of 1.
    slope: f32,
    excludes_outside: bool,
    is_antialiased: bool,
}

impl Filter<'_> {
    fn weight(&self, distance: f32) -> f32 {
        let a = self.slope;
        match (self.mode, distance) {
            ("linear", _) => (1.0 - distance).max(0.0),
            (_, ..=1.0) => ((a + 2.0) * distance - (a + 3.0)) * distance * distance + 1.0,
            (_, ..2.0) => a * (distance - 1.0) * (distance - 2.0).powi(2),
            _ => 0.0,
        }
    }

    fn taps(&self, stretch: &Stretch, positions: &[f32]) -> Result<Taps> {
        let squeeze = if self.is_antialiased { stretch.scale.min(1.0) } else { 1.0 };
        let radius = ((if self.mode == "linear" { 1.0 } else { 2.0 }) / squeeze).ceil() as usize;
        if radius > MAX_TAPS / 2 {
            return Err(Error::too_large(format!(
                "it shrinks an axis so much that it needs over {MAX_TAPS} taps"
            )));
        }
        let (mut taps, last) = (
            Taps { each: 2 * radius, sources: Vec::new(), weights: Vec::new() },
            stretch.length as f32 - 1.0,
        );
        for position in positions {
            let sources = (0..taps.each).map(|tap| position.floor() + 1.0 - radius as f32 + tap as f32);
            let weight = |source: f32| match self.excludes_outside && !(0.0..=last).contains(&source) {
                true => 0.0,
                false => self.weight((source - position).abs() * squeeze),
            };
            let total: f32 = sources.clone().map(weight).sum();
            taps.weights.extend(sources.clone().map(|source| weight(source) / total));
            taps.sources.extend(sources.map(|source| (source as u32).min(stretch.length as u32 - 1)));
        }
        Ok(taps)
    }

    fn nearest(
        &self,
        operation: &Operation,
        values: &Array,
        stretch: &Stretch,
        positions: &[f32],
    ) -> Result<Array> {
        let round: fn(f32) -> f32 = match self.rounding {
            "round_prefer_floor" => |position| (position - 0.5).ceil(),
            "round_prefer_ceil" => |position| (position + 0.5).floor(),
            "floor" => f32::floor,
            "ceil" => f32::ceil,
            other => return Err(operation.unknown("nearest_mode", other)),
        };
        let sources =
            Vec::from_iter(positions.iter().map(|&at| (round(at) as u32).min(stretch.length as u32 - 1)));
        values.picked(stretch.axis, &sources.into())
    }
}

fn resize(operation: &Operation) -> Result<Array> {
    let is_old = operation.opset < 11;
    let transform =
        operation.text("coordinate_transformation_mode", if is_old { "asymmetric" } else { "half_pixel" })?;
    let filter = Filter {
        mode: operation.text("mode", "nearest")?,
        rounding: operation.text("nearest_mode", if is_old { "floor" } else { "round_prefer_floor" })?,
        slope: operation.float("cubic_coeff_a", -0.75)?,
        excludes_outside: operation.flag("exclude_outside", false)?,
        is_antialiased: operation.flag("antialias", false)?,
    };
    let (input, filler) = (operation.input(0)?, operation.float("extrapolation_value", 0.0)?);
    let (mut values, mut is_inside) = (input.clone(), None::<Array>);
    for stretch in stretches(operation)?.iter().rev() {
        if stretch.scale == 1.0 && (transform != CROPPING || stretch.region == [0.0, 1.0]) {
            continue;
        }
        let positions = stretch.positions(operation, transform)?;
        values = match filter.mode {
            "nearest" => filter.nearest(operation, &values, stretch, &positions)?,
            // Runtimes differ in how they round a blend of integers.
            _ if !input.dtype().is_float() => return Err(Error::of_type("only floats are interpolated")),
            "linear" | "cubic" => {
                resample(&single_precision(&values)?, stretch.axis, filter.taps(stretch, &positions)?)?
            }
            other => return Err(operation.unknown("mode", other)),
        };
        if transform == CROPPING {
            let inside =
                Vec::from_iter(positions.iter().map(|at| (0.0..=stretch.length as f32 - 1.0).contains(at)));
            let inside = Array::from(inside).along(stretch.axis, input.ndim())?;
            is_inside = Some(is_inside.map_or(Ok(inside.clone()), |so_far| asarray(so_far & inside))?);
        }
    }
    match is_inside {
        Some(is_inside) => asarray(np::where_(is_inside, values, Array::scalar(filler, input.dtype()))),
        None => Ok(values),
    }
}

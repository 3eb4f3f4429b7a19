//! The transfer function, which gives each value its color and opacity.

use super::rays::{ENDLESS, Voxels};
use super::{RenderVolume, Rendering};
use crate::graph::{Numbers, ParameterType};
use crate::{Color, Error, Kernel, Result};

/// Each point costs every sample a few instructions.
const MAX_POINTS: usize = 16;
/// So much of the range is clear by default, which in ultrasound is fluid, shadow and noise.
const CLEAR_SHARE: f64 = 0.25;
const USUAL_OPACITY: f64 = 0.5;
/// From weak echoes to strong ones.
const TISSUE: [Color; 2] = [Color::rgb(225, 135, 75), Color::rgb(255, 245, 225)];
const GRAYS: [Color; 2] = [Color::rgb(64, 64, 64), Color::WHITE];
/// Shading fades where values differ by less than this share of the transfer function's width.
const FLAT_SHARE: f64 = 0.01;

#[derive(Clone, Copy)]
struct Point {
    value: f64,
    /// Red, green, blue and opacity, from 0 to 1.
    look: [f64; 4],
}

/// Straight lines between points. Beyond the first and the last, the function stays as it is there.
pub(super) struct Transfer {
    /// There are at least two, and their values never fall.
    points: Vec<Point>,
}

impl Transfer {
    /// `has_colors` says that the volume's voxels have colors of their own.
    pub fn new(look: &RenderVolume, mode: Rendering, voxels: Voxels, has_colors: bool) -> Result<Self> {
        let usual_opacity = if mode == Rendering::Blend { USUAL_OPACITY } else { 1.0 };
        // A surface is opaque, but it starts where the opacity does.
        let opacity = look.opacity.filter(|_| mode != Rendering::Surface).unwrap_or(usual_opacity);
        let Voxels::Values(range) = voxels else {
            refuse_any(
                look,
                &["min", "max", "transfer"],
                "nothing for labels, which take `colors` and `opacity`",
            )?;
            // Halfway between a label and the background lies its surface.
            return Ok(Self::ramp([0.5, 0.75], &[Color::WHITE], opacity));
        };
        if let Some(rows) = &look.transfer {
            refuse_any(look, &["min", "max", "opacity", "colors"], "either that or `transfer`, not both")?;
            return Self::from_rows(rows);
        }
        let clear_share = if mode == Rendering::Maximum { 0.0 } else { CLEAR_SHARE };
        let min = look
            .min
            .unwrap_or_else(|| range.min() + clear_share * (look.max.unwrap_or(range.max()) - range.min()));
        // A level above the range, as a later frame may need, is no mistake.
        let max = look.max.unwrap_or(if min < range.max() { range.max() } else { min + range.width() });
        if !(min < max && (min as f32).is_finite() && (max as f32).is_finite()) {
            let expected = format!("a value above `min`, which is {min}, with both within the range of f32");
            return Err(Error::parameter("max", max, expected));
        }
        let colors: &[Color] = match (look.colors.as_deref(), mode) {
            (Some(colors), _) if colors.len() > MAX_POINTS => {
                let expected = format!("at most {MAX_POINTS} colors");
                return Err(Error::parameter("colors", colors.to_vec().to_value(), expected));
            }
            (Some(colors @ [_, ..]), _) => colors,
            (_, Rendering::Blend) if has_colors => &GRAYS,
            (_, Rendering::Blend) => &TISSUE,
            (_, Rendering::Surface) if !has_colors => &TISSUE[1..],
            _ => &[Color::WHITE],
        };
        Ok(Self::ramp([min, max], colors, opacity))
    }

    /// Spreads the colors evenly, and lets the opacity rise from 0.
    fn ramp([min, max]: [f64; 2], colors: &[Color], opacity: f64) -> Self {
        let count = colors.len().max(2);
        let point = |index: usize| {
            let share = index as f64 / (count - 1) as f64;
            let color = colors[index.min(colors.len() - 1)].word().to_le_bytes();
            let [red, green, blue, _] = color.map(|level| f64::from(level) / 255.0);
            Point { value: min + share * (max - min), look: [red, green, blue, share * opacity] }
        };
        Self { points: (0..count).map(point).collect() }
    }

    fn from_rows(rows: &Numbers) -> Result<Self> {
        let numbers = rows.rows.concat();
        let (fives, rest) = numbers.as_chunks::<5>();
        let points: Vec<Point> = fives.iter().map(|&[value, look @ ..]| Point { value, look }).collect();
        let is_good = rest.is_empty()
            && (rows.is_plain_list || rows.rows.iter().all(|row| row.len() == 5))
            && (2..=MAX_POINTS).contains(&points.len())
            && points.is_sorted_by(|a, b| a.value <= b.value)
            && points.iter().flat_map(|point| point.look).all(|share| (0.0..=1.0).contains(&share));
        if !is_good {
            let expected = format!(
                "2 to {MAX_POINTS} rows in rising order, each a value and its red, green, blue and opacity from 0 \
                 to 1, such as `60,1,0,0,0;255,1,1,1,0.5`"
            );
            return Err(Error::parameter("transfer", rows.to_value(), expected));
        }
        Ok(Self { points })
    }

    /// Sets up `transfer.wgsl`, and the parameters `clear` and `full`: the value up to which all is clear, and
    /// that from which nothing changes. `flat` is a difference of values that hardly shows.
    pub fn apply(&self, kernel: Kernel) -> Kernel {
        let (first, last) = (self.points[0], self.points[self.points.len() - 1]);
        let clear = self.points.iter().take_while(|point| point.look[3] == 0.0).last();
        let mut kernel = kernel
            .parameter("clear", clear.map_or(-ENDLESS, |point| point.value as f32))
            .parameter("full", (last.value as f32).next_up())
            .parameter("flat", ((FLAT_SHARE * (last.value - first.value)) as f32).max(1e-30))
            .parameters("first_look", first.look.map(|share| share as f32));
        let vector =
            |name: &str| format!("vec4(params.{name}0, params.{name}1, params.{name}2, params.{name}3)");
        let mut sum = vector("first_look");
        for (line, [from, to]) in self.points.array_windows().enumerate() {
            let rise = format!("rise{line}_");
            sum +=
                &format!(" + share(density, params.start{line}, params.steepness{line}) * {}", vector(&rise));
            kernel = kernel
                .parameter(&format!("start{line}"), from.value as f32)
                .parameter(
                    &format!("steepness{line}"),
                    ((to.value - from.value).recip().abs() as f32).min(ENDLESS),
                )
                .parameters(&rise, [0, 1, 2, 3].map(|part| (to.look[part] - from.look[part]) as f32));
        }
        kernel.map_wgsl(|wgsl| wgsl.define("SUM_OF_LINES", sum))
    }
}

/// Refuses the first of these parameters that is set.
fn refuse_any(look: &RenderVolume, names: &[&str], expected: &str) -> Result<()> {
    let given = [
        ("min", look.min.map(|min| min.to_value())),
        ("max", look.max.map(|max| max.to_value())),
        ("opacity", look.opacity.map(|opacity| opacity.to_value())),
        ("colors", look.colors.as_ref().map(ParameterType::to_value)),
        ("transfer", look.transfer.as_ref().map(ParameterType::to_value)),
    ];
    let first =
        given.into_iter().find_map(|(name, value)| Some((name, value.filter(|_| names.contains(&name))?)));
    first.map_or(Ok(()), |(name, value)| Err(Error::parameter(name, value, expected)))
}

//! Which of a frame's pixels go into the volume, and how much each counts.
//!
//! The clip rectangle, the fan and the importance mask are of the pixels as they were acquired. So they stay on the
//! same tissue after `crop` or `resize`.

use std::path::Path;

use super::settings::{Fan, Optimization, Settings};
use crate::frame::PixelMap;
use crate::{DType, Error, Image, ImageSpec, Result};

/// A pixel that lies this close to an edge, after rounding errors, lies on it.
const HAIR: f64 = 1e-9;
/// A row without pixels, and a gap without any.
const NONE: [i32; 2] = [0, -1];

pub struct Stencil {
    size: [usize; 2],
    way_back: PixelMap,
    /// The first and the last pixel within the clip rectangle. As in PLUS, the fan does not narrow the volume.
    pub rectangle: [[f64; 2]; 2],
    /// One pixel for each row: the first and last column that are used, and those of a gap between them.
    pub rows: Image,
    pub has_gaps: bool,
    /// All of the `rectangle` is used, so the `rows` add nothing.
    pub is_rectangle: bool,
    pub importance: Option<Image>,
}

/// Gives the test of whether a fan holds a pixel. Each row of the fan is narrower by `margin` at each end, and so is
/// the gap in it.
fn fan_test(fan: &Fan, margin: f64) -> impl Fn([f64; 2]) -> bool {
    let [one, other] = fan.angles.map(|angle| angle.to_radians().tan());
    let (left, right, [inner, outer]) =
        (one.min(other), one.max(other), fan.radii.map(|radius| radius * radius));
    move |[x, y]| {
        let (across, down) = (x - fan.origin[0], y - fan.origin[1]);
        let squared = (across.abs() + margin).powi(2) + down * down;
        let is_in_gap = if margin > 0.0 { squared <= inner } else { squared < inner };
        let is_between = left * down + margin - HAIR <= across && across <= right * down - margin + HAIR;
        fan.angles == [0.0; 2] || (is_between && squared <= outer && !is_in_gap)
    }
}

/// The first and last column that pass the test, and then the first and last between them that do not.
fn span(width: usize, is_used: impl Fn(usize) -> bool) -> [[i32; 2]; 2] {
    let ends = |columns: std::ops::Range<usize>, wanted: bool| {
        let first = columns.clone().find(|x| is_used(*x) == wanted)?;
        Some([first, columns.rev().find(|x| is_used(*x) == wanted)?])
    };
    let used = ends(0..width, true);
    let gap = used.and_then(|[first, last]| ends(first..last, false));
    [used, gap].map(|ends| ends.map_or(NONE, |ends| ends.map(|x| x as i32)))
}

impl Stencil {
    /// The stencil for upright frames of this `size`, whose pixels `way_back` takes to those that were acquired.
    pub fn new(settings: &Settings, size: [usize; 2], way_back: PixelMap) -> Result<Self> {
        let [width, height] = size;
        let acquired = |x: usize, y: usize| {
            let [x, y, _] = way_back.source_of([x as f64, y as f64, 0.0]);
            [x, y]
        };
        let is_in_clip = |at: [f64; 2]| {
            let is_within = |[first, last]: [[f64; 2]; 2]| {
                (0..2).all(|axis| first[axis] - HAIR <= at[axis] && at[axis] <= last[axis] + HAIR)
            };
            settings.clip.is_none_or(is_within)
        };
        let is_in_fan = fan_test(&settings.fan, f64::from(settings.imitated() != Optimization::None));
        let (mut rows, mut rectangle) = (Vec::new(), [[f64::INFINITY; 2], [0.0; 2]]);
        for y in 0..height {
            let is_clipped_in = |x: &usize| is_in_clip(acquired(*x, y));
            let Some((first, last)) = (0..width).find(is_clipped_in).zip((0..width).rfind(is_clipped_in))
            else {
                rows.push([NONE; 2]);
                continue;
            };
            let [least, most] = rectangle;
            rectangle =
                [[least[0].min(first as f64), least[1].min(y as f64)], [most[0].max(last as f64), y as f64]];
            rows.push(match settings.fan.angles == [0.0; 2] {
                true => [[first as i32, last as i32], NONE],
                false => span(last + 1, |x| x >= first && is_in_fan(acquired(x, y))),
            });
        }
        if rows.iter().all(|[used, _]| *used == NONE) {
            return Err(Error::invalid(format!(
                "no pixel of the {width}x{height} frames lies in the clip rectangle and the fan; correct those"
            )));
        }
        let [[left, top], [right, bottom]] = rectangle;
        let spec = ImageSpec::new(height, 1, DType::I32).with_channels(4);
        Ok(Self {
            size,
            way_back,
            rectangle,
            is_rectangle: rows[top as usize..=bottom as usize]
                .iter()
                .all(|row| *row == [[left as i32, right as i32], NONE]),
            has_gaps: rows.iter().any(|[_, gap]| *gap != NONE),
            rows: Image::new(spec, rows.as_flattened().as_flattened().to_vec())?,
            importance: settings
                .importance
                .as_ref()
                .map(|path| importance(path, size, way_back))
                .transpose()?,
        })
    }

    pub fn suits(&self, size: [usize; 2], way_back: PixelMap) -> bool {
        (self.size, self.way_back) == (size, way_back)
    }
}

fn importance(path: &Path, [width, height]: [usize; 2], way_back: PixelMap) -> Result<Image> {
    if !std::fs::metadata(path).map_err(Error::reading(path))?.is_file() {
        return Err(Error::file(path, "this is not a file; give the importance mask as a gray PNG"));
    }
    let refuse = |error| Error::file(path, format!("this is no importance mask ({error}); give a gray PNG"));
    let mask = image::open(path).map_err(refuse)?.into_luma8();
    let mut weights = Vec::with_capacity(width * height);
    for pixel in 0..width * height {
        let [x, y, _] =
            way_back.source_of([(pixel % width) as f64, (pixel / width) as f64, 0.0]).map(f64::round);
        weights.push(
            mask.get_pixel_checked(x as u32, y as u32)
                .filter(|_| x >= 0.0 && y >= 0.0)
                .map_or(0, |gray| gray[0]),
        );
    }
    if way_back == PixelMap::IDENTITY && [mask.width() as usize, mask.height() as usize] != [width, height] {
        let (found, frames) = (format!("{}x{}", mask.width(), mask.height()), format!("{width}x{height}"));
        return Err(Error::file(
            path,
            format!("this importance mask is {found}, but the frames are {frames}; give one of their size"),
        ));
    }
    Image::from_vec(width, height, weights)
}

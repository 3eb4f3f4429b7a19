//! Parts of a frame that have scales of their own.

use std::collections::HashMap;
use std::fmt;

use parking_lot::Mutex;

use super::PixelMap;

/// What a region's axis measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unit {
    /// The axis has no scale, or one in a unit that is not listed here.
    None,
    /// A length.
    Millimetres,
    /// A time, as along an M-mode or a spectrum.
    Seconds,
    /// A velocity.
    MetresPerSecond,
    /// A frequency.
    Hertz,
    /// A level.
    Decibels,
    /// A share.
    Percent,
    /// An angle.
    Degrees,
}

impl Unit {
    /// The unit that has this symbol.
    pub fn with_symbol(symbol: &str) -> Option<Self> {
        use Unit::{Decibels, Degrees, Hertz, MetresPerSecond, Millimetres, Percent, Seconds};
        let all = [Self::None, Millimetres, Seconds, MetresPerSecond, Hertz, Decibels, Percent, Degrees];
        all.into_iter().find(|unit| unit.symbol() == symbol)
    }

    /// Its symbol, such as `mm`. That of [`Unit::None`] is empty.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::None => "",
            Self::Millimetres => "mm",
            Self::Seconds => "s",
            Self::MetresPerSecond => "m/s",
            Self::Hertz => "Hz",
            Self::Decibels => "dB",
            Self::Percent => "%",
            Self::Degrees => "degrees",
        }
    }
}

/// The scale along one axis of a [`Region`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// What the axis measures.
    pub unit: Unit,
    /// How much that grows from one pixel to the next. It is negative where a velocity falls toward the bottom.
    pub step: f64,
    /// The column or row of the frame where it is 0, such as a spectrum's baseline, if that is known.
    pub zero: Option<f64>,
}

impl Scale {
    /// A scale whose zero is unknown.
    pub fn new(unit: Unit, step: f64) -> Self {
        Self { unit, step, zero: None }
    }

    /// The value at a column or a row of the frame, if the zero is known.
    pub fn at(&self, pixel: f64) -> Option<f64> {
        Some((pixel - self.zero?) * self.step)
    }
}

/// A rectangle of a frame with its own scales, such as a sector, an M-mode or a spectrum.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// The centre of its first pixel, x first.
    pub first: [f64; 2],
    /// The centre of its last pixel.
    pub last: [f64; 2],
    /// The scales along x and y.
    pub scales: [Scale; 2],
}

impl Region {
    /// The region from one pixel to another, which both belong to it.
    pub fn new(first: [f64; 2], last: [f64; 2], scales: [Scale; 2]) -> Self {
        Self { first, last, scales }
    }

    /// The distances between its pixels in millimetres, if both axes are lengths.
    pub fn spacing(&self) -> Option<[f64; 2]> {
        let is_length = |scale: &Scale| scale.unit == Unit::Millimetres && scale.step.is_normal();
        self.scales.iter().all(is_length).then(|| self.scales.map(|scale| scale.step.abs()))
    }

    /// Whether a position in pixels lies in it.
    pub fn contains(&self, pixel: [f64; 2]) -> bool {
        (0..2).all(|axis| (self.first[axis] - 0.5..=self.last[axis] + 0.5).contains(&pixel[axis]))
    }

    /// The same region in an image that `map` makes, unless that lies askew or across the plane.
    pub(super) fn mapped(&self, map: &PixelMap) -> Option<Self> {
        let mut mapped = *self;
        for axis in 0..2 {
            let (old, step) = map.along(axis).filter(|(old, _)| *old < 2)?;
            let new_of = |pixel: f64| (pixel - map.rows()[old][3]) / step;
            let [start, end] = [self.first[old] - 0.5, self.last[old] + 0.5].map(new_of);
            (mapped.first[axis], mapped.last[axis]) = (start.min(end) + 0.5, start.max(end) - 0.5);
            let scale = self.scales[old];
            mapped.scales[axis] = Scale { step: scale.step * step, zero: scale.zero.map(new_of), ..scale };
        }
        Some(mapped)
    }

    /// The part that lies in a frame of this width and height, if that is at least half a pixel.
    pub(super) fn within(&self, size: [usize; 2]) -> Option<Self> {
        let first = self.first.map(|first| first.max(0.0));
        let last = [0, 1].map(|axis| self.last[axis].min(size[axis] as f64 - 1.0));
        (0..2).all(|axis| last[axis] - first[axis] >= -0.5).then_some(Self { first, last, ..*self })
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([left, top], [right, bottom]) = (self.first.map(f64::round), self.last.map(f64::round));
        let [x, y] = self.scales.map(|scale| match scale.unit {
            Unit::None => "no scale".into(),
            unit => format!("{} {}", scale.step as f32, unit.symbol()),
        });
        write!(f, "({left}, {top}) to ({right}, {bottom}), {x} by {y}")
    }
}

/// Keeps each distinct list for good, so that a spec which refers to one is cheap to copy.
pub(super) fn interned(regions: &[Region]) -> &'static [Region] {
    static KEPT: Mutex<Option<HashMap<String, &'static [Region]>>> = Mutex::new(None);
    if regions.is_empty() {
        return &[];
    }
    KEPT.lock()
        .get_or_insert_default()
        .entry(format!("{regions:?}"))
        .or_insert_with(|| regions.to_vec().leak())
}

/// The spacing of a whole frame: that of its regions with lengths along both axes, if they agree.
pub(super) fn shared_spacing(regions: &[Region]) -> Option<[f64; 2]> {
    let mut spacings = regions.iter().filter_map(Region::spacing);
    let first = spacings.next()?;
    // A color box repeats its sector's scale, sometimes with other rounding.
    let agrees = |other: [f64; 2]| (0..2).all(|axis| (other[axis] / first[axis] - 1.0).abs() < 1e-3);
    spacings.all(agrees).then_some(first)
}

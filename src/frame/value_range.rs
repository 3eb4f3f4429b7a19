//! The values that an image runs between, from black to white.

use std::fmt;

use super::{Image, ImageSpec, Picture, Quantity};
use crate::array::Number;
use crate::{DType, Result};

/// A picture in decibels shows so many below its greatest value.
const DECIBELS_SHOWN: f64 = 60.0;

/// The values that are black and white. Defaults that depend on brightness follow it.
///
/// ```
/// let twelve_bits = cineflow::frame::ValueRange::new(0.0, 4095.0).unwrap();
/// assert_eq!(twelve_bits.width(), 4095.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueRange {
    min: f64,
    max: f64,
    /// The user chose it, so no frame overrules it and values outside it are clipped without a note.
    is_chosen: bool,
}

impl ValueRange {
    /// A range, if both ends are finite and `min` is the lesser.
    pub fn new(min: f64, max: f64) -> Option<Self> {
        (min < max && (max - min).is_finite()).then_some(Self { min, max, is_chosen: false })
    }

    /// All the values of an integer type, or 0 to 1 for floats.
    pub fn of_type(dtype: DType) -> Self {
        let (min, max) = dtype.display_range();
        Self { min, max, is_chosen: false }
    }

    /// The same range as the user's own choice, which holds whatever values the frames have.
    #[must_use]
    pub fn chosen(self) -> Self {
        Self { is_chosen: true, ..self }
    }

    /// The value of black.
    pub fn min(&self) -> f64 {
        self.min
    }

    /// The value of white.
    pub fn max(&self) -> f64 {
        self.max
    }

    /// How far white is from black.
    pub fn width(&self) -> f64 {
        self.max - self.min
    }

    /// Whether it is the user's own choice.
    pub fn is_chosen(&self) -> bool {
        self.is_chosen
    }

    /// The part that a type can hold, if there is one.
    pub(super) fn within(self, dtype: DType) -> Option<Self> {
        let Some((least, most)) = dtype.integer_range() else { return Some(self) };
        let held = Self::new(self.min.max(least as f64).floor(), self.max.min(most as f64).ceil())?;
        Some(Self { is_chosen: self.is_chosen, ..held })
    }

    /// Whether a type has values outside it that nobody asked to clip.
    pub(crate) fn may_clip(&self, dtype: DType) -> bool {
        let holds_type = |(least, most): (i128, i128)| self.min <= least as f64 && most as f64 <= self.max;
        !self.is_chosen && !dtype.integer_range().is_some_and(holds_type)
    }

    /// The ends beyond which values are visibly clipped. The floor of decibels is meant to clip.
    pub(crate) fn unclipped(&self, quantity: Quantity) -> [f64; 2] {
        let half_a_level = self.width() / 510.0;
        let floor = if quantity == Quantity::Decibels { f64::NEG_INFINITY } else { self.min - half_a_level };
        [floor, self.max + half_a_level]
    }
}

impl fmt::Display for ValueRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.min, self.max)
    }
}

/// What one frame shows of its stream's range.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extremes {
    /// The least and the greatest finite value. Both are 0 if there is none.
    pub ends: [f64; 2],
    has_fractions: bool,
}

const NO_ENDS: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];

/// The extremes of the common types, in lanes so that the loop is vectorized.
fn ends<T: Copy + Into<f32>>(values: &[T]) -> [f64; 2] {
    let (mut least, mut most) = ([f32::INFINITY; 16], [f32::NEG_INFINITY; 16]);
    for chunk in values.chunks(16) {
        for ((value, least), most) in chunk.iter().zip(&mut least).zip(&mut most) {
            let value: f32 = (*value).into();
            *least = if value < *least && value > f32::NEG_INFINITY { value } else { *least };
            *most = if value > *most && value < f32::INFINITY { value } else { *most };
        }
    }
    [
        least.into_iter().fold(f32::INFINITY, f32::min).into(),
        most.into_iter().fold(f32::NEG_INFINITY, f32::max).into(),
    ]
}

impl Extremes {
    /// Waits for the image, and reads all of it.
    pub fn of(image: &Image) -> Result<Self> {
        let spec = image.spec();
        let ends = match spec.dtype() {
            DType::U16 => ends::<u16>(&image.read()?),
            DType::I16 => ends::<i16>(&image.read()?),
            DType::F32 => ends::<f32>(&image.read()?),
            dtype => {
                let bytes = image.array().read_bytes()?;
                let values =
                    bytes.chunks_exact(dtype.size()).map(|bytes| Number::from_bytes(bytes, dtype).real());
                values
                    .filter(|value| value.is_finite())
                    .fold(NO_ENDS, |[least, most], value| [least.min(value), most.max(value)])
            }
        };
        let ends = if ends[0] <= ends[1] { ends } else { [0.0; 2] };
        let has_fractions = spec.dtype().is_float()
            && Picture::of(image)?.own_samples().iter().any(|value| value.fract().abs() > 0.0);
        Ok(Self { ends, has_fractions: has_fractions || ends.iter().any(|end| end.fract() != 0.0) })
    }

    /// Whether the frame has one value, and so says little of those to come.
    pub fn is_flat(&self) -> bool {
        self.ends[0] == self.ends[1]
    }

    /// Whether a range that came with the frame can be right. Overshoot at edges does not make it wrong,
    /// but a node that rescaled the values without a word does.
    pub fn agree_with(&self, range: ValueRange) -> bool {
        let ([least, most], slack) = (self.ends, range.width() / 2.0);
        let has_shrunk = self.has_fractions && most.max(-least) < range.width() / 128.0;
        range.is_chosen || (range.min - slack <= least && most <= range.max + slack && !has_shrunk)
    }

    /// Whether a node that made these of the `given` ones has left the values about as large as they were.
    pub fn keep_scale_of(&self, given: &Self, range: ValueRange) -> bool {
        let ([least, most], slack) = (self.ends, range.width() / 2.0);
        let largest = |[least, most]: [f64; 2]| most.max(-least);
        range.min.min(given.ends[0]) - slack <= least
            && most <= range.max.max(given.ends[1]) + slack
            && 4.0 * largest(self.ends) >= largest(given.ends)
    }

    /// A range with room for later frames: its ends are round numbers in base two, as a converter's are.
    pub fn range(&self, dtype: DType, quantity: Quantity) -> ValueRange {
        let [least, most] = self.ends;
        let outward = |size: f64| match size {
            ..=0.0 => 0.0,
            // Floats from 0 to 1 are common, and a dim frame of them stays dim.
            0.0625..=1.0 => 1.0,
            ..=1.0 => size.log2().ceil().exp2(),
            _ => (size + 1.0).log2().ceil().exp2() - 1.0,
        };
        let (spread, largest) = (most - least, most.max(-least));
        let (min, max) = match quantity {
            Quantity::Decibels => (most.ceil() - DECIBELS_SHOWN, most.ceil()),
            Quantity::Velocity => (-outward(largest), outward(largest)),
            // Values that lie far from zero would leave most of the shades unused.
            _ if !self.is_flat() && spread < largest / 8.0 => (least - spread / 2.0, most + spread / 2.0),
            // A little undershoot, as after sharpening, does not make the values signed.
            _ if least < 0.0 && -least < most / 512.0 => (0.0, outward(most)),
            _ if least < -1.0 => (-(-least).log2().ceil().exp2(), outward(most)),
            _ => (0.0 - outward(-least), outward(most)),
        };
        let range = ValueRange::new(min, max).and_then(|range| range.within(dtype));
        range.unwrap_or(ValueRange::of_type(dtype))
    }

    /// The range to use for frames of `spec`: its own if that can be right, or else one from their values.
    pub fn range_for(&self, spec: &ImageSpec) -> ValueRange {
        let own = spec.range().filter(|range| self.agree_with(*range));
        own.unwrap_or_else(|| self.range(spec.dtype(), spec.quantity()))
    }
}

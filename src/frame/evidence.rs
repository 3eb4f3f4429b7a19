//! Checks what was assumed of a node that says nothing, against a picture that it was given and its result.
//!
//! Only clear evidence counts: a result that is the picture mirrored or turned, values that follow a power
//! law or another curve, and values that have left their range.

use super::carry::Meaning;
use super::pose::Movement;
use super::value_range::Extremes;
use super::{Image, ImageSpec, PixelMap, Quantity, Reindex};
use crate::Result;
use crate::array::{Number, ReadGuard};

/// How many pixels are compared. Chance then gives correlations of about 0.04.
const SAMPLES: usize = 512;

/// The first channel of an image, on the host.
pub(crate) struct Picture<'a> {
    spec: ImageSpec,
    bytes: ReadGuard<'a, u8>,
}

impl<'a> Picture<'a> {
    pub fn of(image: &'a Image) -> Result<Self> {
        Ok(Self { spec: *image.spec(), bytes: image.array().read_bytes()? })
    }

    /// The values at pixels that are scattered over `extent`, and then mapped to this picture.
    fn samples(&self, extent: [usize; 3], map: &PixelMap) -> Vec<f64> {
        let ([width, height, _], pixels) = (self.spec.extent(), extent.iter().product::<usize>());
        let value = |sample: usize| {
            let scattered = (sample as f64 * std::f64::consts::GOLDEN_RATIO).fract() * pixels as f64;
            let index = if pixels <= SAMPLES { sample } else { scattered as usize };
            let pixel = [index % extent[0], index / extent[0] % extent[1], index / (extent[0] * extent[1])];
            let [x, y, z] = map.source_of(pixel.map(|index| index as f64)).map(|index| index as usize);
            let (dtype, at) = (self.spec.dtype(), ((z * height + y) * width + x) * self.spec.channels());
            Number::from_bytes(&self.bytes[at * dtype.size()..][..dtype.size()], dtype).real()
        };
        (0..pixels.min(SAMPLES)).map(value).collect()
    }

    pub(super) fn own_samples(&self) -> Vec<f64> {
        self.samples(self.spec.extent(), &PixelMap::IDENTITY)
    }
}

/// How closely two lists follow a straight line, from 0 to 1. It is 0 if either is flat.
fn likeness(a: &[f64], b: &[f64]) -> f64 {
    let pairs = || a.iter().zip(b).filter(|(a, b)| a.is_finite() && b.is_finite());
    let count = pairs().count() as f64;
    let (mean_a, mean_b) = pairs().fold((0.0, 0.0), |(x, y), (a, b)| (x + a / count, y + b / count));
    let [both, of_a, of_b] = pairs().fold([0.0; 3], |[both, of_a, of_b], (a, b)| {
        let (a, b) = (a - mean_a, b - mean_b);
        [both + a * b, of_a + a * a, of_b + b * b]
    });
    Some((both / (of_a.sqrt() * of_b.sqrt())).abs()).filter(|share| share.is_finite()).unwrap_or(0.0)
}

/// Every way to mirror and swap the axes of `source` that gives an image of `extent`.
fn symmetries(source: &ImageSpec, extent: [usize; 3]) -> impl Iterator<Item = PixelMap> {
    let orders = [[0, 1, 2], [1, 0, 2], [0, 2, 1], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let (orders, lengths) =
        (orders.into_iter().take(if source.axes() == 2 { 2 } else { 6 }), source.extent());
    let ways =
        orders.flat_map(|axes| (0..8).map(move |mirrored| (axes, [1, 2, 4].map(|bit| mirrored & bit != 0))));
    ways.filter(move |(axes, is_reversed)| {
        (0..3).all(|axis| lengths[axes[axis]] == extent[axis] && !(is_reversed[axis] && extent[axis] == 1))
    })
    .map(move |(axes, is_reversed)| {
        let mut first = [0; 3];
        (0..3).filter(|&axis| is_reversed[axis]).for_each(|axis| first[axes[axis]] = extent[axis] - 1);
        Reindex { first, axes, is_reversed, extent }.map()
    })
}

/// Where a result's pixels came from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Whence {
    Here,
    Elsewhere(PixelMap),
    /// The result does not resemble the picture, however that is turned.
    Unclear,
    /// The picture is flat or symmetric, so that another may tell more.
    Untold,
}

impl Whence {
    pub fn of(given: &Picture, result: &Picture) -> Self {
        let (extent, made) = (result.spec.extent(), result.own_samples());
        let mut fits: Vec<_> = symmetries(&given.spec, extent)
            .map(|map| (likeness(&given.samples(extent, &map), &made), map))
            .collect();
        fits.sort_by(|a, b| b.0.total_cmp(&a.0));
        let own = given.own_samples();
        // Among a few pixels, chance alone makes a good fit.
        let enough = (5.0 / (made.len() as f64).sqrt()).clamp(0.5, 1.0 - 1e-9);
        match fits[..] {
            _ if made.len() < 4 || likeness(&own, &own) == 0.0 => Self::Untold,
            [(best, _), (second, _), ..] if best >= enough && 1.0 - second <= 2.0 * (1.0 - best) + 1e-9 => {
                Self::Untold
            }
            [(best, PixelMap::IDENTITY), ..] if best >= enough => Self::Here,
            [(best, map), ..] if best >= enough => Self::Elsewhere(map),
            _ => Self::Unclear,
        }
    }
}

/// How a result's values grow with those that were given.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Growth {
    Same,
    Root,
    Square,
    Other,
}

impl Growth {
    /// Each item has two given values and their two results. Those that saturate or are masked do not count.
    fn of(items: impl Iterator<Item = ([f64; 2], [f64; 2])>) -> Self {
        let counts = |([low, high], [a, b]): &([f64; 2], [f64; 2])| {
            *low > 0.0 && *high > 1.5 * low && a.is_normal() && a != b
        };
        let powers: Vec<f64> =
            items.filter(counts).map(|([low, high], [a, b])| (b / a).log(high / low)).collect();
        let votes = |power: f64| powers.iter().filter(|found| (*found / power - 1.0).abs() < 0.03).count();
        let laws = [(Self::Square, 2.0), (Self::Root, 0.5), (Self::Same, 1.0)];
        let winner = laws.into_iter().max_by_key(|(_, power)| votes(*power));
        winner.filter(|(_, power)| 4 * votes(*power) >= powers.len()).map_or(Self::Other, |(law, _)| law)
    }

    /// From the results for two pictures, of which the second is a multiple of the first.
    pub fn between(given: [&Picture; 2], results: [&Picture; 2]) -> Self {
        let ([low, high], [a, b]) = (given.map(Picture::own_samples), results.map(Picture::own_samples));
        Self::of((0..low.len().min(a.len())).map(|at| ([low[at], high[at]], [a[at], b[at]])))
    }

    /// From one result. That tells something only if each pixel follows from its own value alone.
    pub fn within(given: &Picture, result: &Picture, map: &PixelMap) -> Self {
        let mut pairs =
            Vec::from_iter(given.samples(result.spec.extent(), map).into_iter().zip(result.own_samples()));
        pairs.retain(|(given, made)| given.is_finite() && made.is_finite());
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        if !pairs.is_sorted_by(|a, b| a.1 <= b.1) && !pairs.is_sorted_by(|a, b| a.1 >= b.1) {
            return Self::Same;
        }
        let (lower, upper) = pairs.split_at(pairs.len() / 2);
        Self::of(lower.iter().zip(upper).map(|(low, high)| ([low.0, high.0], [low.1, high.1])))
    }
}

/// What a node turned out to do. The default is nothing that it would have to state.
#[derive(Clone, Copy, Default)]
pub(crate) struct Evidence {
    pub whence: Option<Whence>,
    pub growth: Option<Growth>,
    /// Those of the picture, and of the result.
    pub extremes: Option<[Extremes; 2]>,
}

impl Evidence {
    /// Corrects the assumed parts of an output's meaning. `Whence::Unclear` loses the place.
    pub fn correct(&self, input: &ImageSpec, meaning: &mut Meaning) {
        let spec = &mut meaning.spec;
        match self.whence.filter(|_| meaning.assumes_place) {
            Some(Whence::Elsewhere(map)) => {
                spec.geometry = input.turned(spec.extent(), &map).geometry;
                meaning.movement = Movement::between(input, spec, map);
            }
            Some(Whence::Unclear) => {
                (spec.geometry, meaning.movement) = (input.unplaced().geometry, Movement::Unknown)
            }
            _ => {}
        }
        let growth = self.growth.filter(|growth| meaning.assumes_quantity && *growth != Growth::Same);
        spec.quantity = match (spec.quantity, growth) {
            (quantity, None) => quantity,
            (Quantity::Power, Some(Growth::Root)) => Quantity::Amplitude,
            (Quantity::Amplitude, Some(Growth::Square)) => Quantity::Power,
            _ => Quantity::Unknown,
        };
        if meaning.assumes_range {
            spec.range = spec.range.filter(|range| {
                growth.is_none()
                    && self.extremes.is_none_or(|[given, made]| made.keep_scale_of(&given, *range))
            });
        }
        *spec = spec.inherited();
    }
}

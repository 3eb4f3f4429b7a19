//! Finds how many neighboring pixels can share their samples, for `sum_runs.wgsl`.
//!
//! On a grid that is finer than the samples, the pixels of a run lie between the same few samples of an
//! element. Lengths are in samples, as in the tables of [`super::delay_and_sum`].

use std::ops::RangeInclusive;

/// Shorter runs load more than packed pairs do, and longer ones are no faster; chosen in the `beamforming` benchmark.
const LENGTHS: RangeInclusive<usize> = 5..=10;
/// The most samples that a run may load from each element.
const MAX_TAPS: usize = 4;
/// Covers what the kernel rounds differently.
const MARGIN: f32 = 0.01;

/// The tables of a flat array, on a grid whose rows each have one depth.
pub(super) struct Tables<'a> {
    pub width: usize,
    pub samples: usize,
    pub pitch: f32,
    pub sites: &'a [[f32; 4]],
    pub waves: &'a [Vec<[f32; 2]>],
}

#[derive(Clone, Copy)]
pub(super) struct Runs {
    pub length: usize,
    /// The samples that a run loads from each element.
    pub taps: usize,
    /// 2 if a thread also takes its run's mirror image, or else 1.
    pub sides: usize,
    /// Whether every delay is within the recording, so that the kernel need not check.
    pub is_all_recorded: bool,
}

impl Runs {
    /// The longest runs that the tables allow, if any pay.
    pub fn find(tables: &Tables, is_symmetric: bool) -> Option<Self> {
        // A focused transmit counts only near its beam, and single pixels leave more of the rest out.
        if tables.waves.iter().flatten().any(|[_, weight]| *weight == 0.0) {
            return None;
        }
        let sides = 1 + usize::from(is_symmetric);
        let columns = tables.width.div_ceil(sides);
        let is_even = |length: &usize| columns.div_ceil(columns.div_ceil(*length)) == *length;
        LENGTHS.rev().filter(is_even).find_map(|length| {
            let taps = tables.taps(length, sides)?;
            Some(Self { length, taps, sides, is_all_recorded: tables.is_all_recorded() })
        })
    }

    pub fn in_a_row(&self, width: usize) -> usize {
        width.div_ceil(self.sides).div_ceil(self.length)
    }
}

impl Tables<'_> {
    fn way_back(&self, [across, along, first, _]: [f32; 4], element: f32) -> f32 {
        (across - (element - first) * self.pitch).hypot(along)
    }

    /// The taps that runs of this length need, unless they are too many.
    fn taps(&self, length: usize, sides: usize) -> Option<usize> {
        let (columns, most) = (self.width.div_ceil(sides), MAX_TAPS.min(self.samples));
        let mut needed = 3;
        for row in (0..self.sites.len()).step_by(self.width) {
            for start in (0..columns).step_by(length) {
                let end = columns.min(start + length);
                let Some(back) = self.spread_back(&self.sites[row + start..row + end]) else { continue };
                let both = [row + start..row + end, row + self.width - end..row + self.width - start];
                let waves =
                    self.waves.iter().flat_map(|wave| both[..sides].iter().map(|run| &wave[run.clone()]));
                let out = waves.map(|run| spread(run.iter().map(|[place, _]| *place))).fold(0.0, f32::max);
                needed = needed.max((back + out + MARGIN + 2.0).ceil() as usize);
                if needed > most {
                    return None;
                }
            }
        }
        (needed <= most).then_some(needed)
    }

    /// The most by which a run's ways back to one element differ, if any element takes part.
    fn spread_back(&self, run: &[[f32; 4]]) -> Option<f32> {
        let apertures =
            run.iter().filter(|site| site[3] > 0.0).map(|site| [site[2], site[2] + site[3] - 1.0]);
        // The difference grows with the angle, so it is greatest at one of the outermost elements.
        let outermost = apertures.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        let [left, right] =
            outermost.map(|element| spread(run.iter().map(|site| self.way_back(*site, element))));
        Some(left.max(right))
    }

    fn is_all_recorded(&self) -> bool {
        let recorded = MARGIN..(self.samples - 1) as f32 - MARGIN;
        self.sites.iter().enumerate().filter(|(_, site)| site[3] > 0.0).all(|(pixel, &site)| {
            let longest = self.way_back(site, site[2]).max(self.way_back(site, site[2] + site[3] - 1.0));
            let is_recorded =
                |way: f32| self.waves.iter().all(|wave| recorded.contains(&(wave[pixel][0] + way)));
            // No way back is shorter than the depth.
            is_recorded(site[1].abs()) && is_recorded(longest)
        })
    }
}

fn spread(values: impl Iterator<Item = f32>) -> f32 {
    let (least, most) = values
        .fold((f32::INFINITY, f32::NEG_INFINITY), |(least, most), value| (least.min(value), most.max(value)));
    most - least
}

//! The tables and kernels of a beamformer. Tables are made once, for every frame that follows.

use std::ops::Range;

use super::chunks::{self, Run};
use super::lines::with_as_output;
use super::wavefront::Wavefront;
use super::{grid, table};
use crate::graph::Argument;
use crate::nodes::wgsl;
use crate::{Acquisition, DType, Gpu, Image, ImageSpec, Kernel, Result};

/// The frames of an ensemble that share a thread; chosen in the `beamforming` benchmark.
const MAX_GROUP: usize = 8;
/// A thread with fewer frames takes several elements in each round of its loop.
const SUMS_IN_A_ROUND: usize = 4;
/// The side of the square of pixels that a workgroup takes.
const TILE: usize = 8;
/// Older software drivers allow a thread's loops about this many rounds, so more transmits take more kernels.
const MAX_ROUNDS: usize = 60_000;
/// A transmit with less of a pixel's weight than this is left out there.
const LEAST_SHARE: f32 = 1e-3;

pub(super) struct DelayAndSum {
    acquisition: &'static Acquisition,
    input: ImageSpec,
    pub output: ImageSpec,
    /// The cosine's share in the window over the aperture.
    taper: f32,
    sites: Image,
    /// Each with its table of waves.
    pub chunks: Vec<(Range<usize>, Image)>,
}

impl DelayAndSum {
    /// Checks every size first, because the tables can take seconds and gigabytes.
    pub fn new(
        acquisition: &'static Acquisition,
        input: ImageSpec,
        output: ImageSpec,
        f_number: f64,
        taper: f32,
    ) -> Result<Self> {
        let sites = table(vec![[0.0; 4]])?;
        let mut this = Self { acquisition, input, output, taper, sites, chunks: Vec::new() };
        let (stored, pixels) =
            (input.with_depth(acquisition.ensemble).bytes(), output.width() * output.height());
        let bytes_each = this.pairs(1).bytes().max(stored).max(8 * pixels);
        Gpu::current()?.check_fits(bytes_each.max(16 * pixels).max(output.bytes()))?;
        let in_metres = |pixel: usize| {
            let at = [pixel % output.width(), pixel / output.width()].map(|index| index as f64);
            grid::position(output.geometry(), at).unwrap_or_default().map(|mm| mm / 1e3)
        };
        let points = &Vec::from_iter((0..pixels).map(in_metres));
        this.sites = table(self::sites(acquisition, points, f_number))?;
        let each = chunks::fitting(bytes_each, acquisition.transmits())?
            .min(MAX_ROUNDS / (acquisition.elements + 2));
        // Taken as they are joined, so that the table is not held twice.
        let mut waves = waves(acquisition, points).into_iter();
        for range in chunks::ranges(acquisition.transmits(), each) {
            this.chunks
                .push((range.clone(), table(waves.by_ref().take(range.len()).collect::<Vec<_>>().concat())?));
        }
        Ok(this)
    }

    fn group(&self) -> usize {
        let frames = self.acquisition.ensemble;
        frames.div_ceil(frames.div_ceil(MAX_GROUP))
    }

    fn groups(&self) -> usize {
        self.acquisition.ensemble.div_ceil(self.group())
    }

    fn pairs(&self, transmits: usize) -> ImageSpec {
        ImageSpec::new(self.group() * (self.input.height() + 1), self.input.width(), DType::U32)
            .with_depth(self.groups() * transmits)
            .with_channels(2)
    }

    /// The slices of a frame that a chunk takes.
    pub fn slices(&self, chunk: &Range<usize>) -> Vec<Range<usize>> {
        let starts = (0..self.acquisition.ensemble).map(|frame| frame * self.acquisition.transmits());
        starts.map(|start| start + chunk.start..start + chunk.end).collect()
    }

    /// The kernel that sums one chunk, whose slices are `data`.
    pub fn kernel(
        &self,
        (transmits, waves): &(Range<usize>, Image),
        data: Argument,
        run: Run,
    ) -> Result<Kernel> {
        let (acquisition, channels) = (self.acquisition, self.input.channels());
        let shaped = |kernel: Kernel| {
            kernel
                .count("GROUP", self.group())
                .count("TRANSMITS", transmits.len())
                .flag("IS_IQ", channels == 2)
        };
        let pairs = run(
            self.pairs(transmits.len()),
            shaped(Kernel::pixel(wgsl!("ultrasound/pack_pairs.wgsl"))).bind("data", data),
        )?;

        // From one element's view to the next one's.
        let pitch = acquisition.pitch * acquisition.sampling_frequency / acquisition.speed_of_sound;
        let (angle, turns_per_sample) =
            (acquisition.angle_step(), acquisition.center_frequency / acquisition.sampling_frequency);
        let first_turn =
            (acquisition.center_frequency * acquisition.first_sample_time - turns_per_sample).fract();
        let numbers = [
            ("cosine", angle.cos()),
            ("sine", angle.sin()),
            ("shift", -pitch * (angle / 2.0).cos()),
            ("drop", -pitch * (angle / 2.0).sin()),
            ("turns_per_sample", turns_per_sample),
            ("first_turn", first_turn),
        ];
        let tiled = self.output.width().next_multiple_of(TILE) * self.output.height().next_multiple_of(TILE);
        let wgsl = with_as_output(wgsl!("ultrasound/delay_and_sum.wgsl"), channels);
        let kernel = shaped(Kernel::threads(wgsl, tiled * self.groups()))
            .constant("TILE", TILE as u32)
            .count("AT_ONCE", (SUMS_IN_A_ROUND / self.group()).max(1))
            .flag("IS_WEIGHED", acquisition.transmits() > 1)
            .flag("IS_CURVED", acquisition.radius.is_some())
            .flag("IS_TAPERED", self.taper > 0.0)
            .parameter("taper", self.taper)
            .unrolled()
            .bind_stored("pairs", pairs)
            .bind("sites", &self.sites)
            .bind("waves", waves);
        Ok(numbers.into_iter().fold(kernel, |kernel, (name, value)| kernel.parameter(name, value as f32)))
    }
}

/// An element takes part if the pixel is within the angle from its normal that the f-number gives.
fn sites(acquisition: &Acquisition, points: &[[f64; 2]], f_number: f64) -> Vec<[f32; 4]> {
    let samples_per_metre = acquisition.sampling_frequency / acquisition.speed_of_sound;
    let elements: Vec<_> = acquisition
        .positions()
        .enumerate()
        .map(|(element, position)| (position, acquisition.angle(element).sin_cos()))
        .collect();
    let site = |point: &[f64; 2]| {
        let seen = |&([x, z], (sine, cosine)): &([f64; 2], (f64, f64))| {
            let (x, z) = (point[0] - x, point[1] - z);
            [x * cosine - z * sine, x * sine + z * cosine]
        };
        let takes_part = |element| {
            let [across, along] = seen(element);
            2.0 * f_number * across.abs() <= along
        };
        let Some((first, last)) =
            elements.iter().position(takes_part).zip(elements.iter().rposition(takes_part))
        else {
            return [0.0; 4];
        };
        let [across, along] = seen(&elements[first]).map(|length| (length * samples_per_metre) as f32);
        [across, along, first as f32, (last + 1 - first) as f32]
    };
    points.iter().map(site).collect()
}

/// The table with a place and a weight for each transmit and pixel. A pixel's weights sum to 1.
fn waves(acquisition: &Acquisition, points: &[[f64; 2]]) -> Vec<Vec<[f32; 2]>> {
    let of_transmit = |transmit: usize| -> Vec<[f32; 2]> {
        let wavefront = Wavefront::new(acquisition, transmit);
        // The pairs start one before the first sample.
        let place = |path: f64| {
            (path / acquisition.speed_of_sound - acquisition.first_sample_time)
                * acquisition.sampling_frequency
                + 1.0
        };
        points
            .iter()
            .map(|point| wavefront.reach(*point))
            .map(|(path, weight)| [place(path) as f32, weight as f32])
            .collect()
    };
    let mut waves: Vec<_> = (0..acquisition.transmits()).map(of_transmit).collect();
    let mut totals = vec![f32::MIN_POSITIVE; points.len()];
    waves
        .iter()
        .for_each(|wave| totals.iter_mut().zip(wave).for_each(|(total, [_, weight])| *total += weight));
    let least = LEAST_SHARE.min(0.5 / waves.len() as f32);
    for ([_, weight], total) in waves.iter_mut().flat_map(|wave| wave.iter_mut().zip(&totals)) {
        *weight = Some(*weight / total).filter(|share| *share >= least).unwrap_or(0.0);
    }
    waves
}

//! Chooses how a convolution's work is shared among threads.

use super::Window;
use crate::Gpu;

/// A part of the input channels is worth its own threads only if it has about this many taps to sum.
const MIN_TAPS_PER_PART: usize = 64;
const MAX_PARTS: usize = 24;
/// Older software drivers cut an invocation's loops short at twice this many rounds.
const MAX_ROUNDS: usize = 1 << 15;
/// Adding the parts takes one more dispatch. A workgroup of a GPU could do about this many multiplications instead.
const DISPATCH_COST: u128 = 200_000;
/// A taller column of taps is not written out.
const MAX_TAPS_PER_SIDE: usize = 7;

/// The sizes of a convolution.
pub(super) struct Job {
    pub batches: usize,
    pub groups: usize,
    pub inputs_per_group: usize,
    pub outputs_per_group: usize,
    /// Those of z, y and x.
    pub windows: [Window; 3],
}

/// What one thread does; `convolution.wgsl` explains the names.
#[derive(Clone, Copy)]
pub(super) struct Tiling {
    pub lanes: usize,
    pub rows: usize,
    pub channels: usize,
    pub row_taps: usize,
    pub column_taps: usize,
    /// How many threads share the input channels of one sum.
    pub parts: usize,
}

/// What a device offers, and what a load costs there, in multiplications.
struct Profile {
    lanes: usize,
    rows: &'static [usize],
    channels: &'static [usize],
    max_sums: usize,
    /// A larger window is walked column by column.
    max_taps_per_block: usize,
    input_cost: usize,
    weight_cost: usize,
    /// With fewer threads, the device stands partly idle.
    busy_threads: usize,
}

/// A GPU has registers for 32 sums in each of many threads, and loads four weights at once.
/// The `unet-256` benchmark on an H100 chose the number of threads.
const GPU: Profile = Profile {
    lanes: 64,
    rows: &[1, 2, 3, 4],
    channels: &[1, 2, 4, 8],
    max_sums: 32,
    max_taps_per_block: 9,
    input_cost: 4,
    weight_cost: 1,
    busy_threads: 1 << 16,
};

/// A software driver loads each lane's input by itself. The `unet-256` benchmark chose these.
const SOFTWARE: Profile = Profile {
    lanes: 16,
    rows: &[1, 2, 4, 8],
    channels: &[4, 8, 12, 16],
    max_sums: 128,
    max_taps_per_block: 9,
    input_cost: 24,
    weight_cost: 3,
    busy_threads: 1,
};

/// On Mesa 22, whole windows take that benchmark twice as long.
const OLD_SOFTWARE: Profile = Profile { max_taps_per_block: 1, ..SOFTWARE };

impl Job {
    fn taps(&self) -> usize {
        self.windows.iter().map(|axis| axis.size).product()
    }
}

impl Tiling {
    /// Takes the cheapest tile among those that keep the device busy.
    pub fn new(job: &Job, gpu: &Gpu) -> Self {
        let software = if gpu.adapter().is_old_llvmpipe() { OLD_SOFTWARE } else { SOFTWARE };
        let (profile, [_, y, x]) = (gpu.schedule().choose(GPU, software), job.windows);
        let shares_rows = y.size <= MAX_TAPS_PER_SIDE && y.dilation == 1 && y.stride <= y.size;
        let row_taps = if shares_rows { y.size } else { 1 };
        let column_taps = if x.size * row_taps <= profile.max_taps_per_block { x.size } else { 1 };
        let plain = Self { lanes: profile.lanes, rows: 1, channels: 1, row_taps, column_taps, parts: 1 };
        let narrow = [job.outputs_per_group, 1];
        let channels = if job.outputs_per_group < 4 { &narrow } else { profile.channels };
        let tiles =
            profile.rows.iter().flat_map(|&rows| channels.iter().map(move |&channels| (rows, channels)));
        let fitting = tiles.filter(|(rows, channels)| rows * channels <= profile.max_sums);
        let tilings = fitting.map(|(rows, channels)| Self { rows, channels, ..plain }.parted(job, &profile));
        let idle = |tiling: &Self| profile.busy_threads.saturating_sub(tiling.workgroups(job) * tiling.lanes);
        tilings.min_by_key(|tiling| (idle(tiling), tiling.cost(job, &profile))).unwrap_or(plain)
    }

    /// Shares the input channels among enough threads to fill the device, and to keep each one's loops short.
    fn parted(self, job: &Job, profile: &Profile) -> Self {
        let inputs = job.inputs_per_group;
        let worthwhile = (inputs * job.taps() / MIN_TAPS_PER_PART).clamp(1, MAX_PARTS);
        let wanted = profile.busy_threads.div_ceil(self.workgroups(job) * self.lanes).min(worthwhile);
        let needed = (self.blocks(job).iter().product::<usize>() * (inputs + 2)).div_ceil(MAX_ROUNDS);
        Self { parts: inputs.div_ceil((inputs / wanted.max(needed)).max(1)), ..self }
    }

    fn cost(&self, job: &Job, profile: &Profile) -> u128 {
        let weight_cost = profile.weight_cost * if self.channels.is_multiple_of(4) { 1 } else { 4 };
        let per_column =
            self.row_taps * self.channels * (self.rows + weight_cost) + self.span(job) * profile.input_cost;
        let columns = job.taps() / self.row_taps * self.inputs_per_part(job);
        let stores = (self.rows * self.channels * profile.input_cost) as u128;
        // Each part's sums are stored, and loaded again to be added.
        let (stores, adding) = if self.parts > 1 { (4 * stores, DISPATCH_COST) } else { (stores, 0) };
        self.workgroups(job) as u128 * (columns as u128 * per_column as u128 + stores) + adding
    }

    pub fn inputs_per_part(&self, job: &Job) -> usize {
        job.inputs_per_group.div_ceil(self.parts)
    }

    /// The blocks of taps along z, y and x.
    pub fn blocks(&self, job: &Job) -> [usize; 3] {
        let [z, y, x] = job.windows;
        [z.size, y.size / self.row_taps, x.size / self.column_taps]
    }

    /// The input's rows between those that a thread loads for one block.
    pub fn row_pitch(&self, job: &Job) -> usize {
        if self.row_taps == 1 { job.windows[1].stride } else { 1 }
    }

    /// How many rows a thread loads for one block.
    pub fn span(&self, job: &Job) -> usize {
        (self.rows - 1) * job.windows[1].stride / self.row_pitch(job) + self.row_taps
    }

    pub fn tiles_per_group(&self, job: &Job) -> usize {
        job.outputs_per_group.div_ceil(self.channels)
    }

    pub fn bands(&self, job: &Job) -> usize {
        job.windows[1].count.div_ceil(self.rows)
    }

    /// The threads for each tile and part.
    pub fn spots(&self, job: &Job) -> usize {
        job.batches * job.windows[0].count * self.bands(job) * job.windows[2].count
    }

    pub fn workgroups(&self, job: &Job) -> usize {
        self.spots(job).div_ceil(self.lanes) * job.groups * self.tiles_per_group(job) * self.parts
    }
}

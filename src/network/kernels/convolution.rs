//! Convolutions of any stride, dilation and grouping.

use super::tiling::{Job, Tiling};
use super::{Window, shader, transposed, unrolled_if_short};
use crate::array::{self as np, Array, DType, Handling, PadMode, asarray, checked_size};
use crate::kernel::grid;
use crate::{Gpu, Kernel, Result};

/// A convolution that is not yet a kernel, so that what follows it can be folded into its weights.
///
/// Its arrays are of `f32`, and none is empty.
#[derive(Clone)]
pub(in crate::network) struct Convolution {
    /// Its axes are batch, channel and those of the windows.
    pub input: Array,
    /// Its axes are group, output channel, input channel and those of the windows.
    pub weights: Array,
    /// Its axes are group and output channel.
    pub bias: Array,
    pub windows: Vec<Window>,
    pub is_transposed: bool,
}

impl Convolution {
    pub fn shape(&self) -> Vec<usize> {
        let leading = [self.input.shape()[0], self.bias.size()];
        leading.into_iter().chain(self.windows.iter().map(|axis| axis.count)).collect()
    }

    /// The convolution whose result is this one's times `factor` plus `offset`. Each has a value for every channel.
    pub fn rescaled(&self, factor: &Array, offset: &Array) -> Result<Self> {
        let (factor, offset) = (factor.reshaped(self.bias.shape())?, offset.reshaped(self.bias.shape())?);
        let beside_weights = [self.bias.shape(), &vec![1; self.weights.ndim() - 2]].concat();
        Ok(Self {
            weights: asarray(&self.weights * factor.reshaped(&beside_weights)?)?,
            bias: asarray(&self.bias * &factor + offset)?,
            ..self.clone()
        })
    }

    pub fn result(&self) -> Result<Array> {
        checked_size(&self.shape())?;
        if self.is_transposed {
            return transposed::result(self);
        }
        let job = Job {
            batches: self.input.shape()[0],
            groups: self.weights.shape()[0],
            outputs_per_group: self.weights.shape()[1],
            inputs_per_group: self.weights.shape()[2],
            windows: Window::of_three_axes(&self.windows),
        };
        let tiling = Tiling::new(&job, &Gpu::current()?);
        let shape = [vec![tiling.parts], self.shape()].concat();
        let parts =
            self.kernel(&job, &tiling)?.launch("convolution", Handling::Values, &shape, DType::F32)?;
        if tiling.parts == 1 {
            return parts.reshaped(&shape[1..]);
        }
        let kernel = Kernel::threads(shader!("add_parts.wgsl"), parts.size() / tiling.parts);
        let kernel = kernel.count("PARTS", tiling.parts).bind_stored("parts", &parts);
        let kernel = unrolled_if_short(kernel, tiling.parts);
        kernel.launch("convolution", Handling::Values, &shape[1..], DType::F32)
    }

    fn kernel(&self, job: &Job, tiling: &Tiling) -> Result<Kernel> {
        let loading = match tiling.channels % 4 {
            0 => shader!("weights_by_fours.wgsl"),
            _ => shader!("weights_singly.wgsl"),
        };
        let wgsl = shader!("convolution.wgsl").with_module("weights", loading);
        let [blocks_z, blocks_y, blocks_x] = tiling.blocks(job);
        let kernel = Window::describe(&job.windows, Kernel::compute(wgsl, grid(tiling.workgroups(job))))
            .count("LANES", tiling.lanes)
            .count("ROWS", tiling.rows)
            .count("CHANNELS", tiling.channels)
            .count("QUADS", tiling.channels / 4)
            .count("ROW_TAPS", tiling.row_taps)
            .count("COLUMN_TAPS", tiling.column_taps)
            .count("ROW_PITCH", tiling.row_pitch(job))
            .count("SPAN", tiling.span(job))
            .count("BLOCKS", blocks_z * blocks_y * blocks_x)
            .count("BLOCKS_Y", blocks_y)
            .count("BLOCKS_X", blocks_x)
            .flag("IS_RAGGED", !job.outputs_per_group.is_multiple_of(tiling.channels))
            .size("batches", job.batches)
            .size("groups", job.groups)
            .size("inputs_per_group", job.inputs_per_group)
            .size("outputs_per_group", job.outputs_per_group)
            .size("tiles", job.groups * tiling.tiles_per_group(job))
            .size("tiles_per_group", tiling.tiles_per_group(job))
            .size("parts", tiling.parts)
            .size("inputs_per_part", tiling.inputs_per_part(job))
            .size("bands", tiling.bands(job))
            .size("spots", tiling.spots(job));
        Ok(kernel
            .unrolled()
            .bind_stored("input", &self.input)
            .bind_stored("weights", &self.packed_weights(job, tiling)?)
            .bind_stored("bias", &in_whole_tiles(&self.bias, tiling)?))
    }

    /// The weights in the order in which the kernel loads them.
    fn packed_weights(&self, job: &Job, tiling: &Tiling) -> Result<Array> {
        let (tiles, [blocks_z, blocks_y, blocks_x]) =
            (job.groups * tiling.tiles_per_group(job), tiling.blocks(job));
        let parted = in_whole_tiles(&self.weights, tiling)?.reshaped(&[
            tiles,
            tiling.channels,
            job.inputs_per_group,
            blocks_z * blocks_y,
            tiling.row_taps,
            blocks_x,
            tiling.column_taps,
        ])?;
        // The order is tile, block, input channel, column, row and output channel.
        Ok(parted.permuted(&[0, 3, 5, 2, 6, 4, 1]))
    }
}

/// Adds output channels of zeros, until each group has whole tiles.
fn in_whole_tiles(array: &Array, tiling: &Tiling) -> Result<Array> {
    let (mut widths, outputs) = (vec![(0, 0); array.ndim()], array.shape()[1]);
    widths[1].1 = outputs.next_multiple_of(tiling.channels) - outputs;
    np::pad(array, &widths, PadMode::ZEROS)
}

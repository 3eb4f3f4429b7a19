//! Makes the volume that is sent out of the sums, and fills its holes. `resolve.wgsl` has the methods.

use super::settings::{Fill, HoleFilling};
use super::values::Values;
use crate::graph::Canvas;
use crate::nodes::wgsl;
use crate::{Context, DType, Image, ImageSpec, Kernel, Result};

/// The side of the blocks of voxels by which holes far from all data are passed over.
const BLOCK: usize = 4;

/// The WGSL that tries to fill the hole `at`.
fn attempt(fill: &Fill) -> Option<String> {
    let Fill { size, sticks, sigma, known_share, .. } = fill;
    let weighting = match fill.method {
        HoleFilling::Off => return None,
        HoleFilling::Stick => return Some(format!("along_sticks(at, {size}, {sticks})")),
        HoleFilling::Nearest => "NEAREST",
        HoleFilling::Gaussian => "GAUSSIAN",
        HoleFilling::GaussianAccumulation => "ACCUMULATION",
        HoleFilling::Distance => "DISTANCE",
    };
    let too_few = (f64::from(*known_share as f32) * f64::from(size.pow(3))) as u32;
    Some(format!("in_cube(at, {size}, {weighting}, {sigma:?}, {too_few})"))
}

/// For each block, whether a voxel with a value lies within so many voxels of it.
fn blocks_near_data(context: &mut Context, sums: &Canvas, reach: usize) -> Result<Image> {
    let [width, height, depth] = sums.spec().extent().map(|voxels| voxels.div_ceil(BLOCK));
    let spec = ImageSpec::new(width, height, DType::U32).with_depth(depth);
    let used =
        Kernel::pixel(wgsl!("reconstruction/used_blocks.wgsl")).count("BLOCK", BLOCK).bind("sums", sums);
    (0..3).try_fold(context.compute(spec, used)?, |blocks, axis| {
        let spread = Kernel::pixel(wgsl!("reconstruction/spread_blocks.wgsl"))
            .parameters("step", [0, 1, 2].map(|along| i32::from(along == axis)))
            .parameter("reach", reach.div_ceil(BLOCK) as i32);
        context.compute(spec, spread.bind("blocks", &blocks))
    })
}

/// The volume of `spec`, whose first voxel is at `first` of the `sums`.
pub fn resolved(
    context: &mut Context,
    sums: &Canvas,
    first: [i32; 3],
    spec: ImageSpec,
    fills: &[Fill],
    values: Values,
) -> Result<Image> {
    let attempts: Vec<String> = fills.iter().filter_map(attempt).collect();
    let kernel = if attempts.is_empty() {
        Kernel::pixel(wgsl!("reconstruction/values.wgsl"))
    } else {
        // A stick's shorter arm is less than half of it, as a cube's radius is.
        let reach = fills.iter().map(|fill| fill.size as usize / 2).max().unwrap_or(0);
        let in_turn =
            attempts.iter().map(|attempt| format!("if found.weight == 0.0 {{ found = {attempt}; }} "));
        Kernel::pixel(wgsl!("reconstruction/resolve.wgsl").define("ATTEMPTS", in_turn.collect::<String>()))
            .count("BLOCK", BLOCK)
            .bind("near_data", &blocks_near_data(context, sums, reach)?)
    };
    context.compute(
        spec,
        values.with_tally(kernel, values.blending()).parameters("first", first).bind("sums", sums),
    )
}

//! Makes the volume that is sent out of the sums, and fills its holes. `resolve.wgsl` has the methods.

use super::settings::{Fill, HoleFilling};
use super::values::Values;
use crate::graph::Canvas;
use crate::nodes::wgsl;
use crate::{Context, DType, Image, ImageSpec, Kernel, Result};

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

/// Gives a kernel that fills holes the bits of the known voxels, and those of the holes that the `fills` may reach.
fn with_bits(
    kernel: Kernel,
    context: &mut Context,
    sums: &Canvas,
    first: [i32; 3],
    [width, height, depth]: [usize; 3],
    fills: &[Fill],
) -> Result<Kernel> {
    let bits = ImageSpec::new(width.div_ceil(32), height, DType::U32).with_depth(depth);
    let known = Kernel::pixel(wgsl!("reconstruction/known.wgsl")).parameters("first", first);
    let known = context.compute(bits, known.parameter("width", width as i32).bind("sums", sums))?;
    let with_known = |kernel: Kernel| {
        kernel
            .map_wgsl(|wgsl| wgsl.with_module("neighbors", wgsl!("reconstruction/neighbors.wgsl")))
            .bind("known", &known)
    };
    let largest = |is_stick: bool| {
        let alike = fills.iter().filter(|fill| (fill.method == HoleFilling::Stick) == is_stick);
        alike.map(|fill| fill.size as i32).max().unwrap_or(0)
    };
    let fillable = Kernel::pixel(wgsl!("reconstruction/fillable.wgsl"))
        .parameter("longest", largest(true))
        .parameter("radius", (largest(false) - 1) / 2);
    Ok(with_known(kernel).bind("fillable", &context.compute(bits, with_known(fillable))?))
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
        let in_turn =
            attempts.iter().map(|attempt| format!("if found.weight == 0.0 {{ found = {attempt}; }} "));
        let wgsl = wgsl!("reconstruction/resolve.wgsl").define("ATTEMPTS", in_turn.collect::<String>());
        with_bits(Kernel::pixel(wgsl), context, sums, first, spec.extent(), fills)?
    };
    context.compute(
        spec,
        values.with_tally(kernel, values.blending()).parameters("first", first).bind("sums", sums),
    )
}

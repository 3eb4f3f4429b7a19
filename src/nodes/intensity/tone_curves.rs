//! Applies curves that were made from histograms: the part that `equalize` and `clahe` share.

use crate::graph::Temporary;
use crate::nodes::color::gray::luma;
use crate::nodes::toolkit::{histogram, kernels};
use crate::nodes::wgsl;
use crate::{DType, Image, Input, Kernel, Plan, Result};

/// Calls `curves` with the frame's levels, for a row of 256 fractions of white for each tile, and
/// blends between the tiles' middles. A color image keeps its colors: only its luma changes.
pub(super) fn apply(
    plan: &mut Plan,
    input: Input<Image>,
    tiles: Option<[usize; 2]>,
    curves: impl FnOnce(&mut Plan, Temporary) -> Result<Temporary>,
) -> Result<Temporary> {
    let (image, range) = (plan.image(input)?, plan.range(input)?);
    let spec = image.spec().with_new_values().with_range(range);
    let gray = luma(plan, image)?;
    let levels = histogram::levels(plan, gray)?;
    let curves = curves(plan, levels)?;
    let [across, down] = tiles.unwrap_or([1, 1]);
    let [width, height] = histogram::tile_size(&spec, [across, down]);
    let kernel = Kernel::pixel(wgsl!("intensity/tone_curves.wgsl"))
        .flag("IS_TILED", tiles.is_some())
        .flag("IS_CONTINUOUS", spec.dtype() != DType::U8)
        .count("TILES_X", across)
        .count("TILES_Y", down)
        .count("TILE_WIDTH", width)
        .count("TILE_HEIGHT", height)
        .bind("level", levels)
        .bind("curves", curves);
    let toned = plan.temporary(gray.spec(), kernels::with_range(kernel, range))?;
    let lit = match spec.channels() {
        1 => return Ok(toned.viewed(spec)),
        2 => "vec2(1.0, 0.0)",
        3 => "vec3(1.0)",
        _ => "vec4(1.0, 1.0, 1.0, 0.0)",
    };
    let kernel = Kernel::pixel(wgsl!("intensity/relight.wgsl").define("LIT", lit));
    plan.temporary(spec, kernel.bind("toned", toned).bind("gray", gray).bind("image", image))
}

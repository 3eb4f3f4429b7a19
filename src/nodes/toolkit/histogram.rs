//! Histograms of 256 bins, of a frame or of its tiles.

use super::{Border, moments, team};
use crate::gpu::Schedule;
use crate::graph::Temporary;
use crate::kernel::grid;
use crate::nodes::wgsl;
use crate::{DType, Error, ImageSpec, Kernel, Plan, Result, Wgsl};

/// How many bins each histogram has.
pub const BINS: usize = 256;
/// The most pixels that one workgroup counts. Adding up the parts costs as much again if they are much smaller.
const PIXELS_PER_PART: usize = 16_384;
/// On a GPU, parts are as small as this until there are [`ENOUGH_PARTS`].
const PIXELS_PER_SMALL_PART: usize = 4096;
const ENOUGH_PARTS: usize = 512;
const MAX_TILES: usize = 4096;

/// Gives each pixel's place among the bins. A u8 value is its own bin. Any other type is spread from 0 to
/// 256 between the frame's finite extremes, as `f32`, with -1 for NaN.
pub fn levels(plan: &mut Plan, image: Temporary) -> Result<Temporary> {
    if image.spec().dtype() == DType::U8 {
        return Ok(image);
    }
    let image = moments::above_least(plan, image)?;
    let summary = moments::of_frame(plan, image)?;
    let kernel = Kernel::pixel(wgsl!("toolkit/levels.wgsl")).bind("value", image).bind("summary", summary);
    plan.temporary(image.spec().with_dtype(DType::F32), kernel)
}

/// Counts all of `levels`, which [`levels`] made of one channel, into one row of `u32`.
pub fn of_frame(plan: &mut Plan, levels: Temporary) -> Result<Temporary> {
    let row = levels.viewed(ImageSpec::new(levels.spec().pixels(), 1, levels.spec().dtype()));
    of_tiles(plan, row, [1, 1], Border::Repeat)
}

/// The size of each of so many tiles. The last ones may reach past the edge.
pub fn tile_size(image: &ImageSpec, tiles: [usize; 2]) -> [usize; 2] {
    [image.width().div_ceil(tiles[0].max(1)), image.height().div_ceil(tiles[1].max(1))]
}

/// Counts `levels` into a row of `u32` for each tile of each slice, x first.
///
/// `tiles` says how many lie across and down. The `border` fills those that reach past the edge.
pub fn of_tiles(plan: &mut Plan, levels: Temporary, tiles: [usize; 2], border: Border) -> Result<Temporary> {
    if tiles.iter().any(|count| !(1..=MAX_TILES).contains(count)) {
        let expected = format!("from 1 to {MAX_TILES} tiles along each axis");
        return Err(Error::parameter("tiles", format!("{}x{}", tiles[0], tiles[1]), expected));
    }
    let [width, height] = tile_size(&levels.spec(), tiles);
    let (count, schedule) = (tiles[0] * tiles[1] * levels.spec().extent()[2], Schedule::current()?);
    let on_gpu = (levels.spec().pixels() / ENOUGH_PARTS).clamp(PIXELS_PER_SMALL_PART, PIXELS_PER_PART);
    let parts = (width * height).div_ceil(schedule.choose(on_gpu, PIXELS_PER_PART)).max(1);
    let workgroups = grid(count * parts);
    let kernel = border
        .apply(Kernel::compute(wgsl!("toolkit/count_levels.wgsl"), workgroups))
        .flag(
            "IS_IN_QUADS",
            width.is_multiple_of(4)
                && width * tiles[0] == levels.spec().width()
                && height * tiles[1] == levels.spec().height(),
        )
        .flag("COUNTS_RUNS", schedule == Schedule::ManyThreads)
        .constant("GROUPS_PER_ROW", workgroups[0]);
    let sizes = [
        ("TILES_X", tiles[0]),
        ("TILES_Y", tiles[1]),
        ("TILE_WIDTH", width),
        ("TILE_HEIGHT", height),
        ("PARTS", parts),
        ("PART", (width * height).div_ceil(parts).next_multiple_of(4)),
        ("LANES", schedule.choose(team::LARGEST, 64)),
    ];
    let kernel = sizes.into_iter().fold(kernel, |kernel, (name, size)| kernel.constant(name, size as u32));
    let counts = ImageSpec::new(BINS, count, DType::U32);
    let zeros = plan.temporary(counts, Kernel::pixel("fn pixel() -> u32 { return 0u; }"))?;
    plan.temporary(counts, kernel.unrolled().bind("image", levels).updating(zeros))
}

/// A kernel with a team for each histogram of `counts`, which it binds under that name.
pub(in crate::nodes) fn scanning(wgsl: Wgsl, counts: Temporary) -> Result<Kernel> {
    let threads = Schedule::current()?.choose(BINS / 4, 1);
    Ok(team::kernel(wgsl, counts.spec().height(), threads).bind("counts", counts))
}

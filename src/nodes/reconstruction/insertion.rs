//! The kernel that adds one frame to a volume's sums. `insert.wgsl` says how it works.

use super::grid::Bounds;
use super::settings::{Insertion, Optimization, Settings, VoxelCompounding};
use super::stencil::Stencil;
use super::values::Values;
use crate::frame::PixelMap;
use crate::gpu::Schedule;
use crate::nodes::wgsl;
use crate::{DType, Error, Image, ImageSpec, Kernel, Result};

/// A position in voxels is an integer in the kernel, which counts so many parts of a voxel.
const PARTS: f64 = (1 << 20) as f64;
const PARTS_IN_PLUS: f64 = (1 << 14) as f64;
/// A few such steps from a voxel must not overflow those integers.
const MAX_VOXELS_PER_PIXEL: f64 = 256.0;
/// The kernel's floats only narrow its search, and are given so many voxels to be wrong by.
const SLACK: f64 = 1.0 / 64.0;
/// The side of a workgroup.
const TILE: usize = 8;

/// Where a frame lies among the voxels. Its axes are `a`, `b` and `c`, of which `c` runs most nearly across the frame.
struct Placement {
    /// The volume's axis that each is.
    axes: [usize; 3],
    /// For each axis, the voxels for each column of the frame, those for each row, and the place of its first pixel.
    rows: [[f64; 3]; 3],
}

impl Placement {
    fn new(to_voxels: &PixelMap, parts: f64) -> Self {
        let rows = to_voxels
            .rows()
            .map(|[x, y, _, first]| [x, y, first].map(|voxels| (voxels * parts).round() / parts));
        let area = |[a, b, _]: &[usize; 3]| (rows[*a][0] * rows[*b][1] - rows[*a][1] * rows[*b][0]).abs();
        let orders = [[1, 2, 0], [0, 2, 1], [0, 1, 2]];
        let axes =
            orders.into_iter().max_by(|one, other| area(one).total_cmp(&area(other))).unwrap_or(orders[0]);
        // Neighboring threads follow `a`, and should read neighboring pixels.
        let [a, b, c] = axes;
        let axes = if rows[b][0].abs() > rows[a][0].abs() { [b, a, c] } else { axes };
        Self { axes, rows: axes.map(|axis| rows[axis]) }
    }

    /// The frame's x, its y and the plane's `c`, each as the factors of `a` and `b` and a constant.
    fn by_column(&self) -> Option<[[f64; 3]; 3]> {
        let [[ax, ay, a], [bx, by, b], [cx, cy, c]] = self.rows;
        let area = Some(ax * by - ay * bx).filter(|area| area.is_normal())?;
        let [x, y] = [[by, -ay], [-bx, ax]]
            .map(|[per_a, per_b]| [per_a, per_b, -per_a * a - per_b * b].map(|part| part / area));
        Some([x, y, [cx * x[0] + cy * y[0], cx * x[1] + cy * y[1], cx * x[2] + cy * y[2] + c]])
    }
}

/// The kernel for an upright `frame`, or `None` if that lies outside the volume.
pub fn kernel(
    frame: &Image,
    to_voxels: &PixelMap,
    extent: [usize; 3],
    stencil: &Stencil,
    settings: &Settings,
    values: Values,
) -> Result<Option<Kernel>> {
    let is_linear = settings.insertion == Insertion::Linear;
    let radius = if is_linear { 1.0 } else { 0.5 } + SLACK;
    let placement = Placement::new(
        to_voxels,
        if settings.imitated() == Optimization::Full { PARTS_IN_PLUS } else { PARTS },
    );
    if placement.rows.iter().any(|[x, y, _]| x.abs().max(y.abs()) > MAX_VOXELS_PER_PIXEL) {
        return Err(Error::invalid(format!(
            "a pixel spans over {MAX_VOXELS_PER_PIXEL} voxels; give a larger `spacing`, or check the calibration"
        )));
    }
    let [x, y, c] = placement.by_column().ok_or_else(|| {
        Error::invalid(
            "a whole frame lies within one voxel; give a smaller `spacing`, or check the calibration",
        )
    })?;
    let size = placement.axes.map(|axis| extent[axis]);
    let Bounds { least, most } = Bounds::of_rectangle(
        stencil.rectangle,
        &PixelMap::new(placement.rows.map(|[x, y, first]| [x, y, 0.0, first])),
    );
    let first = least.map(|least| (least - radius).ceil().max(0.0));
    let last = [0, 1, 2].map(|axis| (most[axis] + radius).floor().min(size[axis] as f64 - 1.0));
    if (0..3).any(|axis| first[axis] > last[axis]) {
        return Ok(None);
    }
    let reach = |[per_a, per_b, _]: [f64; 3]| radius * (per_a.abs() + per_b.abs());
    let (rows_reach, depth_reach) = (reach(y), reach(c) + radius);
    let floats = |[per_a, per_b, constant]: [f64; 3], reach: f64| {
        let at_first = constant + per_a * first[0] + per_b * first[1];
        [per_a, per_b, at_first, reach].map(|number| (number as f32).to_bits().cast_signed())
    };
    let by_axis = |number: &dyn Fn(usize) -> i32| [number(0), number(1), number(2), 0];
    // Only differences between places count, so these may wrap around.
    let fixed = |part: usize| by_axis(&|axis| (placement.rows[axis][part] * PARTS) as i64 as i32);
    let strides = [1, extent[0], extent[0] * extent[1]];
    let [[left, top], [right, bottom]] = stencil.rectangle;
    let table = [
        [first[0], first[1], last[0], last[1]].map(|column| column as i32),
        by_axis(&|axis| size[axis] as i32),
        by_axis(&|axis| strides[placement.axes[axis]] as i32),
        fixed(0),
        fixed(1),
        fixed(2),
        [left, top, right, bottom].map(|pixel| pixel as i32),
        floats(x, 0.0),
        floats(y, rows_reach),
        floats(c, depth_reach),
    ];
    // As parameters, these would look like another workload in each frame, which the device would time anew.
    let table = Image::new(ImageSpec::new(table.len(), 1, DType::I32).with_channels(4), table.concat())?;
    let tiles = |axis: usize| ((last[axis] - first[axis]) as usize + 1).div_ceil(TILE) as u32;
    let wgsl = wgsl!("reconstruction/insert.wgsl")
        .define("VALUE_OF_PIXEL", if values.are_labels { "pixel" } else { "frame_to_float(pixel)" })
        .define(
            "WEIGHTS",
            if stencil.importance.is_some() {
                "load4_importance(quad)"
            } else {
                "array(256u, 256u, 256u, 256u)"
            },
        );
    // A software driver is about twice as fast if a column's voxels share their loads (the `reconstruction` benchmark).
    let cut = (2.0 * depth_reach) as usize + 1;
    let schedule = Schedule::current()?;
    let per_thread = schedule.choose(1, cut);
    let least_value = settings.least_value.filter(|_| !values.are_labels);
    let kernel = Kernel::compute(wgsl, [tiles(0), tiles(1), (cut / per_thread) as u32])
        .count("VOXELS", per_thread)
        .flag("PREFETCHES", schedule == Schedule::FewThreads)
        .parameter("zero", 0u32)
        .flag("IS_RECTANGLE", stencil.is_rectangle)
        .constant("TILE", TILE as u32)
        .constant("RADIUS", radius as f32)
        .flag("IS_LINEAR", is_linear)
        .flag("IS_MAXIMUM", settings.compounding == VoxelCompounding::Maximum)
        .flag("HAS_GAPS", stencil.has_gaps)
        .flag("HAS_IMPORTANCE", stencil.importance.is_some())
        .flag("REJECTS_PIXELS", least_value.is_some() || values.dtype.is_float())
        .parameter("least_value", least_value.map_or(f32::MIN, |value| value as f32))
        // The kernel does not read this. It tells the device how long the loops are.
        .parameter("rows_per_voxel", rows_reach as f32)
        .bind("placement", &table)
        .bind("rows", &stencil.rows)
        .bind("frame", frame);
    let kernel = match &stencil.importance {
        Some(mask) => kernel.bind("importance", mask),
        None => kernel,
    };
    let tally = match settings.compounding {
        VoxelCompounding::Mean if values.is_like_plus && !values.are_labels => {
            wgsl!("reconstruction/running_mean.wgsl")
        }
        VoxelCompounding::Mean => values.blending(),
        VoxelCompounding::Maximum | VoxelCompounding::Latest => wgsl!("reconstruction/pick.wgsl"),
    };
    Ok(Some(values.with_tally(kernel, tally).unrolled()))
}

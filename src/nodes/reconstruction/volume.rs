//! A volume's sums on the device, in a box that may grow.

use super::filling;
use super::grid::{Bounds, Grid};
use super::settings::Fill;
use super::values::Values;
use crate::graph::Canvas;
use crate::nodes::wgsl;
use crate::{Context, DType, Geometry, Image, ImageSpec, Kernel, Result};

pub struct Volume {
    pub grid: Grid,
    /// The voxels that the final volume has. A box that has grown has room to spare around them.
    needed: Bounds,
    /// Each voxel's value and weight, as `voxel.wgsl` packs them.
    pub sums: Canvas,
    pub values: Values,
}

fn spec_of(grid: &Grid, dtype: DType) -> ImageSpec {
    let [width, height, depth] = grid.extent();
    ImageSpec::new(width, height, dtype).with_depth(depth)
}

fn sums_spec(grid: &Grid) -> ImageSpec {
    spec_of(grid, DType::U32).with_channels(2)
}

impl Volume {
    pub fn empty(context: &mut Context, grid: Grid, values: Values) -> Result<Self> {
        grid.check_room(values.dtype.size())?;
        let zeros = Kernel::pixel("fn pixel() -> vec2<u32> { return vec2(0u); }");
        Ok(Self { grid, needed: grid.voxels, sums: context.canvas(sums_spec(&grid), zeros)?, values })
    }

    /// Grows the box, if it must, to hold a frame that has these bounds in millimetres. After an error it is as it was.
    pub fn make_room(&mut self, context: &mut Context, frame: Bounds) -> Result<()> {
        let needed = self.needed.joined(self.grid.voxels_of(frame));
        let larger = self.grid.with_voxels(self.grid.voxels.joined(needed));
        if larger != self.grid {
            let checked = |grid: Grid| grid.check_room(self.values.dtype.size()).map(|()| grid);
            let grid = checked(larger.with_spare_room(&self.grid))
                .or_else(|_| checked(self.grid.with_voxels(needed)))?;
            let copy = Kernel::pixel(wgsl!("reconstruction/regrid.wgsl"))
                .parameters("first", grid.offset_in(&self.grid));
            (self.sums, self.grid) = (context.canvas(sums_spec(&grid), copy.bind("sums", &self.sums))?, grid);
        }
        self.needed = needed;
        Ok(())
    }

    /// The volume so far, with the quantity and range of a `frame`.
    ///
    /// With `is_final` it has no room to spare. Before that it keeps its size for long, as each size compiles kernels.
    pub fn image(
        &self,
        context: &mut Context,
        frame: &ImageSpec,
        fills: &[Fill],
        is_final: bool,
    ) -> Result<Image> {
        let grid = if is_final { self.grid.with_voxels(self.needed) } else { self.grid };
        let spec = spec_of(&grid, self.values.dtype)
            .with_geometry(Geometry::default().with_spacing(grid.spacing).with_origin(grid.origin()))
            .with_quantity(frame.quantity())
            .with_range(frame.range());
        filling::resolved(context, &self.sums, grid.offset_in(&self.grid), spec, fills, self.values)
    }
}

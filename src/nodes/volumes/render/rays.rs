//! The ray caster behind `render-volume` and the viewer's 3D pane.
//!
//! Before any ray is cast, it finds the greatest value in each *brick* of voxels, so that rays can leap over
//! what is clear.

use super::transfer::Transfer;
use super::{RenderVolume, Rendering};
use crate::frame::ValueRange;
use crate::graph::ParameterType;
use crate::kernel::Argument;
use crate::nodes::toolkit::vectors::{Vector, dot, minus, scaled};
use crate::nodes::volumes::space::{Placed, direction_of, turned_by};
use crate::nodes::volumes::viewpoint::Viewpoint;
use crate::nodes::wgsl;
use crate::{Array, Color, DType, Error, Gpu, Image, ImageSpec, Kernel, Result, Wgsl};

/// The voxels along a brick's side. With 4, the `rays` benchmark spends more on leaping than it saves.
const BRICK: usize = 8;
/// The samples in each round of a ray's loop. A software driver ends one round before it starts the next, so
/// with one sample in each it mostly waits. Eight gain little more in the `rays` benchmark.
const RUN: usize = 4;
/// The most voxels that are packed for fewer loads. That takes four bytes for each.
const MAX_PACKED_VOXELS: usize = 1 << 25;
/// Places are computed in f32, which beyond this is coarser than a hundredth of a voxel.
const MAX_SIDE: usize = 1 << 16;
/// Stands for infinity, which shaders need not have.
pub(super) const ENDLESS: f32 = 3e38;

/// What a volume holds.
#[derive(Clone, Copy, Debug)]
pub(super) enum Voxels {
    /// Values or colors, which run from black to white over this range.
    Values(ValueRange),
    Labels,
}

/// A volume that is ready to be drawn from any side, outside a graph.
///
/// ```
/// use cineflow::nodes::{RayCaster, Viewpoint};
/// use cineflow::{DType, Image, ImageSpec, RenderVolume};
///
/// let cube = Image::new(ImageSpec::new(8, 8, DType::U8).with_depth(8), vec![1u8; 512])?;
/// let view = Viewpoint::around(cube.spec(), [32, 32]).turned(30.0, 20.0);
/// let picture = RayCaster::of_labels(&cube)?.render(&RenderVolume::default(), &view, None)?;
/// assert_eq!(picture.spec().shape(), [32, 32, 4]);
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RayCaster {
    spec: ImageSpec,
    voxels: Voxels,
    volume: Argument,
    bricks: Argument,
    /// For a volume of bytes, each voxel together with three neighbors.
    squares: Option<Argument>,
}

impl RayCaster {
    /// Prepares a volume of one channel or of colors, whose values run from black to white over `range`.
    pub fn new(volume: &Image, range: ValueRange) -> Result<Self> {
        Self::of_image(volume, Voxels::Values(range))
    }

    /// Prepares a volume of labels.
    pub fn of_labels(labels: &Image) -> Result<Self> {
        crate::Labels::new(labels.clone()).and_then(|_| Self::of_image(labels, Voxels::Labels))
    }

    /// Draws the volume as u8 RGBA with premultiplied alpha. Of `look`, the camera, size and background do not count.
    ///
    /// `depths` is an `f32` image of the picture's size, with the [depth](Viewpoint) at which each ray ends. The
    /// result can then be laid over a picture of opaque things that lie inside the volume.
    pub fn render(&self, look: &RenderVolume, view: &Viewpoint, depths: Option<&Image>) -> Result<Image> {
        let fitting = ImageSpec::new(view.size[0], view.size[1], DType::F32);
        let misfits = |spec: &&ImageSpec| (spec.shape(), spec.dtype()) != (fitting.shape(), DType::F32);
        if let Some(spec) = depths.map(Image::spec).filter(misfits) {
            return Err(Error::shape(format!("the rays' depths are {spec}; make them {fitting}")));
        }
        self.kernel(look, view, depths)?.run(Self::picture(view))
    }

    fn of_image(volume: &Image, voxels: Voxels) -> Result<Self> {
        Self::prepared(*volume.spec(), volume.into(), voxels, |spec, kernel| Ok((&kernel.run(spec)?).into()))
    }

    /// `make` runs a kernel, at once or as a part of a plan.
    pub(super) fn prepared(
        spec: ImageSpec,
        volume: Argument,
        voxels: Voxels,
        mut make: impl FnMut(ImageSpec, Kernel) -> Result<Argument>,
    ) -> Result<Self> {
        if spec.channels() == 2 {
            return Err(Error::shape(format!(
                "{spec} cannot be drawn in 3D; give it one channel, or colors"
            )));
        }
        if spec.extent().iter().any(|&side| side > MAX_SIDE) {
            return Err(Error::too_large(format!(
                "a volume of {spec} has a side over {MAX_SIDE} voxels; crop it"
            )));
        }
        let is_wide_labels = matches!(voxels, Voxels::Labels) && spec.dtype().size() == 8;
        let (spec, volume) = match spec.with_dtype(DType::I32) {
            narrow if is_wide_labels => (narrow, make(narrow, Kernel::convert().bind("value", volume))?),
            _ => (spec, volume),
        };
        let reading = |wgsl: Wgsl, threads: usize| {
            Kernel::threads(wgsl.with_module("voxels", voxels.density(&spec)), threads)
                .bind_stored("volume", volume.clone())
        };

        let [columns, rows, layers] = spec.extent().map(|side| side.div_ceil(BRICK));
        let tiles = ImageSpec::new(columns, rows, DType::F32).with_depth(spec.extent()[2]);
        let kernel = reading(wgsl!("volumes/tile_peaks.wgsl"), tiles.pixels());
        // A tile's row may start at the end of a quad.
        let kernel = kernel.count("BRICK", BRICK).count("QUADS", (3 + BRICK + 1).div_ceil(4)).unrolled();
        let (tiles, bricks) = (make(tiles, kernel)?, tiles.with_depth(layers));
        let kernel = Kernel::threads(wgsl!("volumes/brick_peaks.wgsl"), bricks.pixels());
        let bricks = make(bricks, kernel.count("BRICK", BRICK).unrolled().bind_stored("tiles", tiles))?;

        let has_bytes = spec.dtype() == DType::U8 || matches!(voxels, Voxels::Labels);
        let squares = (has_bytes && spec.pixels() <= MAX_PACKED_VOXELS).then(|| {
            let kernel = reading(wgsl!("volumes/pack_squares.wgsl"), spec.pixels().div_ceil(4));
            make(spec.with_dtype(DType::U32).with_channels(1), kernel)
        });
        Ok(Self { spec, voxels, squares: squares.transpose()?, volume, bricks })
    }

    /// What [`RayCaster::kernel`] makes.
    pub(super) fn picture(view: &Viewpoint) -> ImageSpec {
        ImageSpec::new(view.size[0], view.size[1], DType::U8).with_channels(4)
    }

    pub(super) fn kernel(
        &self,
        look: &RenderVolume,
        view: &Viewpoint,
        depths: Option<&Image>,
    ) -> Result<Kernel> {
        Self::picture(view).checked_bytes()?;
        if !(0.1..=8.0).contains(&look.step) {
            return Err(Error::parameter("step", look.step, "a number from 0.1 to 8"));
        }
        let is_labels = matches!(self.voxels, Voxels::Labels);
        let mode = look.mode.unwrap_or(if is_labels { Rendering::Surface } else { Rendering::Blend });
        let transfer = Transfer::new(look, mode, self.voxels, self.spec.channels() > 1)?;
        let threads = view.size.map(|side| side.next_multiple_of(8)).iter().product();
        let kernel = Kernel::threads(self.shader(mode), threads)
            .count("BRICK", BRICK)
            .count("RUN", RUN)
            .parameter("step", look.step as f32)
            .parameter("shading", look.shading as f32)
            // The steps of labels need a wider gradient to look smooth.
            .parameter("reach", if is_labels { 1.5f32 } else { 1.0 })
            .bind_stored("volume", self.volume.clone())
            .bind_stored("bricks", self.bricks.clone());
        let kernel = self.with_clip_plane(self.with_camera(transfer.apply(kernel), view)?, look)?;
        let kernel = match depths {
            Some(depths) => kernel.bind("depths", depths),
            None => kernel.bind("depths", &Array::from_iter([ENDLESS])),
        };
        let kernel = match &self.squares {
            Some(squares) => kernel.bind_stored("squares", squares.clone()),
            None => kernel,
        };
        let kernel = match look.colors.as_deref().unwrap_or_default() {
            colors if is_labels => {
                let palette =
                    Array::from_iter(colors.iter().chain([&Color::BLACK]).map(|color| color.word()));
                kernel.count("COLORS", colors.len()).bind("palette", &palette)
            }
            _ => kernel,
        };
        // Each load of a volume in slabs becomes several branches, so its loops are not written out.
        let is_in_slabs = self.spec.bytes() as u64 > Gpu::current()?.max_binding_bytes();
        Ok(if is_in_slabs { kernel } else { kernel.unrolled() })
    }

    fn shader(&self, mode: Rendering) -> Wgsl {
        let mode = match mode {
            Rendering::Blend => wgsl!("volumes/modes/blend.wgsl"),
            Rendering::Maximum => wgsl!("volumes/modes/maximum.wgsl"),
            Rendering::Surface => wgsl!("volumes/modes/surface.wgsl"),
        };
        let cells = match self.squares {
            Some(_) => wgsl!("volumes/cells/packed.wgsl"),
            None => wgsl!("volumes/cells/stored.wgsl"),
        };
        wgsl!("volumes/cast_rays.wgsl")
            .with_module("mode", mode)
            .with_module("cells", cells)
            .with_module("voxels", self.voxels.density(&self.spec))
            .with_module("tints", self.voxels.tint(&self.spec))
            .with_module("grid", wgsl!("volumes/grid.wgsl"))
            .with_module("ray", wgsl!("volumes/ray.wgsl"))
            .with_module("samples", wgsl!("volumes/samples.wgsl"))
            .with_module("light", wgsl!("volumes/light.wgsl"))
            .with_module("transfer", wgsl!("volumes/transfer.wgsl"))
    }

    fn with_camera(&self, kernel: Kernel, view: &Viewpoint) -> Result<Kernel> {
        let placed = Placed::new(&self.spec);
        let to_voxels = placed.to_voxels()?;
        let [right, down, away] = view.axes.map(|axis| turned_by(&to_voxels, axis));
        let singles = |vector: Vector| vector.map(|part| part as f32);
        Ok(kernel
            .parameters("center", singles(to_voxels.source_of(view.center)))
            .parameters("right", singles(scaled(right, view.pixel)))
            .parameters("down", singles(scaled(down, view.pixel)))
            .parameters("away", singles(away))
            .parameter("pixel", view.pixel as f32)
            .parameter("voxel", placed.finest() as f32)
            .parameter("spread", view.distance.map_or(0.0, f64::recip) as f32)
            .parameter("eye", view.distance.map_or(-ENDLESS, |distance| (-distance as f32).max(-ENDLESS))))
    }

    /// Sets the factors of a voxel's x, y and z, and a constant, whose sum is positive for what is cut away.
    fn with_clip_plane(&self, kernel: Kernel, look: &RenderVolume) -> Result<Kernel> {
        let placed = Placed::new(&self.spec);
        let plane = match (look.clip_normal, look.clip_point) {
            (None, None) => [0.0, 0.0, 0.0, -1.0],
            (None, Some(point)) => {
                return Err(Error::parameter(
                    "clip-point",
                    point.to_value(),
                    "a `clip-normal` to go with it",
                ));
            }
            (Some(normal), point) => {
                let normal = scaled(direction_of("clip-normal", normal)?, placed.finest().recip());
                let [x, y, z] = placed.steps().map(|step| dot(step, normal));
                [x, y, z, dot(minus(placed.place_of([0.0; 3]), point.unwrap_or(placed.middle())), normal)]
            }
        };
        Ok(kernel.parameters("clip", plane.map(|factor| factor as f32)))
    }
}

impl Voxels {
    /// The module with `fn density`, which gives the number that a ray blends between voxels.
    fn density(self, volume: &ImageSpec) -> Wgsl {
        match (self, volume.channels()) {
            (Self::Labels, _) => wgsl!("volumes/voxels/labels.wgsl"),
            (_, 1) => wgsl!("volumes/voxels/values.wgsl"),
            _ => wgsl!("volumes/voxels/colors.wgsl"),
        }
    }

    /// The module with `fn tint`, which gives the volume's own color at a place.
    fn tint(self, volume: &ImageSpec) -> Wgsl {
        match (self, volume.channels()) {
            (Self::Labels, _) => wgsl!("volumes/tints/labels.wgsl"),
            (_, 1) => wgsl!("volumes/tints/values.wgsl"),
            _ => wgsl!("volumes/tints/colors.wgsl"),
        }
    }
}

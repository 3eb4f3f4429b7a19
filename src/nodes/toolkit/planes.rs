//! Lets a neighborhood filter be written once, for the easy case, and take any image.

use super::Border;
use crate::gpu::Schedule;
use crate::graph::Temporary;
use crate::nodes::wgsl;
use crate::{DType, Error, ImageSpec, Kernel, Plan, Result, Wgsl};

const MAX_REACH: usize = 1 << 16;
/// On a GPU, an image's margin is a power of two from this on, and a volume's a multiple of the step.
const MIN_IMAGE_MARGIN: usize = 16;
const VOLUME_MARGIN_STEP: usize = 8;

/// What a kernel's `Quad` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Values {
    /// The pixels' values as `f32`, for a filter that computes new ones.
    Floats,
    /// Unsigned numbers in the order of the pixels' values, for a filter that picks one of them exactly.
    Ranks,
}

/// An image in the form that is easiest to filter.
///
/// That form has one channel, edges that repeat, and rows of whole quads: four pixels, which load and
/// store as whole words. [`Planes::filter`] copies any other image into it, with each channel as planes
/// of its own and its border written out, and copies the result back.
#[derive(Clone, Copy, Debug)]
pub struct Planes {
    /// The planes, as the slices of one image. A filter of several passes puts each one's result here.
    pub image: Temporary,
    /// How many planes each channel has.
    slices: usize,
}

impl Planes {
    /// Runs `filter` on the planes of `image`, and gives its result in the form of `image`.
    ///
    /// The filter looks at most `reach` pixels away along x, y and z. It keeps the planes' size, and
    /// may change their element type.
    pub fn filter(
        plan: &mut Plan,
        image: Temporary,
        reach: [usize; 3],
        border: Border,
        filter: impl FnOnce(&mut Plan, Self) -> Result<Temporary>,
    ) -> Result<Temporary> {
        let spec = image.spec();
        let ([width, height, depth], channels) = (spec.extent(), spec.channels());
        if channels == 1 && width.is_multiple_of(4) && border == Border::Repeat {
            return filter(plan, Self { image, slices: depth });
        }
        if reach.iter().any(|&pixels| pixels > MAX_REACH) {
            return Err(Error::too_large(format!(
                "a filter may reach {MAX_REACH} pixels away at most; shrink it"
            )));
        }
        let margin = if border == Border::Repeat { [0; 3] } else { margin_for(reach, &spec)? };
        let slices = depth + 2 * margin[2];
        let padded =
            ImageSpec::new((width + 2 * margin[0]).next_multiple_of(4), height + 2 * margin[1], spec.dtype())
                .with_depth(slices * channels);
        let placed = |kernel: Kernel| {
            let kernel = kernel.count("CHANNELS", channels).count("SLICES", slices);
            kernel.count("LEFT", margin[0]).count("TOP", margin[1]).count("FRONT", margin[2])
        };
        let image = if spec.dtype().size() == 8 { plan.converted(image, DType::F32)? } else { image };
        let split = border
            .apply_to_elements(Kernel::pixel(wgsl!("toolkit/split_planes.wgsl")), channels)
            .bind("image", image.elements());
        let split = plan.temporary(padded.with_dtype(image.spec().dtype()), placed(split))?;
        let result = filter(plan, Self { image: split, slices })?;
        let output = spec.with_dtype(result.spec().dtype());
        let join = placed(Kernel::remap(wgsl!("toolkit/join_planes.wgsl"))).bind("planes", result);
        Ok(plan.temporary(output.elements(), join)?.viewed(output))
    }

    /// A kernel whose `fn strip(place: vec3<i32>)` fills `rows` rows of one column of quads, from `place` down.
    ///
    /// The shader may import from `cineflow::quads`, whose `load_line` then loads `line` pixels.
    pub fn kernel(self, wgsl: impl Into<Wgsl>, values: Values, rows: usize, line: usize) -> Kernel {
        self.strips(wgsl.into(), values, [1, rows.max(1)], line)
    }

    /// Like [`Planes::kernel`], for strips of several columns. The last of them may reach past the edge.
    pub(super) fn strips(self, wgsl: Wgsl, values: Values, [quads, rows]: [usize; 2], line: usize) -> Kernel {
        let [width, height, planes] = self.image.spec().extent();
        let threads = (width / 4).div_ceil(quads) * height.div_ceil(rows) * planes;
        let kernel = Kernel::threads(wgsl.with_import("cineflow::strips::thread"), threads);
        self.with_quads(kernel, values, line).count("STRIP_QUADS", quads).count("ROWS", rows)
    }

    /// Sets up `cineflow::quads` for any kernel, such as one with an entry point that works in tiles.
    ///
    /// Its `load_line` then loads `line` pixels. `store_quad` ignores a place below the last row,
    /// but must not be given one right of the last column.
    pub fn with_quads(self, kernel: Kernel, values: Values, line: usize) -> Kernel {
        let dtype = self.image.spec().dtype();
        let module = match values {
            Values::Floats => "floats",
            Values::Ranks => "ranks",
        };
        kernel
            .map_wgsl(|wgsl| wgsl.define("QUAD_VALUES", module))
            .count("LINE_QUADS", line.div_ceil(4).max(1))
            .count("RANK_BITS", if dtype.is_float() { 32 } else { 8 * dtype.size().min(4) })
            .flag("IS_FLOAT", dtype.is_float())
            .flag("IS_SIGNED", dtype.is_signed_integer())
            .count("SLICES", self.slices)
    }

    /// Adds `kernel` to the plan, with its marked loops unrolled and these planes bound as `image`.
    pub fn run(self, plan: &mut Plan, kernel: Kernel, dtype: DType) -> Result<Temporary> {
        plan.temporary(self.image.spec().with_dtype(dtype), kernel.unrolled().bind("image", self.image))
    }
}

/// How much border to write out for a filter that looks so far.
///
/// The planes' size is part of every kernel's code. A GPU gets one of a few margins, so that a changing
/// reach seldom compiles anything. A software driver would be slowed by the spare pixels.
fn margin_for(reach: [usize; 3], image: &ImageSpec) -> Result<[usize; 3]> {
    let doubling = |pixels: usize| pixels.next_power_of_two().max(MIN_IMAGE_MARGIN);
    let rounded = match image.depth() {
        None => [doubling(reach[0]), doubling(reach[1]), reach[2]],
        // Doubling a volume's margins would take too much memory.
        Some(_) => reach.map(|pixels| pixels.next_multiple_of(VOLUME_MARGIN_STEP)),
    };
    Ok(Schedule::current()?.choose(rounded, reach))
}

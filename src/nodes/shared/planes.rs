//! Lets a neighborhood filter be written once, for the easy case, and take any image.
//!
//! The easy case has one channel, rows of whole quads (four pixels, which load and store as whole
//! words) and edges that repeat. Any other image is first copied into that form, with each channel
//! as planes of its own and its border written out, and the result is copied back.

use super::Border;
use super::kernels::threads;
use crate::nodes::shader;
use crate::{DType, ImageSpec, Kernel, Plan, Result, Temporary};

/// What a kernel's `Quad` holds.
#[derive(Clone, Copy)]
pub(in crate::nodes) enum Values {
    Floats,
    /// Unsigned numbers in the order of the pixels' values, which they give back exactly.
    Ranks,
}

/// An image in the easy form.
#[derive(Clone, Copy)]
pub(in crate::nodes) struct Planes {
    pub image: Temporary,
    /// How many planes each channel has.
    pub slices: usize,
}

impl Planes {
    /// Runs `filter`, which looks as far as `reach` along each axis, and may change the type.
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
        let margin = if border == Border::Repeat { [0; 3] } else { reach };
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
            .kernel_of_elements(Kernel::pixel, shader!("shared/split_planes.wgsl"), channels)
            .bind("image", image.elements());
        let split = plan.temporary(padded.with_dtype(image.spec().dtype()), placed(split))?;
        let result = filter(plan, Self { image: split, slices })?;
        let output = spec.with_dtype(result.spec().dtype());
        let join = placed(Kernel::remap(shader!("shared/join_planes.wgsl"))).bind("planes", result);
        Ok(plan.temporary(output.elements(), join)?.viewed(output))
    }

    /// A kernel whose `fn strip(place: vec3<i32>)` fills `rows` rows of one column of quads, from
    /// `place` down. It may use the names of `shared/quads.wgsl`; a line is `line` pixels long.
    pub fn kernel(self, text: &str, values: Values, rows: usize, line: usize) -> Kernel {
        let spec = self.image.spec();
        let [width, height, planes] = spec.extent();
        let text = [text, shader!("shared/strips.wgsl")].concat();
        let kernel = quads(&text, &spec, values, line, width / 4 * height.div_ceil(rows) * planes);
        kernel.count("ROWS", rows).count("SLICES", self.slices)
    }

    /// Adds `kernel`, with these planes as its `image`.
    pub fn run(self, plan: &mut Plan, kernel: Kernel, dtype: DType) -> Result<Temporary> {
        plan.temporary(self.image.spec().with_dtype(dtype), kernel.unrolled().bind("image", self.image))
    }
}

fn quads(text: &str, spec: &ImageSpec, values: Values, line: usize, count: usize) -> Kernel {
    let conversions = match values {
        Values::Floats => shader!("shared/floats.wgsl"),
        Values::Ranks => shader!("shared/ranks.wgsl"),
    };
    let dtype = spec.dtype();
    threads(&[text, shader!("shared/quads.wgsl"), conversions].concat(), count)
        .count("LINE_QUADS", line.div_ceil(4))
        .count("RANK_BITS", if dtype.is_float() { 32 } else { 8 * dtype.size().min(4) })
        .flag("IS_FLOAT", dtype.is_float())
        .flag("IS_SIGNED", dtype.is_signed_integer())
}

//! Samples an image at positions that are an affine function of the output's.

use crate::frame::PixelMap;
use crate::gpu::Schedule;
use crate::nodes::toolkit::Border;
use crate::nodes::wgsl;
use crate::{
    DType, Error, FilterPorts, Image, ImageSpec, Input, Kernel, Labels, Plan, Result, Wgsl, choices,
};

choices! {
    /// How a value between pixels is found. Labels always take the nearest.
    pub enum Interpolation {
        /// The nearest pixel, exactly.
        Nearest,
        /// A blend of the two nearest pixels along each axis.
        Linear,
        /// From the four nearest along each axis, by the Catmull-Rom spline. It may overshoot.
        Cubic,
        /// The mean of the area that the new pixel covers, which is best for shrinking.
        Area,
    }
}

/// Positions are computed in f32, which beyond this is coarser than a hundredth of a pixel.
const MAX_SIDE: usize = 1 << 16;
/// Keeps a thread's loops short.
const MAX_AREA_STEP: f64 = 4096.0;

/// For each of the source's axes, the factors of the output's x, y and z, and then a constant.
pub(in crate::nodes) type Matrix = [[f64; 4]; 3];

/// A kernel that copies the pixel at `fn picked(at)` of `positions`. That may lie beyond the edge.
pub(super) fn picking(input: Input<Image>, positions: Wgsl, border: Border) -> Kernel {
    let kernel = if border.is_constant() {
        Kernel::pixel(wgsl!("geometry/pick_or_fill.wgsl").with_module("positions", positions))
    } else {
        Kernel::remap(wgsl!("geometry/pick.wgsl").with_module("positions", positions))
    };
    border.apply(kernel).bind("image", input)
}

pub(in crate::nodes) fn kernel(
    plan: &Plan,
    input: Input<Image>,
    output: &ImageSpec,
    matrix: Matrix,
    interpolation: Interpolation,
    border: Border,
) -> Result<Kernel> {
    let spec = plan.spec(input)?;
    check_sides(&spec, output)?;
    let interpolating = |taps: usize| {
        let stays_in_slices = matrix[2] == [0.0, 0.0, 1.0, 0.0];
        let wgsl = wgsl!("geometry/interpolate.wgsl").with_module("mapped", wgsl!("geometry/mapped.wgsl"));
        border
            .apply(Kernel::pixel(wgsl))
            .count("TAPS", taps)
            .count("SLICE_TAPS", if stays_in_slices { 0 } else { taps })
            .unrolled()
            .bind("image", input)
    };
    let kernel = match if plan.carries::<Labels>(input) { Interpolation::Nearest } else { interpolation } {
        Interpolation::Nearest => picking(input, wgsl!("geometry/mapped.wgsl"), border),
        Interpolation::Linear => interpolating(2),
        Interpolation::Cubic => interpolating(4),
        Interpolation::Area => {
            return Err(Error::parameter(
                "interpolation",
                "area",
                "nearest, linear or cubic; area is for `resize` and `resample`",
            ));
        }
    };
    Ok(kernel.parameters("m", matrix.as_flattened().iter().map(|&factor| factor as f32)))
}

/// The spec of a picture that `matrix` mirrors or turns. Without `keeps_place`, the content moves in space,
/// on a grid whose first pixel is at `first` of the input's.
pub(super) fn turned(
    spec: &ImageSpec,
    extent: [usize; 3],
    matrix: Matrix,
    keeps_place: bool,
    first: [f64; 3],
) -> ImageSpec {
    match keeps_place {
        true => spec.turned(extent, &PixelMap::new(matrix)),
        false => spec.mapped(extent, &PixelMap::grid(first, [1.0; 3])),
    }
}

fn check_sides(input: &ImageSpec, output: &ImageSpec) -> Result<()> {
    match [input, output].into_iter().find(|spec| spec.extent().iter().any(|&side| side > MAX_SIDE)) {
        Some(spec) => Err(Error::too_large(format!(
            "an image of {spec} has a side over {MAX_SIDE} pixels; crop it, or ask for a smaller one"
        ))),
        None => Ok(()),
    }
}

/// The matrix of a grid whose pixels are `steps` of the input's wide, and which starts at the same outer corner.
pub(in crate::nodes) fn scaling(steps: [f64; 3]) -> Matrix {
    PixelMap::grid(steps.map(|step| (step - 1.0) / 2.0), steps).rows()
}

/// Sends the image on a grid of this `extent`, whose pixels are `steps` of the input's wide and
/// which starts at the same outer corner.
pub(super) fn scale(
    plan: &mut Plan,
    ports: FilterPorts<Image>,
    extent: [usize; 3],
    steps: [f64; 3],
    interpolation: Interpolation,
) -> Result<()> {
    let (mut image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
    let output = spec.mapped(extent, &PixelMap::new(scaling(steps)));
    if interpolation != Interpolation::Area || plan.carries::<Labels>(ports.input) {
        let kernel = kernel(plan, ports.input, &output, scaling(steps), interpolation, Border::Repeat)?;
        return plan.compute(ports.output, output, kernel);
    }
    check_sides(&spec, &output)?;
    if steps.iter().any(|&step| step > MAX_AREA_STEP) {
        return Err(Error::too_large(format!(
            "`area` shrinks at most {MAX_AREA_STEP} times at once; do it in two steps"
        )));
    }
    for axis in 0..spec.axes() {
        let mut so_far = image.spec().extent();
        so_far[axis] = extent[axis];
        let (is_last, area) = (axis + 1 == spec.axes(), wgsl!("geometry/area.wgsl"));
        let made = if is_last { output } else { spec.with_extent(so_far).with_dtype(DType::F32) };
        let kernel = match Schedule::current()? {
            Schedule::ManyThreads if !is_last => {
                Kernel::threads(wgsl!("geometry/area_singly.wgsl").with_module("area", area), made.pixels())
            }
            _ => Kernel::pixel(area),
        };
        let kernel = kernel.count("AXIS", axis).parameter("step", steps[axis] as f32);
        image = plan.temporary(made, kernel.bind("image", image))?;
    }
    plan.send(ports.output, image)
}

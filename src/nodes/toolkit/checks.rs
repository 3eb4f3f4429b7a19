//! Refusals that several nodes make while they are planned.

use crate::graph::Temporary;
use crate::{DType, Error, ImageSpec, Input, Plan, Result};

/// Refuses 64-bit images, for nodes that promise exact values and work in 32 bits.
pub fn narrow<K>(plan: &Plan, input: Input<K>) -> Result<()> {
    if plan.spec(input)?.dtype().size() == 8 {
        return Err(plan
            .mismatch(input, "elements of at most 32 bits (put `cast:to=f32` or `cast:to=i32` before it)"));
    }
    Ok(())
}

/// The images at `input` in at most 32 bits, for nodes that compare values.
///
/// `f64` is rounded to `f32`, so the graph refuses a frame whose values that would lose.
pub fn narrowed<K>(plan: &mut Plan, input: Input<K>) -> Result<Temporary> {
    let image = plan.image(input)?;
    match image.spec().dtype() {
        DType::F64 => plan.converted(image, DType::F32),
        _ => narrow(plan, input).map(|()| image),
    }
}

/// Refuses an input that is no volume.
pub fn volume<K>(plan: &Plan, input: Input<K>) -> Result<()> {
    if plan.spec(input)?.depth().is_none() {
        return Err(plan.mismatch(input, "a volume (`--volume` reads frames as one)"));
    }
    Ok(())
}

/// Refuses an input with several channels.
pub fn one_channel<K>(plan: &Plan, input: Input<K>) -> Result<()> {
    if plan.spec(input)?.channels() != 1 {
        return Err(plan.mismatch(input, "one channel (put `gray` or `channel` before it)"));
    }
    Ok(())
}

/// Refuses an input that is a volume.
pub fn flat<K>(plan: &Plan, input: Input<K>) -> Result<()> {
    if plan.spec(input)?.depth().is_some() {
        return Err(plan.mismatch(input, "a 2D image (put `slice` before it)"));
    }
    Ok(())
}

/// Refuses an input whose pixels do not pair up with those of `like`.
pub fn same_size<K>(plan: &Plan, input: Input<K>, like: &ImageSpec) -> Result<()> {
    if plan.spec(input)?.extent() != like.extent() {
        return Err(plan.mismatch(
            input,
            format!("the size of the node's other input, {like} (put `resize` before it)"),
        ));
    }
    Ok(())
}

/// Checks the parameter `name`, whose range depends on the image, and gives its value.
pub fn within(
    name: &str,
    value: u32,
    range: std::ops::RangeInclusive<usize>,
    image: &ImageSpec,
) -> Result<usize> {
    if !range.contains(&(value as usize)) {
        let (least, most) = range.into_inner();
        return Err(Error::parameter(
            name,
            value,
            format!("a whole number from {least} to {most}, as the image is {image}"),
        ));
    }
    Ok(value as usize)
}

/// The pixel that the parameters `x`, `y` and `z` name; the middle where they are unset.
pub fn pixel(at: [Option<u32>; 3], image: &ImageSpec) -> Result<[usize; 3]> {
    let along = |axis: usize| {
        let length = image.extent()[axis];
        at[axis].map_or(Ok(length / 2), |at| {
            within(["x", "y", "z"][axis], at, 0..=length.saturating_sub(1), image)
        })
    };
    Ok([along(0)?, along(1)?, along(2)?])
}

/// The extent of the box that the parameters `x`, `y`, `z`, `width`, `height` and `depth` name.
/// An unset length reaches to the edge.
pub fn region(first: [u32; 3], lengths: [Option<u32>; 3], image: &ImageSpec) -> Result<[usize; 3]> {
    let first = pixel(first.map(Some), image)?;
    let along = |axis: usize| {
        let room = image.extent()[axis] - first[axis];
        lengths[axis]
            .map_or(Ok(room), |length| within(["width", "height", "depth"][axis], length, 1..=room, image))
    };
    Ok([along(0)?, along(1)?, along(2)?])
}

//! Statistics of the types that `f32` cannot hold. The host computes them, as many devices have no `f64`.

use crate::array::Element;
use crate::graph::Temporary;
use crate::nodes::wgsl;
use crate::{DType, Image, Kernel, Plan, Result};

/// The count, and the mean, standard deviation and extremes.
pub(super) type Summary = (f64, [f64; 4]);

/// Copies the box that starts at `first` out of `image`, into the type `dtype`.
pub(super) fn region(
    plan: &mut Plan,
    image: Temporary,
    first: [u32; 3],
    extent: [usize; 3],
    dtype: DType,
) -> Result<Temporary> {
    if extent == image.spec().extent() {
        return plan.converted(image, dtype);
    }
    let kernel =
        Kernel::remap(wgsl!("measurement/region.wgsl")).parameters("first", first).bind("image", image);
    plan.temporary(image.spec().with_extent(extent).with_dtype(dtype), kernel)
}

/// Summarizes one channel of `image`, where `mask` is not 0. The mask is of `f32`.
pub(super) fn summary(image: &Image, mask: Option<&Image>, channel: usize) -> Result<Summary> {
    match image.spec().dtype() {
        DType::U32 => of_integers::<u32>(image, mask, channel),
        DType::I32 => of_integers::<i32>(image, mask, channel),
        DType::U64 => of_integers::<u64>(image, mask, channel),
        DType::I64 => of_integers::<i64>(image, mask, channel),
        _ => {
            let mut values = picked::<f64>(image, mask, channel)?;
            values.retain(|value| value.is_finite());
            let least = values.iter().copied().fold(f64::MAX, f64::min);
            let most = values.iter().copied().fold(f64::MIN, f64::max);
            let near_mean: f64 = values.iter().map(|value| value / values.len() as f64).sum();
            Ok(around(near_mean, values.iter().map(|value| value - near_mean), [least, most]))
        }
    }
}

fn picked<T: Element>(image: &Image, mask: Option<&Image>, channel: usize) -> Result<Vec<T>> {
    let (values, mask) = (image.read::<T>()?, mask.map(Image::read::<f32>).transpose()?);
    let pixels = values.iter().skip(channel).step_by(image.spec().channels()).enumerate();
    Ok(pixels
        .filter(|(at, _)| mask.as_ref().is_none_or(|mask| mask[*at] != 0.0))
        .map(|(_, value)| *value)
        .collect())
}

fn of_integers<T: Element + Into<i128>>(
    image: &Image,
    mask: Option<&Image>,
    channel: usize,
) -> Result<Summary> {
    let values = picked::<T>(image, mask, channel)?;
    let values = || values.iter().map(|&value| -> i128 { value.into() });
    let ends = [values().min(), values().max()].map(Option::unwrap_or_default);
    let near_mean = values().sum::<i128>() / values().len().max(1) as i128;
    Ok(around(near_mean as f64, values().map(|value| (value - near_mean) as f64), ends.map(|end| end as f64)))
}

/// The summary of values that lie at these `distances` from `middle`.
fn around(
    middle: f64,
    distances: impl ExactSizeIterator<Item = f64> + Clone,
    [least, most]: [f64; 2],
) -> Summary {
    let count = distances.len() as f64;
    // Counted in a power of two near the farthest, neither sums nor squares leave the range of f64.
    let farthest = distances.clone().map(f64::abs).fold(f64::MIN_POSITIVE, f64::max);
    let unit = (farthest.log2().floor() - 1.0).exp2();
    let shares = distances.map(|distance| distance / unit);
    let mean = shares.clone().sum::<f64>() / count;
    let variance = shares.map(|share| (share - mean).powi(2)).sum::<f64>() / count;
    (count, [middle + mean * unit, variance.sqrt() * unit, least, most])
}

//! Joins a few tensors in one dispatch, where the array library takes one for each.
//!
//! What makes each of them, such as a U-Net's enlarging, is fused into it.

use super::shader;
use crate::array::{Array, DType, Handling, checked_size};
use crate::gpu::Schedule;
use crate::kernel::Reach;
use crate::{Kernel, Result};

/// Every device lets a kernel read so many buffers.
const MAX_PARTS: usize = 6;
/// A GPU copies a smaller result element by element, to have enough threads.
const MIN_QUADS: usize = 1 << 16;

/// It gives `None` for parts that it does not suit, or that do not fit each other.
pub(in crate::network) fn joined(parts: &[&Array], axis: usize) -> Result<Option<Array>> {
    let Some(first) = parts.first().map(|first| first.shape()) else { return Ok(None) };
    let suits = |part: &&Array| {
        let is_alike = |other: usize| other == axis || part.shape()[other] == first[other];
        part.dtype() == DType::F32
            && part.size() > 0
            && part.ndim() == first.len()
            && (0..first.len()).all(is_alike)
    };
    if !(2..=MAX_PARTS).contains(&parts.len())
        || !parts.iter().all(suits)
        || !parts.iter().any(|part| part.is_traced())
    {
        return Ok(None);
    }
    let mut shape = first.to_vec();
    shape[axis] = parts.iter().fold(0, |sum, part| part.shape()[axis].saturating_add(sum));
    let (size, rows) = (checked_size(&shape)?, shape[..axis].iter().product::<usize>());
    let has_quads = parts.iter().all(|part| (part.size() / rows).is_multiple_of(4));
    let is_by_quads = has_quads && size / 4 >= Schedule::current()?.choose(MIN_QUADS, 0);
    let (unit, suffix, value) = if is_by_quads { (4, "4", "array<f32, 4>") } else { (1, "", "f32") };

    let (mut imports, mut branches) = (String::new(), String::new());
    for part in 0..parts.len() {
        let (load, length) = (format!("get{suffix}_part{part}"), format!("params.length{part}"));
        let found = format!("return {load}(row * {length} + left);");
        imports += &format!("import package::inputs::{load};\n");
        branches += &if part + 1 < parts.len() {
            format!("if left < {length} {{ {found} }} left -= {length};\n")
        } else {
            found
        };
    }
    let part_at =
        format!("{imports}fn part_at(row: u32, place: u32) -> {value} {{ var left = place;\n{branches} }}");
    let wgsl = shader!("join.wgsl").define("PUT", format!("put{suffix}")).with_module("parts", part_at);
    let mut kernel = Kernel::threads(wgsl, size / unit).divisor("row", size / rows / unit);
    for (number, &part) in parts.iter().enumerate() {
        kernel = kernel.size(&format!("length{number}"), part.size() / rows / unit).bind_with(
            &format!("part{number}"),
            part,
            Reach::Once,
        );
    }
    kernel.launch("joining", Handling::Values, &shape, DType::F32).map(Some)
}

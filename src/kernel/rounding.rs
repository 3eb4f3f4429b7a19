//! Checks, on the device and for each frame, that a wide image loses nothing that matters by becoming `f32`.
//!
//! Each function gives a chain of calls, of which the first reads the image and each other the one before it.

use super::builder::{Argument, Kernel};
use super::dtype::DType;
use super::fusion::Call;
use super::grid::{WORKGROUP_SIZE, grid};
use super::layout::Layout;
use crate::gpu::Schedule;
use crate::{Result, include_wgsl};

fn row(length: usize, dtype: DType) -> Layout {
    Layout { extent: [length, 1, 1], channels: 1, dtype }
}

/// Finds the least and the greatest finite element of an image whose type has 32 or 64 bits.
pub(crate) fn extremes(image: Layout) -> Result<Vec<Call>> {
    let (dtype, words) = (image.dtype, image.dtype.size() / 4);
    let (mut calls, mut count) = (Vec::new(), image.pixels() * image.channels);
    // So many threads share a chunk, and each compares so many values.
    let (team, each) = Schedule::current()?.choose((256, 16), (1, 256));
    let workgroup = WORKGROUP_SIZE.max(team);
    loop {
        let chunks = count.div_ceil(team * each).max(1);
        let workgroups = grid(chunks.div_ceil(workgroup / team));
        let kernel = Kernel::compute(include_wgsl!("../../shaders/kernel/extremes.wgsl"), workgroups)
            .unzeroed()
            .constant("CHUNK", (team * each) as u32)
            .constant("TEAM", team as u32)
            .constant("WORKGROUP", workgroup as u32)
            .constant("GROUPS_PER_ROW", workgroups[0])
            .constant("WORDS", words as u32)
            .flag("IS_FLOAT", dtype.is_float())
            .flag("IS_SIGNED", dtype.kind() != 'u')
            .bind_stored("words", Argument::new(()));
        let [given, made] = [count, 2 * chunks].map(|count| row(count * words, DType::U32));
        calls.push(kernel.into_sized_call(vec![given], made)?);
        if chunks == 1 {
            return Ok(calls);
        }
        count = 2 * chunks;
    }
}

/// Reports a fault of the node with this index if `f32` cannot stand in for the image's values.
///
/// With `keeps_type` the node's result is wide too, so that it promises more digits.
pub(crate) fn rounding_check(image: Layout, keeps_type: bool, node: usize) -> Result<Vec<Call>> {
    let wgsl = include_wgsl!("../../shaders/kernel/rounding.wgsl")
        .define("TYPE", image.dtype.name())
        .define("ELEMENT", if image.dtype.size() == 8 { "[0]" } else { "" });
    let kernel = Kernel::threads(wgsl, 1)
        .constant("NODE", node as u32)
        .flag("IS_FLOAT", image.dtype.is_float())
        .flag("KEEPS_TYPE", keeps_type)
        .bind_stored("ends", Argument::new(()));
    let mut calls = extremes(image)?;
    calls.push(kernel.into_sized_call(vec![row(2, image.dtype)], row(1, DType::U32))?);
    Ok(calls)
}

impl Call {
    /// The layouts of its inputs.
    pub fn layouts(&self) -> impl Iterator<Item = Layout> {
        self.piece.shader.inputs.iter().map(|(_, layout)| *layout)
    }

    /// The inputs of a wide type that its code takes as floats, each with its index.
    pub fn rounded_inputs(&self) -> impl Iterator<Item = (usize, Layout)> {
        self.layouts()
            .enumerate()
            .filter(|(input, layout)| layout.dtype.is_wide() && self.piece.takes_floats(*input))
    }

    /// Whether it only copies pixels, perhaps into another type.
    pub fn is_copy(&self) -> bool {
        self.piece.is_copy()
    }
}

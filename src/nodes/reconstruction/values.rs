//! What a volume holds, which decides the modules that its shaders get.

use crate::nodes::wgsl;
use crate::{DType, Kernel, Wgsl};

#[derive(Clone, Copy, PartialEq)]
pub struct Values {
    pub dtype: DType,
    pub are_labels: bool,
    pub is_like_plus: bool,
}

impl Values {
    /// The module that blends values by weight. Labels vote instead.
    pub fn blending(&self) -> Wgsl {
        if self.are_labels { wgsl!("reconstruction/vote.wgsl") } else { wgsl!("reconstruction/mean.wgsl") }
    }

    /// Gives a kernel the module `voxel`, the constants that all modules share, and this module as `tally`.
    pub fn with_tally(&self, kernel: Kernel, tally: Wgsl) -> Kernel {
        let value = match self.are_labels {
            true if self.dtype.is_signed_integer() => "i32",
            true => "u32",
            false => "f32",
        };
        let is_like_plus = self.is_like_plus && !self.are_labels;
        kernel
            .map_wgsl(|wgsl| {
                let wgsl = wgsl.with_module("voxel", wgsl!("reconstruction/voxel.wgsl"));
                wgsl.with_module("tally", tally).define("VALUE", value)
            })
            .flag("ARE_LABELS", self.are_labels)
            .flag("IS_LIKE_PLUS", is_like_plus)
            .flag("ROUNDS_LIKE_PLUS", is_like_plus && !self.dtype.is_float())
    }
}

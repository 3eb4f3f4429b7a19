use crate::nodes::wgsl;
use crate::{Kernel, Wgsl, choices};

choices! {
    /// How two pieces of image are compared.
    pub enum Metric {
        /// The sum of absolute differences.
        Sad,
        /// The sum of squared differences.
        Ssd,
        /// Normalized cross-correlation about the means, which ignores gain and offset.
        Ncc,
    }
}

impl Metric {
    /// The kernel that `form` makes of a shader which imports from `motion/similarity.wgsl`.
    pub(super) fn kernel(self, form: impl FnOnce(Wgsl) -> Kernel, wgsl: Wgsl) -> Kernel {
        form(wgsl.with_module("similarity", wgsl!("motion/similarity.wgsl")))
            .flag("IS_SAD", self == Self::Sad)
            .flag("IS_NCC", self == Self::Ncc)
    }
}

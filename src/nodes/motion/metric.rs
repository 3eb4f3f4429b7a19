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
    /// The kernel that `form` makes of a shader which imports from `similarity`, `best_match` or `refinement`.
    pub(super) fn kernel(self, form: impl FnOnce(Wgsl) -> Kernel, wgsl: Wgsl) -> Kernel {
        let wgsl = wgsl
            .with_module("similarity", wgsl!("motion/similarity.wgsl"))
            .with_module("best_match", wgsl!("motion/best_match.wgsl"))
            .with_module("refinement", wgsl!("motion/refinement.wgsl"));
        form(wgsl).flag("IS_SAD", self == Self::Sad).flag("IS_NCC", self == Self::Ncc)
    }
}

use crate::Kernel;
use crate::nodes::shader;
use crate::nodes::shared::{choices, kernels};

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
    /// A kernel of `count` threads, which may use the names of `motion/similarity.wgsl`.
    pub(super) fn kernel(self, text: &str, count: usize) -> Kernel {
        kernels::threads(&[text, shader!("motion/similarity.wgsl")].concat(), count)
            .flag("IS_SAD", self == Self::Sad)
            .flag("IS_NCC", self == Self::Ncc)
    }
}

use crate::Kernel;
use crate::nodes::shader;
use crate::nodes::shared::choices;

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
    /// The kernel that `form` makes of `text`, which may use the names of `motion/similarity.wgsl`.
    pub(super) fn kernel(self, form: impl FnOnce(&str) -> Kernel, text: &str) -> Kernel {
        form(&[text, shader!("motion/similarity.wgsl"), shader!("shared/cubic.wgsl")].concat())
            .flag("IS_SAD", self == Self::Sad)
            .flag("IS_NCC", self == Self::Ncc)
    }
}

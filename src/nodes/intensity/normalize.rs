use crate::frame::{Quantity, ValueRange};
use crate::nodes::toolkit::{kernels, moments};
use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Rescales each frame by its own values.
    ///
    /// The least value becomes black and the greatest white: 0 and 1 for floats. All channels are scaled
    /// alike. NaN and infinities do not count, and a flat frame becomes black, or 0 as a z-score.
    ///
    /// ```
    /// use cineflow::{DType, Normalize};
    ///
    /// let zero_to_one = Normalize::default();
    /// let full_contrast = Normalize::default().to(DType::U8);
    /// ```
    #[step("normalize", example = "clip:max=140 normalize")]
    pub struct Normalize {
        /// The result's type.
        pub to: DType = DType::F32,
        /// Give a mean of 0 and a standard deviation of 1 instead.
        pub z_score: bool = false,
    }
}

impl Process for Normalize {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let summary = moments::of_frame(plan, image)?;
        let kernel = Kernel::pixel(wgsl!("intensity/normalize.wgsl"))
            .flag("IS_Z_SCORE", self.z_score)
            .bind("value", image)
            .bind("summary", summary);
        let output = match (spec.with_dtype(self.to), spec.quantity()) {
            (output, _) if self.z_score => output.with_new_values(),
            // These start at about 0, so they are only scaled.
            (output, kept @ (Quantity::Amplitude | Quantity::Power)) if self.to.is_float() => {
                output.with_shades().with_quantity(kept)
            }
            (output, _) => output.with_shades(),
        };
        plan.compute(ports.output, output, kernels::with_range(kernel, ValueRange::of_type(self.to)))
    }
}

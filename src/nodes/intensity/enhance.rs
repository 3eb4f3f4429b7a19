use crate::nodes::toolkit::checks;
use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Gives an ultrasound image a scanner's look: an S-curve, and a faint blue tint.
    ///
    /// With `x` from -1 at black to 1 at white, the curve is `1.2 x / (0.8 + 0.4 |x|)`. The result is u8. In
    /// color, green is 1 lower and blue 4 higher, and black stays black. It equals FAST's
    /// `UltrasoundImageEnhancement`.
    ///
    /// ```
    /// let gray = cineflow::Enhance::default().reject(30.0).color(false);
    /// ```
    #[step("enhance", example = "enhance")]
    pub struct Enhance {
        /// Values under this become black, on a scale of 0 to 255.
        pub reject: f64 = 40.0 => range(0.0, 255.0),
        /// Give tinted RGB, not gray.
        pub color: bool = true,
    }
}

impl Process for Enhance {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::one_channel(plan, ports.input)?;
        let spec = plan.spec(ports.input)?;
        let range = plan.clipping_range(ports.input)?;
        let tint = if self.color { "vec3(0.0, -1.0, 4.0)" } else { "0.0" };
        let kernel = Kernel::pixel(wgsl!("intensity/enhance.wgsl").define("TINT", tint))
            .parameter("reject", self.reject as f32)
            .parameter("black", range.min() as f32)
            .parameter("scale", (255.0 / range.width()) as f32)
            .bind("value", ports.input);
        let output = spec.with_dtype(DType::U8).with_channels(if self.color { 3 } else { 1 }).with_shades();
        plan.compute(ports.output, output, kernel)
    }
}

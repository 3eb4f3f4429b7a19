use crate::nodes::toolkit::{checks, kernels};
use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Swaps black and white.
    ///
    /// An integer is mirrored exactly within its type's range, and a float becomes `1 − v`. A fourth channel
    /// is alpha, and is kept.
    ///
    /// ```
    /// let negative = cineflow::Invert::default();
    /// let of_twelve_bits = cineflow::Invert::default().max(4095.0);
    /// ```
    #[step("invert", example = "invert")]
    pub struct Invert {
        /// The value of white, so that the result is `max − v`.
        pub max: f64 => range(-1e30, 1e30),
    }
}

impl Process for Invert {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let (black, white) = spec.dtype().display_range();
        let is_exact = self.max.is_none() && spec.dtype().is_integer();
        if is_exact {
            checks::narrow(plan, ports.input)?;
        }
        let kernel = Kernel::pixel(kernels::with_pixels(wgsl!("intensity/invert.wgsl"), &spec));
        let kernel = match self.max.unwrap_or(black + white) {
            sum if !is_exact => kernel.parameter("sum", sum as f32),
            sum if sum < 0.0 => kernel.parameter("sum", sum as i32),
            sum => kernel.parameter("sum", sum as u32),
        };
        let image = plan.image(ports.input)?;
        let image = if is_exact { image } else { plan.converted(image, DType::F32)? };
        plan.compute(ports.output, spec, kernel.bind("value", image))
    }
}

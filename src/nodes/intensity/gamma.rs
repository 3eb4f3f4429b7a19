use crate::nodes::toolkit::kernels;
use crate::nodes::wgsl;
use crate::{Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Raises brightness to a power.
    ///
    /// With values from 0 at black to 1 at white, `v` becomes `v^gamma`. A negative float keeps its sign. A
    /// fourth channel is alpha, and is kept.
    ///
    /// ```
    /// let brighter = cineflow::Gamma::new(0.5);
    /// ```
    #[step("gamma", example = "gamma:gamma=2")]
    pub struct Gamma {
        /// The power; under 1 it brightens.
        gamma: f64 = 1.0 => range(0.01, 100.0),
    }
}

impl Gamma {
    /// Applies a curve of this power.
    pub fn new(gamma: f64) -> Self {
        Self::default().gamma(gamma)
    }
}

impl Process for Gamma {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let kernel = Kernel::pixel(kernels::with_pixels(wgsl!("intensity/gamma.wgsl"), &spec))
            .parameter("gamma", self.gamma as f32)
            .bind("value", ports.input);
        let range = plan.range(ports.input)?;
        plan.compute(ports.output, spec.with_range(range), kernels::with_range(kernel, range))
    }
}

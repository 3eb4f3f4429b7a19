use crate::nodes::toolkit::{Border, Planes, Values, kernels, window};
use crate::nodes::wgsl;
use crate::{Description, FilterPorts, Image, Plan, Process, Result, node};
use std::f64::consts::LOG2_E;

/// No weight in the disk falls to zero, because a new hole would compile a new kernel.
const LEAST_NEARNESS: f64 = 1e-18;

node! {
    /// Blurs, but not across edges.
    ///
    /// A neighbor within a disk counts by a Gaussian of its distance, times a Gaussian of how much its value
    /// differs. Cost grows with the disk's area.
    ///
    /// ```
    /// let smooth = cineflow::Bilateral::new(2.0).sigma_value(40.0);
    /// ```
    #[step("bilateral", example = "bilateral:sigma=2,sigma-value=40")]
    pub struct Bilateral {
        /// The standard deviation in space.
        sigma: f64 = 2.0 => unit("pixels").range(0.1, 20.0),
        /// The standard deviation in value; else a tenth of the range from black to white.
        pub sigma_value: f64 => range(1e-15, 1e15),
        /// The disk's width; else it reaches 2 sigma.
        pub size: u32 => odd().unit("pixels").range(1.0, 81.0),
        /// What lies beyond the edge.
        pub border: Border = Border::Repeat,
    }
}

impl Bilateral {
    /// Smooths with a Gaussian of `sigma` pixels.
    pub fn new(sigma: f64) -> Self {
        Self::default().sigma(sigma)
    }
}

impl Process for Bilateral {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let radius = self.size.map_or((2.0 * self.sigma).ceil() as usize, |size| size as usize / 2);
        let sigma_value = match self.sigma_value {
            Some(given) => given,
            None => plan.range(ports.input)?.width() / 10.0,
        };
        let nearness = |offset @ [x, y, _]: [isize; 3]| {
            f64::from(window::is_within(offset, radius))
                * (-0.5 * (x * x + y * y) as f64 / self.sigma.powi(2)).exp().max(LEAST_NEARNESS)
        };
        let smooth = Planes::filter(plan, image, [radius, radius, 0], self.border, |plan, planes| {
            let extent = [2 * radius + 1, 2 * radius + 1, 1];
            let kernel =
                window::kernel(planes, wgsl!("filters/bilateral.wgsl"), Values::Floats, extent, nearness)?;
            planes.run(
                plan,
                kernels::with_falloff(kernel)?
                    .parameter("scale", ((0.5 * LOG2_E).sqrt() / sigma_value) as f32),
                spec.dtype(),
            )
        })?;
        plan.send(ports.output, smooth)
    }
}

use crate::nodes::toolkit::{Border, Planes, separable};
use crate::{Description, FilterPorts, Image, Plan, Process, Result, node};

node! {
    /// Blurs with a Gaussian.
    ///
    /// It works along every axis of an image or volume. The weights are sampled at whole pixels and
    /// sum to 1. Cost grows linearly with the size.
    ///
    /// ```
    /// let seven_by_seven = cineflow::Gaussian::new(1.5).size(7);
    /// ```
    #[step("gaussian", example = "gaussian:sigma=2")]
    pub struct Gaussian {
        /// The standard deviation.
        sigma: f64 = 1.0 => unit("pixels").range(0.01, 100.0),
        /// The window's width; else it reaches 3 sigma.
        pub size: u32 => odd().unit("pixels").range(1.0, 601.0),
        /// What lies beyond the edge.
        pub border: Border = Border::Repeat,
    }
}

impl Gaussian {
    /// Blurs with a standard deviation of `sigma` pixels.
    pub fn new(sigma: f64) -> Self {
        Self::default().sigma(sigma)
    }
}

impl Process for Gaussian {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let radius = self.size.map_or((3.0 * self.sigma).ceil() as usize, |size| size as usize / 2);
        let bell = separable::bell(self.sigma, radius);
        let blurred =
            Planes::filter(plan, image, separable::reach(radius, &spec), self.border, |plan, planes| {
                separable::filter(plan, planes, &vec![&bell[..]; spec.axes()], spec.dtype())
            })?;
        plan.send(ports.output, blurred)
    }
}

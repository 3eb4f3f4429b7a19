use crate::nodes::toolkit::{Border, Planes, separable};
use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Sharpens by unsharp masking.
    ///
    /// The result is `v + amount × (v − blurred)`, where the blur is that of `gaussian`.
    ///
    /// ```
    /// let crisp = cineflow::Sharpen::new(1.5).sigma(2.0);
    /// ```
    #[step("sharpen", example = "sharpen:amount=1.5,sigma=2")]
    pub struct Sharpen {
        /// How much of the detail is added.
        amount: f64 = 1.0 => range(0.0, 100.0),
        /// The size of the detail.
        pub sigma: f64 = 1.0 => unit("pixels").range(0.01, 100.0),
        /// What lies beyond the edge.
        pub border: Border = Border::Repeat,
    }
}

impl Sharpen {
    /// An `amount` of 1 doubles the detail.
    pub fn new(amount: f64) -> Self {
        Self::default().amount(amount)
    }
}

impl Process for Sharpen {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let radius = (3.0 * self.sigma).ceil() as usize;
        let bell = separable::bell(self.sigma, radius);
        let sharpened =
            Planes::filter(plan, image, separable::reach(radius, &spec), self.border, |plan, planes| {
                let blurred = separable::filter(plan, planes, &vec![&bell[..]; spec.axes()], DType::F32)?;
                let kernel =
                    Kernel::pixel(wgsl!("filters/sharpen.wgsl")).parameter("amount", self.amount as f32);
                planes.run(plan, kernel.bind("blurred", blurred), spec.dtype())
            })?;
        plan.send(ports.output, sharpened)
    }
}

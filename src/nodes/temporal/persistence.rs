use crate::nodes::shader;
use crate::nodes::shared::{Carried, kernels, node};
use crate::{Context, DType, Description, FilterPorts, Image, Kernel, Plan, Process, Result};

node! {
    /// Lets earlier frames fade, as a scanner's persistence does.
    ///
    /// The result is `weight × the last result + (1 − weight) × the frame`. It is kept as `f32` from frame to
    /// frame, so rounding does not build up. A pixel that is not finite is forgotten with its frame.
    ///
    /// ```
    /// let smooth = cineflow::Persistence::new(0.7);
    /// ```
    #[step("persistence", example = "persistence:weight=0.85")]
    pub struct Persistence {
        /// How much of the last result stays.
        weight: f64 = 0.5 => range(0.0, 0.99),
    }
    state {
        faded: Carried,
    }
}

impl Persistence {
    /// `weight` is from 0 to 0.99.
    pub fn new(weight: f64) -> Self {
        Self::default().weight(weight)
    }
}

impl Process for Persistence {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        plan.keep_quantity(ports.input)?;
        plan.declare(ports.output, plan.spec(ports.input)?)
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let image = context.input(ports.input)?.into_data();
        let (spec, weight) = (*image.spec(), self.weight as f32);
        let floats = spec.with_dtype(DType::F32);
        let mut faded = self.faded.advance(context, &floats, |context, before| {
            let kernel = Kernel::pixel(kernels::with_size_bits(shader!("temporal/persistence.wgsl"), &spec))
                .parameter("weight", weight);
            context.compute(floats, kernel.bind("now", &image).bind("before", before.unwrap_or(&image)))
        })?;
        if spec != floats {
            faded = context.compute(spec, Kernel::convert().bind("value", &faded))?;
        }
        context.send(ports.output, faded)
    }

    fn reset(&mut self) {
        self.faded = Carried::default();
    }

    fn history(&self) -> u64 {
        // By then, what is left of a frame is under a thousandth.
        1e-3f64.log(self.weight).ceil() as u64
    }
}

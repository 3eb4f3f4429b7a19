use crate::graph::State;
use crate::nodes::toolkit::kernels;
use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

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
}

impl Persistence {
    /// Gives the earlier frames this weight, from 0 to 0.99.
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
        let now = plan.image(ports.input)?;
        // After so many frames, what is left of one is under a thousandth.
        let lasts = 1e-3f64.log(self.weight).ceil() as u64;
        let first = plan.converted(now, DType::F32)?;
        let before = plan.state(State::new(first).lasting(lasts))?;
        let kernel = Kernel::pixel(kernels::with_pixels(wgsl!("temporal/persistence.wgsl"), &now.spec()))
            .parameter("weight", self.weight as f32);
        let faded = plan.temporary(before.spec(), kernel.bind("now", now).bind("before", before))?;
        plan.keep(before, faded)?;
        let result = plan.converted(faded, now.spec().dtype())?;
        plan.send(ports.output, result)
    }
}

use crate::gpu::Schedule;
use crate::nodes::toolkit::{Border, Planes, Values, kernels};
use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, Image, Plan, Process, Result, node};

/// A strip works out the conductances of one row more than it stores, so taller ones waste less.
const STRIP_ROWS: usize = 32;
/// This leaves a GPU 38,400 threads at 640×480.
const GPU_STRIP_ROWS: usize = 2;

node! {
    /// Speckle-reducing anisotropic diffusion, after Yu and Acton.
    ///
    /// Brightness flows between neighbors where the local contrast is no more than speckle's, so tissue
    /// evens out and edges stay. Nothing flows over the border, and the mean is kept. Speckle's contrast
    /// is taken to fall as `exp(-t / 6)` with the time `t`. Contrast is relative to the value above black,
    /// plus 1/255 of the range so that black has none. Cost grows with the iterations.
    ///
    /// ```
    /// let despeckle = cineflow::SpeckleDiffusion::new(20).speckle(0.4);
    /// ```
    #[step("srad", example = "srad:iterations=20")]
    pub struct SpeckleDiffusion {
        /// How many steps it takes.
        iterations: u32 = 10 => range(1.0, 200.0),
        /// The standard deviation of even tissue, divided by its mean.
        pub speckle: f64 = 0.3 => range(0.001, 10.0),
        /// The time of one step.
        pub step: f64 = 0.5 => range(0.001, 1.0),
    }
}

impl SpeckleDiffusion {
    /// Diffuses for this many steps.
    pub fn new(iterations: u32) -> Self {
        Self::default().iterations(iterations)
    }
}

impl Process for SpeckleDiffusion {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let range = plan.range(ports.input)?;
        let rows = Schedule::current()?.choose(GPU_STRIP_ROWS, STRIP_ROWS);
        let smooth = Planes::filter(plan, image, [0; 3], Border::Repeat, |plan, mut planes| {
            for iteration in 0..self.iterations {
                let speckle = self.speckle * (-f64::from(iteration) * self.step / 6.0).exp();
                let kernel = planes
                    .kernel(wgsl!("filters/speckle_diffusion.wgsl"), Values::Floats, rows, 12)
                    .count("WIDTH", spec.width())
                    .parameter("speckle", speckle.powi(2).max(1e-12) as f32)
                    .parameter("rate", self.step as f32 / 4.0);
                let dtype = if iteration + 1 == self.iterations { spec.dtype() } else { DType::F32 };
                planes.image = planes.run(plan, kernels::with_range(kernel, range), dtype)?;
            }
            Ok(planes.image)
        })?;
        plan.send(ports.output, smooth)
    }
}

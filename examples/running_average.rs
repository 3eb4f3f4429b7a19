//! A GPU node with state: a running average, which calms speckle.
//!
//! `cargo run --release --example running_average`

use cineflow::graph::State;
use cineflow::{DType, Description, FilterPorts, Image, Kernel, Node, Plan, Process, Result};

const SHADER: &str = "fn pixel(now: f32, before: f32) -> f32 { return mix(before, now, params.share); }";

cineflow::node! {
    /// Mixes each frame into the average of those before it.
    #[step("running-average")]
    pub struct RunningAverage {
        /// How much the newest frame counts.
        pub share: f64 = 0.25 => range(0.01, 1.0),
    }
}

impl Process for RunningAverage {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let now = plan.converted(plan.image(ports.input)?, DType::F32)?;
        let before = plan.state(State::new(now).lasting((8.0 / self.share) as u64))?;
        let kernel = Kernel::pixel(SHADER).parameter("share", self.share as f32);
        let average = plan.temporary(now.spec(), kernel.bind("now", now).bind("before", before))?;
        plan.keep(before, average)?;
        plan.compute(ports.output, plan.spec(ports.input)?, Kernel::convert().bind("value", average))
    }
}

fn main() -> Result<()> {
    let heart = cineflow::SimulatedHeart::new().looping();
    heart.then(RunningAverage::default()).then(cineflow::Window::new()).run().map(drop)
}

use super::fold::Fold;
use crate::nodes::shared::{History, node};
use crate::{Context, DType, Description, FilterPorts, Image, ImageSpec, Plan, Process, Result};

node! {
    /// Averages each pixel over the latest frames.
    ///
    /// The first frame stands in for those before it. Cost grows with the number of frames.
    ///
    /// ```
    /// let calm = cineflow::MovingAverage::new(8).weighted(true);
    /// ```
    #[step("moving-average", example = "moving-average:frames=8")]
    pub struct MovingAverage {
        /// How many frames count.
        frames: u32 = 5 => unit("frames").range(1.0, 256.0),
        /// Weigh the newest of `n` frames by `n`, the one before by `n − 1`, and so on.
        pub weighted: bool = false,
        /// The result's type; else the input's.
        pub to: DType,
    }
    state {
        history: History,
    }
}

impl MovingAverage {
    /// Over so many frames.
    pub fn new(frames: u32) -> Self {
        Self::default().frames(frames)
    }

    fn output(&self, input: &ImageSpec) -> ImageSpec {
        input.with_dtype(self.to.unwrap_or(input.dtype()))
    }
}

impl Process for MovingAverage {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        plan.keep_quantity(ports.input)?;
        plan.declare(ports.output, self.output(&plan.spec(ports.input)?))
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let (image, count) = (context.input(ports.input)?.into_data(), self.frames as usize);
        let spec = self.output(image.spec());
        self.history.push(context, image, count);
        let weight = |age: usize| if self.weighted { (count - age) as f32 } else { 1.0 };
        let frames = (0..count).map(|age| (self.history.before(age).clone(), weight(age))).collect();
        let mean = Fold::Mean.run(context, frames, spec)?;
        context.send(ports.output, mean)
    }

    fn reset(&mut self) {
        self.history = History::default();
    }

    fn history(&self) -> u64 {
        self.frames.saturating_sub(1).into()
    }
}

use super::fold::Fold;
use crate::{DType, Description, FilterPorts, Image, Plan, Process, Result, node};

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
}

impl MovingAverage {
    /// Averages this many frames.
    pub fn new(frames: u32) -> Self {
        Self::default().frames(frames)
    }
}

impl Process for MovingAverage {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (image, count) = (plan.image(ports.input)?, self.frames as usize);
        let weight = |age: usize| if self.weighted { (count - age) as f32 } else { 1.0 };
        let frames =
            (0..count).map(|age| Ok((plan.earlier(image, age)?, weight(age)))).collect::<Result<_>>()?;
        let spec = image.spec().with_dtype(self.to.unwrap_or(image.spec().dtype()));
        let mean = Fold::Mean.plan(plan, frames, spec)?;
        plan.send(ports.output, mean)
    }
}

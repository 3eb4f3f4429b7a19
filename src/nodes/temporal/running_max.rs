use super::fold::Fold;
use crate::nodes::shared::{Carried, History, also_for_labels, checks, node};
use crate::{Context, Description, FilterPorts, Image, Plan, Process, Result};

node! {
    /// Keeps each pixel's greatest value so far.
    ///
    /// Values are exact. Without `frames`, a seek starts it afresh.
    ///
    /// ```
    /// let peak_of_the_last_second = cineflow::RunningMax::default().frames(30);
    /// ```
    #[step("running-max", example = "running-max")]
    pub struct RunningMax {
        /// How many of the latest frames count; else all.
        pub frames: u32 => unit("frames").range(1.0, 256.0),
    }
    state {
        history: History,
        greatest: Carried,
    }
}

also_for_labels!(RunningMax);

impl Process for RunningMax {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        plan.keep_quantity(ports.input)?;
        checks::narrow(plan, ports.input)?;
        plan.declare(ports.output, plan.spec(ports.input)?)
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let image = context.input(ports.input)?.into_data();
        let spec = *image.spec();
        self.history.push(context, image, self.frames.unwrap_or(1) as usize);
        let greatest = self.greatest.advance(context, &spec, |context, before| {
            let frames = self.history.frames().chain(before.filter(|_| self.frames.is_none()));
            Fold::Greatest.run(context, frames.map(|frame| (frame.clone(), 1.0)).collect(), spec)
        })?;
        context.send(ports.output, greatest)
    }

    fn reset(&mut self) {
        (self.history, self.greatest) = Default::default();
    }

    fn history(&self) -> u64 {
        self.frames.unwrap_or(1).saturating_sub(1).into()
    }
}

use super::fold::Fold;
use crate::graph::State;
use crate::nodes::toolkit::{also_for_labels, checks};
use crate::{Description, FilterPorts, Image, Plan, Process, Result, node};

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
}

also_for_labels!(RunningMax);

impl Process for RunningMax {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::narrow(plan, ports.input)?;
        let now = plan.image(ports.input)?;
        let greatest = match self.frames {
            Some(frames) => {
                let frames = (0..frames as usize)
                    .map(|age| Ok((plan.earlier(now, age)?, 1.0)))
                    .collect::<Result<_>>()?;
                Fold::Greatest.plan(plan, frames, now.spec())?
            }
            None => {
                let before = plan.state(State::new(now))?;
                let greatest = Fold::Greatest.plan(plan, vec![(now, 1.0), (before, 1.0)], now.spec())?;
                plan.keep(before, greatest)?;
                greatest
            }
        };
        plan.send(ports.output, greatest)
    }
}

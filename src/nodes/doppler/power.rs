use super::slow_time::{self, SlowTime, flat, gathers};
use crate::frame::Quantity;
use crate::nodes::shared::node;
use crate::{BeamData, Context, FilterPorts, Image, Plan, Process, Result};

node! {
    /// Gives each pixel's mean power over an ensemble.
    ///
    /// After `wall-filter` that shows where there is flow, whatever its direction. The result is `f32`, for
    /// `log-compress`. Ensembles are gathered as by `doppler`.
    ///
    /// ```
    /// let power = cineflow::PowerDoppler::default().smooth(3);
    /// ```
    #[step("power-doppler", example = "demodulate beamform wall-filter power-doppler:smooth=3")]
    pub struct PowerDoppler {
        /// How many frames make a result; else 16, or those of a stack.
        pub ensemble: u32 => unit("frames").range(2.0, 1024.0),
        /// The side of a Hamming window over which the power is averaged.
        pub smooth: u32 = 1 => unit("pixels").range(1.0, 63.0).odd(),
        /// Frames from one result to the next; else a whole ensemble.
        pub step: u32 => unit("frames").range(1.0, 1024.0),
    }
    state {
        slow_time: SlowTime,
    }
}

impl Process for PowerDoppler {
    type Ports = FilterPorts<BeamData, Image>;

    gathers!();

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let stack = self.slow_time.plan(plan, ports.input, self.ensemble, self.step)?;
        plan.declare(ports.output, flat(&stack, Quantity::Power))
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let Some(stack) = self.slow_time.next(context, ports.input)? else { return Ok(()) };
        let moments = slow_time::moments(context, &stack, self.smooth)?;
        let power = slow_time::power(context, &moments)?;
        context.send(ports.output, power)
    }
}

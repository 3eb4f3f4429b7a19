use super::slow_time::{self, SlowTime, flat, gathers, nyquist_velocity};
use crate::frame::Quantity;
use crate::nodes::shader;
use crate::nodes::shared::node;
use crate::{BeamData, Context, Image, Input, Kernel, Output, Plan, Process, Result, ports};

ports! {
    /// The ports of [`Doppler`].
    #[non_exhaustive]
    pub struct DopplerPorts {
        /// Beamformed IQ.
        input: Input<BeamData>,
        /// The velocity.
        output: Output<Image>,
        /// The power, as [`PowerDoppler`](crate::PowerDoppler) gives it.
        power: Output<Image>,
    }
}

node! {
    /// Measures each pixel's velocity toward the probe, from the lag-one autocorrelation.
    ///
    /// The result is `f32` in m/s, with PyMUST's sign. It wraps around at a quarter wavelength for each frame.
    /// One result comes for each ensemble, at its last frame; the other frames count as skipped.
    ///
    /// ```
    /// let velocity = cineflow::Doppler::default().ensemble(32).smooth(5);
    /// ```
    #[step("doppler", example = "demodulate beamform wall-filter doppler:smooth=5")]
    pub struct Doppler {
        /// How many frames make a result; else 16, or those of a stack.
        pub ensemble: u32 => unit("frames").range(2.0, 1024.0),
        /// The side of a Hamming window over which the autocorrelation is averaged.
        pub smooth: u32 = 1 => unit("pixels").range(1.0, 63.0).odd(),
        /// Frames from one result to the next; else a whole ensemble.
        pub step: u32 => unit("frames").range(1.0, 1024.0),
    }
    state {
        slow_time: SlowTime,
        sends_power: bool,
    }
}

impl Process for Doppler {
    type Ports = DopplerPorts;

    gathers!();

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let stack = self.slow_time.plan(plan, ports.input, self.ensemble, self.step)?;
        nyquist_velocity(&stack)?;
        self.sends_power = plan.is_connected(ports.power);
        plan.declare(ports.power, flat(&stack, Quantity::Power))?;
        plan.declare(ports.output, flat(&stack, Quantity::Velocity))
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let Some(stack) = self.slow_time.next(context, ports.input)? else { return Ok(()) };
        let moments = slow_time::moments(context, &stack, self.smooth)?;
        if self.sends_power {
            let power = slow_time::power(context, &moments)?;
            context.send(ports.power, power)?;
        }
        let per_radian = nyquist_velocity(stack.spec())? / std::f64::consts::PI;
        let kernel = Kernel::pixel([shader!("doppler/velocity.wgsl"), shader!("shared/angle.wgsl")].concat())
            .parameter("per_radian", per_radian as f32);
        let velocity =
            context.compute(flat(stack.spec(), Quantity::Velocity), kernel.bind("moments", &moments))?;
        context.send(ports.output, velocity)
    }
}

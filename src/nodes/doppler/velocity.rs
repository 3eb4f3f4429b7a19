use super::slow_time::{self, flat, nyquist_velocity};
use crate::frame::Quantity;
use crate::nodes::wgsl;
use crate::{BeamData, Description, Image, Input, Kernel, Output, Plan, Process, Result, node, ports};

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
}

impl Process for Doppler {
    type Ports = DopplerPorts;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let stack = slow_time::ensemble(plan, slow_time::iq(plan, ports.input)?, self.ensemble, self.step)?;
        let per_radian = nyquist_velocity(&stack.spec())? / std::f64::consts::PI;
        let moments = slow_time::moments(plan, stack, self.smooth)?;
        let power = slow_time::power(plan, moments)?;
        plan.send(ports.power, power)?;
        let kernel = Kernel::pixel(wgsl!("doppler/velocity.wgsl")).parameter("per_radian", per_radian as f32);
        plan.compute(ports.output, flat(&stack.spec(), Quantity::Velocity), kernel.bind("moments", moments))
    }
}

use super::slow_time;
use crate::{BeamData, Description, FilterPorts, Image, Plan, Process, Result, node};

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
}

impl Process for PowerDoppler {
    type Ports = FilterPorts<BeamData, Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let stack = slow_time::ensemble(plan, slow_time::iq(plan, ports.input)?, self.ensemble, self.step)?;
        let moments = slow_time::moments(plan, stack, self.smooth)?;
        let power = slow_time::power(plan, moments)?;
        plan.send(ports.output, power)
    }
}

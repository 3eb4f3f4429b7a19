use crate::frame::Quantity;
use crate::graph::Argument;
use crate::nodes::toolkit::{checks, moments};
use crate::nodes::wgsl;
use crate::{Array, DType, Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Turns amplitude or power into decibels.
    ///
    /// The result is `f32`, with 0 dB at the reference and no less than −300.
    ///
    /// ```
    /// let steady = cineflow::LogCompress::default().reference(32768.0);
    /// ```
    #[step("log-compress", example = "demodulate beamform envelope log-compress")]
    pub struct LogCompress {
        /// The value of 0 dB; else each frame's greatest.
        pub reference: f64 => range(1e-30, 1e30),
        /// Take `10·log10`, not `20·log10`; else so if the step before sends power.
        pub power: bool,
    }
}

impl Process for LogCompress {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::one_channel(plan, ports.input)?;
        let (image, quantity) = (plan.image(ports.input)?, plan.spec(ports.input)?.quantity());
        if matches!(quantity, Quantity::Decibels | Quantity::Velocity) {
            return Err(plan.mismatch(ports.input, "amplitude or power, not decibels or velocity (put it right after `envelope` or `power-doppler`)"));
        }
        let per_decade = if self.power.unwrap_or(quantity == Quantity::Power) { 10.0 } else { 20.0 };
        let summary: Argument = match self.reference {
            Some(reference) => (&Array::from(vec![reference as f32; moments::SUMMARY])).into(),
            None => moments::of_frame(plan, image)?.into(),
        };
        let kernel = Kernel::pixel(wgsl!("ultrasound/log_compress.wgsl"))
            .parameter("per_octave", per_decade * std::f32::consts::LOG10_2)
            .bind("value", image)
            .bind("summary", summary);
        plan.compute(
            ports.output,
            image.spec().with_dtype(DType::F32).with_quantity(Quantity::Decibels),
            kernel,
        )
    }
}

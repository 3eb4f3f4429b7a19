use crate::frame::Quantity;
use crate::nodes::toolkit::checks;
use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Turns decibels into shades of gray.
    ///
    /// The result is u8: white from `−gain` dB up, and black from `range` below that.
    ///
    /// ```
    /// let contrasty = cineflow::DynamicRange::new(45.0).gain(6.0);
    /// ```
    #[step("dynamic-range", example = "demodulate beamform envelope log-compress dynamic-range:range=50")]
    pub struct DynamicRange {
        /// What is added first.
        pub gain: f64 = 0.0 => unit("dB").range(-300.0, 300.0),
        /// The span from black to white.
        range: f64 = 60.0 => unit("dB").range(1.0, 300.0),
    }
}

impl DynamicRange {
    /// Shows so many decibels.
    pub fn new(range: f64) -> Self {
        Self::default().range(range)
    }
}

impl Process for DynamicRange {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::one_channel(plan, ports.input)?;
        if matches!(
            plan.spec(ports.input)?.quantity(),
            Quantity::Amplitude | Quantity::Power | Quantity::Velocity
        ) {
            return Err(plan.mismatch(ports.input, "decibels (put `log-compress` before it)"));
        }
        let kernel = Kernel::pixel(wgsl!("ultrasound/dynamic_range.wgsl"))
            .parameter("gain", self.gain as f32)
            .parameter("range", self.range as f32);
        plan.compute(
            ports.output,
            plan.spec(ports.input)?.with_dtype(DType::U8).with_shades(),
            kernel.bind("decibels", ports.input),
        )
    }
}

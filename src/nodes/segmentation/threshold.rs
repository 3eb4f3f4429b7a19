use crate::nodes::toolkit::bounds;
use crate::nodes::toolkit::checks;
use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, Image, Kernel, Labels, Plan, Process, Result, node};

node! {
    /// Labels the pixels of one channel: 1 within a range, and 0 elsewhere.
    ///
    /// The bounds are included and compared exactly. NaN gets 0.
    ///
    /// ```
    /// let bright = cineflow::Threshold::at_least(100.0);
    /// ```
    #[step("threshold", example = "threshold:min=120")]
    pub struct Threshold {
        /// The least value that is labeled.
        min: f64,
        /// The greatest value that is labeled.
        max: f64,
    }
}

impl Threshold {
    /// Labels the values within these bounds. `None` leaves that side open.
    pub fn new(min: impl Into<Option<f64>>, max: impl Into<Option<f64>>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// Labels `min` and above.
    pub fn at_least(min: f64) -> Self {
        Self::new(min, None)
    }
}

impl Process for Threshold {
    type Ports = FilterPorts<Image, Labels>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::one_channel(plan, ports.input)?;
        let spec = plan.spec(ports.input)?;
        let kernel = match spec.dtype().size() {
            8 => Kernel::exact(wgsl!("segmentation/threshold_exact.wgsl"), &["value"]),
            _ => Kernel::pixel(wgsl!("segmentation/threshold.wgsl")),
        };
        let kernel = kernel.bind("value", ports.input);
        plan.compute(
            ports.output,
            spec.with_dtype(DType::U8),
            bounds::pass(kernel, self.min, self.max, spec.dtype())?,
        )
    }
}

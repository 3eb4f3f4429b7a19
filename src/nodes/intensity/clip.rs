use crate::nodes::toolkit::bounds;
use crate::nodes::toolkit::{checks, kernels};
use crate::nodes::wgsl;
use crate::{Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Limits each value to a range.
    ///
    /// The type is kept, and NaN stays NaN. For an integer image, the bounds move inward to whole numbers.
    ///
    /// ```
    /// let clip = cineflow::Clip::new(20.0, 200.0);
    /// let at_most_200 = cineflow::Clip::new(None, 200.0);
    /// ```
    #[step("clip", example = "clip:min=60,max=160")]
    pub struct Clip {
        /// Lower values become this.
        min: f64,
        /// Higher values become this.
        max: f64,
    }
}

impl Clip {
    /// Clips to these bounds. `None` leaves that side open.
    pub fn new(min: impl Into<Option<f64>>, max: impl Into<Option<f64>>) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

impl Process for Clip {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::narrow(plan, ports.input)?;
        let spec = plan.spec(ports.input)?;
        if let (Some(min), Some(max)) = (self.min, self.max)
            && spec.dtype().is_integer()
            && min <= max
            && min.ceil() > max.floor()
        {
            return Err(plan.mismatch(
                ports.input,
                format!("floats, as no whole number lies from {min} to {max} (add `cast:to=f32`)"),
            ));
        }
        let kernel = Kernel::pixel(kernels::with_pixels(wgsl!("intensity/clip.wgsl"), &spec))
            .bind("value", ports.input);
        plan.compute(ports.output, spec, bounds::pass(kernel, self.min, self.max, spec.dtype())?)
    }
}

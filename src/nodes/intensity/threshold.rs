use super::bounds::Bounds;
use crate::nodes::{narrow_spec, require_one_channel, shader};
use crate::{DType, Description, FilterPorts, Image, Kernel, Labels, Parameter, Plan, Process, Result};

/// Labels the pixels of one channel: 1 within a range, bounds included, and 0 elsewhere or for NaN.
///
/// ```
/// let bright = cineflow::Threshold::at_least(100.0);
/// ```
pub struct Threshold(Bounds);

impl Threshold {
    /// `None` leaves that side open.
    pub fn new(min: impl Into<Option<f64>>, max: impl Into<Option<f64>>) -> Self {
        Self(Bounds { min: min.into(), max: max.into() })
    }

    /// Labels `min` and above.
    pub fn at_least(min: f64) -> Self {
        Self::new(min, None)
    }
}

impl Process for Threshold {
    type Ports = FilterPorts<Image, Labels>;

    fn describe(&self) -> Description<Self> {
        Description::new("threshold", "Labels pixels 1 within a range, bounds included, and 0 elsewhere")
            .parameter(Parameter::new("min", "The least value that is labeled", |node: &mut Self| {
                &mut node.0.min
            }))
            .parameter(Parameter::new("max", "The greatest value that is labeled", |node: &mut Self| {
                &mut node.0.max
            }))
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = narrow_spec(plan, ports.input)?;
        require_one_channel(plan, ports.input)?;
        let kernel = Kernel::pixel(shader!("intensity/threshold.wgsl")).bind("value", ports.input);
        plan.compute(ports.output, spec.with_dtype(DType::U8), self.0.pass(kernel, spec.dtype())?)
    }
}

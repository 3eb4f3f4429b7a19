use super::bounds::Bounds;
use crate::nodes::{narrow_spec, shader};
use crate::{Description, FilterPorts, Image, Kernel, Parameter, Plan, Process, Result};

/// Limits each value to a range. The type is kept, and NaN stays NaN.
///
/// For an integer image, the bounds move inward to whole numbers.
///
/// ```
/// let clip = cineflow::Clip::new(20.0, 200.0);
/// let at_most_200 = cineflow::Clip::new(None, 200.0);
/// ```
pub struct Clip(Bounds);

impl Clip {
    /// `None` leaves that side open.
    pub fn new(min: impl Into<Option<f64>>, max: impl Into<Option<f64>>) -> Self {
        Self(Bounds { min: min.into(), max: max.into() })
    }
}

impl Process for Clip {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Description::new("clip", "Limits each value to a range")
            .parameter(Parameter::new("min", "Lower values become this", |node: &mut Self| &mut node.0.min))
            .parameter(Parameter::new("max", "Higher values become this", |node: &mut Self| &mut node.0.max))
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = narrow_spec(plan, ports.input)?;
        let kernel = Kernel::pixel(shader!("intensity/clip.wgsl")).bind("value", ports.input);
        plan.compute(ports.output, spec, self.0.pass(kernel, spec.dtype())?)
    }
}

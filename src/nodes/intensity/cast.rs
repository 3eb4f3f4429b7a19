use crate::{
    DType, Description, FilterPorts, Image, ImageOrLabels, Kernel, Parameter, Plan, Process, Result,
};

/// Changes the element type and keeps the values; nothing is rescaled.
///
/// Values that the new type lacks round half to even. Integers saturate, and NaN becomes 0.
/// Labels become an image.
///
/// ```
/// let to_float = cineflow::Cast::to(cineflow::DType::F32);
/// ```
pub struct Cast {
    to: DType,
}

impl Cast {
    /// Casts to this type.
    pub fn to(dtype: DType) -> Self {
        Self { to: dtype }
    }
}

impl Process for Cast {
    type Ports = FilterPorts<ImageOrLabels, Image>;

    fn describe(&self) -> Description<Self> {
        Description::new("cast", "Changes the element type; values are kept, rounded and saturated")
            .parameter(Parameter::new("to", "The new type", |node: &mut Self| &mut node.to))
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        plan.compute(
            ports.output,
            plan.spec(ports.input)?.with_dtype(self.to),
            Kernel::convert().bind("value", ports.input),
        )
    }
}

use crate::graph::Temporary;
use crate::{Description, FilterPorts, Image, Kernel, Plan, Process, Result, VectorField, node};

node! {
    /// Gives each vector's length, as `f32`.
    ///
    /// ```
    /// let edges = cineflow::Magnitude::default();
    /// ```
    #[step("magnitude", example = "gaussian gradient magnitude")]
    pub struct Magnitude {}
}

impl Process for Magnitude {
    type Ports = FilterPorts<VectorField, Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let lengths = lengths(plan, plan.image(ports.input)?)?;
        plan.send(ports.output, lengths)
    }
}

pub(super) fn lengths(plan: &mut Plan, field: Temporary) -> Result<Temporary> {
    let kernel = Kernel::pixel("fn pixel(v: v_float) -> f32 { return length(v); }").bind("v", field);
    plan.temporary(field.spec().with_channels(1), kernel)
}

use crate::frame::Reindex;
use crate::nodes::toolkit::also_for_labels;
use crate::{Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Swaps rows and columns.
    ///
    /// Values are exact. The spacings swap too, and origin and direction are kept, so the content is mirrored
    /// in space about the diagonal.
    ///
    /// ```
    /// let sideways = cineflow::Transpose::default();
    /// ```
    #[step("transpose", example = "transpose")]
    pub struct Transpose {}
}

also_for_labels!(Transpose);

impl Process for Transpose {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        plan.keep_quantity(ports.input)?;
        let spec = plan.spec(ports.input)?;
        let swapped = Reindex::permuting(&spec, [1, 0, 2]);
        let output = swapped.spec(&spec);
        let geometry = output.geometry().with_direction(spec.geometry().direction());
        plan.compute(ports.output, output.with_geometry(geometry), Kernel::reindex(&swapped, ports.input))
    }
}

use crate::frame::Reindex;
use crate::nodes::toolkit::also_for_labels;
use crate::{Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Reorders the pixels so that the image stands upright, as the window shows it.
    ///
    /// Axes are swapped and reversed until their directions come nearest to x, y and z. For a PLUS file that
    /// gives the orientation MF, with depth downward. Values are exact, and each pixel keeps its place in
    /// space. An upright image stays as it is.
    ///
    /// ```
    /// let upright = cineflow::Orient::default();
    /// ```
    #[step("orient", example = "orient")]
    pub struct Orient {}
}

also_for_labels!(Orient);

impl Process for Orient {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let upright = Reindex::upright(&spec);
        plan.compute(ports.output, upright.spec(&spec), Kernel::reindex(&upright, ports.input))
    }
}

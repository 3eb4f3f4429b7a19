use crate::frame::Reindex;
use crate::nodes::toolkit::also_for_labels;
use crate::{Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Swaps rows and columns.
    ///
    /// Values are exact. The picture is mirrored about its diagonal on the screen, while each pixel keeps its
    /// place in space.
    ///
    /// ```
    /// let sideways = cineflow::Transpose::default();
    /// ```
    #[step("transpose", example = "transpose")]
    pub struct Transpose {
        /// Keep each pixel's place in space; else the content moves there too.
        pub keep_place: bool = true,
    }
}

also_for_labels!(Transpose);

impl Process for Transpose {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let swapped = Reindex::permuting(&spec, [1, 0, 2]);
        let mut output = spec.turned(swapped.extent, &swapped.map());
        if !self.keep_place {
            output = output.with_geometry(output.geometry().with_direction(spec.geometry().direction()));
        }
        plan.compute(ports.output, output, Kernel::reindex(&swapped, ports.input))
    }
}

use crate::nodes::toolkit::{checks, kernels};
use crate::{DType, Description, FilterPorts, Image, Labels, Plan, Process, Result, node};

node! {
    /// Treats an image of one channel as labels, such as a segmentation from a file.
    ///
    /// Integers of up to 32 bits are kept. Floats and longer integers become `i32`.
    ///
    /// ```
    /// let mask = cineflow::AsLabels::default();
    /// ```
    #[step("as-labels", example = "expr:floor(v/64) as-labels")]
    pub struct AsLabels {}
}

impl Process for AsLabels {
    type Ports = FilterPorts<Image, Labels>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::one_channel(plan, ports.input)?;
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let is_kept = spec.dtype().is_integer() && spec.dtype().size() < 8;
        let labels = kernels::saturated(plan, image, if is_kept { spec.dtype() } else { DType::I32 })?;
        plan.send(ports.output, labels)
    }
}

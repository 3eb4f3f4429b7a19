use crate::nodes::toolkit::{Border, checks};
use crate::nodes::wgsl;
use crate::{DType, Description, FilterPorts, Image, Kernel, Plan, Process, Result, VectorField, node};

node! {
    /// Gives the slope of one channel along each axis, as a vector field.
    ///
    /// Slopes are per pixel, from central differences. `magnitude` turns them into an edge image.
    ///
    /// ```
    /// let slopes = cineflow::Gradient::default().sobel(true);
    /// ```
    #[step("gradient", example = "gaussian gradient")]
    pub struct Gradient {
        /// Also smooth across each slope with the weights 1, 2, 1, as Sobel's operator does.
        pub sobel: bool = false,
        /// What lies beyond the edge.
        pub border: Border = Border::Repeat,
    }
}

impl Process for Gradient {
    type Ports = FilterPorts<Image, VectorField>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        checks::one_channel(plan, ports.input)?;
        let spec = plan.spec(ports.input)?;
        let across = usize::from(self.sobel);
        let kernel = self
            .border
            .apply(Kernel::pixel(wgsl!("filters/gradient.wgsl")))
            .count("AXES", spec.axes())
            .count("ACROSS", across)
            .count("THROUGH", across * (spec.axes() - 2));
        let field = spec.with_dtype(DType::F32).with_channels(spec.axes());
        plan.compute(ports.output, field, kernel.unrolled().bind("image", ports.input))
    }
}

use crate::nodes::toolkit::kernels;
use crate::nodes::wgsl;
use crate::{Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Turns gray into three equal channels.
    ///
    /// The type is kept. Alpha is dropped, and RGB stays as it is.
    ///
    /// ```
    /// let three_channels = cineflow::Rgb::default();
    /// ```
    #[step("rgb", example = "rgb")]
    pub struct Rgb {}
}

impl Process for Rgb {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let kernel =
            Kernel::pixel(kernels::with_pixels(wgsl!("color/rgb.wgsl"), &spec)).bind("image", ports.input);
        plan.compute(ports.output, spec.with_channels(3).with_range(spec.range()), kernel)
    }
}

use crate::graph::Temporary;
use crate::nodes::toolkit::kernels;
use crate::nodes::wgsl;
use crate::{Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Turns color into one channel of brightness.
    ///
    /// It is the luma `0.299 R + 0.587 G + 0.114 B`. Alpha is dropped, and a gray image stays as it is.
    ///
    /// ```
    /// let brightness = cineflow::Gray::default();
    /// ```
    #[step("gray", example = "colormap:name=turbo gray")]
    pub struct Gray {}
}

impl Process for Gray {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let gray = luma(plan, plan.image(ports.input)?)?;
        plan.send(ports.output, gray.viewed(gray.spec().with_range(plan.spec(ports.input)?.range())))
    }
}

pub(in crate::nodes) fn luma(plan: &mut Plan, image: Temporary) -> Result<Temporary> {
    let spec = image.spec();
    if spec.channels() == 1 {
        return Ok(image);
    }
    plan.temporary(
        spec.with_channels(1),
        Kernel::pixel(kernels::with_pixels(wgsl!("color/gray.wgsl"), &spec)).bind("image", image),
    )
}

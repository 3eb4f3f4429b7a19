use crate::frame::AnyImage;
use crate::graph::Temporary;
use crate::nodes::toolkit::checks;
use crate::nodes::wgsl;
use crate::{Description, FilterPorts, Image, Kernel, Plan, Process, Result, node};

node! {
    /// Takes one channel.
    ///
    /// Values are exact.
    ///
    /// ```
    /// let green = cineflow::Channel::new(1);
    /// ```
    #[step("channel", example = "colormap:name=turbo channel:index=2")]
    pub struct Channel {
        /// Which one, from 0.
        index: u32 = 0 => range(0.0, 3.0),
    }
}

impl Channel {
    /// Takes the channel with this index.
    pub fn new(index: u32) -> Self {
        Self::default().index(index)
    }
}

impl Process for Channel {
    type Ports = FilterPorts<AnyImage, Image>;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (image, spec) = (plan.image(ports.input)?, plan.spec(ports.input)?);
        let index = checks::within("index", self.index, 0..=spec.channels() - 1, &spec)?;
        let channel = channel(plan, image, index)?;
        plan.send(ports.output, channel)
    }
}

pub(super) fn channel(plan: &mut Plan, image: Temporary, index: usize) -> Result<Temporary> {
    let kernel = Kernel::remap(wgsl!("color/channel.wgsl"))
        .count("CHANNELS", image.spec().channels())
        .count("INDEX", index);
    plan.temporary(image.spec().with_channels(1), kernel.bind("elements", image.elements()))
}

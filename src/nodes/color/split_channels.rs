use super::channel::channel;
use crate::frame::AnyImage;
use crate::{Description, Image, Input, Output, Plan, Process, Result, node, ports};

ports! {
    /// The ports of [`SplitChannels`].
    #[non_exhaustive]
    pub struct SplitPorts {
        /// An image of 1 to 4 channels.
        input: Input<AnyImage>,
        /// Red, gray or x.
        first: Output<Image>,
        /// Green or y.
        second: Output<Image>,
        /// Blue or z.
        third: Output<Image>,
        /// Alpha.
        fourth: Output<Image>,
    }
}

node! {
    /// Sends each channel on an output of its own.
    ///
    /// Values are exact. Connect only as many outputs as the image has channels.
    ///
    /// ```
    /// let planes = cineflow::Graph::new().add(cineflow::SplitChannels::default());
    /// let green = planes.second;
    /// ```
    #[step("split-channels", example = "colormap:name=turbo split-channels")]
    pub struct SplitChannels {}
}

impl Process for SplitChannels {
    type Ports = SplitPorts;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let image = plan.image(ports.input)?;
        for (index, output) in [ports.first, ports.second, ports.third, ports.fourth].into_iter().enumerate()
        {
            if index < image.spec().channels() {
                let channel = channel(plan, image, index)?;
                plan.send(output, channel)?;
            } else if plan.is_needed(output) {
                return Err(plan.mismatch(
                    ports.input,
                    format!("{} channels for the outputs that are connected", index + 1),
                ));
            }
        }
        Ok(())
    }
}

//! The sink behind a window: it converts each frame on the GPU and hands it to the main thread.

use crossbeam_channel::{bounded, select};

use super::event_loop::{Link, Message};
use super::surface::Picture;
use crate::{
    Context, DType, Description, Error, Image, ImageOrLabels, Kernel, Labels, Plan, Process, Result,
    SinkPorts,
};

pub(super) struct Feed {
    link: Link,
    to_rgba: Option<Kernel>,
}

impl Feed {
    pub fn new(link: Link) -> Self {
        Self { link, to_rgba: None }
    }
}

impl Process for Feed {
    type Ports = SinkPorts<ImageOrLabels>;

    fn describe(&self) -> Description<Self> {
        Description::new("window", "Shows frames").view()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let (black, white) = spec.dtype().display_range();
        let kernel = if plan.carries::<Labels>(ports.input) {
            Kernel::pixel(include_str!("../../shaders/display/labels_to_rgba.wgsl"))
        } else {
            let color = match spec.channels() {
                1 => "vec3(v)",
                2 => "v.xxx",
                _ => "v.xyz",
            };
            Kernel::pixel(include_str!("../../shaders/display/to_rgba.wgsl").replace("COLOR_OF_V", color))
                .parameter("black", black as f32)
                .parameter("scale", (255.0 / (white - black)) as f32)
        };
        self.to_rgba = Some(kernel);
        self.link.send(Message::Planned(spec));
        Ok(())
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let Some(to_rgba) = self.to_rgba.clone() else { return Ok(()) };
        let mut image = Image::clone(&*context.input(ports.input)?);
        if image.spec().depth().is_some() {
            let middle = Kernel::remap(include_str!("../../shaders/display/middle_slice.wgsl"));
            image = context.compute(image.spec().with_depth(None), middle.bind("volume", &image))?;
        }
        let spec = image.spec().with_dtype(DType::U8).with_channels(4);
        let rgba = context.compute(spec, to_rgba.bind("v", &image))?;
        let pixels = context.device.recorder()?.bindable(rgba.storage())?;
        context.flush()?;
        // Waiting makes "delivered" mean "on screen", and lets a slow screen be felt upstream.
        let (shown, was_shown) = bounded(1);
        self.link.send(Message::Show(Picture { pixels, spec }, shown));
        select! {
            recv(was_shown) -> answer => answer.or_else(|_| context.stop.0.recv()).map_err(|_| Error::Ended),
            recv(context.stop.0) -> _ => Err(Error::Ended),
        }
    }

    fn finish(&mut self, has_failed: bool) -> Result<()> {
        self.link.send(Message::Finished { has_failed });
        Ok(())
    }
}

//! The sink behind a window: it converts each frame on the GPU and hands it to the main thread.

use crossbeam_channel::{bounded, select};

use super::event_loop::{Link, Message};
use super::fit::{is_inverted, shown};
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
        let kernel = if plan.carries::<Labels>(ports.input) {
            Kernel::pixel(concat!(
                include_str!("../../shaders/display/labels_to_rgba.wgsl"),
                include_str!("../../shaders/frame/label_color.wgsl")
            ))
        } else {
            let color = match spec.channels() {
                1 => "vec3(v)",
                2 => "v.xxx",
                _ => "v.xyz",
            };
            Kernel::pixel(include_str!("../../shaders/display/to_rgba.wgsl").replace("COLOR_OF_V", color))
        };
        self.to_rgba = Some(kernel);
        self.link.send(Message::Planned(shown(&spec).map_or(spec, |(_, shown)| shown)));
        Ok(())
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let Some(to_rgba) = self.to_rgba.clone() else { return Ok(()) };
        let mut image = Image::clone(&*context.input(ports.input)?);
        if let Some((reindex, spec)) = shown(image.spec()) {
            image = context.compute(spec, Kernel::reindex(&reindex, &image))?;
        }
        let (mut black, mut white) = image.spec().dtype().display_range();
        if is_inverted(context.metadata_mut(), image.spec()) {
            (black, white) = (white, black);
        }
        let to_rgba =
            to_rgba.parameter("black", black as f32).parameter("scale", (255.0 / (white - black)) as f32);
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

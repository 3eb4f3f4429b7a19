//! The sink behind a window: it converts each frame on the GPU and hands it to the main thread.

use super::backlog::{self, Backlog};
use super::fit::{is_inverted, shown};
use super::link::Link;
use super::plain::Message;
use super::surface::Picture;
use crate::{
    Context, DType, Description, Image, ImageOrLabels, Kernel, Labels, Plan, Process, Result, SinkPorts,
};

pub(super) struct Feed {
    window: usize,
    link: Link<Message>,
    backlog: Backlog,
    to_rgba: Option<Kernel>,
}

impl Feed {
    pub fn new(window: usize, link: Link<Message>) -> Self {
        Self { window, link, backlog: Backlog::default(), to_rgba: None }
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
        self.link.send(Message::Planned(self.window, shown(&spec).map_or(spec, |(_, shown)| shown)));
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
        // Pixels are shown only once they are known to be this frame's.
        rgba.storage().wait()?;
        self.backlog.add(context, rgba.storage().len(), backlog::MAX_FRAMES, |showing| {
            self.link.send(Message::Show(self.window, Picture { pixels, spec }, showing))
        })
    }

    fn finish(&mut self, has_failed: bool) -> Result<()> {
        self.link.send(Message::Finished { has_failed });
        Ok(())
    }
}

//! A graph's plain windows, as the main thread sees them.

use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::NamedKey;
use winit::window::WindowId;

use super::canvas::Canvas;
use super::errors::failure;
use super::event_loop::{self, Flow, Screen};
use super::feed::{Audience, Feed, Frames};
use super::link::{Link, Mail};
use super::surface::Surface;
use super::{fit, rgba};
use crate::frame::ValueRange;
use crate::graph::Foreground;
use crate::{
    Color, Context, Gpu, Handle, ImageOrLabels, ImageSpec, Kernel, Kind, Labels, Plan, Result, SinkPorts,
};

/// What the user chose for one window.
#[derive(Clone, Debug)]
pub(super) struct Options {
    pub title: String,
    pub background: Color,
    pub size: Option<[u32; 2]>,
    pub closes_at_end: bool,
}

/// What reaches the main thread. The number says which window it is for.
enum Message {
    Planned(usize, Box<ImageSpec>),
    Show(usize, Frames),
    Finished { has_failed: bool },
    Stopped,
}

/// Colors one window's frames on the GPU, and sends them to the main thread.
pub(super) struct ToWindow {
    window: usize,
    link: Link<Message>,
    /// The kernel, the range that it shows, and whether it colors labels.
    to_rgba: Option<(Kernel, ValueRange, bool)>,
}

impl Audience for ToWindow {
    type Ports = SinkPorts<ImageOrLabels>;

    const NAME: &str = "window";

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let is_labels = plan.carries::<Labels>(ports.input);
        let mut kernel = rgba::kernel(&spec, is_labels);
        let range = match is_labels {
            true => ValueRange::of_type(spec.dtype()),
            false => plan.range_clipped_by(ports.input, &mut kernel)?,
        };
        self.to_rgba = Some((kernel, range, is_labels));
        self.link
            .send(Message::Planned(self.window, fit::shown(&spec).map_or(spec, |(_, shown)| shown).into()));
        Ok(())
    }

    fn convert(&mut self, context: &mut Context) -> Result<()> {
        let frame =
            context.inputs.pop().flatten().and_then(|frame| Some(frame.carrying(frame.image()?.clone())));
        let Some((frame, (to_rgba, range, is_labels))) = frame.zip(self.to_rgba.clone()) else {
            return Ok(());
        };
        let colors = rgba::record(context, &frame, to_rgba, is_labels, range)?;
        context.inputs.push(Some(frame.carrying(colors.into_payload())));
        context.flush()
    }

    fn show(&mut self, frames: Frames) {
        self.link.send(Message::Show(self.window, frames));
    }

    fn finish(&mut self, has_failed: bool) {
        self.link.send(Message::Finished { has_failed });
    }
}

pub(super) struct Windows {
    options: Vec<Options>,
    link: Link<Message>,
    mail: Mail<Message>,
}

impl Default for Windows {
    fn default() -> Self {
        let (link, mail) = Link::new();
        Self { options: Vec::new(), link, mail }
    }
}

impl Windows {
    pub fn add(&mut self, options: Options) -> Feed<ToWindow> {
        self.options.push(options);
        Feed::new(ToWindow { window: self.options.len() - 1, link: self.link.clone(), to_rgba: None })
    }
}

impl Foreground for Windows {
    fn run(self: Box<Self>, handle: &Handle, gpu: &Gpu) -> Result<()> {
        let (Self { options, link, mail }, watched) = (*self, handle.clone());
        let watch = move || {
            watched.wait_for_stop(None);
            link.send(Message::Stopped);
        };
        std::thread::Builder::new().name("window-stop".into()).spawn(watch).map_err(failure)?;
        let mut shown = Shown { options, surfaces: Vec::new(), finished: 0, has_failed: false, gpu };
        event_loop::run(&mut shown, mail, handle, gpu)
    }
}

struct Shown<'a> {
    options: Vec<Options>,
    surfaces: Vec<Surface>,
    /// How many of the windows have had their last frame.
    finished: usize,
    has_failed: bool,
    gpu: &'a Gpu,
}

impl Shown<'_> {
    fn outdated(&mut self) -> impl Iterator<Item = &mut Surface> {
        self.surfaces.iter_mut().filter(|surface| surface.undrawn.is_some())
    }
}

impl Screen for Shown<'_> {
    type Message = Message;

    fn open(&mut self, event_loop: &ActiveEventLoop, early: &[Message]) -> Result<()> {
        for (index, options) in self.options.iter().enumerate() {
            let planned = early.iter().find_map(|message| match message {
                Message::Planned(window, spec) if *window == index => Some(fit::first_size(spec)),
                _ => None,
            });
            let size = options.size.or(planned).unwrap_or([640, 480]).map(|length| length.clamp(1, 8192));
            let canvas = Canvas::open(self.gpu, event_loop, &options.title, size)?;
            self.surfaces.push_mut(Surface::new(self.gpu, canvas, options.background)?).draw()?;
        }
        Ok(())
    }

    fn receive(&mut self, message: Message) -> Result<Flow> {
        match message {
            Message::Planned(..) => {}
            Message::Show(window, Frames { by_input, showing, .. }) => {
                self.surfaces[window].picture =
                    by_input.iter().flatten().find_map(|frame| frame.image().cloned());
                showing.replace(&mut self.surfaces[window].undrawn);
            }
            Message::Finished { has_failed } => {
                self.finished += 1;
                self.has_failed |= has_failed;
                if self.finished == self.options.len()
                    && (self.has_failed || self.options.iter().all(|window| window.closes_at_end))
                {
                    return Ok(Flow::Close);
                }
            }
            Message::Stopped => return Ok(Flow::Close),
        }
        Ok(Flow::Go)
    }

    fn outdated_canvases(&mut self) -> Vec<&mut Canvas> {
        self.outdated().map(|surface| &mut surface.canvas).collect()
    }

    fn refresh(&mut self, _: &ActiveEventLoop) -> Result<Flow> {
        self.outdated().try_for_each(Surface::draw).map(|()| Flow::Go)
    }

    fn event(&mut self, _: &ActiveEventLoop, id: WindowId, event: WindowEvent) -> Result<Flow> {
        let Some(surface) = self.surfaces.iter_mut().find(|surface| surface.canvas.window.id() == id) else {
            return Ok(Flow::Go);
        };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return Ok(Flow::Quit),
            // A synthetic press is a key that was already down, perhaps to close the window before.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state.is_pressed() && event.logical_key == NamedKey::Escape =>
            {
                return Ok(Flow::Quit);
            }
            WindowEvent::Resized(_)
            | WindowEvent::ScaleFactorChanged { .. }
            | WindowEvent::Occluded(false) => {
                surface.canvas.window.request_redraw();
            }
            WindowEvent::RedrawRequested => surface.draw()?,
            _ => {}
        }
        Ok(Flow::Go)
    }

    fn close(&mut self) {
        self.surfaces.clear();
    }
}

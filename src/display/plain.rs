//! A graph's plain windows, as the main thread sees them.

use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::NamedKey;
use winit::window::WindowId;

use super::backlog::Showing;
use super::canvas::Canvas;
use super::event_loop::{self, Flow, Screen};
use super::feed::Feed;
use super::link::{Link, Mail};
use super::surface::{Picture, Surface};
use super::{Window, failure, fit};
use crate::graph::Foreground;
use crate::{Gpu, Handle, ImageSpec, Result};

/// The number is a window's.
pub(super) enum Message {
    Planned(usize, ImageSpec),
    Show(usize, Picture, Showing),
    Finished { has_failed: bool },
    Stopped,
}

pub(super) struct Windows {
    options: Vec<Window>,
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
    pub fn add(&mut self, options: Window) -> Feed {
        self.options.push(options);
        Feed::new(self.options.len() - 1, self.link.clone())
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
    options: Vec<Window>,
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
            Message::Show(window, picture, showing) => {
                self.surfaces[window].picture = Some(picture);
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

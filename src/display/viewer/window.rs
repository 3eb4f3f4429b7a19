//! Runs the viewer on the main thread. It draws only when something has changed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use egui::ViewportId;
use parking_lot::Mutex;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::controls::NodeControls;
use super::painter::Painter;
use super::scene::Scene;
use super::watch::NamedFile;
use super::workbench::Workbench;
use crate::display::backlog::Showing;
use crate::display::canvas::Canvas;
use crate::display::event_loop::{Flow, Screen};
use crate::display::feed::Frames;
use crate::{Gpu, Result};

const USUAL_SIZE: [u32; 2] = [1180, 760];

/// What reaches the main thread.
pub(super) enum Message {
    Frames(Frames),
    /// This file was written.
    Changed(NamedFile),
    Ended,
}

/// What the window tells the viewer's other threads.
#[derive(Default)]
pub(super) struct Shared {
    pub is_recording: AtomicBool,
    /// The files to watch.
    pub files: Mutex<Vec<NamedFile>>,
}

struct Open {
    canvas: Canvas,
    painter: Painter,
    input: egui_winit::State,
}

pub(super) struct App {
    scene: Scene,
    pub workbench: Workbench,
    shared: Arc<Shared>,
    gpu: Gpu,
    open: Option<Open>,
    /// Whether a message has changed what the window should show.
    is_outdated: bool,
    /// The account of the newest frame, until it is drawn.
    undrawn: Option<Showing>,
}

impl App {
    pub fn new(scene: Scene, workbench: Workbench, shared: Arc<Shared>, gpu: &Gpu) -> Self {
        Self { scene, workbench, shared, gpu: gpu.clone(), open: None, is_outdated: false, undrawn: None }
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) -> Result<Flow> {
        let Some(Open { canvas, painter, input }) = &mut self.open else { return Ok(Flow::Go) };
        let (window, mut delay) = (canvas.window.clone(), None);
        canvas.draw(|target, size| {
            let output = painter.draw(
                &mut self.scene,
                target,
                size,
                input.take_egui_input(&window),
                |ui, scene, pictures| self.workbench.show(ui, scene, pictures),
            )?;
            delay = output.viewport_output.get(&ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
            input.handle_platform_output(&window, output.platform_output);
            Ok(())
        })?;
        self.is_outdated = false;
        self.undrawn.take().into_iter().for_each(Showing::drawn);
        self.shared.is_recording.store(self.workbench.is_recording(), Ordering::Relaxed);
        event_loop.set_control_flow(
            delay
                .and_then(|delay| Instant::now().checked_add(delay))
                .map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
        );
        *self.shared.files.lock() = self.workbench.nodes.iter().flat_map(NodeControls::files).collect();
        Ok(if self.workbench.wants_to_close { Flow::Quit } else { Flow::Go })
    }
}

impl Screen for App {
    type Message = Message;

    fn open(&mut self, event_loop: &ActiveEventLoop, _: &[Message]) -> Result<()> {
        let screen = event_loop
            .primary_monitor()
            .map(|monitor| monitor.size().to_logical::<u32>(monitor.scale_factor()))
            .filter(|screen| screen.width > 0);
        let options = &self.workbench.options;
        let size = options.size.unwrap_or(screen.map_or(USUAL_SIZE, |screen| {
            [USUAL_SIZE[0].min(screen.width), USUAL_SIZE[1].min(screen.height)]
        }));
        let canvas = Canvas::open(&self.gpu, event_loop, &options.title, size)?;
        let (painter, window) = (Painter::new(&self.gpu, canvas.format)?, &canvas.window);
        let input = egui_winit::State::new(
            painter.context.clone(),
            ViewportId::ROOT,
            window,
            Some(window.scale_factor() as f32),
            None,
            Some(self.gpu.0.limits.max_texture_dimension_2d as usize),
        );
        self.open = Some(Open { canvas, painter, input });
        self.draw(event_loop).map(drop)
    }

    fn receive(&mut self, message: Message) -> Result<Flow> {
        match message {
            Message::Frames(Frames { stamp, by_input, showing }) => {
                if self.workbench.take(&mut self.scene, stamp, by_input) {
                    self.is_outdated = true;
                    showing.replace(&mut self.undrawn);
                } else {
                    showing.drawn();
                }
            }
            Message::Changed((node, parameter, path)) => {
                self.workbench
                    .settle(Some(node), self.workbench.handle.set_by_id(node, &parameter, &path.into()));
                self.is_outdated = true;
            }
            Message::Ended => return Ok(Flow::Close),
        }
        Ok(Flow::Go)
    }

    fn outdated_canvases(&mut self) -> Vec<&mut Canvas> {
        self.open.iter_mut().filter(|_| self.is_outdated).map(|open| &mut open.canvas).collect()
    }

    fn refresh(&mut self, event_loop: &ActiveEventLoop) -> Result<Flow> {
        if self.is_outdated { self.draw(event_loop) } else { Ok(Flow::Go) }
    }

    fn event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) -> Result<Flow> {
        let Some(open) = self.open.as_mut().filter(|open| open.canvas.window.id() == id) else {
            return Ok(Flow::Go);
        };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return Ok(Flow::Quit),
            WindowEvent::RedrawRequested => return self.draw(event_loop),
            _ if open.input.on_window_event(&open.canvas.window, &event).repaint => self.wake(),
            _ => {}
        }
        Ok(Flow::Go)
    }

    fn wake(&self) {
        self.open.iter().for_each(|open| open.canvas.window.request_redraw());
    }

    fn close(&mut self) {
        self.open = None;
    }
}

//! Runs the viewer on the main thread. It draws only when something has changed.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use egui::ViewportId;
use parking_lot::Mutex;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::Viewer;
use super::controls::NodeControls;
use super::feed::{Feed, Message};
use super::painter::Painter;
use super::scene::Scene;
use super::workbench::Workbench;
use crate::display::backlog::{Backlog, Showing};
use crate::display::canvas::Canvas;
use crate::display::event_loop::{self, Flow, Screen};
use crate::display::failure;
use crate::display::link::{Link, Mail};
use crate::graph::Foreground;
use crate::io::version_of;
use crate::{Gpu, Graph, Handle, NodeId, Result};

const USUAL_SIZE: [u32; 2] = [1180, 760];
const WATCH_INTERVAL: Duration = Duration::from_millis(200);

type Watched = Arc<Mutex<Vec<(NodeId, String, String)>>>;

pub(super) struct Session {
    options: Viewer,
    scene: Scene,
    nodes: Vec<NodeControls>,
    length: Option<u64>,
    link: Link<Message>,
    mail: Mail<Message>,
    is_recording: Arc<AtomicBool>,
}

pub(super) fn session(options: Viewer, scene: Scene, graph: &mut Graph) -> (Feed, Session) {
    let (link, mail) = Link::new();
    let is_recording = Arc::<AtomicBool>::default();
    graph.set_stay_open(!options.closes_at_end);
    (
        Feed { link: link.clone(), backlog: Backlog::default(), is_recording: is_recording.clone() },
        Session {
            options,
            scene,
            nodes: NodeControls::of(graph),
            length: graph.seekable_length(),
            link,
            mail,
            is_recording,
        },
    )
}

/// Tells of files that parameters name when they change, and of the run's stop.
fn watch(link: &Link<Message>, handle: &Handle, files: &Watched) {
    let mut versions = HashMap::new();
    loop {
        for (node, parameter, path) in files.lock().clone() {
            let now = version_of(path.as_ref());
            if versions.insert((node, path.clone()), now).is_some_and(|before| before != now) && now.is_some()
            {
                link.send(Message::Changed(node, parameter, path));
            }
        }
        if handle.wait_for_stop(Some(WATCH_INTERVAL)) {
            return link.send(Message::Ended);
        }
    }
}

impl Foreground for Session {
    fn run(self: Box<Self>, handle: &Handle, gpu: &Gpu) -> Result<()> {
        let Self { options, scene, nodes, length, link, mail, is_recording } = *self;
        let files = Watched::new(nodes.iter().flat_map(NodeControls::files).collect::<Vec<_>>().into());
        let watcher = (handle.clone(), files.clone());
        std::thread::Builder::new()
            .name("viewer-watch".into())
            .spawn(move || watch(&link, &watcher.0, &watcher.1))
            .map_err(failure)?;
        let (title, size) = (options.title.clone(), options.size);
        let workbench = Workbench::new(options, &scene, nodes, length, handle, gpu);
        let mut app = App {
            title,
            size,
            scene,
            workbench,
            files,
            handle,
            gpu,
            is_recording,
            open: None,
            is_outdated: false,
            undrawn: None,
        };
        let outcome = event_loop::run(&mut app, mail, handle, gpu);
        app.workbench.stop_recording();
        outcome
    }
}

struct Open {
    canvas: Canvas,
    painter: Painter,
    input: egui_winit::State,
}

struct App<'a> {
    title: String,
    size: Option<[u32; 2]>,
    scene: Scene,
    workbench: Workbench,
    files: Watched,
    handle: &'a Handle,
    gpu: &'a Gpu,
    is_recording: Arc<AtomicBool>,
    open: Option<Open>,
    /// Whether a message has changed what the window should show.
    is_outdated: bool,
    /// The account of the newest frame, until it is drawn.
    undrawn: Option<Showing>,
}

impl App<'_> {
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
        self.is_recording.store(self.workbench.is_recording(), Ordering::Relaxed);
        event_loop.set_control_flow(
            delay
                .and_then(|delay| Instant::now().checked_add(delay))
                .map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
        );
        *self.files.lock() = self.workbench.nodes.iter().flat_map(NodeControls::files).collect();
        Ok(if self.workbench.wants_to_close { Flow::Quit } else { Flow::Go })
    }
}

impl Screen for App<'_> {
    type Message = Message;

    fn open(&mut self, event_loop: &ActiveEventLoop, _: &[Message]) -> Result<()> {
        let screen = event_loop
            .primary_monitor()
            .map(|monitor| monitor.size().to_logical::<u32>(monitor.scale_factor()))
            .filter(|screen| screen.width > 0);
        let size = self.size.unwrap_or(screen.map_or(USUAL_SIZE, |screen| {
            [USUAL_SIZE[0].min(screen.width), USUAL_SIZE[1].min(screen.height)]
        }));
        let canvas = Canvas::open(self.gpu, event_loop, &self.title, size)?;
        let (painter, window) = (Painter::new(self.gpu, canvas.format)?, &canvas.window);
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
            Message::Frames(stamp, frames, showing) => {
                if self.workbench.take(&mut self.scene, stamp, frames) {
                    self.is_outdated = true;
                    showing.replace(&mut self.undrawn);
                } else {
                    showing.drawn();
                }
            }
            Message::Changed(node, parameter, path) => {
                self.workbench.settle(Some(node), self.handle.set_by_id(node, &parameter, &path.into()));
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

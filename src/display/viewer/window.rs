//! Runs the viewer on the main thread. It draws only when something has changed.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, unbounded};
use egui::ViewportId;
use parking_lot::Mutex;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::Viewer;
use super::controls::NodeControls;
use super::feed::{Feed, Message};
use super::painter::Painter;
use super::scene::Scene;
use super::workbench::Workbench;
use crate::display::canvas::Canvas;
use crate::display::{event_loop, failure};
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
    feed: Feed,
    messages: Receiver<Message>,
}

pub(super) fn session(options: Viewer, scene: Scene, graph: &mut Graph) -> (Feed, Session) {
    let (sender, messages) = unbounded();
    let feed = Feed { messages: sender, waker: Arc::default() };
    graph.set_stay_open(!options.closes_at_end);
    (
        feed.clone(),
        Session {
            options,
            scene,
            nodes: NodeControls::of(graph),
            length: graph.seekable_length(),
            feed,
            messages,
        },
    )
}

/// Tells of files that parameters name when they change, and of the run's stop.
fn watch(feed: &Feed, handle: &Handle, files: &Watched) {
    let mut versions = HashMap::new();
    loop {
        for (node, parameter, path) in files.lock().clone() {
            let now = version_of(path.as_ref());
            if versions.insert((node, path.clone()), now).is_some_and(|before| before != now) && now.is_some()
            {
                feed.send(Message::Changed(node, parameter, path));
            }
        }
        if handle.wait_for_stop(Some(WATCH_INTERVAL)) {
            return feed.send(Message::Ended);
        }
    }
}

impl Foreground for Session {
    fn run(self: Box<Self>, handle: &Handle, gpu: &Gpu) -> Result<()> {
        let Self { options, scene, nodes, length, feed, messages } = *self;
        event_loop::with_event_loop(|event_loop| {
            *feed.waker.lock() = Some(event_loop.create_proxy());
            let files = Watched::new(nodes.iter().flat_map(NodeControls::files).collect::<Vec<_>>().into());
            let watcher = (handle.clone(), files.clone());
            std::thread::Builder::new()
                .name("viewer-watch".into())
                .spawn(move || watch(&feed, &watcher.0, &watcher.1))
                .map_err(failure)?;
            let (title, size) = (options.title.replace('\0', ""), options.size);
            let workbench = Workbench::new(options, &scene, nodes, length, handle, gpu);
            let mut app = App {
                title,
                size,
                scene,
                workbench,
                messages,
                files,
                handle,
                gpu,
                open: None,
                outcome: Ok(()),
            };
            let outcome = event_loop::run(event_loop, &mut app);
            app.workbench.stop_recording();
            outcome.and(app.outcome)
        })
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
    messages: Receiver<Message>,
    files: Watched,
    handle: &'a Handle,
    gpu: &'a Gpu,
    open: Option<Open>,
    outcome: Result<()>,
}

impl App<'_> {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let screen = event_loop
            .primary_monitor()
            .map(|monitor| monitor.size().to_logical::<u32>(monitor.scale_factor()))
            .filter(|screen| screen.width > 0);
        let [width, height] = self.size.unwrap_or(screen.map_or(USUAL_SIZE, |screen| {
            [USUAL_SIZE[0].min(screen.width), USUAL_SIZE[1].min(screen.height)]
        }));
        let attributes = winit::window::Window::default_attributes()
            .with_title(&self.title)
            .with_inner_size(LogicalSize::new(width, height));
        let canvas = Canvas::new(self.gpu, Arc::new(event_loop.create_window(attributes).map_err(failure)?))?;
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
        // The driver compiles on the first draw, which would otherwise delay the first frames.
        self.draw(event_loop)?;
        self.handle.release();
        self.messages.clone().try_iter().try_for_each(|message| self.receive(event_loop, message))
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let Some(Open { canvas, painter, input }) = &mut self.open else { return Ok(()) };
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
        event_loop.set_control_flow(
            delay
                .and_then(|delay| Instant::now().checked_add(delay))
                .map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
        );
        *self.files.lock() = self.workbench.nodes.iter().flat_map(NodeControls::files).collect();
        if self.workbench.wants_to_close {
            self.close(event_loop);
        }
        Ok(())
    }

    fn receive(&mut self, event_loop: &ActiveEventLoop, message: Message) -> Result<()> {
        match message {
            Message::Frames(stamp, frames, shown) => {
                if self.workbench.take(&mut self.scene, stamp, frames) {
                    self.draw(event_loop)?;
                }
                let _ = shown.send(());
            }
            Message::Changed(node, parameter, path) => {
                self.workbench.settle(Some(node), self.handle.set_by_id(node, &parameter, &path.into()));
                self.draw(event_loop)?;
            }
            Message::Ended => self.close(event_loop),
        }
        Ok(())
    }

    fn close(&mut self, event_loop: &ActiveEventLoop) {
        if self.workbench.wants_to_close {
            self.handle.stop();
        }
        let _alone = self.gpu.0.queue_gate.write();
        self.open = None;
        event_loop.set_control_flow(ControlFlow::Wait);
        event_loop.exit();
    }

    fn settle(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            self.close(event_loop);
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.open.is_none() && !event_loop.exiting() {
            let outcome = self.open(event_loop);
            self.settle(event_loop, outcome);
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(open)) = (cause, &self.open) {
            event_loop.set_control_flow(ControlFlow::Wait);
            open.canvas.window.request_redraw();
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        // One at a time, so that a fast stream cannot keep keys and resizes waiting.
        if let Some(message) = self.open.as_ref().and_then(|_| self.messages.try_recv().ok()) {
            let outcome = self.receive(event_loop, message);
            self.settle(event_loop, outcome);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some(open) = self.open.as_mut().filter(|open| open.canvas.window.id() == id) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => {
                self.workbench.wants_to_close = true;
                self.close(event_loop);
            }
            WindowEvent::RedrawRequested => {
                let outcome = self.draw(event_loop);
                self.settle(event_loop, outcome);
            }
            _ if open.input.on_window_event(&open.canvas.window, &event).repaint => {
                open.canvas.window.request_redraw()
            }
            _ => {}
        }
    }
}

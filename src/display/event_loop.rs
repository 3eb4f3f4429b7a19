//! Runs a graph's windows on the main thread.

use std::cell::{OnceCell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, unbounded};
use parking_lot::Mutex;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::keyboard::NamedKey;
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::WindowId;

use super::surface::{Picture, Surface};
use super::{Window, failure, fit};
use crate::graph::Foreground;
use crate::{Gpu, Handle, ImageSpec, Result};

const FAREWELL: Duration = Duration::from_millis(30);

pub(super) enum Message {
    Planned(ImageSpec),
    /// With the way to say that it has been drawn.
    Show(Picture, Sender<()>),
    Finished {
        has_failed: bool,
    },
    Stopped,
}

/// A way to reach one window from another thread, also before the event loop runs.
#[derive(Clone)]
pub(super) struct Link {
    window: usize,
    messages: Sender<(usize, Message)>,
    waker: Arc<Mutex<Option<EventLoopProxy<()>>>>,
}

impl Link {
    /// Messages to windows that have closed are dropped.
    pub fn send(&self, message: Message) {
        if self.messages.send((self.window, message)).is_ok() {
            self.waker.lock().iter().for_each(|waker| _ = waker.send_event(()));
        }
    }
}

/// All the windows of one graph.
pub(super) struct Windows {
    options: Vec<Window>,
    link: Link,
    messages: Receiver<(usize, Message)>,
}

impl Default for Windows {
    fn default() -> Self {
        let (sender, messages) = unbounded();
        Self {
            options: Vec::new(),
            link: Link { window: 0, messages: sender, waker: Arc::default() },
            messages,
        }
    }
}

impl Windows {
    pub fn add(&mut self, options: Window) -> Link {
        self.options.push(options);
        Link { window: self.options.len() - 1, ..self.link.clone() }
    }
}

/// winit allows one event loop in a process's life, so it is kept for later runs.
pub(super) fn with_event_loop(work: impl FnOnce(&mut EventLoop<()>) -> Result<()>) -> Result<()> {
    thread_local! {
        // Leaked, because closing the display while the process exits can crash its driver.
        static EVENT_LOOP: OnceCell<&'static RefCell<Result<EventLoop<()>, String>>> = const { OnceCell::new() };
    }
    #[cfg(target_os = "macos")]
    let is_main_thread = objc2::MainThreadMarker::new().is_some();
    #[cfg(not(target_os = "macos"))]
    let is_main_thread = is_main_thread::is_main_thread() != Some(false);
    if !is_main_thread {
        return Err(failure(
            "this is not the main thread; run the graph there, and steer it from others through its `Handle`",
        ));
    }
    let open = || {
        let mut builder = EventLoop::builder();
        // Its Quit would end the process with its files unfinished.
        #[cfg(target_os = "macos")]
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
        builder.build().map_err(|cause| cause.to_string().rsplit(": ").next().unwrap_or_default().to_string())
    };
    let event_loop = EVENT_LOOP.with(|cell| *cell.get_or_init(|| Box::leak(Box::new(RefCell::new(open())))));
    match &mut *event_loop.try_borrow_mut().map_err(failure)? {
        Ok(event_loop) => work(event_loop),
        Err(cause) => Err(failure(format!(
            "there is no display ({}); run this on a desktop, or write to a file with `-o`",
            cause.trim_end_matches('.')
        ))),
    }
}

/// On Windows and Wayland, a window that was dropped leaves the screen only while the loop runs.
struct Farewell(Instant);

impl ApplicationHandler for Farewell {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match Instant::now() < self.0 {
            true => event_loop.set_control_flow(ControlFlow::WaitUntil(self.0)),
            false => {
                event_loop.set_control_flow(ControlFlow::Wait);
                event_loop.exit();
            }
        }
    }
}

pub(super) fn run(event_loop: &mut EventLoop<()>, app: &mut impl ApplicationHandler) -> Result<()> {
    // winit panics if X11 destroys a window while it is being drawn.
    let ran = catch_unwind(AssertUnwindSafe(|| {
        event_loop.run_app_on_demand(app)?;
        event_loop.run_app_on_demand(&mut Farewell(Instant::now() + FAREWELL))
    }));
    ran.map_err(|_| failure("the display took it away; close it with Esc or its close button"))?
        .map_err(failure)
}

impl Foreground for Windows {
    fn run(self: Box<Self>, handle: &Handle, gpu: &Gpu) -> Result<()> {
        with_event_loop(|event_loop| {
            *self.link.waker.lock() = Some(event_loop.create_proxy());
            let (link, watched) = (self.link.clone(), handle.clone());
            let watch = move || {
                watched.wait_for_stop(None);
                link.send(Message::Stopped);
            };
            std::thread::Builder::new().name("window-stop".into()).spawn(watch).map_err(failure)?;
            let mut app = App {
                finished: 0,
                has_failed: false,
                windows: *self,
                surfaces: Vec::new(),
                handle,
                gpu,
                outcome: Ok(()),
            };
            run(event_loop, &mut app).and(app.outcome)
        })
    }
}

struct App<'a> {
    windows: Windows,
    surfaces: Vec<Surface>,
    /// How many of the windows have had their last frame.
    finished: usize,
    has_failed: bool,
    handle: &'a Handle,
    gpu: &'a Gpu,
    outcome: Result<()>,
}

impl App<'_> {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let early: Vec<_> = self.windows.messages.try_iter().collect();
        for (index, options) in self.windows.options.iter().enumerate() {
            let planned = early.iter().find_map(|message| match message {
                (window, Message::Planned(spec)) if *window == index => Some(fit::first_size(spec)),
                _ => None,
            });
            let [width, height] =
                options.size.or(planned).unwrap_or([640, 480]).map(|length| length.clamp(1, 8192));
            let attributes = winit::window::Window::default_attributes()
                .with_title(options.title.replace('\0', ""))
                .with_inner_size(LogicalSize::new(width, height));
            let mut surface = Surface::new(
                self.gpu,
                Arc::new(event_loop.create_window(attributes).map_err(failure)?),
                options.background,
            )?;
            // The driver compiles on the first draw, which would otherwise delay the first frames.
            surface.draw()?;
            self.surfaces.push(surface);
        }
        self.handle.release();
        early.into_iter().try_for_each(|message| self.receive(event_loop, message))
    }

    fn receive(&mut self, event_loop: &ActiveEventLoop, (window, message): (usize, Message)) -> Result<()> {
        match (message, self.surfaces.get_mut(window)) {
            (Message::Show(picture, shown), Some(surface)) => {
                surface.picture = Some(picture);
                surface.draw()?;
                let _ = shown.send(());
            }
            (Message::Finished { has_failed }, _) => {
                self.finished += 1;
                self.has_failed |= has_failed;
                let options = &self.windows.options;
                if self.finished == options.len()
                    && (self.has_failed || options.iter().all(|window| window.closes_at_end))
                {
                    self.close(event_loop);
                }
            }
            (Message::Stopped, _) => self.close(event_loop),
            (Message::Planned(_) | Message::Show(..), _) => {}
        }
        Ok(())
    }

    fn close(&mut self, event_loop: &ActiveEventLoop) {
        let _alone = self.gpu.0.queue_gate.write();
        self.surfaces.clear();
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
        if self.surfaces.is_empty() && !event_loop.exiting() {
            let outcome = self.open(event_loop);
            self.settle(event_loop, outcome);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        // One at a time, so that a fast stream cannot keep keys and resizes waiting.
        if let Some(message) =
            (!self.surfaces.is_empty()).then(|| self.windows.messages.try_recv().ok()).flatten()
        {
            let outcome = self.receive(event_loop, message);
            self.settle(event_loop, outcome);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some(surface) = self.surfaces.iter_mut().find(|surface| surface.canvas.window.id() == id) else {
            return;
        };
        let is_closing = match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => true,
            // A synthetic press is a key that was already down, perhaps to close the window before.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                event.state.is_pressed() && event.logical_key == NamedKey::Escape
            }
            WindowEvent::Resized(_)
            | WindowEvent::ScaleFactorChanged { .. }
            | WindowEvent::Occluded(false) => {
                return surface.canvas.window.request_redraw();
            }
            WindowEvent::RedrawRequested => {
                let outcome = surface.draw();
                return self.settle(event_loop, outcome);
            }
            _ => false,
        };
        if is_closing {
            self.handle.stop();
            self.close(event_loop);
        }
    }
}

//! Runs plain windows or the viewer on the main thread.

use std::cell::{OnceCell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::WindowId;

use super::canvas::Canvas;
use super::failure;
use super::link::Mail;
use crate::{Gpu, Handle, Result};

const FAREWELL: Duration = Duration::from_millis(30);

/// What follows an event.
pub(super) enum Flow {
    Go,
    Close,
    /// The user closed it, which also stops the run.
    Quit,
}

/// What is on the screen during one run.
pub(super) trait Screen {
    type Message;

    /// Opens its windows and draws them, because the driver compiles on the first draw, which would
    /// otherwise delay the first frames. It receives the `early` messages afterwards.
    fn open(&mut self, event_loop: &ActiveEventLoop, early: &[Self::Message]) -> Result<()>;
    /// Takes a message in, without drawing.
    fn receive(&mut self, message: Self::Message) -> Result<Flow>;
    /// The windows that lack something that was received.
    fn outdated_canvases(&mut self) -> Vec<&mut Canvas>;
    /// Draws those windows.
    fn refresh(&mut self, event_loop: &ActiveEventLoop) -> Result<Flow>;
    fn event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) -> Result<Flow>;
    /// The time has come that it asked the event loop to wait for.
    fn wake(&self) {}
    fn close(&mut self);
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

pub(super) fn run<S: Screen>(
    screen: &mut S,
    mail: Mail<S::Message>,
    handle: &Handle,
    gpu: &Gpu,
) -> Result<()> {
    with_event_loop(|event_loop| {
        *mail.waker.lock() = Some(event_loop.create_proxy());
        let mut driver =
            Driver { screen, messages: mail.messages, handle, gpu, is_open: false, outcome: Ok(()) };
        // winit panics if X11 destroys a window while it is being drawn.
        let ran = catch_unwind(AssertUnwindSafe(|| {
            event_loop.run_app_on_demand(&mut driver)?;
            event_loop.run_app_on_demand(&mut Farewell(Instant::now() + FAREWELL))
        }));
        ran.map_err(|_| failure("the display took it away; close it with Esc or its close button"))?
            .map_err(failure)
            .and(driver.outcome)
    })
}

struct Driver<'a, S: Screen> {
    screen: &'a mut S,
    messages: Receiver<S::Message>,
    handle: &'a Handle,
    gpu: &'a Gpu,
    is_open: bool,
    outcome: Result<()>,
}

impl<S: Screen> Driver<'_, S> {
    /// Lets the screen act, if it is open, and closes it if it says so or fails.
    fn act(&mut self, event_loop: &ActiveEventLoop, action: impl FnOnce(&mut S) -> Result<Flow>) {
        if !self.is_open {
            return;
        }
        match action(self.screen) {
            Ok(Flow::Go) => return,
            Ok(Flow::Close) => {}
            Ok(Flow::Quit) => self.handle.stop(),
            Err(error) => self.outcome = Err(error),
        }
        self.is_open = false;
        let _alone = self.gpu.hold_queue();
        self.screen.close();
        event_loop.set_control_flow(ControlFlow::Wait);
        event_loop.exit();
    }

    fn receive(&mut self, event_loop: &ActiveEventLoop, messages: Vec<S::Message>) {
        for message in messages {
            self.act(event_loop, |screen| match screen.receive(message)? {
                // The last frame is drawn too.
                Flow::Close => screen.refresh(event_loop).map(|_| Flow::Close),
                flow => Ok(flow),
            });
        }
    }

    /// The messages that have come so far. Later ones wait, so that keys and resizes get their turn.
    fn mail(&self) -> Vec<S::Message> {
        self.messages.try_iter().take(self.messages.len()).collect()
    }
}

impl<S: Screen> ApplicationHandler for Driver<'_, S> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if event_loop.exiting() || std::mem::replace(&mut self.is_open, true) {
            return;
        }
        let (early, handle) = (self.mail(), self.handle);
        self.act(event_loop, |screen| {
            screen.open(event_loop, &early)?;
            handle.release();
            Ok(Flow::Go)
        });
        self.receive(event_loop, early);
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let StartCause::ResumeTimeReached { .. } = cause {
            event_loop.set_control_flow(ControlFlow::Wait);
            self.screen.wake();
        }
    }

    /// A message wakes the loop, which then comes here.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if !self.is_open {
            return;
        }
        self.receive(event_loop, self.mail());
        self.act(event_loop, |screen| {
            screen.outdated_canvases().into_iter().try_for_each(Canvas::wait_for_turn).map(|()| Flow::Go)
        });
        // That may have taken until the screen's next refresh, which should show the newest frame.
        self.receive(event_loop, self.mail());
        self.act(event_loop, |screen| screen.refresh(event_loop));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        self.act(event_loop, |screen| screen.event(event_loop, id, event));
    }
}

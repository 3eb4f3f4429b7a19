//! Runs plain windows or the viewer on the main thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::WindowId;

use super::canvas::Canvas;
use super::errors::failure;
use super::link::Mail;
use super::main_thread::with_event_loop;
use crate::{Gpu, Handle, Result};

/// How long the event loop runs on after its windows are dropped.
const FAREWELL: Duration = Duration::from_millis(30);

/// What follows an event.
pub(super) enum Flow {
    Go,
    Close,
    /// The user closed the window, which also stops the run.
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
    /// Called when the time has come that the screen asked the event loop to wait for.
    fn wake(&self) {}
    fn close(&mut self);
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

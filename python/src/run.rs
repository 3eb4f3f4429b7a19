//! A started graph.

use std::task::Poll;
use std::time::Duration;

use cineflow::bindings::{self, AnyStream};
use cineflow::frame::AnyImage;
use cineflow::{Error, Frame, Handle, Measurements, Mesh, Running};
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::frame::{Cell, received_image, received_mesh, received_table};
use crate::interpreter::{is_forked, working};

/// How long Ctrl-C may go unnoticed while a frame is awaited.
const PATIENCE: Duration = Duration::from_millis(50);

enum Work {
    Running(Running),
    Stream(AnyStream),
}

/// A frame of one of the kinds that a stream may have.
enum Next {
    Image(Frame<AnyImage>),
    Table(Frame<Measurements>),
    Mesh(Frame<Mesh>),
}

#[pyclass(frozen, module = "cineflow._core")]
pub struct Run {
    handle: Handle,
    work: Mutex<Option<Work>>,
}

impl From<Running> for Run {
    fn from(running: Running) -> Self {
        Self { handle: running.handle(), work: Mutex::new(Some(Work::Running(running))) }
    }
}

impl From<AnyStream> for Run {
    fn from(stream: AnyStream) -> Self {
        let handle = match &stream {
            AnyStream::Images(frames) => frames.handle(),
            AnyStream::Measurements(frames) => frames.handle(),
            AnyStream::Meshes(frames) => frames.handle(),
        };
        Self { handle, work: Mutex::new(Some(Work::Stream(stream))) }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        let work = self.work.get_mut().take();
        match is_forked() {
            // Its threads are not in this process.
            true => std::mem::forget(work),
            // Its nodes may need the interpreter to finish.
            false => _ = Python::try_attach(|py| py.detach(|| drop(work))),
        }
    }
}

#[pymethods]
impl Run {
    fn next<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        loop {
            let next = working(py, || {
                Ok(match &mut *self.work.lock() {
                    Some(Work::Stream(AnyStream::Images(frames))) => {
                        frames.next_within(PATIENCE)?.map(|next| next.map(Next::Image))
                    }
                    Some(Work::Stream(AnyStream::Measurements(frames))) => {
                        frames.next_within(PATIENCE)?.map(|next| next.map(Next::Table))
                    }
                    Some(Work::Stream(AnyStream::Meshes(frames))) => {
                        frames.next_within(PATIENCE)?.map(|next| next.map(Next::Mesh))
                    }
                    _ => Poll::Ready(None),
                })
            })?;
            match next {
                Poll::Ready(Some(Next::Image(image))) => return received_image(py, &image).map(Some),
                Poll::Ready(Some(Next::Table(table))) => return received_table(py, &table).map(Some),
                Poll::Ready(Some(Next::Mesh(mesh))) => return received_mesh(py, &mesh).map(Some),
                Poll::Ready(None) => return Ok(None),
                Poll::Pending => py.check_signals()?,
            }
        }
    }

    /// Waits for the end. The frames that a stream has left are thrown away.
    fn wait(&self, py: Python) -> PyResult<()> {
        // The work is not taken in the `match`, which would hold the lock until the run ends.
        let take = || self.work.lock().take();
        working(py, || match take() {
            Some(Work::Running(running)) => running.wait().map(drop),
            Some(Work::Stream(AnyStream::Images(mut frames))) => frames.try_for_each(|frame| frame.map(drop)),
            Some(Work::Stream(AnyStream::Measurements(mut frames))) => {
                frames.try_for_each(|frame| frame.map(drop))
            }
            Some(Work::Stream(AnyStream::Meshes(mut frames))) => frames.try_for_each(|frame| frame.map(drop)),
            None => Ok(()),
        })
    }

    /// Interrupts it and waits, without opening any window.
    fn abandon(&self, py: Python) {
        if !is_forked() {
            py.detach(|| {
                self.handle.interrupt();
                self.handle.stop();
                drop(self.work.lock().take());
            });
        }
    }

    fn steer(&self, py: Python, command: &str, number: f64) -> PyResult<()> {
        working(py, || {
            match command {
                "pause" => self.handle.pause(),
                "resume" => self.handle.resume(),
                "step" => self.handle.step(),
                "stop" => self.handle.stop(),
                "interrupt" => self.handle.interrupt(),
                "seek" => self.handle.seek(number as u64)?,
                "speed" => self.handle.set_speed(number)?,
                _ => return Err(Error::other(format!("there is no command `{command}`"))),
            }
            Ok(())
        })
    }

    fn set(&self, py: Python, node: &str, name: &str, value: Option<Cell>) -> PyResult<()> {
        working(py, || bindings::set_parameter(&self.handle, node, name, &Cell::value(value)))
    }

    fn is_paused(&self, py: Python) -> PyResult<bool> {
        working(py, || Ok(self.handle.is_paused()))
    }

    fn report(&self, py: Python) -> PyResult<String> {
        working(py, || Ok(self.handle.report().to_json()))
    }
}

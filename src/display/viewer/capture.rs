//! Screenshots and recordings of the views, each through a small graph of its own.

use std::path::PathBuf;
use std::time::Instant;

use super::scene::Scene;
use super::target::Target;
use crate::{FileWriter, Frame, Gpu, Graph, Image, Pusher, Result, Running};

pub(super) struct Capture {
    pub path: PathBuf,
    target: Target,
    frames: Pusher<Image>,
    running: Running,
    started: Instant,
}

impl Capture {
    pub fn start(gpu: &Gpu, size: [u32; 2], path: PathBuf) -> Result<Self> {
        let mut graph = Graph::new();
        let ((frames, output), writer) = (graph.pusher(), graph.add(FileWriter::create(&path)?));
        graph.set_gpu(gpu.clone()).connect(output, writer.input)?;
        Ok(Self {
            path,
            target: Target::new(gpu, size)?,
            frames,
            running: graph.start()?,
            started: Instant::now(),
        })
    }

    /// Adds a picture of the scene. If this fails, [`Capture::finish`] says why.
    pub fn add(&mut self, scene: &mut Scene) -> Result<()> {
        self.frames.push(Frame::new(self.target.picture(scene)?).with_time(self.started.elapsed()))
    }

    pub fn finish(self) -> Result<PathBuf> {
        drop(self.frames);
        self.running.wait().map(|_| self.path)
    }
}

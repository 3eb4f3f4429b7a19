//! Closures as a source, a CPU node and a sink. Each gets its own thread.

use std::fmt;
use std::sync::Arc;

use crate::Result;
use crate::frame::{Frame, Kind};
use crate::graph::{Context, Description, FilterPorts, Playback, Process, SinkPorts, Source, SourceContext};

/// A source that asks a closure for each frame, by number, until it gives `None`.
///
/// ```
/// use cineflow::{Generate, Image};
///
/// let ramp = Generate::new(|index| Image::from_vec(1, 1, vec![index as u8]).map(Some)).length(256);
/// ```
pub struct Generate<K> {
    make: Box<dyn FnMut(u64) -> Result<Option<Frame<K>>> + Send>,
    index: u64,
    playback: Playback,
}

impl<K: Kind> Generate<K> {
    /// The closure gives values, which the graph stamps.
    pub fn new(mut make: impl FnMut(u64) -> Result<Option<K>> + Send + 'static) -> Self {
        Self::frames(move |index| Ok(make(index)?.map(Frame::new)))
    }

    /// The closure gives frames, with their own times and metadata.
    pub fn frames(make: impl FnMut(u64) -> Result<Option<Frame<K>>> + Send + 'static) -> Self {
        Self { make: Box::new(make), index: 0, playback: Playback::default() }
    }

    /// Makes this a recording of so many frames, which may be asked for in any order.
    #[must_use]
    pub fn length(self, frames: u64) -> Self {
        Self { playback: self.playback.length(frames), ..self }
    }

    crate::playback_builders!();
}

impl<K: Kind> Source for Generate<K> {
    type Kind = K;

    fn playback(&self) -> Playback {
        self.playback
    }

    fn next(&mut self, _: &SourceContext) -> Result<Option<Frame<K>>> {
        self.index += 1;
        (self.make)(self.index - 1)
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        self.index = index;
        Ok(())
    }
}

type Exclusive<I, O> = Box<dyn FnMut(Frame<I>) -> Result<Option<O>> + Send>;
type Shared<I, O> = Arc<dyn Fn(Frame<I>) -> Result<O> + Send + Sync>;

/// A CPU node that turns each frame into a value. Images reach it in host memory.
///
/// ```
/// use cineflow::{Frame, Image, Map};
///
/// let brightest = Map::new(|frame: Frame<Image>| Ok(frame.read::<u8>()?.iter().copied().max().unwrap_or(0)));
/// ```
pub struct Map<I, O> {
    convert: Exclusive<I, O>,
    /// The same closure, and how many threads run it.
    parallel: Option<(Shared<I, O>, usize)>,
}

impl<I: Kind, O: Kind> Map<I, O> {
    /// Calls `convert` for one frame at a time.
    pub fn new(mut convert: impl FnMut(Frame<I>) -> Result<O> + Send + 'static) -> Self {
        Self::filter(move |frame| convert(frame).map(Some))
    }

    /// Like [`Map::new`]; frames for which `convert` gives `None` are skipped.
    pub fn filter(convert: impl FnMut(Frame<I>) -> Result<Option<O>> + Send + 'static) -> Self {
        Self { convert: Box::new(convert), parallel: None }
    }

    /// Calls `convert` for up to `threads` frames at once, at most 256. They leave in order.
    pub fn parallel(threads: usize, convert: impl Fn(Frame<I>) -> Result<O> + Send + Sync + 'static) -> Self {
        let shared: Shared<I, O> = Arc::new(convert);
        Self { parallel: Some((shared.clone(), threads.min(256))), ..Self::new(move |frame| shared(frame)) }
    }
}

impl<I: Kind, O: Kind> Process for Map<I, O> {
    type Ports = FilterPorts<I, O>;

    fn describe(&self) -> Description<Self> {
        Description::default().on_cpu()
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        (self.convert)(context.input(ports.input)?)?.map_or(Ok(()), |value| context.send(ports.output, value))
    }

    fn helpers(&self) -> Vec<Self> {
        let closures =
            self.parallel.iter().flat_map(|(shared, threads)| (1..*threads).map(|_| shared.clone()));
        closures.map(|shared| Self::new(move |frame| shared(frame))).collect()
    }
}

/// A sink that hands each frame to a closure. Images reach it in host memory.
pub struct ForEach<K> {
    take: Box<dyn FnMut(Frame<K>) -> Result<()> + Send>,
    is_on_device: bool,
}

impl<K: Kind> ForEach<K> {
    /// Calls `take` for each frame. An error from it ends the run.
    pub fn new(take: impl FnMut(Frame<K>) -> Result<()> + Send + 'static) -> Self {
        Self { take: Box::new(take), is_on_device: false }
    }

    /// Leaves images on the GPU, for [`interop`](crate::interop) to pass on. Reading one still works, but
    /// waits for its download.
    #[must_use]
    pub fn on_device(self) -> Self {
        Self { is_on_device: true, ..self }
    }
}

impl<K: Kind> Process for ForEach<K> {
    type Ports = SinkPorts<K>;

    fn describe(&self) -> Description<Self> {
        if self.is_on_device { Description::default().on_device() } else { Description::default() }
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        (self.take)(context.input(ports.input)?)
    }
}

impl<K> fmt::Debug for Generate<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Generate").field("playback", &self.playback).finish_non_exhaustive()
    }
}

impl<I, O> fmt::Debug for Map<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let threads = self.parallel.as_ref().map_or(1, |(_, threads)| *threads);
        f.debug_struct("Map").field("threads", &threads).finish_non_exhaustive()
    }
}

impl<K> fmt::Debug for ForEach<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ForEach").field("is_on_device", &self.is_on_device).finish_non_exhaustive()
    }
}

//! Sources without their types, as the scheduler holds them. A panic in one becomes an error.

use std::sync::Arc;

use super::tuner::{AnyTuner, Tuner};
use super::{
    Description, MultiSource, NodeInfo, Playback, Ports, Source, SourceContext, SourcePorts, caught,
};
use crate::frame::{Frame, ImageSpec, Kind, Metadata, Payload};
use crate::{Result, Value};

pub(crate) trait AnySource: Send {
    fn playback(&self) -> Playback;
    /// Sets a parameter before the run, and returns its old value.
    fn set(&mut self, name: &str, value: &Value) -> Result<Value>;
    /// Checks the parameters, lets the source act on them, and gives the spec of its first image.
    fn prepare(&mut self) -> Result<Option<ImageSpec>>;
    fn preview(&self, index: u64) -> Result<Option<Metadata>>;
    fn tuner(&self) -> Arc<dyn AnyTuner>;
    /// Applies the changes that wait at the tuner.
    fn apply_changes(&mut self);
    fn next(&mut self, context: &SourceContext) -> Result<Option<Frame<Payload>>>;
    fn seek(&mut self, index: u64) -> Result<()>;
}

type Next<S, P> = fn(&mut S, &SourceContext, P) -> Result<Option<Frame<Payload>>>;

/// The methods of a source with the ports `P`, whichever of the two traits it implements.
pub(crate) struct SourceCalls<S, P> {
    describe: fn(&S) -> Description<S>,
    playback: fn(&S) -> Playback,
    configure: fn(&mut S) -> Result<()>,
    spec: fn(&S) -> Option<ImageSpec>,
    preview: fn(&S, u64) -> Option<Metadata>,
    next: Next<S, P>,
    seek: fn(&mut S, u64) -> Result<()>,
}

impl<S: Source> SourceCalls<S, SourcePorts<S::Kind>> {
    pub fn of_single() -> Self {
        Self {
            describe: S::describe,
            playback: S::playback,
            configure: S::configure,
            spec: S::spec,
            preview: S::preview,
            next: |source, context, _| Ok(source.next(context)?.map(|frame| frame.map(Kind::into_payload))),
            seek: S::seek,
        }
    }
}

impl<S: MultiSource> SourceCalls<S, S::Ports> {
    pub fn of_multi() -> Self {
        Self {
            describe: S::describe,
            playback: S::playback,
            configure: S::configure,
            spec: S::spec,
            preview: S::preview,
            next: |source, context, ports| {
                Ok(source.next(context, ports)?.map(|frame| frame.map(Kind::into_payload)))
            },
            seek: S::seek,
        }
    }
}

impl<S: Send + 'static, P: Ports> SourceCalls<S, P> {
    pub fn erase(self, mut source: S, ports: P) -> (Box<dyn AnySource>, NodeInfo) {
        let (parameters, info) = (self.describe)(&source).split(&mut source);
        let tuner = Arc::new(Tuner::new(parameters, self.configure, self.playback));
        (Box::new(Erased { source, ports, calls: self, tuner }), info)
    }
}

struct Erased<S, P> {
    source: S,
    ports: P,
    calls: SourceCalls<S, P>,
    tuner: Arc<Tuner<S>>,
}

impl<S: Send + 'static, P: Ports> AnySource for Erased<S, P> {
    fn playback(&self) -> Playback {
        (self.calls.playback)(&self.source)
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<Value> {
        self.tuner.parameters.lock().set(&mut self.source, name, value)
    }

    fn prepare(&mut self) -> Result<Option<ImageSpec>> {
        self.tuner.parameters.lock().check(&mut self.source)?;
        caught(|| (self.calls.configure)(&mut self.source).map(|()| (self.calls.spec)(&self.source)))
    }

    fn preview(&self, index: u64) -> Result<Option<Metadata>> {
        caught(|| Ok((self.calls.preview)(&self.source, index)))
    }

    fn tuner(&self) -> Arc<dyn AnyTuner> {
        self.tuner.clone()
    }

    fn apply_changes(&mut self) {
        self.tuner.apply_changes(&mut self.source);
    }

    fn next(&mut self, context: &SourceContext) -> Result<Option<Frame<Payload>>> {
        caught(|| (self.calls.next)(&mut self.source, context, self.ports))
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        caught(|| (self.calls.seek)(&mut self.source, index))
    }
}

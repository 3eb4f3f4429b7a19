//! Changes a running source's parameters.
//!
//! A source may be blocked in `next` for any time, and nothing else can touch it meanwhile. So a change
//! is checked without the source, and is then left here for whoever has the source next.

use std::any::Any;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crossbeam_channel::{Receiver, SendError, Sender, bounded};
use parking_lot::Mutex;

use super::parameter::Parameters;
use super::{Playback, caught};
use crate::{Error, Result, Value};

/// A [`Tuner`] without its source's type.
pub(crate) trait AnyTuner: Send + Sync {
    /// Checks a value's type and range and leaves it for the source, whose answer comes through the channel.
    fn request(&self, name: &str, value: &Value) -> Result<Receiver<Result<()>>>;
    /// Applies the changes that wait, and says whether the source took any.
    fn apply_changes(&self, source: &mut dyn Any) -> bool;
    /// Counts the changes that the source has taken during the run.
    fn revision(&self) -> u64;
}

struct Change {
    name: String,
    value: Value,
    answer: Sender<Result<()>>,
}

pub(super) struct Tuner<S> {
    /// The lock is never held while the source's own methods run.
    pub parameters: Mutex<Parameters<S>>,
    configure: fn(&mut S) -> Result<()>,
    playback: fn(&S) -> Playback,
    waiting: Mutex<Vec<Change>>,
    /// Spares each frame the lock of `waiting`.
    has_waiting: AtomicBool,
    revision: AtomicU64,
}

impl<S: 'static> Tuner<S> {
    pub fn new(
        parameters: Parameters<S>,
        configure: fn(&mut S) -> Result<()>,
        playback: fn(&S) -> Playback,
    ) -> Self {
        Self {
            parameters: parameters.into(),
            configure,
            playback,
            waiting: Mutex::default(),
            has_waiting: false.into(),
            revision: 0.into(),
        }
    }

    /// Sets a parameter, or leaves the source as it was.
    fn change(&self, source: &mut S, name: &str, value: &Value) -> Result<()> {
        let playback = (self.playback)(source);
        let old = self.parameters.lock().set(source, name, value)?;
        if (self.playback)(source) != playback {
            self.parameters.lock().set(source, name, &old)?;
            return Err(Error::parameter(
                name,
                value,
                "it before the run, since it changes how the source plays",
            ));
        }
        caught(|| (self.configure)(source)).or_else(|refusal| {
            self.parameters.lock().set(source, name, &old)?;
            // The device may have taken a part of the change. The refusal says more than a second error would.
            let _ = caught(|| (self.configure)(source));
            Err(refusal)
        })
    }
}

impl<S: 'static> AnyTuner for Tuner<S> {
    fn request(&self, name: &str, value: &Value) -> Result<Receiver<Result<()>>> {
        let value = self.parameters.lock().normalized(name, value)?;
        let (answer, answered) = bounded(1);
        self.waiting.lock().push(Change { name: name.into(), value, answer });
        self.has_waiting.store(true, Ordering::SeqCst);
        Ok(answered)
    }

    fn apply_changes(&self, source: &mut dyn Any) -> bool {
        if !self.has_waiting.load(Ordering::SeqCst) {
            return false;
        }
        let Some(source) = source.downcast_mut::<S>() else { return false };
        self.has_waiting.store(false, Ordering::SeqCst);
        let (changes, before) = (std::mem::take(&mut *self.waiting.lock()), self.revision());
        for Change { name, value, answer } in changes {
            let outcome = caught(|| self.change(source, &name, &value));
            self.revision.fetch_add(outcome.is_ok().into(), Ordering::SeqCst);
            if let Err(SendError(Err(refusal))) = answer.send(outcome) {
                crate::notice(format_args!(
                    "a source refused `{value}` for `{name}` and kept its old value: {refusal}"
                ));
            }
        }
        self.revision() != before
    }

    fn revision(&self) -> u64 {
        self.revision.load(Ordering::SeqCst)
    }
}

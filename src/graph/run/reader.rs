//! Reads a source's frames and gives each its number and time, through loops and seeks.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::sides::{SideValues, Sides};
use super::timeline::Timeline;
use crate::frame::{Frame, Payload, SampleRules};
use crate::graph::node::AnySource;
use crate::graph::{Playback, SourceContext};
use crate::{Error, Result};

/// The handle takes this lock to change a parameter while the source is not in `next`.
pub(super) type SharedSource = Arc<Mutex<Box<dyn AnySource>>>;

/// The first frames of a looping recording, while all of it may yet fit the budget.
struct Cache {
    frames: Vec<(Frame<Payload>, SideValues)>,
    room: usize,
}

pub(super) struct Reader {
    source: SharedSource,
    context: SourceContext,
    sides: Option<Arc<Sides>>,
    playback: Playback,
    /// These are there if the frames are themselves blocks of samples.
    samples: Option<&'static SampleRules>,
    byte_budget: usize,
    /// The number of the next frame. It keeps counting when the recording loops.
    pub index: u64,
    /// The place in the recording that the source will read next.
    position: u64,
    timeline: Timeline,
    /// The timeline as it was before the last frame.
    earlier_timeline: Timeline,
    cache: Option<Cache>,
    /// The revision of the source's parameters when the last frame was read.
    revision: u64,
    /// The side values that were read with the last frame, or after it at the end.
    pub side_values: SideValues,
    /// How much later than recorded the last frame is stamped, as it is after the seam of a loop.
    pub delay: Duration,
}

impl Reader {
    pub fn new(
        source: SharedSource,
        context: SourceContext,
        sides: Option<Arc<Sides>>,
        playback: Playback,
        samples: Option<&'static SampleRules>,
        byte_budget: usize,
    ) -> Self {
        Self {
            source,
            context,
            sides,
            playback,
            samples,
            byte_budget,
            index: 0,
            position: 0,
            timeline: Timeline::new(playback),
            earlier_timeline: Timeline::new(playback),
            cache: playback.is_looping.then(|| Cache { frames: Vec::new(), room: byte_budget }),
            revision: 0,
            side_values: Vec::new(),
            delay: Duration::ZERO,
        }
    }

    pub fn seek(&mut self, index: u64) {
        (self.index, self.timeline, self.delay) = (index, Timeline::new(self.playback), Duration::ZERO);
    }

    /// Makes the frame that was just read the next one again.
    pub fn unread(&mut self) {
        (self.index, self.timeline) = (self.index.saturating_sub(1), self.earlier_timeline);
    }

    /// Gives the next frame, stamped but for its epoch.
    pub fn next(&mut self) -> Result<Option<Frame<Payload>>> {
        self.side_values.clear();
        let Some(place) = self.place_of(self.index) else { return Ok(None) };
        let Some(mut frame) = self.read(place)? else { return Ok(None) };
        self.stamp(&mut frame, place)?;
        self.index = self.index.saturating_add(1);
        frame.stamp.is_final = self.place_of(self.index).is_none();
        Ok(Some(frame))
    }

    /// Gives a recording's earlier frame with today's parameters, unstamped and without its side values.
    pub fn read_again(&mut self, index: u64) -> Result<Option<Frame<Payload>>> {
        let Some(place) = self.place_of(index).filter(|_| self.samples.is_none()) else { return Ok(None) };
        let frame = self.read(place);
        self.side_values.clear();
        frame
    }

    fn place_of(&self, index: u64) -> Option<u64> {
        match self.playback.length {
            _ if self.playback.limit.is_some_and(|limit| index >= limit) => None,
            Some(length) if self.playback.is_looping && length > 0 => Some(index % length),
            Some(length) if index >= length => None,
            _ => Some(index),
        }
    }

    fn read(&mut self, place: u64) -> Result<Option<Frame<Payload>>> {
        let mut source = self.source.lock();
        source.apply_changes();
        let revision = self.context.tuner.revision();
        if std::mem::replace(&mut self.revision, revision) != revision && self.playback.is_looping {
            self.cache = Some(Cache { frames: Vec::new(), room: self.byte_budget });
        }
        if let Some((frame, values)) = self.cache.as_ref().and_then(|cache| cache.frames.get(place as usize))
        {
            self.side_values.clone_from(values);
            return Ok(Some(frame.clone()));
        }
        if place != self.position {
            source.seek(place)?;
        }
        self.position = place + 1;
        let frame = source.next(&self.context);
        // A change that came meanwhile must not wait until the graph has room for another frame.
        source.apply_changes();
        drop(source);
        if let Some(sides) = &self.sides {
            self.side_values = sides.take_values();
        }
        if let Ok(Some(frame)) = &frame {
            self.remember(frame, place);
        }
        frame
    }

    fn remember(&mut self, frame: &Frame<Payload>, place: u64) {
        let Some(cache) = self.cache.as_mut().filter(|cache| cache.frames.len() as u64 == place) else {
            return;
        };
        let bytes = self
            .side_values
            .iter()
            .fold(frame.byte_size(), |sum, (_, value)| sum.saturating_add(value.byte_size()));
        let remaining = self.playback.length.unwrap_or(0).saturating_sub(place);
        if (bytes as u64).saturating_mul(remaining) <= cache.room as u64 {
            cache.room -= bytes;
            cache.frames.push((frame.clone(), self.side_values.clone()));
        } else {
            self.cache = None;
        }
    }

    fn stamp(&mut self, frame: &mut Frame<Payload>, place: u64) -> Result<()> {
        let last_sample = || self.samples.and_then(|rules| (rules.last_time)(&frame.data));
        let recorded = frame.stamp.known_time().or_else(last_sample);
        if let Some(rate) = self.playback.rate
            && recorded.is_some()
            && (self.samples.is_some() || self.sides.is_some())
        {
            return Err(Error::invalid(format!(
                "a `rate` of {rate} would part its frames from the recorded times of its samples or side outputs; \
                 leave it out, or use `fps` to play at that rate"
            )));
        }
        self.earlier_timeline = self.timeline;
        (frame.stamp, self.delay) = self.timeline.stamp(self.index, place, recorded);
        if let Some(rules) = self.samples.filter(|_| !self.delay.is_zero()) {
            (rules.delay)(&mut frame.data, self.delay);
        }
        Ok(())
    }
}

//! Reads a source's frames and gives each its number and time, through loops and seeks.

use std::time::Duration;

use crate::Result;
use crate::frame::{Frame, Payload};
use crate::graph::node::AnySource;
use crate::graph::{Pace, Playback, SourceContext};

/// For frames that have no time of their own.
const DEFAULT_FPS: f64 = 30.0;

pub(super) struct Reader {
    source: Box<dyn AnySource>,
    context: SourceContext,
    playback: Playback,
    /// The number of the next frame. It keeps counting when the recording loops.
    pub index: u64,
    /// The place in the recording that the source will read next.
    position: u64,
    /// The last frame's time, its step from the one before, and its time as recorded.
    last: Option<(Duration, Duration, Option<Duration>)>,
    /// The first frames of a looping recording, while all of it may yet fit the budget.
    cache: Option<Vec<Frame<Payload>>>,
    cache_room: usize,
}

impl Reader {
    pub fn new(
        source: Box<dyn AnySource>,
        playback: Playback,
        context: SourceContext,
        byte_budget: usize,
    ) -> Self {
        Self {
            source,
            context,
            playback,
            index: 0,
            position: 0,
            last: None,
            cache: playback.is_looping.then(Vec::new),
            cache_room: byte_budget,
        }
    }

    pub fn seek(&mut self, index: u64) {
        (self.index, self.last) = (index, None);
    }

    /// The next frame, stamped but for its epoch.
    pub fn next(&mut self) -> Result<Option<Frame<Payload>>> {
        let place = match self.playback.length {
            _ if self.playback.limit.is_some_and(|limit| self.index >= limit) => return Ok(None),
            Some(length) if self.playback.is_looping && length > 0 => self.index % length,
            Some(length) if self.index >= length => return Ok(None),
            _ => self.index,
        };
        let Some(mut frame) = self.read(place)? else { return Ok(None) };
        self.stamp(&mut frame);
        self.index = self.index.saturating_add(1);
        Ok(Some(frame))
    }

    fn read(&mut self, place: u64) -> Result<Option<Frame<Payload>>> {
        if let Some(frame) = self.cache.as_ref().and_then(|cache| cache.get(place as usize)) {
            return Ok(Some(frame.clone()));
        }
        if place != self.position {
            self.source.seek(place)?;
        }
        self.position = place + 1;
        let frame = self.source.next(&self.context)?;
        if let (Some(frame), Some(cache)) =
            (&frame, self.cache.as_mut().filter(|cache| cache.len() as u64 == place))
        {
            let remaining = self.playback.length.unwrap_or(0).saturating_sub(place);
            if (frame.byte_size() as u64).saturating_mul(remaining) <= self.cache_room as u64 {
                self.cache_room -= frame.byte_size();
                cache.push(frame.clone());
            } else {
                self.cache = None;
            }
        }
        Ok(frame)
    }

    /// Times must rise. Where recorded ones do not, as at a loop's seam, the last step repeats.
    fn stamp(&mut self, frame: &mut Frame<Payload>) {
        let given_fps = match self.playback.pace {
            Pace::Fps(fps) => Some(fps),
            _ => None,
        };
        let nominal = |frames: u64| {
            Duration::try_from_secs_f64(frames as f64 / given_fps.unwrap_or(DEFAULT_FPS))
                .unwrap_or(Duration::MAX)
        };
        let recorded = frame.stamp.is_timed.then_some(frame.stamp.time);
        let (time, step) = match (self.last, recorded) {
            (None, _) => (recorded.unwrap_or(nominal(self.index)), nominal(1)),
            (Some((time, _, Some(before))), Some(now)) if now > before => {
                (time.saturating_add(now - before), now - before)
            }
            (Some((time, step, _)), None) if time == nominal(self.index - 1) => (nominal(self.index), step),
            (Some((time, step, _)), _) => (time.saturating_add(step), step),
        };
        self.last = Some((time, step, recorded));
        let stamp = &mut frame.stamp;
        (stamp.index, stamp.part, stamp.time, stamp.is_timed) =
            (self.index, 0, time, recorded.is_some() || given_fps.is_some());
    }
}

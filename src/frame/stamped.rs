//! A value with its place in a stream.

use std::ops::Deref;
use std::time::Duration;

use super::Metadata;

/// Where a frame stands in its stream. The scheduler sets it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub(crate) epoch: u64,
    pub(crate) index: u64,
    pub(crate) part: u32,
    pub(crate) time: Duration,
    pub(crate) is_timed: bool,
    /// The time by which the scheduler orders and paces frames. Unlike `time`, it always rises within an epoch.
    pub(crate) clock: Duration,
    /// The stream has had no time so far, so its `clock` cannot be compared with another's.
    pub(crate) is_clock_assumed: bool,
    /// The source has a length or a limit, and this frame is its last.
    pub(crate) is_final: bool,
}

impl Stamp {
    /// The number of seeks before this frame was read.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// The frame's number in its source, from 0. It keeps counting when a recording loops.
    ///
    /// A value on a source's side output has the number of the frame that the source sent next.
    pub fn index(&self) -> u64 {
        self.index
    }

    /// Counts, from 0, the frames of one output that share an [`index`](Stamp::index).
    pub fn part(&self) -> u32 {
        self.part
    }

    /// When the frame was acquired, on its source's clock, if that was recorded or follows from a given rate.
    ///
    /// A recorded time may repeat that of the frame before, or lie a little before it.
    pub fn known_time(&self) -> Option<Duration> {
        self.is_timed.then_some(self.time)
    }

    /// The [known time](Stamp::known_time), or else a guess that is good only for playing the frame: 30 frames/s
    /// in a stream without times.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// Whether the frame has a [known time](Stamp::known_time).
    pub fn is_timed(&self) -> bool {
        self.is_timed
    }
}

/// A value with its stamp and metadata. It dereferences to the value.
#[derive(Clone, Debug)]
pub struct Frame<K> {
    pub(crate) data: K,
    pub(crate) stamp: Stamp,
    pub(crate) metadata: Metadata,
}

impl<K> Frame<K> {
    /// Makes a frame for a source to send.
    pub fn new(data: K) -> Self {
        Self { data, stamp: Stamp::default(), metadata: Metadata::default() }
    }

    /// Says when the frame was acquired.
    #[must_use]
    pub fn with_time(mut self, time: Duration) -> Self {
        self.stamp.time = time;
        self.stamp.is_timed = true;
        self
    }

    /// Replaces the metadata.
    #[must_use]
    pub fn with_metadata(self, metadata: Metadata) -> Self {
        Self { metadata, ..self }
    }

    /// The value.
    pub fn data(&self) -> &K {
        &self.data
    }

    /// The value, without its stamp and metadata.
    pub fn into_data(self) -> K {
        self.data
    }

    /// The frame's place in its stream.
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    /// The fields that travel with the frame.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Whether the pixels can be trusted. They can, unless the source has marked the frame.
    pub fn is_valid(&self) -> bool {
        self.metadata.validity() != Some(false)
    }

    pub(crate) fn map<T>(self, convert: impl FnOnce(K) -> T) -> Frame<T> {
        Frame { data: convert(self.data), stamp: self.stamp, metadata: self.metadata }
    }

    /// Another value with this frame's stamp and metadata.
    pub(crate) fn carrying<T>(&self, data: T) -> Frame<T> {
        Frame { data, stamp: self.stamp, metadata: self.metadata.clone() }
    }
}

impl<K> From<K> for Frame<K> {
    fn from(data: K) -> Self {
        Self::new(data)
    }
}

impl<K> Deref for Frame<K> {
    type Target = K;

    fn deref(&self) -> &K {
        &self.data
    }
}

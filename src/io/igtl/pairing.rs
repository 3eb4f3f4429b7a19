//! Gives each image the poses and texts of its time, in whichever order they come.
//!
//! It reads no clock, so the same arrivals always give the same frames.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use super::STRING_ENDING;
use super::image::Picture;
use super::message::{Content, Message};
use super::track::{Moment, Occasion, Sample, Track};
use crate::Metadata;

const POSE_ENDING: &str = "Transform";
const MAX_DEVICES: usize = 256;
/// The most images, and the most of their bytes, that wait for poses.
const MAX_WAITING: usize = 64;
const MAX_WAITING_BYTES: usize = 256 << 20;

/// An image with its poses and texts, still in the sender's coordinates.
pub struct Paired {
    pub(super) device: String,
    pub(super) time: Option<Duration>,
    pub(super) picture: Picture,
    pub(super) metadata: Metadata,
}

#[derive(Default)]
pub struct Pairing {
    max_age: Option<Duration>,
    /// Each is listed under the metadata field that it fills.
    tracks: BTreeMap<String, Track>,
    waiting: VecDeque<(Moment, Paired)>,
    /// The last few images that have left.
    gone: VecDeque<Moment>,
    messages: u64,
}

impl Pairing {
    pub(super) fn new(max_age: Option<Duration>) -> Self {
        Self { max_age, ..Self::default() }
    }

    pub fn add(&mut self, message: Message, arrival: Instant) {
        let Message { device, time, metadata, content } = message;
        self.messages += 1;
        let moment = Moment { time, arrival, order: self.messages };
        let (field, sample) = match content {
            Content::Image(picture) => {
                return self
                    .waiting
                    .push_back((moment, Paired { device, time, picture: *picture, metadata }));
            }
            Content::Pose(reading) => (device + POSE_ENDING, Sample::Pose(reading)),
            Content::Text(text) => (device + STRING_ENDING, Sample::Text(text)),
        };
        let is_late = self.gone.iter().any(|image| image.has_time_of(&moment));
        self.tracks.entry(field).or_default().add(moment, sample, is_late);
        if self.tracks.len() > MAX_DEVICES {
            let longest_silent = self.tracks.values().map(Track::last_order).min().flatten();
            self.tracks.retain(|_, track| track.last_order() != longest_silent);
        }
    }

    /// When the image that has waited longest came, and its time.
    pub(super) fn oldest(&self) -> Option<Moment> {
        self.waiting.front().map(|(moment, _)| *moment)
    }

    fn occasion(&self, image: Moment) -> Occasion {
        Occasion {
            image,
            previous_image: self.gone.back().copied(),
            has_next_image: self.waiting.len() > 1,
            max_age: self.max_age,
        }
    }

    /// Whether the oldest image has nothing more to wait for.
    pub fn is_ready(&self) -> bool {
        let Some((image, paired)) = self.waiting.front() else { return false };
        let bytes: usize = self.waiting.iter().map(|(_, paired)| paired.picture.pixels.spec().bytes()).sum();
        if self.waiting.len() > MAX_WAITING || bytes > MAX_WAITING_BYTES {
            return true;
        }
        let occasion = self.occasion(*image);
        // Only what follows the first image can tell whether the link has poses.
        let is_first =
            self.gone.is_empty() && self.tracks.values().all(|track| track.own_sample(image).is_none());
        let is_awaited = |(field, track): (&String, &Track)| {
            paired.metadata.get(field).is_none() && track.is_awaited(&occasion)
        };
        (!is_first || image.time.is_none() || occasion.has_next_image) && !self.tracks.iter().any(is_awaited)
    }

    /// The oldest image, with what has come for it so far.
    pub fn take(&mut self) -> Option<Paired> {
        let occasion = self.occasion(self.oldest()?);
        let (image, mut paired) = self.waiting.pop_front()?;
        let mut metadata = Metadata::default();
        for (field, track) in &mut self.tracks {
            match (track.take(&occasion), field.strip_suffix(POSE_ENDING)) {
                // The image's own fields outrank separate messages.
                _ if paired.metadata.get(field).is_some() => {}
                (Some(Sample::Text(text)), _) => metadata.insert(field, text),
                (Some(Sample::Pose(Ok(matrix))), Some(name)) => metadata.insert_transform(name, matrix),
                (sample, Some(name)) => {
                    let status =
                        if let Some(Sample::Pose(Err(status))) = &sample { status } else { "MISSING" };
                    metadata.set_pose(name, None);
                    metadata.insert(format!("{field}Status"), status);
                }
                (_, None) => {}
            }
        }
        paired.metadata.iter().for_each(|(name, value)| metadata.insert(name, value));
        paired.metadata = metadata;
        self.gone.push_back(image);
        self.gone.drain(..self.gone.len().saturating_sub(MAX_WAITING));
        Some(paired)
    }
}

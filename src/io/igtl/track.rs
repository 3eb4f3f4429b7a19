//! One device's latest poses or texts, and which of them belongs to an image.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::poses::Reading;

/// Two times that differ by no more than the rounding of a float are the same.
const SAME_TIME: Duration = Duration::from_micros(1);
/// A pose this near to an image's time is taken without waiting for a nearer one.
const NEAR_ENOUGH: Duration = Duration::from_millis(5);
/// A device whose clock differs from the images' by more is paired by the times of arrival.
const MAX_SKEW: Duration = Duration::from_secs(1);
/// How far in time a pose may be from its image, unless the user says otherwise.
const USUAL_MAX_AGE: Duration = Duration::from_millis(100);
const MAX_BYTES: usize = 256 << 10;
const BYTES_PER_SAMPLE: usize = 256;
const MAX_EVIDENCE: i8 = 4;

/// When a message was stamped, and when it came.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub time: Option<Duration>,
    pub arrival: Instant,
    /// Its place among all messages of the link.
    pub order: u64,
}

impl Moment {
    pub fn has_time_of(&self, other: &Self) -> bool {
        self.time.zip(other.time).is_some_and(|(own, other)| own.abs_diff(other) <= SAME_TIME)
    }

    /// How many seconds after `other` it was stamped.
    fn stamped_after(&self, other: &Self) -> Option<f64> {
        Some((self.time?.as_nanos() as i128 - other.time?.as_nanos() as i128) as f64 / 1e9)
    }

    /// How many seconds after `other` it came.
    fn came_after(&self, other: &Self) -> f64 {
        self.arrival.saturating_duration_since(other.arrival).as_secs_f64()
            - other.arrival.saturating_duration_since(self.arrival).as_secs_f64()
    }
}

#[derive(Clone)]
pub(super) enum Sample {
    Pose(Reading),
    Text(String),
}

impl Sample {
    fn bytes(&self) -> usize {
        match self {
            Self::Pose(Ok(_)) => BYTES_PER_SAMPLE,
            Self::Pose(Err(text)) | Self::Text(text) => BYTES_PER_SAMPLE + text.len(),
        }
    }
}

/// An image that is to be paired, with what else the choice depends on.
pub(super) struct Occasion {
    pub image: Moment,
    pub previous_image: Option<Moment>,
    pub has_next_image: bool,
    pub max_age: Option<Duration>,
}

#[derive(Default)]
pub(super) struct Track {
    /// They are in the order of arrival.
    samples: VecDeque<(Moment, Sample)>,
    bytes: usize,
    /// It is positive for a device that stamps its messages with the times of images, as PLUS does.
    evidence: i8,
    /// Its stamps have been seen to be on the images' clock.
    shares_clock: bool,
    /// The last image found nothing here.
    is_silent: bool,
    /// The order of the last sample that an image of its own time took.
    last_taken: Option<u64>,
}

impl Track {
    /// A sample is late if an image of its time has already left.
    pub fn add(&mut self, moment: Moment, sample: Sample, is_late: bool) {
        if is_late {
            (self.evidence, self.is_silent) = ((self.evidence + 1).min(MAX_EVIDENCE), false);
        }
        self.bytes += sample.bytes();
        while self.bytes > MAX_BYTES
            && let Some((_, oldest)) = self.samples.pop_front()
        {
            self.bytes -= oldest.bytes();
        }
        self.samples.push_back((moment, sample));
    }

    pub fn last_order(&self) -> Option<u64> {
        self.moments().next_back().map(|moment| moment.order)
    }

    fn moments(&self) -> impl DoubleEndedIterator<Item = &Moment> {
        self.samples.iter().map(|(moment, _)| moment)
    }

    fn is_text(&self) -> bool {
        matches!(self.samples.back(), Some((_, Sample::Text(_))))
    }

    /// The sample of the image's own time that no image has taken. Times may repeat, so of several it is the last
    /// before the image, or else the first after it.
    pub fn own_sample(&self, image: &Moment) -> Option<&(Moment, Sample)> {
        let mut fresh = self.samples.iter().filter(|(moment, _)| {
            moment.has_time_of(image) && self.last_taken.is_none_or(|taken| moment.order != taken)
        });
        fresh.clone().rfind(|(moment, _)| moment.order < image.order).or_else(|| fresh.next())
    }

    /// The evidence after an image that has no sample of its time. One between two images speaks against.
    fn evidence_without_match(&self, occasion: &Occasion) -> i8 {
        let is_after = |a: &Moment, b: &Moment| a.time > b.time && !a.has_time_of(b);
        let is_stray = |moment: &Moment| {
            occasion.previous_image.is_some_and(|previous| is_after(moment, &previous))
                && is_after(&occasion.image, moment)
        };
        (self.evidence - if self.moments().any(is_stray) { 2 } else { 0 }).max(-MAX_EVIDENCE)
    }

    fn is_on_clock_of(&self, image: &Moment) -> bool {
        let agrees = |moment: &Moment| {
            let skew = moment.stamped_after(image).map(|seconds| seconds - moment.came_after(image));
            skew.is_some_and(|skew| skew.abs() < MAX_SKEW.as_secs_f64())
        };
        self.shares_clock || self.moments().any(agrees)
    }

    /// Each sample, with how many seconds after the image it is: by the stamps if they compare, or else by arrival.
    fn offsets(&self, image: Moment) -> impl DoubleEndedIterator<Item = (f64, &(Moment, Sample))> {
        let is_on_clock = self.is_on_clock_of(&image);
        self.samples.iter().map(move |entry| {
            let stamped = entry.0.stamped_after(&image).filter(|_| is_on_clock);
            (stamped.unwrap_or_else(|| entry.0.came_after(&image)), entry)
        })
    }

    /// Whether a sample that suits the image better is likely on its way.
    pub fn is_awaited(&self, occasion: &Occasion) -> bool {
        let image = occasion.image;
        if image.time.is_none() || self.own_sample(&image).is_some() {
            return false;
        }
        if self.evidence_without_match(occasion) > 0 {
            // A marker that is hidden holds each image back only until the next.
            return !(self.is_silent && occasion.has_next_image);
        }
        !self.is_silent
            && !self.is_text()
            && self.offsets(image).next_back().is_some_and(|(offset, _)| offset < -NEAR_ENOUGH.as_secs_f64())
    }

    /// The sample for an image, if there is one.
    pub fn take(&mut self, occasion: &Occasion) -> Option<Sample> {
        let image = occasion.image;
        self.shares_clock = self.is_on_clock_of(&image) || self.own_sample(&image).is_some();
        let sample = if let Some((moment, sample)) = self.own_sample(&image).cloned() {
            (self.evidence, self.last_taken) = ((self.evidence + 1).min(MAX_EVIDENCE), Some(moment.order));
            // Older ones go, or a sender that starts again would find its earlier times answered.
            self.samples.retain(|(other, _)| other.order >= moment.order || other.time > moment.time);
            self.bytes = self.samples.iter().map(|(_, sample)| sample.bytes()).sum();
            Some(sample)
        } else {
            self.evidence = self.evidence_without_match(occasion);
            self.stand_in(occasion).map(|(_, sample)| sample.clone())
        };
        self.is_silent = sample.is_none();
        sample
    }

    /// The sample for an image that has no fresh one of its own time.
    fn stand_in(&self, occasion: &Occasion) -> Option<&(Moment, Sample)> {
        let image = occasion.image;
        if self.evidence > 0 {
            return self.samples.iter().rfind(|(moment, _)| moment.has_time_of(&image));
        }
        if image.time.is_none() && self.moments().all(|moment| moment.time.is_none()) {
            // Only the order is known, so a pose is for the image that follows it.
            let is_fresh = |moment: &Moment| match occasion.max_age {
                Some(limit) => image.came_after(moment) <= limit.as_secs_f64(),
                None => occasion.previous_image.is_none_or(|previous| previous.order < moment.order),
            };
            let latest = self.samples.iter().rfind(|(moment, _)| moment.order < image.order);
            return latest.filter(|(moment, _)| self.is_text() || is_fresh(moment));
        }
        let mut offsets = self.offsets(image);
        let found = match self.is_text() {
            true => offsets.rfind(|(offset, _)| *offset <= NEAR_ENOUGH.as_secs_f64()),
            false => offsets
                .rev()
                .filter(|(offset, _)| offset.abs() <= occasion.max_age.unwrap_or(USUAL_MAX_AGE).as_secs_f64())
                .min_by(|(a, _), (b, _)| a.abs().total_cmp(&b.abs())),
        };
        found.map(|(_, entry)| entry)
    }
}

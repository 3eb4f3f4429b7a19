//! What a header must say about the frames in a file.

use std::time::Duration;

use uuid::Uuid;

use super::target::Target;
use crate::frame::{Geometry, ImageSpec, Metadata, Stamp};
use crate::io::plus;

type Field = (String, String);

pub struct Contents {
    /// The first frame's.
    pub spec: ImageSpec,
    pub metadata: Metadata,
    /// The scales that hold for every frame so far, for a format that states them once.
    pub shared_scales: Geometry,
    pub frames: usize,
    /// Empty for a format that keeps no times.
    pub stamps: Vec<Stamp>,
    /// The file's place among those of the run, and what names that run.
    #[cfg_attr(not(feature = "dicom"), expect(dead_code))]
    pub number: u64,
    #[cfg_attr(not(feature = "dicom"), expect(dead_code))]
    pub run: Uuid,
    /// Whether even one frame gets a list axis.
    pub is_sequence: bool,
    /// The frames' own fields, as lines of `key` and `value` with a tab between.
    pub frame_fields: String,
}

impl Contents {
    /// The fields that the next frame has in a PLUS header.
    pub(super) fn next_fields(&self, stamp: Stamp, metadata: &Metadata) -> impl Iterator<Item = Field> {
        let time = stamp.is_timed().then(|| (plus::TIMESTAMP.into(), plus::seconds_text(stamp.time())));
        time.into_iter()
            .chain(plain_fields(metadata))
            .map(|(name, value)| (plus::frame_key(self.frames, &name), value))
    }

    /// Counts a frame that has been written.
    pub(super) fn count(&mut self, target: Target, stamp: Stamp, metadata: &Metadata) {
        if matches!(target, Target::MetaImage | Target::Nrrd) {
            for (name, value) in plain_fields(metadata) {
                self.frame_fields += &format!("{}\t{value}\n", plus::frame_key(self.frames, &name));
            }
        }
        self.stamps.extend((!matches!(target, Target::Npy | Target::Mp4 | Target::Gif)).then_some(stamp));
        self.frames += 1;
    }

    /// Whether it is a 2D image that lies in the plane z = 0, or whose place is unknown.
    pub fn is_flat(&self) -> bool {
        let geometry = self.spec.geometry();
        let ([x, y, _], origin) = (geometry.direction(), geometry.origin());
        self.spec.axes() == 2 && (geometry.spacing().is_none() || [x[2], y[2], origin[2]] == [0.0; 3])
    }

    /// With a depth of 1 unless it is flat, because ITK wants an axis for each dimension of space.
    pub fn spec_in_space(&self) -> ImageSpec {
        if self.is_flat() { self.spec } else { self.spec.with_depth(self.spec.extent()[2]) }
    }

    /// The width, height and any depth of `spec`, and any number of frames.
    pub fn sizes(&self, spec: &ImageSpec) -> Vec<usize> {
        let frames = (self.frames > 1 || self.is_sequence).then_some(self.frames);
        [Some(spec.width()), Some(spec.height()), spec.depth(), frames].into_iter().flatten().collect()
    }

    #[cfg(feature = "dicom")]
    pub fn pixel_bytes(&self) -> u64 {
        self.spec.layout().bytes() as u64 * self.frames as u64
    }

    /// If every frame's time is known.
    pub fn times(&self) -> Option<Vec<Duration>> {
        self.stamps.iter().map(|stamp| stamp.is_timed().then_some(stamp.time())).collect()
    }

    pub fn mean_step(&self) -> Option<Duration> {
        let times = self.times()?;
        times.last()?.saturating_sub(times[0]).checked_div(times.len() as u32 - 1)
    }

    /// Whether the header is that of a PLUS sequence. One plain image stays one.
    pub fn is_plus(&self) -> bool {
        let is_tracked =
            self.metadata.iter().any(|(name, _)| name.ends_with("Transform") || name == plus::IMAGE_TYPE);
        self.frames > 1 || self.is_sequence || is_tracked
    }

    /// What PLUS says of a whole sequence.
    pub fn shared_fields(&self) -> impl Iterator<Item = Field> {
        let shared = [
            (plus::ORIENTATION, plus::orientation(self.spec.geometry().direction())),
            (plus::IMAGE_TYPE, plus::image_type(&self.metadata, &self.spec).map(one_line)),
        ];
        shared.into_iter().filter_map(|(key, value)| Some((key.into(), value?)))
    }

    /// The header's fields, apart from those that describe the pixels.
    pub fn fields(&self) -> Box<dyn Iterator<Item = Field> + '_> {
        if !self.is_plus() {
            return Box::new(plain_fields(&self.metadata));
        }
        let timed = self.stamps.iter().enumerate().filter(|(_, stamp)| stamp.is_timed());
        let times = timed.map(|(frame, stamp)| {
            (plus::frame_key(frame, plus::TIMESTAMP), plus::seconds_text(stamp.time()))
        });
        let own = self
            .frame_fields
            .lines()
            .filter_map(|line| line.split_once('\t'))
            .map(|(key, value)| (key.into(), value.into()));
        Box::new(self.shared_fields().chain(times).chain(own))
    }
}

/// Names and values that cannot break out of their line, without those that a header states itself.
fn plain_fields(metadata: &Metadata) -> impl Iterator<Item = Field> {
    let is_own =
        |(name, _): &(&str, &str)| ![plus::TIMESTAMP, plus::ORIENTATION, plus::IMAGE_TYPE].contains(name);
    let plain = |(name, value): (&str, &str)| {
        (name.replace(|c: char| !c.is_alphanumeric() && !"-_.|".contains(c), "_"), one_line(value))
    };
    metadata.iter().filter(is_own).map(plain)
}

/// Short enough for the line limit of any reader here.
fn one_line(value: &str) -> String {
    value.chars().take(1 << 16).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

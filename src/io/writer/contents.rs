//! What a header must say about the frames in a file.

use std::time::Duration;

use uuid::Uuid;

use super::target::Target;
use crate::frame::{Geometry, ImageSpec, Metadata, Stamp};
use crate::io::{meaning, plus, volumes};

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
    pub changes: Changes,
}

/// What is not the same in all frames.
#[derive(Default)]
pub struct Changes {
    pub scale: bool,
    pub place: bool,
    pub quantity: bool,
    direction: bool,
    /// Every frame's origin, once one has moved.
    origins: Vec<[f64; 3]>,
}

impl Changes {
    /// Takes note of the frame with this `index`.
    fn note(&mut self, first: &ImageSpec, spec: &ImageSpec, index: usize) {
        let (old, new) = (first.geometry(), spec.geometry());
        self.scale |= old != new && first.spacing() != spec.spacing();
        self.quantity |= first.quantity() != spec.quantity();
        self.direction |= old.direction()[..spec.axes()] != new.direction()[..spec.axes()];
        if old.origin() != new.origin() || !self.origins.is_empty() {
            self.origins.resize(index, old.origin());
            self.origins.push(new.origin());
        }
        self.place = self.direction || !self.origins.is_empty();
    }
}

impl Contents {
    /// The fields that the next frame has in a PLUS header.
    pub(super) fn next_fields(
        &self,
        spec: &ImageSpec,
        stamp: Stamp,
        metadata: &Metadata,
    ) -> impl Iterator<Item = Field> {
        let time = stamp.known_time().map(|time| (plus::TIMESTAMP.into(), plus::seconds_text(time)));
        time.into_iter()
            .chain(plain_fields(metadata))
            .chain(differences(spec, &self.spec))
            .map(|(name, value)| (plus::frame_key(self.frames, &name), value))
    }

    /// Counts a frame that has been written.
    pub(super) fn count(&mut self, target: Target, spec: &ImageSpec, stamp: Stamp, metadata: &Metadata) {
        if matches!(target, Target::MetaImage | Target::Nrrd | Target::Nifti) {
            let metadata = (target != Target::Nifti).then(|| plain_fields(metadata)).into_iter().flatten();
            for (name, value) in metadata.chain(differences(spec, &self.spec)) {
                self.frame_fields += &format!("{}\t{value}\n", plus::frame_key(self.frames, &name));
            }
            self.changes.note(&self.spec, spec, self.frames);
        }
        self.stamps.extend((!matches!(target, Target::Npy | Target::Mp4 | Target::Gif)).then_some(stamp));
        self.frames += 1;
    }

    /// Whether it is a 2D image that lies in the plane z = 0.
    pub fn is_flat(&self) -> bool {
        let geometry = self.spec.geometry();
        let ([x, y, _], origin) = (geometry.direction(), geometry.origin());
        self.spec.axes() == 2 && [x[2], y[2], origin[2]] == [0.0; 3]
    }

    /// The first frame's spec, in which a 2D frame's third axis stands upright on it, as ITK demands.
    pub fn spec_with_normal(&self) -> ImageSpec {
        let [x, y, z] = self.spec.geometry().direction();
        let normal = Geometry::normal(x, y);
        let length = crate::frame::length(normal);
        let rise = (0..3).map(|world| normal[world] * z[world]).sum::<f64>() / length;
        if self.spec.axes() == 3 || !length.is_normal() || (rise.abs() - 1.0).abs() < 1e-9 {
            return self.spec;
        }
        let normal = normal.map(|part| part / length.copysign(rise) + 0.0);
        self.spec.with_geometry(self.spec.geometry().with_direction([x, y, normal]))
    }

    /// With a depth of 1 unless it is flat, because ITK wants an axis for each dimension of space.
    pub fn spec_in_space(&self) -> ImageSpec {
        let spec = self.spec_with_normal();
        if self.is_flat() { spec } else { spec.with_depth(spec.extent()[2]) }
    }

    /// The volume that the frames form, if they are 2D and lie at even steps.
    pub fn stack(&self) -> Option<ImageSpec> {
        let are_alike = self.spec.axes() == 2 && !self.changes.scale && !self.changes.direction;
        volumes::regular_stack(&self.spec, &self.changes.origins)
            .filter(|stack| are_alike && stack.spacing().is_some())
    }

    /// Whether the frames get an axis.
    pub fn has_list(&self) -> bool {
        self.frames > 1 || self.is_sequence
    }

    /// The width, height and any depth of `spec`, and any number of frames.
    pub fn sizes(&self, spec: &ImageSpec) -> Vec<usize> {
        let frames = self.has_list().then_some(self.frames);
        [Some(spec.width()), Some(spec.height()), spec.depth(), frames].into_iter().flatten().collect()
    }

    #[cfg(feature = "dicom")]
    pub fn pixel_bytes(&self) -> u64 {
        self.spec.bytes() as u64 * self.frames as u64
    }

    /// If every frame's time is known.
    pub fn times(&self) -> Option<Vec<Duration>> {
        self.stamps.iter().map(Stamp::known_time).collect()
    }

    pub fn mean_step(&self) -> Option<Duration> {
        let times = self.times()?;
        times.last()?.saturating_sub(times[0]).checked_div(times.len() as u32 - 1)
    }

    /// Whether the header is that of a PLUS sequence. One plain image stays one.
    pub fn is_plus(&self) -> bool {
        let is_tracked =
            self.metadata.iter().any(|(name, _)| name.ends_with("Transform") || name == plus::IMAGE_TYPE);
        self.has_list() || is_tracked
    }

    /// Our own fields for the whole file, whose format's own say `stated`.
    ///
    /// With `is_plus`, the reader applies PLUS's conventions and this orientation `code`.
    fn shared_meaning(
        &self,
        stated: &ImageSpec,
        code: Option<&str>,
        is_plus: bool,
    ) -> impl Iterator<Item = Field> + use<> {
        let axes =
            (stated.axes() != self.spec.axes()).then(|| (meaning::AXES.into(), self.spec.axes().to_string()));
        let mut known = stated.with_depth(self.spec.depth());
        if code.is_some() && meaning::is_unturned(&known) {
            // The reader may find no direction at all, after rounding or without the third axis.
            known = known.with_geometry(known.geometry().with_direction(Geometry::default().direction()));
        }
        axes.into_iter().chain(differences(&self.spec, &plus::placed(known, code, is_plus)))
    }

    /// What holds for a whole PLUS sequence, whose format's own fields say `stated`.
    pub fn shared_fields(&self, stated: &ImageSpec) -> impl Iterator<Item = Field> + use<> {
        let code = plus::orientation(&self.spec);
        let own = self.shared_meaning(stated, code.as_deref(), true);
        let shared = [
            (plus::ORIENTATION, code),
            (plus::IMAGE_TYPE, plus::image_type(&self.metadata, &self.spec).map(one_line)),
        ];
        shared.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).chain(own)
    }

    fn time_fields(&self, has_times: bool) -> impl Iterator<Item = Field> {
        let timed = self.stamps.iter().enumerate().filter(move |(_, stamp)| has_times && stamp.is_timed());
        timed
            .map(|(frame, stamp)| (plus::frame_key(frame, plus::TIMESTAMP), plus::seconds_text(stamp.time())))
    }

    fn fields_of_frames(&self, has_times: bool) -> impl Iterator<Item = Field> {
        let others = self.frame_fields.lines().filter_map(|line| line.split_once('\t'));
        self.time_fields(has_times).chain(others.map(|(key, value)| (key.into(), value.into())))
    }

    /// The header's fields, apart from the format's own, which say `stated`.
    ///
    /// With `has_lone_time`, one plain image has its time as a sequence's frame does.
    pub fn fields(&self, stated: &ImageSpec, has_lone_time: bool) -> Box<dyn Iterator<Item = Field> + '_> {
        if self.is_plus() {
            return Box::new(self.shared_fields(stated).chain(self.fields_of_frames(true)));
        }
        let time = self.time_fields(has_lone_time).next();
        let own = self.shared_meaning(stated, None, time.is_some());
        Box::new(own.chain(time).chain(plain_fields(&self.metadata)))
    }

    /// Like [`Contents::fields`], for a format that holds no metadata.
    pub fn own_fields(&self, stated: &ImageSpec, has_times: bool) -> impl Iterator<Item = Field> {
        let has_frame_fields = self.fields_of_frames(has_times).next().is_some();
        self.shared_meaning(stated, None, has_frame_fields).chain(self.fields_of_frames(has_times))
    }
}

fn differences(spec: &ImageSpec, known: &ImageSpec) -> impl Iterator<Item = Field> + use<> {
    meaning::differences(spec, known).into_iter().map(|(name, value)| (name.into(), value))
}

/// Names and values that cannot break out of their line, without those that a header states itself.
fn plain_fields(metadata: &Metadata) -> impl Iterator<Item = Field> {
    let is_own = |(name, _): &(&str, &str)| {
        ![plus::TIMESTAMP, plus::ORIENTATION, plus::IMAGE_TYPE].contains(name) && !meaning::is_own(name)
    };
    let plain = |(name, value): (&str, &str)| {
        (name.replace(|c: char| !c.is_alphanumeric() && !"-_.|".contains(c), "_"), one_line(value))
    };
    metadata.iter().filter(is_own).map(plain)
}

/// Short enough for the line limit of any reader here.
fn one_line(value: &str) -> String {
    value.chars().take(1 << 16).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

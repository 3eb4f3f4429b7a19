//! Which metadata may go into an output without the user's word.
//!
//! Any field could hold a name or a number that identifies a person, so this lists what is let through:
//! each field by its name, and only with a value of the form that belongs there.

use std::fmt::Display;
use std::sync::Once;

use super::{OutputOptions, plus};
use crate::frame::{BURNED_IN, Kind, Measurements, Metadata};
use crate::graph::Context;

/// The tracker's counts, the scanner's settings, and the scales that built-in nodes add.
const NUMBERS: &[&str] = &[
    plus::TIMESTAMP,
    "UnfilteredTimestamp",
    "FrameNumber",
    "Depth",
    "DepthMm",
    "DynRangeDb",
    "Frequency",
    "FrequencyMhz",
    "Gain",
    "GainPercent",
    "NyquistVelocity",
    "RowSpacing",
];
const STATES: &[&str] =
    &["OK", "INVALID", "MISSING", "OUT_OF_VIEW", "OUT_OF_VOLUME", "REQ_TIMEOUT", "PATH_NOT_FOUND", "UNKNOWN"];
const CHOICES: &[(&str, &[&str])] = &[
    (BURNED_IN, &["YES", "NO"]),
    ("RecognizableVisualFeatures", &["YES", "NO"]),
    ("LossyImageCompression", &["00", "01"]),
    ("PhotometricInterpretation", &["MONOCHROME1", "MONOCHROME2", "RGB"]),
    (plus::IMAGE_TYPE, &["BRIGHTNESS", "RGB_COLOR", "RF_REAL", "RF_IQ_LINE", "RF_I_LINE_Q_LINE"]),
];
/// Nobody misses these, because a header's geometry says the same.
const REDUNDANT: &[&str] = &["AnatomicalOrientation", plus::ORIENTATION];

fn is_one_of(choices: &[&str], text: &str) -> bool {
    choices.iter().any(|choice| choice.eq_ignore_ascii_case(text))
}

fn is_pose(value: &str) -> bool {
    value.split_whitespace().map(|word| word.parse::<f64>().is_ok()).eq([true; 16])
}

/// The value that an output gets for a field of `metadata`, if it gets one.
fn allowed<'a>(name: &str, value: &'a str, metadata: &Metadata) -> Option<&'a str> {
    let pose = name.strip_suffix("Status").filter(|pose| pose.ends_with("Transform"));
    if name == "ImageStatus" || pose.and_then(|pose| metadata.get(pose)).is_some_and(is_pose) {
        // A pose without a status would count as valid.
        return Some(if is_one_of(STATES, value) { value } else { "INVALID" });
    }
    let is_allowed = match CHOICES.iter().find(|(known, _)| *known == name) {
        Some((_, choices)) => is_one_of(choices, value),
        None if name.ends_with("Transform") || name == "InsertedFramePose" => is_pose(value),
        None => NUMBERS.contains(&name) && value.parse::<f64>().is_ok(),
    };
    is_allowed.then_some(value)
}

/// Filters the metadata of one output's frames.
#[derive(Debug, Default)]
pub(crate) struct Privacy {
    pub keeps_patient_fields: bool,
    /// Further fields that the user has named.
    pub kept_fields: Vec<String>,
    has_told_of_pixels: bool,
    /// The last frame's metadata and what was kept of it, because most frames share theirs with the one before.
    last: (Metadata, Metadata),
}

impl Privacy {
    pub fn of(options: &OutputOptions) -> Self {
        Self {
            keeps_patient_fields: options.keeps_patient_fields,
            kept_fields: options.kept_fields.clone(),
            ..Self::default()
        }
    }

    /// Whether the user has asked for this field.
    pub fn keeps(&self, name: &str) -> bool {
        self.keeps_patient_fields || self.kept_fields.iter().any(|kept| kept.eq_ignore_ascii_case(name))
    }

    pub fn filter(&mut self, metadata: &Metadata) -> Metadata {
        if self.keeps_patient_fields {
            return metadata.clone();
        }
        if self.last.0 != *metadata {
            let mut kept = Metadata::default();
            for (name, value) in metadata.iter() {
                let value = if self.keeps(name) { Some(value) } else { allowed(name, value, metadata) };
                value.into_iter().for_each(|value| kept.insert(name, value));
            }
            self.last = (metadata.clone(), kept);
        }
        self.last.1.clone()
    }

    /// Like [`Privacy::filter`], and tells the user what the `output` lacks or may still show.
    pub fn for_output(&mut self, metadata: &Metadata, output: impl Display, holds_fields: bool) -> Metadata {
        let kept = self.filter(metadata);
        if metadata.has_burned_in_text() && !self.keeps_patient_fields && !self.has_told_of_pixels {
            self.has_told_of_pixels = true;
            crate::notice(format_args!(
                "the input says that its pixels show who the patient is, so `{output}` may too; look at it, and `crop` such text away"
            ));
        }
        if holds_fields
            && metadata.iter().any(|(name, _)| kept.get(name).is_none() && !REDUNDANT.contains(&name))
        {
            tell_of_omission();
        }
        kept
    }

    /// Whether a table's rows hold an input's free text that the user has not asked for. If so, the user is told.
    pub fn withholds(&self, table: &Measurements) -> bool {
        let is_withheld = table.free_text.as_ref().is_some_and(|field| !self.keeps(field));
        if is_withheld {
            tell_of_omission();
        }
        is_withheld
    }

    /// Takes all that must not go into the `output` out of the frames that a sink is about to see.
    pub fn screen(&mut self, context: &mut Context, output: impl Display) {
        context.metadata = self.filter(&context.metadata);
        for frame in context.inputs.iter_mut().flatten() {
            frame.metadata = self.for_output(&frame.metadata, &output, true);
            if let Some(table) = Measurements::from_payload(&frame.data).filter(|table| self.withholds(table))
            {
                frame.data = Measurements::new(table.columns()).into_payload();
            }
        }
    }
}

/// Once is enough, however many files a process writes. Even a field's name may be a person's.
fn tell_of_omission() {
    static TOLD: Once = Once::new();
    TOLD.call_once(|| {
        crate::notice(format_args!(
            "metadata that could identify a person is left out; to keep it, give `--keep-field NAME` or `--keep-patient-fields`"
        ));
    });
}

/// The builder methods of a sink that has a `privacy` field.
macro_rules! privacy_builders {
    () => {
        /// Writes all metadata and free text. Otherwise only what `docs/outputs.md` lists is written.
        #[must_use]
        pub fn keep_patient_fields(mut self) -> Self {
            self.privacy.keeps_patient_fields = true;
            self
        }

        /// Also writes the metadata of this name. An OpenIGTLink STRING from `NAME` is `NAMEString`.
        #[must_use]
        pub fn keep_field(mut self, name: impl Into<String>) -> Self {
            self.privacy.kept_fields.push(name.into());
            self
        }

        /// Writes the metadata that the `options` let out.
        #[must_use]
        pub fn keeping(mut self, options: &$crate::io::OutputOptions) -> Self {
            self.privacy = $crate::io::privacy::Privacy::of(options);
            self
        }
    };
}

pub(super) use privacy_builders;

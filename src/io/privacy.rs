//! Which metadata may go into an output without the user's word.
//!
//! Any field could hold a name, so the rule says what is let through, and then takes out the rest.

use super::plus;
use crate::frame::Metadata;

const TECHNICAL_TEXTS: &[&str] = &[plus::IMAGE_TYPE, "PhotometricInterpretation"];
/// As PLUS and OpenIGTLink name a tool's state and a device's message.
const TECHNICAL_ENDINGS: &[&str] = &["Status", "String"];
const PERSONAL_WORDS: &[&str] = &[
    "accession",
    "address",
    "admission",
    "age",
    "birth",
    "case",
    "comment",
    "comments",
    "date",
    "dicom",
    "dob",
    "gender",
    "height",
    "id",
    "ids",
    "institution",
    "mrn",
    "name",
    "operator",
    "patient",
    "phone",
    "physician",
    "pregnancy",
    "serial",
    "series",
    "sex",
    "smoking",
    "ssn",
    "station",
    "study",
    "subject",
    "time",
    "uid",
    "weight",
    "zip",
];

fn is_technical(name: &str, value: &str) -> bool {
    let is_numbers = value.split_whitespace().all(|word| word.parse::<f64>().is_ok());
    let is_known =
        TECHNICAL_TEXTS.contains(&name) || TECHNICAL_ENDINGS.iter().any(|ending| name.ends_with(ending));
    let words = heck::ToSnakeCase::to_snake_case(name);
    // ITK names DICOM's attributes by their numbers.
    let is_personal = !name.starts_with(|c: char| c.is_alphabetic())
        || words.contains("patient")
        || words.split('_').any(|word| PERSONAL_WORDS.contains(&word));
    let is_pose = name.ends_with("Transform") && value.split_whitespace().count() == 16
        || name.ends_with("TransformStatus");
    (is_numbers || is_known) && (is_pose || !is_personal)
}

/// Decides for frame after frame. Most share their metadata with the one before.
#[derive(Default)]
pub(crate) struct Privacy {
    pub keeps_patient_fields: bool,
    last: (Metadata, Metadata),
}

impl Privacy {
    pub fn filter(&mut self, metadata: &Metadata) -> Metadata {
        if self.keeps_patient_fields {
            return metadata.clone();
        }
        if self.last.0 != *metadata {
            let mut kept = Metadata::default();
            metadata
                .iter()
                .filter(|(name, value)| is_technical(name, value))
                .for_each(|(name, value)| kept.insert(name, value));
            self.last = (metadata.clone(), kept);
        }
        self.last.1.clone()
    }
}

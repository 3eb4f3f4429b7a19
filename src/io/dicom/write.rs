//! The attributes of an ultrasound cine, for pixels that are already staged.

use std::time::Duration;

use dicom_core::value::DataSetSequence;
use dicom_core::{DataElement, PrimitiveValue, Tag, VR};
use dicom_dictionary_std::{tags, uids};
use dicom_object::mem::InMemElement;
use dicom_object::{FileMetaTableBuilder, InMemDicomObject};
use uuid::Uuid;

use super::attributes::keyword;
use super::regions;
use crate::array::DType;
use crate::frame::{Geometry, ImageSpec, Region, Scale, Unit};
use crate::io::pixel_shape::pixel_sides;
use crate::io::writer::Contents;

/// An element's length has 32 bits.
pub(in crate::io) const MAX_PIXEL_BYTES: u64 = u32::MAX as u64 - 1;
/// With explicit types, a text's length has 16 bits.
const MAX_EXPLICIT_TEXT_BYTES: usize = u16::MAX as usize - 1;

/// The standard wants these even if they are empty. They are filled only if the user asks.
const IDENTITY: &[(Tag, VR)] = &[
    (tags::PATIENT_NAME, VR::PN),
    (tags::PATIENT_ID, VR::LO),
    (tags::PATIENT_BIRTH_DATE, VR::DA),
    (tags::PATIENT_SEX, VR::CS),
    (tags::STUDY_DATE, VR::DA),
    (tags::STUDY_TIME, VR::TM),
    (tags::STUDY_ID, VR::SH),
    (tags::ACCESSION_NUMBER, VR::SH),
    (tags::REFERRING_PHYSICIAN_NAME, VR::PN),
    (tags::LATERALITY, VR::CS),
    (tags::MANUFACTURER, VR::LO),
];

pub(in crate::io) fn can_hold(spec: &ImageSpec) -> bool {
    spec.dtype() == DType::U8 && [1, 3].contains(&spec.channels()) && spec.extent()[2] == 1
}

pub(super) fn element(tag: Tag, vr: VR, value: impl Into<PrimitiveValue>) -> InMemElement {
    DataElement::new(tag, vr, value.into())
}

/// A decimal string has at most 16 characters.
fn decimal(value: f64) -> String {
    let mut forms =
        [value.to_string()].into_iter().chain((0..15).rev().map(|places| format!("{value:.places$}")));
    forms
        .find(|text| text.len() <= 16 && (value == 0.0 || value.abs() > 1e-6))
        .unwrap_or_else(|| format!("{value:.8e}"))
}

fn milliseconds(time: Duration) -> String {
    decimal(time.as_nanos() as f64 / 1e6)
}

/// Everything up to the pixels' first byte.
pub(in crate::io) fn header(contents: &Contents) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let (spec, fields) = (&contents.spec, &contents.metadata);
    // UIDs under 2.25 are UUIDs. The files of one run share a study and a series.
    let uid = |part: u128| format!("2.25.{}", contents.run.as_u128() ^ part);
    let class = if contents.frames > 1 {
        uids::ULTRASOUND_MULTI_FRAME_IMAGE_STORAGE
    } else {
        uids::ULTRASOUND_IMAGE_STORAGE
    };
    let is_color = spec.channels() == 3;
    let polarity = if fields.is_inverted() { "MONOCHROME1" } else { "MONOCHROME2" };
    let mut elements = vec![
        element(tags::SPECIFIC_CHARACTER_SET, VR::CS, "ISO_IR 192"),
        element(tags::IMAGE_TYPE, VR::CS, "DERIVED\\SECONDARY"),
        element(tags::SOP_CLASS_UID, VR::UI, class),
        element(tags::SOP_INSTANCE_UID, VR::UI, format!("2.25.{}", Uuid::new_v4().as_u128())),
        element(tags::MODALITY, VR::CS, "US"),
        element(
            tags::STUDY_INSTANCE_UID,
            VR::UI,
            fields.get("StudyInstanceUID").map_or(uid(0), String::from),
        ),
        element(tags::SERIES_INSTANCE_UID, VR::UI, uid(1)),
        element(tags::SERIES_NUMBER, VR::IS, "1"),
        element(tags::INSTANCE_NUMBER, VR::IS, (contents.number + 1).to_string()),
        element(tags::PATIENT_ORIENTATION, VR::CS, ""),
        element(tags::SAMPLES_PER_PIXEL, VR::US, spec.channels() as u16),
        element(tags::PHOTOMETRIC_INTERPRETATION, VR::CS, if is_color { "RGB" } else { polarity }),
        element(tags::ROWS, VR::US, spec.height() as u16),
        element(tags::COLUMNS, VR::US, spec.width() as u16),
        element(tags::BITS_ALLOCATED, VR::US, 8u16),
        element(tags::BITS_STORED, VR::US, 8u16),
        element(tags::HIGH_BIT, VR::US, 7u16),
        element(tags::PIXEL_REPRESENTATION, VR::US, 0u16),
    ];
    elements.extend(IDENTITY.iter().map(|&(tag, vr)| {
        let value: String =
            fields.get(keyword(tag)).unwrap_or_default().replace('\\', "/").chars().take(64).collect();
        element(tag, vr, value)
    }));
    elements.extend(is_color.then(|| element(tags::PLANAR_CONFIGURATION, VR::US, 0u16)));
    elements.extend(fields.has_burned_in_text().then(|| element(tags::BURNED_IN_ANNOTATION, VR::CS, "YES")));
    // Once lossy, always lossy.
    elements.extend(fields.is_lossy().then(|| element(tags::LOSSY_IMAGE_COMPRESSION, VR::CS, "01")));
    elements.extend(calibration(&contents.shared_scales, [spec.width(), spec.height()]));
    let timing = timing(contents);
    let is_explicit =
        timing.iter().all(|(_, _, value)| value.calculate_byte_len() <= MAX_EXPLICIT_TEXT_BYTES);
    elements.extend(timing.into_iter().map(|(tag, vr, value)| element(tag, vr, value)));

    let syntax = if is_explicit { uids::EXPLICIT_VR_LITTLE_ENDIAN } else { uids::IMPLICIT_VR_LITTLE_ENDIAN };
    let mut bytes = Vec::new();
    InMemDicomObject::from_element_iter(elements)
        .with_meta(FileMetaTableBuilder::new().transfer_syntax(syntax))?
        .write_all(&mut bytes)?;
    bytes.extend([0xe0, 0x7f, 0x10, 0x00]);
    bytes.extend(if is_explicit { &b"OB\0\0"[..] } else { &[] });
    bytes.extend(u32::try_from(contents.pixel_bytes().next_multiple_of(2))?.to_le_bytes());
    Ok(bytes)
}

/// The regions, and Pixel Spacing for readers that know only that; or else the pixels' shape.
fn calibration(geometry: &Geometry, size: [usize; 2]) -> Vec<InMemElement> {
    let spacing = geometry.spacing_throughout();
    let whole = spacing.filter(|_| geometry.regions().is_empty()).map(|steps| {
        let scales = steps.map(|step| Scale::new(Unit::Millimetres, step));
        Region::new([0.0; 2], size.map(|length| length as f64 - 1.0), scales)
    });
    let items: Vec<_> =
        geometry.regions().iter().chain(&whole).map(|region| regions::item(region, size)).collect();
    let mut elements = Vec::new();
    if !items.is_empty() {
        elements.push(DataElement::new(
            tags::SEQUENCE_OF_ULTRASOUND_REGIONS,
            VR::SQ,
            DataSetSequence::from(items),
        ));
    }
    if let Some([x, y]) = spacing {
        elements.push(element(tags::PIXEL_SPACING, VR::DS, format!("{}\\{}", decimal(y), decimal(x))));
    } else if let Some([width, height]) = pixel_sides(geometry) {
        elements.push(element(tags::PIXEL_ASPECT_RATIO, VR::IS, format!("{height}\\{width}")));
    }
    elements
}

/// A cine must have a Frame Time or a vector of them. Without times that is 0, which is no rate.
fn timing(contents: &Contents) -> Vec<(Tag, VR, PrimitiveValue)> {
    if contents.frames == 1 {
        return contents
            .times()
            .map(|times| (tags::TRIGGER_TIME, VR::DS, milliseconds(times[0]).into()))
            .into_iter()
            .collect();
    }
    let times = contents.times().unwrap_or_else(|| vec![Duration::ZERO; contents.frames]);
    // No step is negative. After a time that goes back, the next is shorter, so that later frames keep theirs.
    let step = |latest: &mut Duration, time: &Duration| {
        let step = time.saturating_sub(*latest);
        *latest += step;
        Some(step)
    };
    let steps: Vec<Duration> = times[1..].iter().scan(times[0], step).collect();
    let mean = steps.iter().sum::<Duration>() / steps.len() as u32;
    let (tag, value) = match steps.iter().all(|step| step.abs_diff(mean) <= Duration::from_micros(1)) {
        true => (tags::FRAME_TIME, milliseconds(mean)),
        false => (
            tags::FRAME_TIME_VECTOR,
            [Duration::ZERO].into_iter().chain(steps).map(milliseconds).collect::<Vec<_>>().join("\\"),
        ),
    };
    vec![
        (tags::NUMBER_OF_FRAMES, VR::IS, contents.frames.to_string().into()),
        (tags::FRAME_INCREMENT_POINTER, VR::AT, tag.into()),
        (tag, VR::DS, value.into()),
    ]
}

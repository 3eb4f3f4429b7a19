//! Spacing, place, timing and value scaling.

use std::time::Duration;

use dicom_dictionary_std::tags;

use super::attributes::Attributes;
use crate::frame::Geometry;
use crate::io::rescale::Rescale;

/// The code of an ultrasound region's units.
pub(super) const CENTIMETRES: u16 = 3;

/// Whether the region lies within the frame. A tool that shrinks a clip may leave its regions as they
/// were, and then their scale is wrong too. Many scanners count one pixel past the edge.
fn fits(region: &Attributes, attributes: &Attributes) -> bool {
    let ends = [(tags::REGION_LOCATION_MAX_X1, tags::COLUMNS), (tags::REGION_LOCATION_MAX_Y1, tags::ROWS)];
    ends.into_iter().all(|(last, length)| region.number(last) <= attributes.number(length))
}

pub(super) fn has_overrunning_region(attributes: &Attributes) -> bool {
    attributes.items(tags::SEQUENCE_OF_ULTRASOUND_REGIONS).iter().any(|region| !fits(region, attributes))
}

/// From the first region that fits and has lengths along both axes. Others show spectra, M-mode or traces.
///
/// The sign of a delta says how the picture was flipped, and the picture stays as it is.
fn region_spacing(attributes: &Attributes) -> Option<[f64; 2]> {
    let regions = attributes.items(tags::SEQUENCE_OF_ULTRASOUND_REGIONS).iter();
    regions.filter(|region| fits(region, attributes)).find_map(|region| {
        let along = |units, delta| {
            let is_length = region.number(units) == Some(CENTIMETRES.into());
            region.number(delta).filter(|delta| is_length && *delta != 0.0).map(|delta| 10.0 * delta.abs())
        };
        Some([
            along(tags::PHYSICAL_UNITS_X_DIRECTION, tags::PHYSICAL_DELTA_X)?,
            along(tags::PHYSICAL_UNITS_Y_DIRECTION, tags::PHYSICAL_DELTA_Y)?,
        ])
    })
}

pub(super) fn geometry(attributes: &Attributes, frame: usize) -> Geometry {
    let numbers = |group, tag| attributes.group(group, frame).numbers(tag);
    // Pixel Spacing gives the distance between rows first.
    let mut geometry = match (
        region_spacing(attributes),
        &numbers(tags::PIXEL_MEASURES_SEQUENCE, tags::PIXEL_SPACING)[..],
    ) {
        (Some([x, y]), _) | (None, &[y, x]) => Geometry::default().with_spacing([x, y, 1.0]),
        _ => Geometry::default(),
    };
    if let [x, y, z] = numbers(tags::PLANE_POSITION_SEQUENCE, tags::IMAGE_POSITION_PATIENT)[..] {
        geometry = geometry.with_origin([x, y, z]);
    }
    if let [a, b, c, d, e, f] = numbers(tags::PLANE_ORIENTATION_SEQUENCE, tags::IMAGE_ORIENTATION_PATIENT)[..]
    {
        let normal = Geometry::normal([a, b, c], [d, e, f]);
        if (normal[0].hypot(normal[1]).hypot(normal[2]) - 1.0).abs() < 0.01 {
            geometry = geometry.with_direction([[a, b, c], [d, e, f], normal]);
        }
    }
    geometry
}

pub(super) fn rescale(attributes: &Attributes, frame: usize) -> Option<Rescale> {
    let group = attributes.group(tags::PIXEL_VALUE_TRANSFORMATION_SEQUENCE, frame);
    Rescale::new(
        group.number(tags::RESCALE_SLOPE).unwrap_or(1.0),
        group.number(tags::RESCALE_INTERCEPT).unwrap_or(0.0),
    )
}

/// When a clip's frames were taken, in milliseconds.
pub(super) enum Timing {
    Unknown,
    Step(f64),
    Each(Vec<f64>),
}

impl Timing {
    pub fn read(attributes: &Attributes, frames: u64) -> Self {
        let steps = attributes.numbers(tags::FRAME_TIME_VECTOR);
        let pointer = attributes.value(tags::FRAME_INCREMENT_POINTER).and_then(|value| value.tag().ok());
        let positive = |tag| attributes.number(tag).filter(|number| *number > 0.0);
        let frame_time = positive(tags::FRAME_TIME);
        if frames == 1 {
            return attributes
                .number(tags::TRIGGER_TIME)
                .map_or(Self::Unknown, |time| Self::Each(vec![time]));
        }
        if steps.len() as u64 >= frames
            && steps[1..].iter().any(|step| *step > 0.0)
            && (pointer != Some(tags::FRAME_TIME) || frame_time.is_none())
        {
            // The first step has no frame before it, and should be 0.
            let mut time = -steps[0];
            return Self::Each(
                steps
                    .iter()
                    .map(|step| {
                        time += step;
                        time
                    })
                    .collect(),
            );
        }
        let rate = positive(tags::CINE_RATE).or(positive(tags::RECOMMENDED_DISPLAY_FRAME_RATE));
        frame_time.or(rate.map(|rate| 1e3 / rate)).map_or(Self::Unknown, Self::Step)
    }

    pub fn of(&self, frame: u64) -> Option<Duration> {
        let milliseconds = match self {
            Self::Unknown => return None,
            Self::Step(step) => step * frame as f64,
            Self::Each(times) => *times.get(frame as usize)?,
        };
        Duration::try_from_secs_f64(milliseconds / 1e3).ok()
    }
}

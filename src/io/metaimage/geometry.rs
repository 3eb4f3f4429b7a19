//! Spacing, origin and direction from a header.

use crate::Result;
use crate::frame::Geometry;
use crate::io::raster::Fields;

/// What `Kinds` calls the last of so many axes, in lower case.
pub(super) fn last_kind(fields: &Fields, dimensions: usize) -> Result<Option<String>> {
    let kinds = fields.get(&["Kinds"])?;
    Ok(kinds.and_then(|kinds| kinds.value.split_whitespace().nth(dimensions - 1)).map(str::to_lowercase))
}

/// `dimensions` counts all the file's axes, and `spatial` the first ones, which a frame has.
pub(super) fn read(fields: &Fields, dimensions: usize, spatial: usize) -> Result<Geometry> {
    // FAST gives 2D images three offsets and nine matrix values.
    let lengths = [dimensions, dimensions.max(3)];
    let finite = |keys: &[&str], counts: &[usize]| -> Result<Option<Vec<f64>>> {
        let Some(field) = fields.get(keys)? else { return Ok(None) };
        let values: Vec<f64> = fields.numbers(field, counts, "numbers, with `.` for decimals")?;
        if values.iter().all(|value| value.is_finite()) {
            Ok(Some(values))
        } else {
            Err(fields.refuse(field, "finite numbers"))
        }
    };
    let to_mm = match fields.get(&["DistanceUnits"])? {
        None => 1.0,
        Some(field) => match field.value.to_lowercase().as_str() {
            "mm" | "?" => 1.0,
            "um" => 1e-3,
            "cm" => 10.0,
            _ => return Err(fields.refuse(field, "um, mm or cm")),
        },
    };
    let mut geometry = Geometry::default();
    if let Some(offset) = finite(&["Origin", "Offset", "ImagePosition", "Position"], &lengths)? {
        geometry = geometry
            .with_origin(std::array::from_fn(|axis| offset.get(axis).map_or(0.0, |value| value * to_mm)));
    }
    let mut direction = geometry.direction();
    if let Some(matrix) =
        finite(&["TransformMatrix", "Rotation", "Orientation"], &lengths.map(|length| length * length))?
    {
        // Each run of values is one axis's direction.
        for (axis, values) in direction.iter_mut().zip(matrix.chunks(matrix.len().isqrt())) {
            axis.iter_mut().zip(values).for_each(|(component, value)| *component = *value);
        }
    }

    if let Some(stated) = finite(&["ElementSpacing", "ElementSize"], &lengths)? {
        // Between 2D frames, the third spacing is their distance if they are slices.
        let has_distance = (spatial, dimensions) == (2, 3)
            && stated[2] > 0.0
            && last_kind(fields, 3)?.is_none_or(|kind| kind != "time");
        let stated = &stated[..spatial + usize::from(has_distance)];
        if stated.contains(&0.0) {
            return Err(fields.error(
                "the spacing is 0 along an axis; correct `ElementSpacing`, or remove it if it is unknown",
            ));
        }
        // A negative spacing means that the axis runs the other way.
        direction
            .iter_mut()
            .zip(stated)
            .filter(|(_, step)| **step < 0.0)
            .for_each(|(axis, _)| *axis = axis.map(|component| 0.0 - component));
        geometry = geometry.with_spacing(std::array::from_fn(|axis| {
            stated.get(axis).map_or(1.0, |step| step.abs() * to_mm)
        }));
    }
    Ok(geometry.with_direction(direction))
}

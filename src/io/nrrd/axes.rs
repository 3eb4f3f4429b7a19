//! What each axis of a NRRD means, and where it lies.

use std::time::Duration;

use crate::Result;
use crate::frame::Geometry;
use crate::io::raster::{Axis, Fields, Order};
use crate::io::units;

const SPATIAL: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];

pub(super) struct Axes {
    pub order: Order,
    /// A vector for each axis; empty for `none`.
    directions: Option<Vec<Vec<f64>>>,
    spacings: Option<Vec<f64>>,
    units: Vec<String>,
}

impl Axes {
    pub fn read(fields: &Fields, sizes: &[usize]) -> Result<Self> {
        let count = sizes.len();
        let kinds = fields
            .get(&["kinds"])?
            .map(|field| fields.numbers::<String>(field, &[count], "words, one for each axis"))
            .transpose()?;
        let directions = vectors(fields, "space directions", count)?;
        let spacings = fields
            .get(&["spacings"])?
            .map(|field| fields.numbers(field, &[count], "numbers, with `.` for decimals"))
            .transpose()?;
        // PLUS's reconstructor calls a volume's last axis a list. Unlike frames, its slices have no fields.
        let steps_in_space = |axis: usize| directions.as_ref().is_some_and(|all| all[axis].len() == 3);
        let is_reconstructed = fields.per_frame.count() == 0
            && sizes[count - 1] > 1
            && (0..count).filter(|axis| steps_in_space(*axis)).count() == 3
            && steps_in_space(count - 1);
        let stated = |axis: usize| {
            let kind = kinds.as_ref().map_or(String::new(), |kinds| kinds[axis].to_lowercase());
            match kind.as_str() {
                "list" if is_reconstructed && axis == count - 1 => None,
                "list" | "time" => Some(Axis::Frame),
                "domain" | "space" | "" | "???" | "none"
                    if directions.as_ref().is_none_or(|all| !all[axis].is_empty()) =>
                {
                    None
                }
                "domain" | "space" | "" | "???" | "none" if axis > 0 => Some(Axis::Frame),
                _ => Some(if sizes[axis] <= 4 { Axis::Channel } else { Axis::Frame }),
            }
        };
        // A fourth axis in space is time.
        let mut spatial = SPATIAL.into_iter();
        let order: Vec<_> = (0..count)
            .map(|axis| (stated(axis).or_else(|| spatial.next()).unwrap_or(Axis::Frame), sizes[axis]))
            .collect();
        let is_twice = |wanted: Axis| order.iter().filter(|(axis, _)| *axis == wanted).count() > 1;
        if is_twice(Axis::Frame) || is_twice(Axis::Channel) {
            return Err(fields.error("the axes are more than three in space, one of channels and one of frames; correct `kinds`, or split the file"));
        }
        Ok(Self { order: Order(order), directions, spacings, units: quoted(fields, "units")? })
    }

    fn position(&self, wanted: Axis) -> Option<usize> {
        self.order.0.iter().position(|(axis, _)| *axis == wanted)
    }

    /// That of the frames' axis, in seconds.
    pub fn time_unit(&self) -> Option<f64> {
        units::seconds(self.units.get(self.position(Axis::Frame)?)?)
    }

    /// The time between frames, if their axis has a spacing and a unit of time.
    pub fn time_step(&self) -> Option<Duration> {
        let axis = self.position(Axis::Frame)?;
        Duration::try_from_secs_f64(self.spacings.as_ref()?[axis] * self.time_unit()?).ok()
    }

    /// In ITK's convention, where x points to the patient's left and y to the back.
    pub fn geometry(&self, fields: &Fields) -> Result<Geometry> {
        let space = fields.get(&["space"])?.map_or(String::new(), |field| field.value.to_lowercase());
        let starts =
            |names: [&str; 2]| names.iter().any(|name| space.replace([' ', '_'], "-").starts_with(name));
        let signs = match () {
            () if starts(["right-anterior", "ras"]) => [-1.0, -1.0, 1.0],
            () if starts(["left-anterior", "las"]) => [1.0, -1.0, 1.0],
            () => [1.0; 3],
        };
        let scales = quoted(fields, "space units")?
            .iter()
            .take(3)
            .map(|unit| millimetres(fields, unit))
            .collect::<Result<Vec<_>>>()?;
        let in_space = |vector: &[f64]| -> [f64; 3] {
            std::array::from_fn(|axis| {
                vector
                    .get(axis)
                    .map_or(0.0, |part| part * signs[axis] * scales.get(axis).unwrap_or(&1.0) + 0.0)
            })
        };
        let mut geometry = Geometry::default();
        let (mut spacing, mut direction) = ([1.0; 3], geometry.direction());
        for (index, axis) in
            SPATIAL.into_iter().enumerate().filter_map(|(index, axis)| Some((index, self.position(axis)?)))
        {
            let step = match (&self.directions, &self.spacings) {
                (Some(directions), _) => in_space(&directions[axis]),
                (None, Some(spacings)) => {
                    let scale = self.units.get(axis).map_or(Ok(1.0), |unit| millimetres(fields, unit))?;
                    direction[index].map(|part| part * spacings[axis] * scale + 0.0)
                }
                (None, None) => [0.0; 3],
            };
            spacing[index] = crate::frame::length(step);
            if spacing[index].is_normal() {
                direction[index] = step.map(|part| part / spacing[index]);
            }
        }
        if let (None, [x, y, _]) = (self.position(Axis::Z), direction)
            && (x[2] != 0.0 || y[2] != 0.0)
        {
            direction[2] = Geometry::normal(x, y);
        }
        // Between 2D frames, a step in space is their distance as slices.
        if let (None, Some(axis), Some(directions)) =
            (self.position(Axis::Z), self.position(Axis::Frame), &self.directions)
            && let step = in_space(&directions[axis])
            && let length = crate::frame::length(step)
            && length.is_normal()
        {
            (spacing[2], direction[2]) = (length, step.map(|part| part / length));
        }
        if let Some([origin]) = vectors(fields, "space origin", 1)?.as_deref() {
            geometry = geometry.with_origin(in_space(origin));
        }
        Ok(geometry.with_spacing(spacing).with_direction(direction))
    }
}

fn millimetres(fields: &Fields, unit: &str) -> Result<f64> {
    let known = units::millimetres(unit).or(unit.is_empty().then_some(1.0));
    known.ok_or_else(|| {
        fields.error(format!("`{unit}` is not a known unit of length; give m, cm, mm, um or nm"))
    })
}

/// The words of a field such as `"mm" "mm" ""`.
fn quoted(fields: &Fields, key: &str) -> Result<Vec<String>> {
    let text = fields.get(&[key])?.map_or(String::new(), |field| field.value.to_lowercase());
    Ok(match text.contains('"') {
        true => text.split('"').skip(1).step_by(2).map(String::from).collect(),
        false => text.split_whitespace().map(String::from).collect(),
    })
}

/// The `count` vectors of a field such as `none (1,0) (0, 1)`.
fn vectors(fields: &Fields, key: &str, count: usize) -> Result<Option<Vec<Vec<f64>>>> {
    let Some(field) = fields.get(&[key])? else { return Ok(None) };
    let text = field.value.to_lowercase().replace("none", "()");
    let vector = |text: &str| {
        let parts = text.trim_start_matches([' ', '\t', ',']).strip_prefix('(')?.strip_suffix(')')?;
        let parts: Vec<f64> =
            parts.split_terminator(',').map(|part| part.trim().parse().ok()).collect::<Option<_>>()?;
        // NaN is another way to write `none`.
        Some(if parts.iter().all(|part| part.is_finite()) { parts } else { Vec::new() })
    };
    let space = fields.number::<usize>("space dimension", "a whole number")?;
    let fits = |all: &Vec<Vec<f64>>| {
        all.len() == count
            && all
                .iter()
                .all(|one| one.is_empty() || space.map_or(one.len() <= 4, |space| space == one.len()))
    };
    let all = text.split_inclusive(')').map(vector).collect::<Option<Vec<_>>>().filter(fits);
    all.map(Some).ok_or_else(|| {
        fields.refuse(field, &format!("{count} of `none` or `(x,y,z)`, with `.` for decimals"))
    })
}

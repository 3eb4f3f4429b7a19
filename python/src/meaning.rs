//! A frame's meaning, to and from the types of `cineflow._meaning`.

use std::collections::BTreeMap;

use cineflow::frame::{Quantity, Region, Scale, Unit, ValueRange};
use cineflow::{Frame, Metadata};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::frame::Image;

type Fields = BTreeMap<String, String>;
type Matrix = [[f64; 4]; 4];
type PlainScale = (String, f64, Option<f64>);

fn made<'py>(
    py: Python<'py>,
    class: &str,
    parts: impl pyo3::call::PyCallArgs<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    py.import("cineflow._meaning")?.getattr(class)?.call1(parts)
}

pub fn quantity<'py>(py: Python<'py>, quantity: Quantity) -> PyResult<Bound<'py, PyAny>> {
    made(py, "Quantity", (quantity.name(),))
}

pub fn given_quantity(value: &Bound<PyAny>) -> PyResult<Quantity> {
    Quantity::named(&value.extract::<String>()?).ok_or_else(|| {
        let names = Quantity::NAMED.map(Quantity::name).join(", ");
        PyValueError::new_err(format!("`quantity` cannot be {value}; give one of {names}"))
    })
}

pub fn range<'py>(py: Python<'py>, range: ValueRange) -> PyResult<Bound<'py, PyAny>> {
    made(py, "ValueRange", (range.min(), range.max()))
}

pub fn given_range(value: &Bound<PyAny>) -> PyResult<Option<ValueRange>> {
    let refusal = || {
        PyValueError::new_err(format!(
            "`range` cannot be {value}; give the values of black and white, the lesser first"
        ))
    };
    let ends = value.extract::<Option<[f64; 2]>>().map_err(|_| refusal())?;
    ends.map(|[min, max]| ValueRange::new(min, max).ok_or_else(refusal)).transpose()
}

pub fn regions<'py>(py: Python<'py>, regions: &[Region]) -> PyResult<Bound<'py, PyTuple>> {
    let scale =
        |scale: Scale| made(py, "Scale", (made(py, "Unit", (scale.unit.symbol(),))?, scale.step, scale.zero));
    let region = |region: &Region| {
        let [first, last] = [region.first, region.last].map(<(f64, f64)>::from);
        made(py, "Region", (first, last, scale(region.scales[0])?, scale(region.scales[1])?))
    };
    PyTuple::new(py, regions.iter().map(region).collect::<PyResult<Vec<_>>>()?)
}

pub fn given_regions(value: &Bound<PyAny>) -> PyResult<Vec<Region>> {
    let scale =
        |(symbol, step, zero): PlainScale| match Unit::with_symbol(&symbol).filter(|_| step.is_finite()) {
            Some(unit) => Ok(Scale { unit, step, zero }),
            None => Err(PyValueError::new_err(format!(
                "a scale cannot be {step} `{symbol}`; give a `cineflow.Unit` and a finite step"
            ))),
        };
    let plain: Vec<([f64; 2], [f64; 2], PlainScale, PlainScale)> = value.extract()?;
    plain
        .into_iter()
        .map(|(first, last, x, y)| Ok(Region::new(first, last, [scale(x)?, scale(y)?])))
        .collect()
}

pub fn metadata(fields: Fields) -> Metadata {
    let mut metadata = Metadata::default();
    fields.into_iter().for_each(|(name, value)| metadata.insert(name, value));
    metadata
}

/// Whether a frame with these fields is valid, and the matrix of each of its poses that is.
#[pyfunction]
pub fn read_tracking(fields: Fields) -> (bool, BTreeMap<String, Option<Matrix>>) {
    let metadata = metadata(fields);
    (
        metadata.validity() != Some(false),
        metadata.poses().map(|pose| (pose.name.into(), pose.matrix)).collect(),
    )
}

/// The fields that state a validity and these poses.
#[pyfunction]
pub fn tracking_fields(is_valid: Option<bool>, poses: BTreeMap<String, Matrix>) -> Fields {
    let mut metadata = Metadata::default();
    is_valid.into_iter().for_each(|is_valid| metadata.set_validity(is_valid));
    poses.into_iter().for_each(|(name, matrix)| metadata.insert_transform(&name, matrix));
    metadata.iter().map(|(name, value)| (name.into(), value.into())).collect()
}

/// The matrix from an image's pixels to a space, by the poses in these fields.
#[pyfunction]
pub fn pose(image: Image, fields: Fields, space: &str) -> Option<Matrix> {
    Frame::new(image.0).with_metadata(metadata(fields)).pose(space)
}

//! What an image is like, without its pixels.

use cineflow::frame::{Orientation, PixelMap};
use cineflow::{DType, ImageSpec};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::array::Given;
use crate::meaning;

/// An image's size, channels, element type and meaning. Lengths are in millimetres, x first.
#[pyclass(frozen, eq, from_py_object, module = "cineflow")]
#[derive(Clone, Copy, PartialEq)]
pub struct Spec(pub ImageSpec);

/// Three numbers from two or three.
fn triple(name: &str, value: &Bound<PyAny>, third: f64) -> PyResult<[f64; 3]> {
    match Vec::<f64>::given(value)?[..] {
        [x, y] => Ok([x, y, third]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err(PyValueError::new_err(format!(
            "`{name}` cannot be {value}; give x and y, and for a volume z"
        ))),
    }
}

impl Spec {
    /// The extent and the map of [`ImageSpec::mapped`], which for a 2D image may leave out z.
    fn movement(&self, size: Vec<usize>, matrix: Vec<Vec<f64>>) -> PyResult<([usize; 3], PixelMap)> {
        let extent = match size[..] {
            [width, height] => Some([width, height, self.0.extent()[2]]),
            _ => size.try_into().ok(),
        };
        let rows = match (matrix.len(), &matrix.concat()[..]) {
            (2, &[a, b, c, d, e, f]) => Some([[a, b, 0.0, c], [d, e, 0.0, f], [0.0, 0.0, 1.0, 0.0]]),
            (3, all) if all.len() == 12 => all.as_chunks().0.try_into().ok(),
            _ => None,
        };
        extent.zip(rows.map(PixelMap::new)).ok_or_else(|| {
            PyValueError::new_err("give a width and a height with two rows of 3, or for a volume a depth too, with three rows of 4")
        })
    }
}

#[pymethods]
impl Spec {
    #[getter]
    fn width(&self) -> usize {
        self.0.width()
    }

    #[getter]
    fn height(&self) -> usize {
        self.0.height()
    }

    /// The slices of a volume, or else `None`.
    #[getter]
    fn depth(&self) -> Option<usize> {
        self.0.depth()
    }

    #[getter]
    fn channels(&self) -> usize {
        self.0.channels()
    }

    /// That of its array: channels come last, if there are several.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.shape())
    }

    /// Whether it is a tensor's, which has a `shape` of its own and no place.
    #[getter]
    fn is_tensor(&self) -> bool {
        self.0.is_tensor()
    }

    #[getter]
    fn dtype<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("numpy")?.call_method1("dtype", (self.0.dtype().numpy_name(),))
    }

    /// The distance between pixels along each axis, or `None` if it is unknown.
    #[getter]
    fn spacing<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        self.0.geometry().spacing().map(|spacing| PyTuple::new(py, &spacing[..self.0.axes()])).transpose()
    }

    /// A pixel's height over its width, or `None`. A file may state it without a spacing.
    #[getter]
    fn pixel_aspect(&self) -> Option<f64> {
        self.0.geometry().pixel_aspect()
    }

    /// The position of the first pixel's center.
    #[getter]
    fn origin(&self) -> (f64, f64, f64) {
        self.0.geometry().origin().into()
    }

    /// The unit vector along each of the image's axes.
    #[getter]
    fn direction(&self) -> [[f64; 3]; 3] {
        self.0.geometry().direction()
    }

    /// The unit vector on the screen along each of the image's axes. The screen's own run right, down and away.
    #[getter]
    fn orientation(&self) -> [[f64; 3]; 3] {
        self.0.orientation().direction()
    }

    /// What the values are.
    #[getter]
    fn quantity<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        meaning::quantity(py, self.0.quantity())
    }

    /// The values of black and white, or `None` if they are taken from the data.
    #[getter]
    fn range<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.0.range().map(|range| meaning::range(py, range)).transpose()
    }

    /// The parts of the frame that have scales of their own.
    #[getter]
    fn regions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        meaning::regions(py, self.0.geometry().regions())
    }

    /// The spec of an image of this size, whose pixel (x, y) comes from `matrix @ (x, y, 1)` of this one.
    ///
    /// Spacing, regions and poses follow. With `turn`, the picture is meant to look mirrored or turned.
    #[pyo3(signature = (size, matrix, *, turn = false))]
    fn mapped(&self, size: Vec<usize>, matrix: Vec<Vec<f64>>, turn: bool) -> PyResult<Self> {
        let (extent, map) = self.movement(size, matrix)?;
        Ok(Self(if turn { self.0.turned(extent, &map) } else { self.0.mapped(extent, &map) }))
    }

    /// A copy with another value for any of its properties but `shape`.
    #[pyo3(signature = (**changes))]
    fn replace(&self, changes: Option<&Bound<PyDict>>) -> PyResult<Self> {
        changes.into_iter().flatten().try_fold(*self, |Self(spec), (key, value)| {
            let geometry = *spec.geometry();
            Ok(Self(match key.extract()? {
                "width" => spec.with_size(usize::given(&value)?, spec.height()),
                "height" => spec.with_size(spec.width(), usize::given(&value)?),
                "depth" => spec.with_depth(Option::<usize>::given(&value)?),
                "channels" => spec.with_channels(usize::given(&value)?),
                "dtype" => spec.with_dtype(DType::given(&value)?),
                "spacing" if value.is_none() => spec.with_geometry(geometry.with_spacing([0.0; 3])),
                "spacing" => match geometry.with_spacing(triple("spacing", &value, 1.0)?) {
                    known if known.spacing().is_some() => spec.with_geometry(known),
                    _ => {
                        return Err(PyValueError::new_err(format!(
                            "`spacing` cannot be {value}; give positive millimetres, or None"
                        )));
                    }
                },
                "pixel_aspect" => spec.with_geometry(
                    geometry.with_pixel_aspect(value.extract::<Option<f64>>()?.unwrap_or(0.0)),
                ),
                "origin" => spec.with_geometry(geometry.with_origin(triple("origin", &value, 0.0)?)),
                "direction" => spec.with_geometry(geometry.with_direction(value.extract()?)),
                "orientation" => spec.with_orientation(Orientation::nearest(value.extract()?, 3)),
                "regions" => spec.with_geometry(geometry.with_regions(&meaning::given_regions(&value)?)),
                "quantity" => spec.with_quantity(meaning::given_quantity(&value)?),
                "range" => spec.with_range(meaning::given_range(&value)?),
                other => {
                    return Err(PyTypeError::new_err(format!(
                        "a spec has no `{other}`; see `help(Spec.replace)`"
                    )));
                }
            }))
        })
    }

    fn __repr__(&self) -> String {
        format!("<Spec {}>", self.0)
    }
}

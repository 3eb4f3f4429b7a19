//! What an image is like, without its pixels.

use cineflow::{DType, ImageSpec};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::array::Given;

/// An image's size, channels, element type and place. Lengths are in millimetres, x first.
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
    fn axes(&self) -> usize {
        2 + usize::from(self.0.depth().is_some())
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

    #[getter]
    fn dtype<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("numpy")?.call_method1("dtype", (self.0.dtype().numpy_name(),))
    }

    /// The distance between pixels along each axis, or `None` if it is unknown.
    #[getter]
    fn spacing<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        self.0.geometry().spacing().map(|spacing| PyTuple::new(py, &spacing[..self.axes()])).transpose()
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

    /// A copy with another width, height, depth, channels, dtype, spacing, origin or direction.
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
                "origin" => spec.with_geometry(geometry.with_origin(triple("origin", &value, 0.0)?)),
                "direction" => spec.with_geometry(geometry.with_direction(value.extract()?)),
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

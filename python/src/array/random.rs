//! Random arrays.

use cineflow::DType;
use cineflow::array::{Generator, Number};
use parking_lot::Mutex;
use pyo3::prelude::*;

use super::{Dense, Given};
use crate::interpreter::working;

#[derive(Debug)]
#[pyclass(frozen, module = "cineflow._core")]
pub struct RandomGenerator(Mutex<Generator>);

#[pymethods]
impl RandomGenerator {
    #[new]
    fn new(seed: u64) -> Self {
        Self(Mutex::new(Generator::new(seed)))
    }

    fn draw(
        &self,
        py: Python,
        law: &str,
        a: Bound<PyAny>,
        b: Bound<PyAny>,
        shape: &Bound<PyAny>,
        dtype: &Bound<PyAny>,
    ) -> PyResult<Dense> {
        let (shape, dtype) = (Vec::<usize>::given(shape)?, Option::<DType>::given(dtype)?);
        let (numbers, floats) =
            ((Number::given(&a)?, Number::given(&b)?), (f64::given(&a)?, f64::given(&b)?));
        let drawn = working(py, || match law {
            "uniform" => self.0.lock().uniform(floats.0, floats.1, &shape, dtype),
            "normal" => self.0.lock().normal(floats.0, floats.1, &shape, dtype),
            _ => self.0.lock().integers(numbers.0, numbers.1, &shape, dtype),
        });
        drawn.map(Dense::from)
    }
}

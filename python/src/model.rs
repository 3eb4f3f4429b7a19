//! An ONNX model, run on arrays.

use std::path::PathBuf;

use cineflow::graph::ParameterType;
use cineflow::network::{self, Engine, Session, TensorInfo};
use cineflow::{Array, Error};
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::array::Dense;
use crate::errors::raised;
use crate::interpreter::working;

/// A name, NumPy's name for the type, and the shape.
type Declared = (String, Option<String>, Option<Vec<Option<usize>>>);

#[pyclass(frozen, module = "cineflow._core")]
pub struct Model {
    model: network::Model,
    /// Each engine that was used keeps what it has prepared.
    sessions: Mutex<Vec<Session>>,
}

fn declared(info: &TensorInfo) -> Declared {
    (info.name().into(), info.dtype().map(|dtype| dtype.numpy_name().into()), info.shape().map(Vec::from))
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python, path: PathBuf) -> PyResult<Self> {
        let model = py.detach(|| network::Model::open(path)).map_err(raised)?;
        Ok(Self { model, sessions: Mutex::default() })
    }

    fn inputs(&self) -> Vec<Declared> {
        self.model.inputs().iter().map(declared).collect()
    }

    fn outputs(&self) -> Vec<Declared> {
        self.model.outputs().iter().map(declared).collect()
    }

    fn unsupported_operators(&self) -> Vec<&str> {
        self.model.unsupported_operators()
    }

    fn run(&self, py: Python, inputs: Vec<PyRef<Dense>>, engine: &str) -> PyResult<Vec<Dense>> {
        let inputs: Vec<Array> = inputs.iter().map(|input| input.value()).collect::<PyResult<_>>()?;
        working(py, || {
            let engine = Engine::from_value(&engine.into()).ok_or_else(|| {
                Error::parameter("engine", engine, format!("one of {}", Engine::choices().join(", ")))
            })?;
            let mut sessions = self.sessions.lock();
            let session = match sessions.iter().position(|session| session.engine() == engine) {
                Some(known) => &sessions[known],
                None => sessions.push_mut(Session::new(&self.model, engine)),
            };
            Ok(session.run(&inputs)?.into_iter().map(Dense::from).collect())
        })
    }
}

/// Says where this interpreter's `onnxruntime` package is.
#[pyfunction]
pub fn suggest_runtime(package: PathBuf) {
    network::suggest_runtime(package);
}

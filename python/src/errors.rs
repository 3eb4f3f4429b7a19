//! Our errors as Python's usual exceptions, and Python's exceptions through a run and back.

use cineflow::Error;
use pyo3::exceptions::{
    PyBufferError, PyConnectionError, PyIndexError, PyMemoryError, PyRuntimeError, PyTypeError, PyValueError,
};
use pyo3::prelude::*;

/// The text is made at once, because a thread that shows it later may have no interpreter.
#[derive(Debug, thiserror::Error)]
#[error("{text}")]
struct Carried {
    exception: PyErr,
    text: String,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the array is mapped; leave its `with` block, and delete the NumPy arrays that were made from the view"
)]
pub struct Lent;

pub fn carried(exception: PyErr) -> Error {
    Error::other(Carried { text: exception.to_string(), exception })
}

pub fn raised(error: Error) -> PyErr {
    let message = error.to_string();
    match error.cause() {
        Error::Other(cause) if let Some(Carried { exception, .. }) = cause.downcast_ref() => {
            Python::attach(|py| {
                if let Error::Node { node, frame, .. } = &error {
                    let frame = frame.map(|index| format!(", frame {index}")).unwrap_or_default();
                    let _ = exception.add_note(py, format!("in node `{node}`{frame}"));
                }
                exception.clone_ref(py)
            })
        }
        Error::Other(cause) if cause.is::<Lent>() => PyBufferError::new_err(message),
        Error::Io { cause, .. } | Error::System { cause, .. } => {
            std::io::Error::new(cause.kind(), message).into()
        }
        Error::Network { .. } => PyConnectionError::new_err(message),
        Error::Index { .. } => PyIndexError::new_err(message),
        Error::Type { .. } | Error::PortMismatch { .. } | Error::UnknownName { what: "parameter", .. } => {
            PyTypeError::new_err(message)
        }
        Error::OutOfMemory { .. } | Error::DeviceLimit { .. } => PyMemoryError::new_err(message),
        Error::NoAdapter { .. }
        | Error::Device { .. }
        | Error::LoopsCutShort { .. }
        | Error::Window { .. }
        | Error::Panic { .. }
        | Error::Busy { .. }
        | Error::Contract { .. }
        | Error::MissingFeature { .. }
        | Error::Interrupted
        | Error::Ended => PyRuntimeError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

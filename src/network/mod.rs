//! ONNX models, and the two engines that run them. `docs/networks.md` is the guide.
//!
//! Most programs need only the nodes [`Segment`](crate::Segment), [`Classify`](crate::Classify) and
//! [`Network`](crate::Network). A [`Session`] runs a model on arrays, or within a node of your own.
//!
//! ```no_run
//! use cineflow::network::{Engine, Model, Session};
//! use cineflow::{DType, array as np};
//!
//! let session = Session::new(&Model::open("unet.onnx")?, Engine::Auto);
//! let scores = session.run(&[np::zeros(&[1, 1, 256, 256], DType::F32)?])?;
//! # Ok::<(), cineflow::Error>(())
//! ```

mod kernels;
mod lowering;
mod model;
mod onnx;
mod operators;
mod prediction;
mod runtime;
mod session;

pub use model::{Model, TensorInfo};
pub use operators::supported_operators;
pub use prediction::Prediction;
pub use runtime::{runtime_library, suggest_runtime};
pub use session::{Engine, Session};

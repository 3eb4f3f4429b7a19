mod array;
mod error;
mod frame;
mod gpu;
pub mod interop;
mod staged_file;
pub use error::{Error, Result};
pub use gpu::Gpu;
pub(crate) fn notice(message: std::fmt::Arguments) {}

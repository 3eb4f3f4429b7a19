//! Graphs that are described in text: the node registry, steps such as `flip:axis=x`, and pipeline
//! files in TOML or in FAST's form.

#[cfg(feature = "cli")]
pub(crate) mod batch;
mod built_in;
#[cfg(all(feature = "cli", feature = "window"))]
pub(crate) mod by_name;
mod fast;
mod file;
mod fpl;
mod linear;
mod recipe;
mod registry;
mod saving;
mod source;
mod step;
mod toml;
mod variables;
mod views;
mod wiring;

pub use file::PipelineFile;
pub use linear::Pipeline;
pub use registry::Registry;
pub use source::SourceOptions;

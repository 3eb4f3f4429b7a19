//! Graphs that are described in text: the registry, steps such as `flip:axis=x`, and pipeline
//! files in TOML or in FAST's form.

#[cfg(feature = "cli")]
pub(crate) mod batch;
mod building;
pub(crate) mod built_in;
#[cfg(all(feature = "cli", feature = "window"))]
pub(crate) mod by_name;
mod conversions;
mod endpoint;
mod fast;
mod file;
mod fpl;
mod help;
mod linear;
mod live_sums;
mod recipe;
mod registry;
mod routes;
mod saving;
mod settings;
mod sink;
mod source;
mod source_options;
mod step;
mod toml;
mod variables;
mod variant;
mod views;
mod wiring;

pub use conversions::Conversions;
pub use endpoint::Address;
pub use file::PipelineFile;
pub use linear::Pipeline;
pub use registry::Registry;
pub use source_options::SourceOptions;

//! Graphs that are described in text: the node registry, and steps such as `flip:axis=x`.

mod built_in;
mod linear;
mod registry;
mod step;

pub use linear::Pipeline;
pub use registry::Registry;

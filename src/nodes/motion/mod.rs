//! Nodes that find motion, and work on vector fields.

mod block_matching;
mod magnitude;
mod metric;
mod track_template;
mod vector_color;
mod vector_median;

pub use block_matching::BlockMatching;
pub use magnitude::Magnitude;
pub use metric::Metric;
pub use track_template::{TrackPorts, TrackTemplate};
pub use vector_color::VectorColor;
pub use vector_median::VectorMedian;

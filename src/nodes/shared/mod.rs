//! What several nodes have in common, so that a node's file holds only its own maths.

mod axis;
mod border;
pub mod bounds;
pub mod checks;
mod declare;
mod gatherer;
pub mod histogram;
mod history;
pub mod kernels;
pub mod moments;
mod numbers;
mod on_labels;
mod planes;
pub mod separable;
pub mod window;

pub use axis::Axis;
pub use border::Border;
pub(super) use declare::{choices, description, node};
pub(super) use gatherer::Gatherer;
pub(super) use history::{Carried, History};
pub(super) use numbers::Numbers;
pub use on_labels::OnLabels;
pub(super) use on_labels::also_for_labels;
pub(super) use planes::{Planes, Values};

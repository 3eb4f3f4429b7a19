//! Nodes that make, clean and show labels.

mod as_labels;
mod connected_components;
mod forest;
mod morphology;
mod otsu;
mod overlay;
mod region_growing;
mod threshold;

pub use as_labels::AsLabels;
pub use connected_components::ConnectedComponents;
pub use morphology::{Closing, Dilate, Erode, Footprint, Opening};
pub use otsu::Otsu;
pub use overlay::{Overlay, OverlayPorts};
pub use region_growing::RegionGrowing;
pub use threshold::Threshold;

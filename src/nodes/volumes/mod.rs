//! Nodes that look into a volume, and the camera and ray caster that they share with the viewer.

mod project;
mod render;
mod reslice;
mod space;
mod viewpoint;

pub use project::{Project, Projection};
pub use render::{RayCaster, RenderVolume, Rendering};
pub use reslice::Reslice;
pub use space::volume_space;
pub use viewpoint::Viewpoint;

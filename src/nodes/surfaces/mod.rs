//! The node that finds a volume's surface, by marching cubes.
//!
//! The device sorts every voxel into inside and outside. The host then works only where those meet. Which
//! vertices there are depends on those bits alone, so no rounding of a value can tear the surface.

mod cases;
mod inside;
mod marching;
mod placing;
mod shades;
mod surface;

pub use surface::Surface;

//! Nodes that move pixels, and keep the geometry right.

mod affine;
mod calibrate;
mod crop;
mod flip;
mod orient;
mod pad;
mod resample;
mod resize;
mod rotate;
mod slice;
mod spacing;
mod transpose;
pub(super) mod warp;

pub use affine::Affine;
pub use calibrate::Calibrate;
pub use crop::Crop;
pub use flip::Flip;
pub use orient::Orient;
pub use pad::Pad;
pub use resample::Resample;
pub use resize::Resize;
pub use rotate::Rotate;
pub use slice::Slice;
pub use spacing::Spacing;
pub use transpose::Transpose;
pub use warp::Interpolation;

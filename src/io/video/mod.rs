//! Video files and cameras, through the user's ffmpeg in a process of its own.

mod camera;
mod ffmpeg;
mod probe;
mod read;
mod write;

pub use camera::Camera;
pub(super) use read::open;
pub(super) use write::Encoder;

/// Starts the comment in which a video's spacing is kept, as `x,y` in millimetres.
const SPACING_COMMENT: &str = "spacing_mm=";

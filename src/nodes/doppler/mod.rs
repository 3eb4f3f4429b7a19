//! Flow, from how beamformed echoes change between frames.

mod color_flow;
mod power;
mod slow_time;
mod spectral;
mod velocity;
mod wall_filter;

pub use color_flow::{ColorFlow, ColorFlowPorts};
pub use power::PowerDoppler;
pub use spectral::SpectralDoppler;
pub use velocity::{Doppler, DopplerPorts};
pub use wall_filter::{Clutter, WallFilter};

//! The built-in nodes, one to a file, in folders by theme.

mod color;
mod custom;
mod doppler;
mod filters;
mod frequency;
mod geometry;
mod intensity;
mod measurement;
mod motion;
#[cfg(feature = "network")]
mod networks;
mod patches;
mod reconstruction;
mod segmentation;
mod surfaces;
mod temporal;
pub mod toolkit;
mod ultrasound;
mod volumes;
mod sources {
    pub mod simulated_echoes;
    pub mod simulated_heart;
    pub mod simulated_sweep;
}

pub use color::*;
pub use custom::{CustomKernel, CustomKernelPorts};
pub use doppler::*;
pub use filters::*;
pub use frequency::*;
pub use geometry::*;
pub use intensity::*;
pub use measurement::*;
pub use motion::*;
#[cfg(feature = "network")]
pub use networks::*;
pub use patches::*;
pub use reconstruction::*;
pub use segmentation::*;
pub use sources::simulated_echoes::{Scatterer, SimulatedEchoes};
pub use sources::simulated_heart::*;
pub use sources::simulated_sweep::SimulatedSweep;
pub use surfaces::*;
pub use temporal::*;
pub use toolkit::{Axis, Border, OnLabels};
pub use ultrasound::*;
pub use volumes::*;

/// A file in `shaders/nodes/`, as a [`Wgsl`](crate::Wgsl) whose errors name it.
macro_rules! wgsl {
    ($path:literal) => {
        $crate::Wgsl::named(
            concat!("shaders/nodes/", $path),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/nodes/", $path)),
        )
    };
}

use wgsl;

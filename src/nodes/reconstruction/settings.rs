//! How a volume is reconstructed, whether a configuration or the node's parameters say so.

use std::path::PathBuf;

use super::poses::Spaces;

pub const MAX_STICK_LENGTH: u32 = 64;
/// One thread looks at the whole cube around a hole, and some drivers limit a thread's loops.
pub const MAX_CUBE_SIZE: u32 = 21;
/// In millimetres.
pub const SPACINGS: [f64; 2] = [0.001, 100.0];

crate::choices! {
    /// Which voxels a pixel goes into.
    pub enum Insertion {
        /// The nearest one.
        Nearest,
        /// The eight around it, each by its nearness.
        Linear,
    }
}

crate::choices! {
    /// What a voxel makes of the pixels that go into it.
    pub enum VoxelCompounding {
        /// Their weighted mean; for labels, that of the majority.
        Mean,
        /// The greatest.
        Maximum,
        /// The last, by frame, row and column.
        Latest,
    }
}

crate::choices! {
    /// How a voxel that no pixel went into gets a value.
    pub enum HoleFilling {
        /// It stays 0.
        Off,
        /// From the two ends of the shortest line through it that has a known voxel at each.
        Stick,
        /// From the known voxels of the smallest cube around it that has any.
        Nearest,
        /// From those of a cube around it, weighted by a bell curve.
        Gaussian,
        /// The same, but each voxel also counts by how many pixels went into it.
        GaussianAccumulation,
        /// From those of a cube around it, weighted by 1 over their distance.
        Distance,
    }
}

/// One way to fill a hole. Lengths are in voxels.
#[derive(Clone, Copy, PartialEq)]
pub struct Fill {
    pub method: HoleFilling,
    /// The greatest length of a stick, with both its ends, or the side of a cube.
    pub size: u32,
    /// How many of the shortest sticks count.
    pub sticks: u32,
    pub sigma: f64,
    /// More than this share of a cube must be known.
    pub known_share: f64,
}

impl Fill {
    pub fn usual(method: HoleFilling) -> Self {
        let size = if method == HoleFilling::Stick { 9 } else { 5 };
        Self { method, size, sticks: 1, sigma: 1.0, known_share: 0.1 }
    }

    pub fn max_size(&self) -> u32 {
        if self.method == HoleFilling::Stick { MAX_STICK_LENGTH } else { MAX_CUBE_SIZE }
    }
}

/// The sector of a curved or phased probe, in pixels as they were acquired.
#[derive(Clone, Copy, PartialEq)]
pub struct Fan {
    pub origin: [f64; 2],
    /// In degrees from straight down. If both are 0, there is no fan.
    pub angles: [f64; 2],
    pub radii: [f64; 2],
}

/// PLUS's `Optimization`, which changes its results a little.
#[derive(Clone, Copy, PartialEq)]
pub enum Optimization {
    None,
    /// The fan is one pixel narrower on each side.
    Partial,
    /// The same, and positions have 14 binary places.
    Full,
}

/// Where a volume lies, if that is stated.
#[derive(Clone, Copy, PartialEq)]
pub struct StatedBox {
    pub origin: [f64; 3],
    /// The number of the first voxel along each axis, counted from the origin.
    pub first: [f64; 3],
    pub size: [f64; 3],
    /// As in PLUS, a configuration's box gives way to a recording's poses.
    pub is_only_for_live: bool,
}

/// All that decides what the frames leave in the volume.
#[derive(Clone, PartialEq)]
pub struct Settings {
    pub spacing: [f64; 3],
    /// The spacing along z is stretched until a recording's frames span a whole number of slices.
    pub fits_depth: bool,
    pub stated_box: Option<StatedBox>,
    pub spaces: Spaces,
    /// The first and the last pixel of the rectangle that is used, as they were acquired.
    pub clip: Option<[[f64; 2]; 2]>,
    pub fan: Fan,
    pub insertion: Insertion,
    pub compounding: VoxelCompounding,
    /// A gray picture with each pixel's weight in the mean.
    pub importance: Option<PathBuf>,
    /// Darker pixels are left out.
    pub least_value: Option<f64>,
    /// One frame in so many is used.
    pub frame_step: u32,
    /// Values are rounded as PLUS rounds them.
    pub is_like_plus: bool,
    pub optimization: Optimization,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            spacing: [0.5; 3],
            fits_depth: false,
            stated_box: None,
            spaces: Spaces::default(),
            clip: None,
            fan: Fan { origin: [0.0; 2], angles: [0.0; 2], radii: [0.0, f64::INFINITY] },
            insertion: Insertion::Nearest,
            compounding: VoxelCompounding::Mean,
            importance: None,
            least_value: None,
            frame_step: 1,
            is_like_plus: false,
            optimization: Optimization::Full,
        }
    }
}

impl Settings {
    /// The optimization whose results are to be matched.
    pub fn imitated(&self) -> Optimization {
        if self.is_like_plus { self.optimization } else { Optimization::None }
    }
}

/// The settings, with the ways in which holes are filled, each where those before it have failed.
#[derive(Clone)]
pub struct Recipe {
    pub settings: Settings,
    pub fills: Vec<Fill>,
    /// What the user is told of the settings that have no effect.
    pub notes: Vec<String>,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            fills: vec![Fill::usual(HoleFilling::Stick)],
            notes: Vec::new(),
        }
    }
}

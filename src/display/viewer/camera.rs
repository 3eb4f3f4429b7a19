//! Where the user is looking.

use egui::{Vec2, vec2};

use super::panes::{FACING, PLANE_AXES, SEEN_FROM_ABOVE, Sight};

/// How far a pane can be zoomed out and in.
pub(super) const ZOOMS: [f32; 2] = [0.1, 1000.0];

/// Lengths are shares of what a view's first layer covers, so that views of any size can have one camera.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Camera {
    pub zoom: f32,
    /// The way from the layer's middle to the pane's: right, down and away.
    shift: [f32; 3],
    /// The point in space where the user has put the crosshair.
    pub crosshair: Option<[f64; 3]>,
    pub orbit: Orbit,
}

/// How the user has moved the 3D pane from where its view starts.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Orbit {
    /// The azimuth and the elevation, in degrees.
    pub angles: [f64; 2],
    pub zoom: f32,
    /// The way from the middle of what is shown to the pane's, in radii of what is shown.
    pub shift: Vec2,
    /// Whether a drag is under way, during which speed counts for more than detail.
    pub is_moving: bool,
}

impl Default for Camera {
    fn default() -> Self {
        let orbit = Orbit { angles: [0.0; 2], zoom: 1.0, shift: Vec2::ZERO, is_moving: false };
        Self { zoom: 1.0, shift: [0.0; 3], crosshair: None, orbit }
    }
}

/// The camera's axes that run right and down in a pane, and the sign of the second.
fn axes(sight: Sight) -> ([usize; 2], f32) {
    let across = if let Sight::Plane(across) = sight { across } else { FACING };
    (PLANE_AXES[across], if across == SEEN_FROM_ABOVE { -1.0 } else { 1.0 })
}

impl Camera {
    /// The way from the layer's middle to that of an image's or a plane's pane.
    pub fn shift(&self, sight: Sight) -> Vec2 {
        let ([right, down], sign) = axes(sight);
        vec2(self.shift[right], sign * self.shift[down])
    }

    /// Adds to the [shift](Camera::shift), unless it would then not be finite.
    pub fn shift_by(&mut self, sight: Sight, way: Vec2) {
        let (([right, down], sign), shift) = (axes(sight), self.shift(sight) + way);
        if shift.is_finite() {
            (self.shift[right], self.shift[down]) = (shift.x, sign * shift.y);
        }
    }
}

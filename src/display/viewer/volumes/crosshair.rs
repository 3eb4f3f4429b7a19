//! Moves the crosshair, and draws it with a plane's slice number.

use egui::{Align2, Color32, Painter, Pos2, Rect, Stroke, vec2};

use super::Voxels;
use crate::display::viewer::layout::Mapping;
use crate::display::viewer::marks::{self, MARGIN};
use crate::display::viewer::panes::{PLANE_AXES, Pane, Sight};
use crate::display::viewer::picture::Picture;
use crate::display::viewer::scene::Scene;

/// The name of each stored axis, and the color of the plane across it.
pub const AXIS_NAMES: [&str; 3] = ["x", "y", "z"];
pub const AXIS_COLORS: [Color32; 3] =
    [Color32::from_rgb(255, 110, 100), Color32::from_rgb(110, 220, 110), Color32::from_rgb(100, 170, 255)];
/// The lines leave so many points free around their crossing, so that they hide nothing there.
const GAP: f32 = 9.0;

/// Changes the voxel of a plane's crosshair. `change` also gets the stored axis that the plane lies across.
fn shift(scene: &mut Scene, pane: Pane, change: impl FnOnce([f64; 3], usize) -> [f64; 3]) {
    let (Sight::Plane(across), Some(volume)) = (pane.sight, scene.volume(pane.view)) else { return };
    let now = scene.crosshair(pane.view, &volume).map(|index| index as f64);
    let voxel = volume.nearest(change(now, volume.stored_axis(across)));
    scene.camera_mut(pane.view).crosshair = Some(volume.center_of(voxel));
}

/// Moves a plane on by so many slices, but not past the volume's ends.
pub fn step(scene: &mut Scene, pane: Pane, slices: i32) {
    shift(scene, pane, |mut voxel, across| {
        voxel[across] += f64::from(slices);
        voxel
    });
}

/// Moves the crosshair within a plane, to the voxel of `picture` that is nearest to a point of the screen.
pub fn move_to(scene: &mut Scene, mapping: &Mapping, picture: &Picture, to: Pos2) {
    let mut voxel = picture.stored_position(mapping.pixel_at(to));
    shift(scene, mapping.pane, |now, across| {
        voxel[across] = now[across];
        voxel
    });
}

/// Draws where the other two planes cross this one.
pub fn paint(painter: &Painter, mapping: &Mapping, picture: &Picture, volume: &Voxels, voxel: [usize; 3]) {
    let Sight::Plane(across) = mapping.pane.sight else { return };
    let crossing = mapping.point_of(picture.upright_position(voxel.map(|index| index as f64)));
    let drawn = mapping.to_screen.to();
    for (axis, crossed) in PLANE_AXES[across].into_iter().enumerate() {
        let (stroke, along) = (Stroke::new(1.0, AXIS_COLORS[volume.stored_axis(crossed)]), 1 - axis);
        let arms = [[drawn.min[along], crossing[along] - GAP], [crossing[along] + GAP, drawn.max[along]]];
        for arm in arms.into_iter().filter(|[from, to]| from < to) {
            let mut ends = [crossing; 2];
            [ends[0][along], ends[1][along]] = arm;
            painter.line_segment(ends, stroke);
        }
    }
}

/// Writes which slice a plane shows, as the step `slice` counts them.
pub fn paint_number(painter: &Painter, pane: Rect, picture: &Picture) {
    let axis = picture.reindex.axes[2];
    let (slice, last) = (picture.reindex.first[axis], picture.stored.spec().extent()[axis] - 1);
    let (corner, text) =
        (pane.right_top() + vec2(-MARGIN, MARGIN), format!("{} {slice} / {last}", AXIS_NAMES[axis]));
    marks::label(painter, corner, Align2::RIGHT_TOP, &text, AXIS_COLORS[axis]);
}

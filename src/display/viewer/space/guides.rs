//! The lines of a 3D pane: the volume's box, its planes, a frame's border and the axes.

use egui::{Align2, Color32, FontId, Painter, Rect, Stroke, Vec2, vec2};

use super::pane::Projection;
use crate::Geometry;
use crate::display::viewer::marks::MARGIN;
use crate::display::viewer::volumes::Voxels;
use crate::display::viewer::volumes::crosshair::{AXIS_COLORS, AXIS_NAMES};
use crate::frame::dot;

const BOX: Color32 = Color32::from_gray(130);
const FRAME: Color32 = Color32::from_rgb(255, 214, 64);
/// Lines on the far side are so much dimmer.
const DIMMED: f32 = 0.45;
/// The length of the small axes, in points.
const AXIS_LENGTH: f32 = 22.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Near,
    Far,
}

/// The corners of a box that has these ends along each axis.
pub(super) fn corners(ends: [[f64; 2]; 3]) -> [[f64; 3]; 8] {
    std::array::from_fn(|corner| [0, 1, 2].map(|axis| ends[axis][corner >> axis & 1]))
}

/// Draws the lines on one side of the volume's box: its edges, and where the planes through `voxel` meet it.
pub(super) fn cage(
    painter: &Painter,
    projection: &Projection,
    volume: &Voxels,
    voxel: Option<[usize; 3]>,
    side: Side,
) {
    let (faces, direction) = (volume.faces(), volume.spec.geometry().direction());
    let is_near = |axis: usize, end: usize| {
        let normal = Geometry::normal(direction[(axis + 1) % 3], direction[(axis + 2) % 3]);
        let runs_away = dot(normal, projection.viewpoint.axes[2]) * dot(normal, direction[axis]) > 0.0;
        runs_away == (end == 0)
    };
    let line = |mut point: [f64; 3], along: usize, is_near: bool, color: Color32| {
        let ends = faces[along].map(|end| {
            point[along] = end;
            projection.point_of(volume.position(point))
        });
        if is_near == (side == Side::Near) {
            let color = if is_near { color } else { color.gamma_multiply(DIMMED) };
            painter.line(ends.into(), Stroke::new(1.0, color));
        }
    };
    for along in 0..3 {
        let [first, second] = [(along + 1) % 3, (along + 2) % 3];
        for [a, b] in [[0, 0], [0, 1], [1, 0], [1, 1]] {
            let mut point = [0.0; 3];
            (point[first], point[second]) = (faces[first][a], faces[second][b]);
            line(point, along, is_near(first, a) || is_near(second, b), BOX);
        }
        let Some(voxel) = voxel else { continue };
        for (across, face, end) in
            [(first, second, 0), (first, second, 1), (second, first, 0), (second, first, 1)]
        {
            let mut point = voxel.map(|index| index as f64);
            point[face] = faces[face][end];
            line(point, along, is_near(face, end), AXIS_COLORS[across]);
        }
    }
}

/// Draws the border of a sweep's frame, which the volume so never hides.
pub(super) fn border(painter: &Painter, projection: &Projection, corners: [[f64; 3]; 4]) {
    for side in 0..4 {
        let ends = [side, (side + 1) % 4].map(|corner| projection.point_of(corners[corner]));
        painter.line(ends.into(), Stroke::new(1.5, FRAME));
    }
}

/// Draws in a corner which way the volume's stored axes run, or without a volume those of space.
pub(super) fn axes(painter: &Painter, pane: Rect, projection: &Projection, volume: Option<&Voxels>) {
    let direction = volume.map_or(Geometry::default(), |volume| *volume.spec.geometry()).direction();
    let origin = pane.right_bottom() - Vec2::splat(MARGIN + 1.4 * AXIS_LENGTH);
    let [right, down, _] = projection.viewpoint.axes;
    for ((way, name), color) in direction.into_iter().zip(AXIS_NAMES).zip(AXIS_COLORS) {
        let arm = AXIS_LENGTH * vec2(dot(way, right) as f32, dot(way, down) as f32);
        painter.line(vec![origin, origin + arm], Stroke::new(1.5, color));
        let beyond = origin + arm + 7.0 * arm.normalized();
        painter.text(beyond, Align2::CENTER_CENTER, name, FontId::proportional(12.0), color);
    }
}

//! Places the camera of a 3D pane, moves it, and draws the pane.

use egui::{Color32, Painter, Pos2, Rect, Vec2, pos2, vec2};

use super::guides::{self, Side};
use super::rendering::{Order, Space};
use crate::display::viewer::camera::ZOOMS;
use crate::display::viewer::scene::Scene;
use crate::frame::length;
use crate::nodes::Viewpoint;

const DEGREES_PER_POINT: f64 = 0.4;
/// A picture's sides are multiples of this. So its rows can be copied as they are, and few sizes are compiled.
const SIZE_STEP: usize = 64;
/// A larger pane gets a picture that is enlarged.
const MAX_SIDE: f32 = 1536.0;

/// How space lies in a pane.
pub struct Projection {
    pub viewpoint: Viewpoint,
    /// Where the picture is drawn. It may reach beyond the pane.
    drawn: Rect,
}

/// The center and the radius of a sphere that holds what a view shows.
fn sphere(scene: &Scene, view: usize) -> Option<([f64; 3], f64)> {
    let corners: Vec<[f64; 3]> = match scene.volume(view) {
        Some(volume) => guides::corners(volume.faces()).map(|corner| volume.position(corner)).into(),
        None => guides::corners(scene.anchors[view].mesh_bounds?).into(),
    };
    let center = [0, 1, 2].map(|axis| corners.iter().map(|corner| corner[axis]).sum::<f64>() / 8.0);
    let distance = |corner: &[f64; 3]| length([0, 1, 2].map(|axis| corner[axis] - center[axis]));
    Some((center, corners.iter().map(distance).fold(0.0, f64::max))).filter(|(_, radius)| radius.is_normal())
}

/// The points that the radius of what is shown takes.
fn radius_in(pane: Rect, scene: &Scene, view: usize) -> f32 {
    pane.size().min_elem() / 2.0 * scene.camera(view).orbit.zoom * scene.views[view].zoom as f32
}

impl Projection {
    /// Gives `None` until the view has something to show.
    pub fn new(pane: Rect, pixels_per_point: f32, scene: &Scene, view: usize) -> Option<Self> {
        let ((center, radius), orbit) = (sphere(scene, view)?, scene.camera(view).orbit);
        let scale = pixels_per_point.min(MAX_SIDE / pane.size().max_elem());
        let size = [pane.width(), pane.height()]
            .map(|side| ((side * scale).ceil().max(1.0) as usize).next_multiple_of(SIZE_STEP));
        let [azimuth, elevation] = [0, 1].map(|k| scene.views[view].angles[k] + orbit.angles[k]);
        let mut viewpoint = Viewpoint::new(center, radius, size).turned(azimuth, elevation);
        let ([right, down, _], shift) = (viewpoint.axes, [orbit.shift.x, orbit.shift.y].map(f64::from));
        viewpoint.center = [0, 1, 2].map(|k| center[k] + radius * (shift[0] * right[k] + shift[1] * down[k]));
        viewpoint.pixel = radius / f64::from(radius_in(pane, scene, view) * scale);
        let sides = vec2(size[0] as f32, size[1] as f32) / scale;
        // On whole pixels of the screen, the picture is not blurred.
        let corner = ((pane.center() - sides / 2.0) * pixels_per_point).round() / pixels_per_point;
        let is_sound = pane.is_positive() && viewpoint.pixel.is_normal();
        is_sound.then(|| Self { viewpoint, drawn: Rect::from_min_size(corner, sides) })
    }

    /// Where a point in space is on the screen.
    pub fn point_of(&self, point: [f64; 3]) -> Pos2 {
        let [x, y, _] = self.viewpoint.project(point).unwrap_or_default();
        let [width, height] = self.viewpoint.size.map(|side| side as f64);
        self.drawn.lerp_inside([((x + 0.5) / width) as f32, ((y + 0.5) / height) as f32])
    }

    /// The points that one unit of space takes.
    pub fn scale(&self) -> f32 {
        self.drawn.width() / (self.viewpoint.size[0] as f64 * self.viewpoint.pixel) as f32
    }
}

/// Turns what is shown as if its near side were dragged by so many points. It never goes over a pole.
pub fn turn(scene: &mut Scene, view: usize, by: Vec2) {
    if !by.is_finite() {
        return;
    }
    let start = scene.views[view].angles[1];
    let [azimuth, elevation] = &mut scene.camera_mut(view).orbit.angles;
    *azimuth -= DEGREES_PER_POINT * f64::from(by.x);
    if by.y != 0.0 {
        *elevation = (start + *elevation + DEGREES_PER_POINT * f64::from(by.y)).clamp(-90.0, 90.0) - start;
    }
}

/// Moves what is shown by so many points.
pub fn pan(scene: &mut Scene, pane: Rect, view: usize, by: Vec2) {
    let shift = scene.camera(view).orbit.shift - by / radius_in(pane, scene, view);
    if shift.is_finite() {
        scene.camera_mut(view).orbit.shift = shift;
    }
}

/// Enlarges what is shown by `factor`. What is at `fixed` stays there.
pub fn zoom(scene: &mut Scene, pane: Rect, view: usize, fixed: Pos2, factor: f32) {
    let radius = radius_in(pane, scene, view);
    let orbit = &mut scene.camera_mut(view).orbit;
    let zoom = (orbit.zoom * factor).clamp(ZOOMS[0], ZOOMS[1]);
    let way = (fixed - pane.center()) / radius * (1.0 - orbit.zoom / zoom);
    if way.is_finite() {
        (orbit.zoom, orbit.shift) = (zoom, orbit.shift + way);
    }
}

/// Draws the picture between the lines that lie behind it and those in front, and orders that picture.
pub fn paint(
    painter: &Painter,
    pane: Rect,
    scene: &Scene,
    space: &mut Space,
    view: usize,
) -> Option<Projection> {
    let projection = Projection::new(pane, painter.pixels_per_point(), scene, view)?;
    space.order =
        Some(Order { viewpoint: projection.viewpoint, is_rough: scene.camera(view).orbit.is_moving });
    let volume = scene.volume(view);
    let cage = |side: Side| {
        let Some(volume) = &volume else { return };
        let has_planes = scene.sights(view).len() > 1;
        guides::cage(painter, &projection, volume, has_planes.then(|| scene.crosshair(view, volume)), side);
    };
    cage(Side::Far);
    painter.image(space.id, projection.drawn, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
    cage(Side::Near);
    space.sheet.iter().for_each(|sheet| guides::border(painter, &projection, sheet.corners()));
    guides::axes(painter, pane, &projection, volume.as_ref());
    Some(projection)
}

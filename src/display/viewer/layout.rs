//! Where each view lies in the grid, and where its pictures lie in it.

use egui::emath::RectTransform;
use egui::{Pos2, Rect, Vec2, pos2, vec2};

use super::marks::short;
use super::picture::{Picture, Pictures};
use super::scene::Scene;
use crate::frame::{Geometry, Unit};

/// The points between neighboring views.
const GAP: f32 = 2.0;
/// How far a view can be zoomed out and in.
const ZOOMS: [f32; 2] = [0.1, 1000.0];

/// The rectangle of each view, in as many columns as make the pictures largest.
pub(super) fn cells(area: Rect, scene: &Scene, pictures: &Pictures) -> Vec<Rect> {
    let count = scene.views.len();
    let shape = base(scene, pictures, 0).map_or(Vec2::splat(1.0), |(_, picture)| proportions(picture));
    let size = |columns: usize| area.size() / vec2(columns as f32, count.div_ceil(columns) as f32);
    let columns = (1..=count)
        .rev()
        .max_by(|&a, &b| (size(a) / shape).min_elem().total_cmp(&(size(b) / shape).min_elem()))
        .unwrap_or(1);
    let cell = |index: usize| {
        let place = vec2((index % columns) as f32, (index / columns) as f32);
        let outer = Rect::from_min_size(area.min + place * size(columns), size(columns));
        Rect::from_min_max((outer.min + place.min(Vec2::splat(1.0)) * GAP).round(), outer.max.round())
    };
    (0..count).map(cell).collect()
}

/// The lowest layer that has a picture, which the others are aligned with.
pub(super) fn base<'a>(scene: &Scene, pictures: &'a Pictures, view: usize) -> Option<(usize, &'a Picture)> {
    (0..scene.views.get(view)?.layers.len()).find_map(|layer| Some((layer, pictures.get(&(view, layer))?)))
}

/// What a picture covers, in millimetres or else in pixels.
fn extent(picture: &Picture) -> Rect {
    picture.place().unwrap_or(Rect::from_min_size(pos2(-0.5, -0.5), picture.size()))
}

/// A picture's width and height as it is drawn, in any unit. Pixels of unknown size may still be oblong.
fn proportions(picture: &Picture) -> Vec2 {
    let aspect = picture.spec.geometry().pixel_aspect().map_or(1.0, |aspect| aspect.clamp(1e-6, 1e6));
    picture.place().map_or(picture.size() * vec2(1.0, aspect as f32), |place| place.size())
}

/// How one view's units lie on the screen.
pub(super) struct Mapping {
    pub view: usize,
    /// It leads from the extent of the view's base to where that is drawn.
    pub to_screen: RectTransform,
    pub is_in_millimetres: bool,
    cell: Rect,
    /// The geometry of the view's base, and the way from its extent to its pixels.
    geometry: Geometry,
    to_pixels: RectTransform,
}

impl Mapping {
    /// Gives `None` for a view that has no picture yet.
    pub fn new(cell: Rect, scene: &Scene, pictures: &Pictures, view: usize) -> Option<Self> {
        let (_, picture) = base(scene, pictures, view)?;
        let (extent, camera) = (extent(picture), scene.camera(view));
        let shape = proportions(picture);
        let size = shape * (cell.size() / shape).min_elem() * camera.zoom * scene.views[view].zoom as f32;
        let screen = Rect::from_center_size(cell.center() - camera.shift * size, size);
        (screen.is_finite() && screen.is_positive()).then(|| Self {
            view,
            to_screen: RectTransform::from_to(extent, screen),
            is_in_millimetres: picture.place().is_some(),
            cell,
            geometry: *picture.spec.geometry(),
            to_pixels: RectTransform::from_to(extent, Rect::from_min_size(pos2(-0.5, -0.5), picture.size())),
        })
    }

    pub fn on_screen(&self, picture: &Picture) -> Rect {
        picture
            .place()
            .filter(|_| self.is_in_millimetres)
            .map_or(*self.to_screen.to(), |place| self.to_screen.transform_rect(place))
    }

    pub fn unit(&self) -> &'static str {
        if self.is_in_millimetres { "mm" } else { "pixels" }
    }

    /// The distance between two positions in the view's units, in words. In a region, it is by that region's scales.
    pub fn reading(&self, ends: [Pos2; 2]) -> String {
        if self.geometry.regions().is_empty() {
            return format!("{} {}", short(ends[0].distance(ends[1]).into()), self.unit());
        }
        let bounds = Rect::from_two_pos(self.to_pixels * ends[0], self.to_pixels * ends[1]);
        let [first, last] = [bounds.min, bounds.max].map(|corner| [corner.x, corner.y].map(f64::from));
        let spans = [last[0] - first[0], last[1] - first[1]];
        if let Some([x, y, _]) = self.geometry.spacing_within(first, last) {
            return format!("{} mm", short((spans[0] * x).hypot(spans[1] * y)));
        }
        let holders =
            self.geometry.regions().iter().filter(|region| region.contains(first) && region.contains(last));
        let parts: Vec<String> = holders
            .take(1)
            .flat_map(|region| region.scales.iter().zip(spans))
            .filter(|(scale, _)| scale.unit != Unit::None)
            .map(|(scale, span)| format!("{} {}", short(span * scale.step.abs()), scale.unit.symbol()))
            .collect();
        if parts.is_empty() {
            format!("{} pixels", short(spans[0].hypot(spans[1])))
        } else {
            parts.join(" by ")
        }
    }

    /// Moves the pictures by so many points.
    pub fn pan(&self, scene: &mut Scene, by: Vec2) {
        let camera = scene.camera_mut(self.view);
        let shift = camera.shift - by / self.to_screen.to().size();
        camera.shift = if shift.is_finite() { shift } else { camera.shift };
    }

    /// Enlarges the pictures by `factor`. What is at `fixed` stays there.
    pub fn zoom(&self, scene: &mut Scene, fixed: Pos2, factor: f32) {
        let camera = scene.camera_mut(self.view);
        let zoom = (camera.zoom * factor).clamp(ZOOMS[0], ZOOMS[1]);
        let way = (fixed - self.cell.center()) / self.to_screen.to().size() * (1.0 - camera.zoom / zoom);
        if way.is_finite() {
            (camera.zoom, camera.shift) = (zoom, camera.shift + way);
        }
    }
}

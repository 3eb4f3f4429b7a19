//! Where each view and each of its panes lies in the grid, and where its pictures lie in it.

use egui::emath::RectTransform;
use egui::{Pos2, Rect, Vec2, pos2, vec2};

use super::camera::ZOOMS;
use super::marks::short;
use super::panes::Pane;
use super::picture::Picture;
use super::pictures::Pictures;
use super::scene::Scene;
use crate::frame::{Geometry, Unit};

/// The points between neighboring views.
const GAP: f32 = 2.0;

/// The number of columns that makes so many pictures of this shape largest.
fn best_columns(area: Rect, count: usize, shape: Vec2) -> usize {
    let scale = |columns: usize| {
        (area.size() / vec2(columns as f32, count.div_ceil(columns) as f32) / shape).min_elem()
    };
    (1..=count).rev().max_by(|&a, &b| scale(a).total_cmp(&scale(b))).unwrap_or(1)
}

/// The rectangle of each view, in as many columns as make the pictures largest.
pub(super) fn cells(area: Rect, scene: &Scene, pictures: &Pictures) -> Vec<Rect> {
    let (count, sights) = (scene.views.len(), scene.sights(0));
    let alone = pictures.base(scene, Pane { view: 0, sight: sights[0] }).filter(|_| sights.len() == 1);
    let columns =
        best_columns(area, count, alone.map_or(Vec2::splat(1.0), |(_, picture)| proportions(picture)));
    let size = area.size() / vec2(columns as f32, count.div_ceil(columns) as f32);
    let cell = |index: usize| {
        let place = vec2((index % columns) as f32, (index / columns) as f32);
        let outer = Rect::from_min_size(area.min + place * size, size);
        Rect::from_min_max((outer.min + place.min(Vec2::splat(1.0)) * GAP).round(), outer.max.round())
    };
    (0..count).map(cell).collect()
}

/// The panes of a view in its `cell`. They are all of one size, so that the planes' lines meet.
pub(super) fn panes_in(cell: Rect, scene: &Scene, view: usize) -> Vec<(Pane, Rect)> {
    let count = scene.sights(view).len();
    let columns = if count == 4 { 2 } else { best_columns(cell, count, Vec2::splat(1.0)) };
    let pitch =
        ((cell.size() + Vec2::splat(GAP)) / vec2(columns as f32, count.div_ceil(columns) as f32)).floor();
    let rect = |index: usize| {
        let place = vec2((index % columns) as f32, (index / columns) as f32);
        Rect::from_min_size(cell.min + place * pitch, pitch - Vec2::splat(GAP))
    };
    scene.panes(view).zip((0..count).map(rect)).collect()
}

/// The panes of all views.
pub(super) fn panes(area: Rect, scene: &Scene, pictures: &Pictures) -> Vec<(Pane, Rect)> {
    cells(area, scene, pictures)
        .into_iter()
        .enumerate()
        .flat_map(|(view, cell)| panes_in(cell, scene, view))
        .collect()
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

/// How one pane's units lie on the screen.
pub(super) struct Mapping {
    pub pane: Pane,
    /// It leads from the extent of the view's base to where that is drawn.
    pub to_screen: RectTransform,
    pub is_in_millimetres: bool,
    cell: Rect,
    /// The geometry of the view's base, and the way from its extent to its pixels.
    geometry: Geometry,
    to_pixels: RectTransform,
}

impl Mapping {
    /// Gives `None` for a pane that has no picture yet.
    pub fn new(cell: Rect, scene: &Scene, pictures: &Pictures, pane: Pane) -> Option<Self> {
        let (_, picture) = pictures.base(scene, pane)?;
        let (extent, camera) = (extent(picture), scene.camera(pane.view));
        // The planes of a view have one scale, at which each fits.
        let siblings = scene.panes(pane.view).filter_map(|sibling| pictures.base(scene, sibling));
        let scale =
            siblings.map(|(_, picture)| (cell.size() / proportions(picture)).min_elem()).reduce(f32::min)?;
        let size = proportions(picture) * scale * camera.zoom * scene.views[pane.view].zoom as f32;
        let screen = Rect::from_center_size(cell.center() - camera.shift(pane.sight) * size, size);
        (screen.is_finite() && screen.is_positive()).then(|| Self {
            pane,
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

    /// The position in the upright pixels of the pane's base that is at a point of the screen.
    pub fn pixel_at(&self, point: Pos2) -> [f64; 2] {
        let (drawn, size) = (self.to_screen.to(), self.to_pixels.to().size());
        let share = (point - drawn.min) / drawn.size();
        [0, 1].map(|axis| f64::from(share[axis]) * f64::from(size[axis]) - 0.5)
    }

    /// The inverse of [`Mapping::pixel_at`].
    pub fn point_of(&self, pixel: [f64; 2]) -> Pos2 {
        let from_corner = Vec2::from(pixel.map(|index| (index + 0.5) as f32));
        self.to_screen.to().lerp_inside(from_corner / self.to_pixels.to().size())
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
        scene.camera_mut(self.pane.view).shift_by(self.pane.sight, -by / self.to_screen.to().size());
    }

    /// Enlarges the pictures by `factor`. What is at `fixed` stays there.
    pub fn zoom(&self, scene: &mut Scene, fixed: Pos2, factor: f32) {
        let camera = scene.camera_mut(self.pane.view);
        let zoom = (camera.zoom * factor).clamp(ZOOMS[0], ZOOMS[1]);
        let way = (fixed - self.cell.center()) / self.to_screen.to().size() * (1.0 - camera.zoom / zoom);
        if way.is_finite() {
            camera.zoom = zoom;
            camera.shift_by(self.pane.sight, way);
        }
    }
}

//! Draws the grid of views.

use egui::{Align2, Color32, Painter, Pos2, Rect, Sense, Stroke, Ui, Vec2, pos2, vec2};

use super::hand::Hand;
use super::layout::{Mapping, cells, panes_in};
use super::marks::{self, INK, MARGIN};
use super::painter::ACCENT;
use super::panes::{Pane, Sight};
use super::pictures::Pictures;
use super::scene::Scene;
use super::volumes::crosshair;
use super::{space, tensors};
use crate::display::fit;
use crate::{Color, Labels, Layer, Tensor};

/// Smaller panes go without their bars.
const ROOM_FOR_MARKS: f32 = 150.0;

/// A line of text in a pane's corner, and its color.
type Caption = (String, Color32);

fn color(Color([red, green, blue]): Color) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// Draws every view. With a `hand`, they also take the mouse.
pub(super) fn grid(
    ui: &mut Ui,
    area: Rect,
    scene: &mut Scene,
    pictures: &mut Pictures,
    mut hand: Option<Hand>,
) {
    let count = scene.views.len();
    ui.painter().rect_filled(area, 0.0, Color32::from_gray(48));
    let cells = cells(area, scene, pictures);
    let panes: Vec<_> =
        cells.iter().enumerate().flat_map(|(view, cell)| panes_in(*cell, scene, view)).collect();
    if let Some(hand) = &mut hand {
        scene.cameras.iter_mut().for_each(|camera| camera.orbit.is_moving = false);
        for (number, (pane, rect)) in panes.iter().enumerate() {
            let response =
                ui.interact(*rect, ui.scope_id().with(("pane", number)), Sense::CLICK | Sense::DRAG);
            hand.steer(ui, &response, scene, pictures, *pane);
        }
    }
    for (pane, rect) in panes {
        let painter = ui.painter_at(rect);
        painter.rect_filled(rect, 0.0, color(scene.views[pane.view].background));
        match pane.sight {
            Sight::Space => paint_space(&painter, rect, scene, pictures, pane),
            _ => paint_picture(&painter, rect, scene, pictures, pane),
        }
    }
    if let Some(cell) = hand.filter(|_| count > 1).and_then(|hand| cells.get(*hand.selected)) {
        ui.painter().rect_stroke(*cell, 0.0, Stroke::new(1.0, ACCENT), egui::StrokeKind::Inside);
    }
}

/// Where a waveform is drawn: over the foot of a picture, clear of the scale bar, or else in the whole view.
fn strip(view: Rect, has_picture: bool) -> Rect {
    let inner = view.shrink(MARGIN);
    let foot = inner.bottom() - (view.height() / 10.0).min(36.0);
    if has_picture { inner.with_min_y(foot - view.height() / 7.0).with_max_y(foot) } else { inner }
}

fn ink(layer: &Layer, usual: Color32) -> Color32 {
    layer.colors.first().map_or(usual, |ink| color(*ink))
}

fn faded(layer: &Layer, ink: Color32) -> Color32 {
    ink.gamma_multiply(layer.opacity.unwrap_or(1.0).clamp(0.0, 1.0) as f32)
}

fn is_first(scene: &Scene, pane: Pane) -> bool {
    scene.panes(pane.view).next() == Some(pane)
}

/// Draws a layer that is a line. For that and for text, it gives the caption.
fn paint_other(painter: &Painter, rect: Rect, scene: &Scene, view: usize, layer: &Layer) -> Option<Caption> {
    let base = scene.lowest_image(view).and_then(|layer| scene.frame(layer)).map(|(frame, _)| frame);
    let (own, strip) = (scene.frame(layer).map(|(frame, _)| frame), strip(rect, base.is_some()));
    if let Some(trace) = scene.trace(layer) {
        marks::trace(painter, strip, trace, faded(layer, ink(layer, marks::TRACE)));
        return None;
    }
    match own.and_then(|frame| frame.image()) {
        Some(vector) if tensors::is_plotted(vector.spec()) => {
            let below_texts = strip.with_min_y(strip.top().max(rect.top() + rect.height() / 6.0));
            Some((tensors::plot(painter, below_texts, vector, ink(layer, marks::TRACE)), ink(layer, INK)))
        }
        Some(tensor) if tensor.spec().is_tensor() => Some((tensor.spec().to_string(), INK)),
        Some(_) => None,
        None => {
            let stamp = base.map_or(scene.stamp, |frame| frame.stamp());
            Some((marks::text_of(layer, own, base, stamp), ink(layer, INK)))
        }
    }
}

/// Writes the `captions` in a pane's corner. A view's title comes before them in its first pane.
fn paint_captions(painter: &Painter, rect: Rect, scene: &Scene, pane: Pane, captions: Vec<Caption>) {
    let title = is_first(scene, pane).then(|| (scene.views[pane.view].title.clone(), INK));
    let lines = title.into_iter().chain(captions).filter(|(text, _)| !text.is_empty());
    lines.fold(rect.min + Vec2::splat(MARGIN), |at, (text, ink)| {
        marks::label(painter, at, Align2::LEFT_TOP, &text, ink).left_bottom() + vec2(0.0, 7.0)
    });
}

fn paint_space(painter: &Painter, rect: Rect, scene: &Scene, pictures: &mut Pictures, pane: Pane) {
    let Some(space) = pictures.spaces.get_mut(&pane.view) else { return };
    let (projection, layers) =
        (space::pane::paint(painter, rect, scene, space, pane.view), &scene.views[pane.view].layers);
    let others = layers.iter().filter(|_| is_first(scene, pane));
    let captions = others.filter_map(|layer| paint_other(painter, rect, scene, pane.view, layer));
    paint_captions(
        painter,
        rect,
        scene,
        pane,
        captions.chain(space.notes.iter().map(|note| (note.clone(), INK))).collect(),
    );
    if let Some(projection) = projection.filter(|_| rect.size().min_elem() >= ROOM_FOR_MARKS) {
        let is_in_millimetres = match scene.volume(pane.view) {
            Some(volume) => volume.is_in_millimetres(),
            None => layers.iter().filter_map(|layer| scene.mesh(layer)).all(|mesh| mesh.is_in_millimetres()),
        };
        marks::scale_bar(painter, rect, projection.scale(), if is_in_millimetres { "mm" } else { "voxels" });
    }
}

/// Draws a layer's picture, its arrows or its mesh's outline, if it has one in this pane.
fn paint_layer(painter: &Painter, mapping: &Mapping, scene: &Scene, pictures: &Pictures, number: usize) {
    let (pane, layer) = (mapping.pane, &scene.views[mapping.pane.view].layers[number]);
    if let Some((outline, (_, base))) = pictures.outlines.get(&(pane, number)).zip(pictures.base(scene, pane))
    {
        let stroke = Stroke::new(1.5, color(scene.mesh_color(pane.view, number)));
        for ends in &outline.segments {
            painter.line(ends.map(|end| mapping.point_of(base.upright_position(end))).into(), stroke);
        }
    }
    let Some(picture) = pictures.layers.get(&(pane, number)) else { return };
    let place = mapping.on_screen(picture);
    picture.texture.iter().for_each(|(_, id)| {
        _ = painter.image(*id, place, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE)
    });
    let (pixel, stroke) = (
        place.size() / picture.size(),
        Stroke::new(1.2, faded(layer, ink(layer, Color32::from_rgb(255, 190, 40)))),
    );
    for (at, vector) in &picture.arrows {
        let arrow = *vector / picture.arrow_scale * pixel * (2 * picture.arrow_stride) as f32;
        if arrow.length() > 1.5 {
            painter.arrow(place.min + (*at + Vec2::splat(0.5)) * pixel, arrow, stroke);
        }
    }
}

fn paint_picture(painter: &Painter, rect: Rect, scene: &Scene, pictures: &Pictures, pane: Pane) {
    let (view, mapping) = (&scene.views[pane.view], Mapping::new(rect, scene, pictures, pane));
    let (volume, mut captions) = (scene.volume(pane.view), Vec::new());
    for (number, layer) in view.layers.iter().enumerate() {
        mapping.iter().for_each(|mapping| paint_layer(painter, mapping, scene, pictures, number));
        if is_first(scene, pane) {
            captions.extend(paint_other(painter, rect, scene, pane.view, layer));
            let is_tilted =
                scene.voxels(layer).zip(volume).is_some_and(|(own, base)| own.is_tilted_against(&base));
            let tilted = scene.tap(layer).filter(|_| is_tilted);
            captions.extend(tilted.map(|tap| (format!("{} is tilted against these planes", tap.name), INK)));
        }
    }
    let Some((mapping, (number, picture))) = mapping.zip(pictures.base(scene, pane)) else {
        return paint_captions(painter, rect, scene, pane, captions);
    };
    if let Some(volume) = volume {
        if scene.sights(pane.view).len() > 1 {
            crosshair::paint(painter, &mapping, picture, &volume, scene.crosshair(pane.view, &volume));
        }
        crosshair::paint_number(painter, rect, picture);
    }
    paint_captions(painter, rect, scene, pane, captions);
    let layer = &view.layers[number];
    if rect.size().min_elem() >= ROOM_FOR_MARKS && is_first(scene, pane) {
        if !scene.is::<Tensor>(layer) {
            marks::scale_bar(painter, rect, mapping.to_screen.scale().x, mapping.unit());
        }
        if picture.spec.channels() < 3 && !scene.is::<Labels>(layer) {
            let is_inverted = scene
                .frame(layer)
                .is_some_and(|(frame, _)| fit::is_inverted(frame.metadata(), &picture.spec));
            marks::color_bar(painter, rect, layer, is_inverted, picture.extremes());
        }
    }
    if let Some((_, ends)) = scene.caliper.filter(|(measured, _)| *measured == pane) {
        marks::caliper(painter, ends.map(|end| mapping.to_screen * end), &mapping.reading(ends));
    }
}

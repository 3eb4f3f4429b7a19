//! Draws the grid of views, and takes the mouse in them.

use egui::{Align2, Color32, PointerButton, Pos2, Rect, Response, Sense, Stroke, Ui, Vec2, pos2, vec2};

use super::layout::{Mapping, base, cells};
use super::marks::{self, INK, MARGIN, short};
use super::painter::ACCENT;
use super::picture::Pictures;
use super::scene::Scene;
use super::tensors;
use crate::display::fit;
use crate::{Color, Gpu, Labels, Tensor};

/// A drag this long doubles the window, or moves the level by a whole one.
const POINTS_PER_WINDOW: f64 = 300.0;
/// Smaller views go without their bars.
const ROOM_FOR_MARKS: f32 = 150.0;

/// The user's hand, in a window.
pub(super) struct Hand<'a> {
    pub gpu: &'a Gpu,
    pub is_measuring: bool,
    /// The view that the panel works on.
    pub selected: &'a mut usize,
    /// What is under the cursor.
    pub readout: &'a mut String,
}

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
    for (index, rect) in cells(area, scene, pictures).into_iter().enumerate() {
        if let Some(hand) = &mut hand {
            let response = ui.interact(rect, ui.scope_id().with(("view", index)), Sense::CLICK | Sense::DRAG);
            steer(ui, &response, scene, pictures, index, hand);
        }
        paint(ui, rect, scene, pictures, index);
        if count > 1 && hand.as_ref().is_some_and(|hand| *hand.selected == index) {
            ui.painter().rect_stroke(rect, 0.0, Stroke::new(1.0, ACCENT), egui::StrokeKind::Inside);
        }
    }
}

fn steer(
    ui: &Ui,
    response: &Response,
    scene: &mut Scene,
    pictures: &mut Pictures,
    view: usize,
    hand: &mut Hand,
) {
    if response.is_pointer_button_down_on() {
        *hand.selected = view;
    }
    let Some(mapping) = Mapping::new(response.rect, scene, pictures, view) else { return };
    let moved = response.drag_delta();
    let (turned, pinched, origin, is_shifted) = ui.input(|input| {
        (input.smooth_scroll_delta.y, input.zoom_delta(), input.pointer.press_origin(), input.modifiers.shift)
    });
    if let Some(cursor) = response.hover_pos() {
        mapping.zoom(scene, cursor, pinched * (turned / 200.0).exp());
        *hand.readout = readout(cursor, &mapping, scene, pictures, view, hand.gpu);
    }
    if response.dragged_by(PointerButton::Secondary) || response.dragged_by(PointerButton::Middle) {
        mapping.pan(scene, moved);
    }
    let is_measuring = hand.is_measuring || is_shifted;
    match (response.dragged_by(PointerButton::Primary), origin.zip(response.interact_pointer_pos())) {
        (true, Some((from, to))) if is_measuring => {
            scene.caliper = Some((view, [from, to].map(|end| mapping.to_screen.inverse() * end)))
        }
        (true, _) => {
            if let Some([least, most]) =
                scene.views[view].layers.iter_mut().find_map(|layer| layer.range.as_mut())
            {
                let (window, level) = (*most - *least, least.midpoint(*most));
                let (window, level) = (
                    window * (f64::from(moved.x) / POINTS_PER_WINDOW).exp2(),
                    level + window * f64::from(moved.y) / POINTS_PER_WINDOW,
                );
                (*least, *most) = (level - window / 2.0, level + window / 2.0);
            }
        }
        _ => {}
    }
    if let Some((_, ends)) =
        scene.caliper.filter(|_| is_measuring && response.drag_stopped_by(PointerButton::Primary))
    {
        crate::notice(format_args!("the distance is {}", mapping.reading(ends)));
    }
}

fn readout(
    cursor: Pos2,
    mapping: &Mapping,
    scene: &Scene,
    pictures: &mut Pictures,
    view: usize,
    gpu: &Gpu,
) -> String {
    let mut parts = Vec::new();
    for (index, layer) in scene.views[view].layers.iter().enumerate() {
        let Some(picture) = pictures.get_mut(&(view, index)) else { continue };
        let rect = mapping.on_screen(picture);
        let pixel =
            ((cursor - rect.min) / rect.size() * picture.size()).min(picture.size() - Vec2::splat(1.0));
        let Some(Ok(([x, y, _], values))) =
            rect.contains(cursor).then(|| picture.probe(gpu, [pixel.x as usize, pixel.y as usize]))
        else {
            continue;
        };
        if parts.is_empty() {
            let place = mapping.to_screen.inverse() * cursor;
            parts.push(format!("pixel {x}, {y}"));
            parts.extend(mapping.is_in_millimetres.then(|| format!("{:.1}, {:.1} mm", place.x, place.y)));
        }
        let values: Vec<String> = values.into_iter().map(short).collect();
        parts.push(format!("{} = {}", scene.tap(layer).map_or("", |tap| &tap.name), values.join(", ")));
    }
    parts.join("     ")
}

/// Where a waveform is drawn: over the foot of a picture, clear of the scale bar, or else in the whole view.
fn strip(view: Rect, has_picture: bool) -> Rect {
    let inner = view.shrink(MARGIN);
    let foot = inner.bottom() - (view.height() / 10.0).min(36.0);
    if has_picture { inner.with_min_y(foot - view.height() / 7.0).with_max_y(foot) } else { inner }
}

fn paint(ui: &Ui, rect: Rect, scene: &Scene, pictures: &Pictures, index: usize) {
    let (painter, mapping) = (ui.painter_at(rect), Mapping::new(rect, scene, pictures, index));
    let view = &scene.views[index];
    painter.rect_filled(rect, 0.0, color(view.background));
    let base = base(scene, pictures, index).map(|(layer, picture)| (&view.layers[layer], picture));
    let base_frame = base.and_then(|(layer, _)| scene.frame(layer)).map(|(frame, _)| frame);
    let mut texts = vec![(view.title.clone(), INK)];
    for (number, layer) in view.layers.iter().enumerate() {
        let ink = layer.colors.first().map(|ink| color(*ink));
        if let Some(trace) = scene.trace(layer) {
            let color = ink
                .unwrap_or(marks::TRACE)
                .gamma_multiply(layer.opacity.unwrap_or(1.0).clamp(0.0, 1.0) as f32);
            marks::trace(&painter, strip(rect, base.is_some()), trace, color);
            continue;
        }
        let image = scene.frame(layer).and_then(|(frame, _)| frame.image());
        if let Some(vector) = image.filter(|image| tensors::is_plotted(image.spec())) {
            let strip = strip(rect, base.is_some());
            let below_texts = strip.with_min_y(strip.top().max(rect.top() + rect.height() / 6.0));
            let caption = tensors::plot(&painter, below_texts, vector, ink.unwrap_or(marks::TRACE));
            texts.push((caption, ink.unwrap_or(INK)));
            continue;
        }
        let tensor = image.map(|image| image.spec()).filter(|spec| spec.is_tensor());
        texts.extend(tensor.map(|spec| (spec.to_string(), INK)));
        let Some((picture, mapping)) = pictures.get(&(index, number)).zip(mapping.as_ref()) else {
            let stamp = base_frame.map_or(scene.stamp, |frame| frame.stamp());
            texts.push((
                marks::text_of(layer, scene.frame(layer).map(|(frame, _)| frame), base_frame, stamp),
                ink.unwrap_or(INK),
            ));
            continue;
        };
        let place = mapping.on_screen(picture);
        picture.texture.iter().for_each(|(_, id)| {
            _ = painter.image(*id, place, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE)
        });
        let (pixel, stroke) = (
            place.size() / picture.size(),
            Stroke::new(
                1.2,
                ink.unwrap_or(Color32::from_rgb(255, 190, 40))
                    .gamma_multiply(layer.opacity.unwrap_or(1.0).clamp(0.0, 1.0) as f32),
            ),
        );
        for (at, vector) in &picture.arrows {
            let arrow = *vector / picture.arrow_scale * pixel * (2 * picture.arrow_stride) as f32;
            if arrow.length() > 1.5 {
                painter.arrow(place.min + (*at + Vec2::splat(0.5)) * pixel, arrow, stroke);
            }
        }
    }
    texts.iter().filter(|(text, _)| !text.is_empty()).fold(
        rect.min + Vec2::splat(MARGIN),
        |at, (text, ink)| {
            marks::label(&painter, at, Align2::LEFT_TOP, text, *ink).left_bottom() + vec2(0.0, 7.0)
        },
    );
    let Some((mapping, (layer, picture))) = mapping.zip(base) else { return };
    if rect.size().min_elem() >= ROOM_FOR_MARKS {
        if !scene.is::<Tensor>(layer) {
            marks::scale_bar(&painter, rect, mapping.to_screen.scale().x, mapping.unit());
        }
        if picture.spec.channels() < 3 && !scene.is::<Labels>(layer) {
            marks::color_bar(
                &painter,
                rect,
                layer,
                base_frame.is_some_and(|frame| fit::is_inverted(frame.metadata(), &picture.spec)),
                picture.extremes(),
            );
        }
    }
    if let Some((_, ends)) = scene.caliper.filter(|(view, _)| *view == index) {
        marks::caliper(&painter, ends.map(|end| mapping.to_screen * end), &mapping.reading(ends));
    }
}

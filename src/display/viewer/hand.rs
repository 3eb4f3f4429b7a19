//! Takes the mouse in a pane, and says what is under it.

use egui::{Event, InputState, MouseWheelUnit, PointerButton, Pos2, Response, Ui, Vec2};

use super::layout::Mapping;
use super::marks::short;
use super::panes::{Pane, Sight};
use super::pictures::Pictures;
use super::scene::Scene;
use super::space;
use super::volumes::crosshair;
use crate::Gpu;

/// A drag this long doubles the window, or moves the level by a whole one.
const POINTS_PER_WINDOW: f64 = 300.0;
/// Scrolling this far on a touchpad counts as one notch of a wheel.
const POINTS_PER_NOTCH: f32 = 20.0;

/// The user's hand, in a window.
pub(super) struct Hand<'a> {
    pub gpu: &'a Gpu,
    pub is_measuring: bool,
    /// The view that the panel works on.
    pub selected: &'a mut usize,
    /// What is under the cursor.
    pub readout: &'a mut String,
    pub stepping: &'a mut Stepping,
    /// The plane in which the crosshair was being dragged at the last drawing.
    pub held: &'a mut Option<Pane>,
}

/// What steps through slices.
#[derive(Default)]
pub(super) struct Stepping {
    /// The plane that the cursor was over last.
    plane: Option<Pane>,
    /// The part of a notch that the wheel has turned beyond the last step.
    notches: f32,
}

impl Stepping {
    /// Steps the plane that the cursor was over last, or else the first of the `selected` view.
    pub fn step(&self, scene: &mut Scene, selected: usize, slices: i32) {
        let is_there = |plane: &Pane| {
            plane.view < scene.views.len() && scene.panes(plane.view).any(|pane| pane == *plane)
        };
        if let Some(plane) = self.plane.filter(is_there).or_else(|| scene.panes(selected).next()) {
            crosshair::step(scene, plane, slices);
        }
    }
}

/// How far the wheel has turned since the last drawing. With Ctrl it zooms instead.
fn notches(input: &InputState) -> f32 {
    let of_event = |event: &Event| match event {
        Event::MouseWheel { modifiers, .. } if modifiers.command || modifiers.ctrl => 0.0,
        Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => delta.y / POINTS_PER_NOTCH,
        Event::MouseWheel { delta, .. } => delta.y,
        _ => 0.0,
    };
    input.events.iter().map(of_event).sum()
}

/// Where the left button was let go since the last drawing.
fn release(input: &InputState) -> Option<Pos2> {
    input.events.iter().find_map(|event| match event {
        Event::PointerButton { pos, button: PointerButton::Primary, pressed: false, .. } => Some(*pos),
        _ => None,
    })
}

fn wheel_zoom(input: &InputState) -> f32 {
    input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp()
}

fn is_panning(response: &Response) -> bool {
    response.dragged_by(PointerButton::Secondary) || response.dragged_by(PointerButton::Middle)
}

fn drag_window(scene: &mut Scene, view: usize, moved: Vec2) {
    if let Some([least, most]) = scene.views[view].layers.iter_mut().find_map(|layer| layer.range.as_mut()) {
        let (window, level) = (*most - *least, least.midpoint(*most));
        let (window, level) = (
            window * (f64::from(moved.x) / POINTS_PER_WINDOW).exp2(),
            level + window * f64::from(moved.y) / POINTS_PER_WINDOW,
        );
        (*least, *most) = (level - window / 2.0, level + window / 2.0);
    }
}

impl Hand<'_> {
    pub fn steer(
        &mut self,
        ui: &Ui,
        response: &Response,
        scene: &mut Scene,
        pictures: &mut Pictures,
        pane: Pane,
    ) {
        if response.is_pointer_button_down_on() {
            *self.selected = pane.view;
        }
        match pane.sight {
            Sight::Space => steer_space(ui, response, scene, pane.view),
            _ => self.steer_picture(ui, response, scene, pictures, pane),
        }
    }

    fn steer_picture(
        &mut self,
        ui: &Ui,
        response: &Response,
        scene: &mut Scene,
        pictures: &mut Pictures,
        pane: Pane,
    ) {
        let Some(mapping) = Mapping::new(response.rect, scene, pictures, pane) else { return };
        let (origin, modifiers, is_pressed) =
            ui.input(|input| (input.pointer.press_origin(), input.modifiers, input.pointer.primary_down()));
        let is_plane = pane.sight != Sight::Flat;
        if let Some(cursor) = response.hover_pos() {
            mapping.zoom(scene, cursor, ui.input(if is_plane { InputState::zoom_delta } else { wheel_zoom }));
            *self.readout = readout(cursor, &mapping, scene, pictures, self.gpu);
            if is_plane {
                let turned = self.stepping.notches + ui.input(notches);
                *self.stepping = Stepping { plane: Some(pane), notches: turned.fract() };
                if turned.abs() >= 1.0 {
                    crosshair::step(scene, pane, turned as i32);
                }
            }
        }
        if is_panning(response) {
            mapping.pan(scene, response.drag_delta());
        }
        let was_held = self.held.take_if(|held| *held == pane).is_some();
        let is_measuring = self.is_measuring || modifiers.shift;
        let is_dragging = response.dragged_by(PointerButton::Primary);
        if is_measuring {
            if let Some((from, to)) = origin.zip(response.interact_pointer_pos()).filter(|_| is_dragging) {
                scene.caliper = Some((pane, [from, to].map(|end| mapping.to_screen.inverse() * end)));
            }
            if let Some((_, ends)) =
                scene.caliper.filter(|_| response.drag_stopped_by(PointerButton::Primary))
            {
                crate::notice(format_args!("the distance is {}", mapping.reading(ends)));
            }
        } else if is_plane && scene.sights(pane.view).len() > 1 && !modifiers.command {
            let is_held = is_pressed && response.is_pointer_button_down_on();
            *self.held = is_held.then_some(pane).or(*self.held);
            // Where drawing is slow, a drag's last move comes together with its end.
            let end = ui.input(release).filter(|_| was_held || response.clicked());
            let target = response.interact_pointer_pos().filter(|_| is_held).or(end);
            if let Some((target, (_, picture))) = target.zip(pictures.base(scene, pane)) {
                crosshair::move_to(scene, &mapping, picture, target);
            }
        } else if is_dragging {
            drag_window(scene, pane.view, response.drag_delta());
        }
    }
}

fn steer_space(ui: &Ui, response: &Response, scene: &mut Scene, view: usize) {
    if let Some(cursor) = response.hover_pos() {
        space::pane::zoom(scene, response.rect, view, cursor, ui.input(wheel_zoom));
    }
    scene.camera_mut(view).orbit.is_moving |= response.dragged();
    if is_panning(response) {
        space::pane::pan(scene, response.rect, view, response.drag_delta());
    } else if response.dragged_by(PointerButton::Primary) {
        match ui.input(|input| input.modifiers.command) {
            true => drag_window(scene, view, response.drag_delta()),
            false => space::pane::turn(scene, view, response.drag_delta()),
        }
    }
}

fn readout(cursor: Pos2, mapping: &Mapping, scene: &Scene, pictures: &mut Pictures, gpu: &Gpu) -> String {
    let mut parts = Vec::new();
    for (index, layer) in scene.views[mapping.pane.view].layers.iter().enumerate() {
        let Some(picture) = pictures.layers.get_mut(&(mapping.pane, index)) else { continue };
        let rect = mapping.on_screen(picture);
        let pixel =
            ((cursor - rect.min) / rect.size() * picture.size()).min(picture.size() - Vec2::splat(1.0));
        let Some(Ok(([x, y, z], values))) =
            rect.contains(cursor).then(|| picture.probe(gpu, [pixel.x as usize, pixel.y as usize]))
        else {
            continue;
        };
        if parts.is_empty() && picture.subject.plane.is_some() {
            let place = picture.stored.spec().geometry().position([x, y, z].map(|index| index as f64));
            parts.push(format!("voxel {x}, {y}, {z}"));
            parts.extend(place.map(|[x, y, z]| format!("{x:.1}, {y:.1}, {z:.1} mm")));
        } else if parts.is_empty() {
            let place = mapping.to_screen.inverse() * cursor;
            parts.push(format!("pixel {x}, {y}"));
            parts.extend(mapping.is_in_millimetres.then(|| format!("{:.1}, {:.1} mm", place.x, place.y)));
        }
        let values: Vec<String> = values.into_iter().map(short).collect();
        parts.push(format!("{} = {}", scene.tap(layer).map_or("", |tap| &tap.name), values.join(", ")));
    }
    parts.join("     ")
}

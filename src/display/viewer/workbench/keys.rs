//! The viewer's keys, and the help that lists them.

use egui::{Event, InputState, Key, Modifiers, Ui};

use super::state::Workbench;
use crate::display::viewer::scene::Scene;

const HELP: [(&str, &str); 18] = [
    ("Space", "Pause or play"),
    ("Left, Right", "One frame back or on"),
    ("Home, End", "The first or the last frame"),
    ("Wheel", "Zoom at the cursor"),
    ("Right drag", "Pan"),
    ("Left drag", "Window (sideways) and level (up and down)"),
    ("Shift + left drag", "Measure a distance; M keeps that on"),
    ("Left click or drag in a plane", "Move a volume's crosshair"),
    ("Wheel in a plane; Up, Down", "One slice on or back; Page Up and Down go by ten"),
    ("Left drag in 3D", "Turn"),
    ("Ctrl + wheel", "Zoom, also in a plane"),
    ("Ctrl + left drag", "Window and level, also in a volume"),
    ("R", "Reset the zoom, the crosshair and the caliper"),
    ("P", "Show or hide the panel"),
    ("S, V", "Take a screenshot; start or stop recording"),
    ("Ctrl + S", "Save the pipeline as it is tuned"),
    ("H, F1", "Show or hide this help"),
    ("Esc", "Close"),
];

const KEYS: [Key; 17] = [
    Key::Space,
    Key::ArrowLeft,
    Key::ArrowRight,
    Key::ArrowUp,
    Key::ArrowDown,
    Key::PageUp,
    Key::PageDown,
    Key::Home,
    Key::End,
    Key::R,
    Key::M,
    Key::P,
    Key::S,
    Key::V,
    Key::H,
    Key::F1,
    Key::Escape,
];

/// Takes the presses of the viewer's keys in the order of typing, as several may fall between two drawings.
fn take_presses(input: &mut InputState) -> Vec<Key> {
    let own_key = |event: &Event| match *event {
        Event::Key { key, pressed: true, modifiers, .. } if modifiers.matches_logically(Modifiers::NONE) => {
            KEYS.contains(&key).then_some(key)
        }
        _ => None,
    };
    input
        .events
        .extract_if(.., |event| own_key(event).is_some())
        .filter_map(|event| own_key(&event))
        .collect()
}

impl Workbench {
    /// Keys go to a field that is being typed in, and else here, before any widget sees them.
    pub(super) fn keys(&mut self, ui: &Ui, scene: &mut Scene) {
        if ui.ctx().text_edit_focused() || ui.data(|data| data.get_temp(egui::Id::NULL)) == Some(true) {
            return;
        }
        if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S)) {
            self.save(scene);
        }
        for key in ui.input_mut(take_presses) {
            match key {
                Key::Space => self.transport.toggle(),
                Key::ArrowLeft => self.transport.step_back(),
                Key::ArrowRight => self.transport.step(),
                Key::ArrowUp => self.stepping.step(scene, self.selected, 1),
                Key::ArrowDown => self.stepping.step(scene, self.selected, -1),
                Key::PageUp => self.stepping.step(scene, self.selected, 10),
                Key::PageDown => self.stepping.step(scene, self.selected, -10),
                Key::Home => self.transport.go_to(0),
                Key::End => self.transport.go_to(u64::MAX),
                Key::R => scene.reset(),
                Key::M => self.is_measuring ^= true,
                Key::P => self.has_panel = self.has_panel.map(|has_panel| !has_panel),
                Key::S => self.screenshot(scene),
                Key::V => self.toggle_recording(scene),
                Key::Escape if !self.has_help => self.wants_to_close = true,
                _ => self.has_help ^= true,
            }
        }
    }

    pub(super) fn help(&mut self, ui: &Ui) {
        let window =
            egui::Window::new("Keys and mouse").open(&mut self.has_help).collapsible(false).resizable(false);
        window.anchor(egui::Align2::CENTER_CENTER, [0.0, 0.0]).show(ui.ctx(), |ui| {
            egui::Grid::new("help").spacing([24.0, 5.0]).show(ui, |ui| {
                for (keys, effect) in HELP {
                    ui.strong(keys);
                    ui.label(effect);
                    ui.end_row();
                }
            });
        });
    }
}

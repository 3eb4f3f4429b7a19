//! The buttons above the views, and the status line below them.

use egui::{Align, Layout, Ui};

use super::state::Workbench;
use crate::display::viewer::scene::Scene;

/// Shows a switch, and gives whether it was clicked. Unlike egui's own, it looks like a button while it is off.
fn toggle(ui: &mut Ui, is_on: &mut bool, label: &str, hint: &str) -> bool {
    let is_clicked = ui.add(egui::Button::new(label).selected(*is_on)).on_hover_text(hint).clicked();
    *is_on ^= is_clicked;
    is_clicked
}

impl Workbench {
    pub(super) fn tools(&mut self, ui: &mut Ui, scene: &mut Scene) {
        toggle(ui, &mut self.is_measuring, "Measure", "Drag to measure a distance (M)");
        if ui.button("Reset").on_hover_text("Reset the zoom, the crosshair and the caliper (R)").clicked() {
            scene.reset();
        }
        ui.separator();
        if ui.button("Screenshot").on_hover_text("S").clicked() {
            self.screenshot(scene);
        }
        let is_recording = self.recording.is_some();
        if toggle(ui, &mut { is_recording }, if is_recording { "Stop" } else { "Record" }, "V") {
            self.toggle_recording(scene);
        }
        if self.save.is_some()
            && ui.button("Save").on_hover_text("Save the pipeline as it is tuned (Ctrl + S)").clicked()
        {
            self.save(scene);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            toggle(ui, self.has_panel.get_or_insert(true), "Panel", "P");
            toggle(ui, &mut self.has_help, "Help", "H");
        });
    }

    pub(super) fn status(&mut self, ui: &mut Ui) {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let (report, span) = (
                &self.report.1,
                self.arrivals
                    .front()
                    .zip(self.arrivals.back())
                    .map(|(first, last)| (*last - *first).as_secs_f64()),
            );
            let rate = span
                .filter(|span| *span > 0.0 && !self.handle.is_paused())
                .map(|span| format!("{:.0} frames/s", (self.arrivals.len() - 1) as f64 / span));
            let latency =
                report.latency.map(|latency| format!("{:.0} ms latency", latency.median.as_secs_f64() * 1e3));
            let lost: u64 = report
                .drop_reasons
                .iter()
                .filter(|(reason, _)| {
                    matches!(reason, crate::DropReason::Replaced | crate::DropReason::Damaged)
                })
                .map(|(_, count)| count)
                .sum();
            if ui.available_width() > 600.0 || self.readout.is_empty() {
                ui.weak(
                    rate.into_iter()
                        .chain(latency)
                        .chain([format!("{lost} dropped")])
                        .collect::<Vec<_>>()
                        .join("     "),
                );
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(
                    egui::Label::new(if self.readout.is_empty() { &self.news } else { &self.readout })
                        .truncate(),
                )
            });
        });
    }
}

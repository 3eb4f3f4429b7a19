//! Lays out the parts of the viewer's window.

use std::time::{Duration, Instant};

use egui::{CentralPanel, Color32, Panel, RichText, Ui};

use super::state::Workbench;
use crate::display::viewer::hand::Hand;
use crate::display::viewer::pictures::Pictures;
use crate::display::viewer::plots;
use crate::display::viewer::scene::Scene;
use crate::display::viewer::view;

/// A narrower window starts without its panel.
const ROOM_FOR_PANEL: f32 = 720.0;
const REPORT_INTERVAL: Duration = Duration::from_millis(500);

impl Workbench {
    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene, pictures: &mut Pictures) {
        self.keys(ui, scene);
        let has_panel = *self.has_panel.get_or_insert(ui.available_width() >= ROOM_FOR_PANEL);
        if self.report.0.elapsed() > REPORT_INTERVAL || self.handle.is_paused() {
            self.report = (Instant::now(), self.handle.report());
        }
        Panel::top("tools")
            .exact_size(32.0)
            .resizable(false)
            .show(ui, |ui| ui.horizontal_centered(|ui| self.tools(ui, scene)));
        Panel::bottom("status")
            .exact_size(24.0)
            .resizable(false)
            .show(ui, |ui| ui.horizontal_centered(|ui| self.status(ui)));
        if !self.transport.is_still() {
            Panel::bottom("transport")
                .exact_size(32.0)
                .resizable(false)
                .show(ui, |ui| ui.horizontal_centered(|ui| self.transport.show(ui)));
        }
        if has_panel {
            Panel::right("panel").default_size(310.0).size_range(240.0..=600.0).show(ui, |ui| {
                egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| self.panel(ui, scene));
            });
        }
        self.plots(ui, scene);
        CentralPanel::no_frame().show(ui, |ui| {
            let (area, before) = (ui.max_rect(), std::mem::take(&mut self.readout));
            self.views_size = [area.width(), area.height()]
                .map(|side| ((side * ui.pixels_per_point()) as u32).clamp(16, 8192));
            let hand = Hand {
                gpu: &self.gpu,
                is_measuring: self.is_measuring,
                selected: &mut self.selected,
                readout: &mut self.readout,
                stepping: &mut self.stepping,
                held: &mut self.held,
            };
            view::grid(ui, area, scene, pictures, Some(hand));
            if self.readout != before && (self.handle.is_paused() || self.handle.is_at_end()) {
                ui.ctx().request_repaint();
            }
            self.banners(ui);
        });
        self.help(ui);
        // egui takes the focus from a field before this sees the Esc that did it.
        let is_typing = ui.ctx().text_edit_focused() || ui.ctx().any_popup_open();
        ui.data_mut(|data| data.insert_temp(egui::Id::NULL, is_typing));
    }

    /// Shows a plot for each waveform and each output of measurements, side by side below the views.
    fn plots(&mut self, ui: &mut Ui, scene: &Scene) {
        let named = scene.taps.iter().zip(&scene.traces.0);
        let traces: Vec<_> = named.filter_map(|(tap, trace)| Some((&tap.name, trace.as_ref()?))).collect();
        let count = traces.len() + self.plots.len();
        if count == 0 {
            return;
        }
        let (now, height) = (self.transport.position, ui.available_height());
        Panel::bottom("plots").resizable(true).default_size(170.0).max_size(0.4 * height).show(ui, |ui| {
            ui.add_space(4.0);
            ui.columns(count, |columns| {
                let mut columns = columns.iter_mut();
                traces
                    .iter()
                    .zip(&mut columns)
                    .for_each(|((name, trace), ui)| plots::show_trace(ui, name, trace));
                self.plots
                    .iter_mut()
                    .zip(columns)
                    .for_each(|((name, series), ui)| series.show(ui, name, now));
            });
        });
    }

    fn banners(&mut self, ui: &mut Ui) {
        self.errors.retain(|_, message| {
            let banner = egui::Frame::new()
                .fill(Color32::from_rgb(0x8a, 0x1f, 0x1f))
                .inner_margin(8)
                .outer_margin(6)
                .corner_radius(4);
            let text = egui::Label::new(RichText::new(message.as_str()).color(Color32::WHITE))
                .wrap()
                .sense(egui::Sense::CLICK);
            !banner.show(ui, |ui| ui.add(text).on_hover_text("Click to dismiss").clicked()).inner
        });
    }
}

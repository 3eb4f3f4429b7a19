//! All that is in the viewer's window, and its keys.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use egui::{Align, CentralPanel, Color32, Key, Layout, Modifiers, Panel, RichText, Ui};

use super::capture::{Capture, unused_name};
use super::controls::NodeControls;
use super::painter::Pictures;
use super::plots::Series;
use super::scene::Scene;
use super::transport::Transport;
use super::view::{self, Hand};
use super::{Tuned, Viewer, layers_panel};
use crate::frame::Payload;
use crate::{Frame, Gpu, Handle, Kind, Layer, Measurements, NodeId, Report, Result, Stamp};

const HELP: [(&str, &str); 13] = [
    ("Space", "Pause or play"),
    ("Left, Right", "One frame back or on"),
    ("Home, End", "The first or the last frame"),
    ("Wheel", "Zoom at the cursor"),
    ("Right drag", "Pan"),
    ("Left drag", "Window (sideways) and level (up and down)"),
    ("Shift + left drag", "Measure a distance; M keeps that on"),
    ("R", "Reset the zoom and the caliper"),
    ("P", "Show or hide the panel"),
    ("S, V", "Take a screenshot; start or stop recording"),
    ("Ctrl + S", "Save the pipeline as it is tuned"),
    ("H, F1", "Show or hide this help"),
    ("Esc", "Close"),
];
/// A narrower window starts without its panel.
const ROOM_FOR_PANEL: f32 = 720.0;
const REPORT_INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct Workbench {
    options: Viewer,
    handle: Handle,
    gpu: Gpu,
    pub nodes: Vec<NodeControls>,
    transport: Transport,
    /// By the tap's name.
    plots: Vec<(String, Series)>,
    /// When the latest frames were shown.
    arrivals: VecDeque<Instant>,
    report: (Instant, Report),
    /// By the node at fault. They stay until it takes a change.
    errors: HashMap<Option<NodeId>, String>,
    news: String,
    readout: String,
    selected: usize,
    has_panel: Option<bool>,
    has_help: bool,
    is_measuring: bool,
    /// In pixels.
    views_size: [u32; 2],
    recording: Option<Capture>,
    pub wants_to_close: bool,
}

impl Workbench {
    pub fn new(
        options: Viewer,
        scene: &Scene,
        nodes: Vec<NodeControls>,
        length: Option<u64>,
        handle: &Handle,
        gpu: &Gpu,
    ) -> Self {
        let measured = scene.taps.iter().filter(|tap| tap.kind.is::<Measurements>());
        Self {
            options,
            handle: handle.clone(),
            gpu: gpu.clone(),
            nodes,
            transport: Transport::new(handle.clone(), length),
            plots: measured.map(|tap| (tap.name.clone(), Series::default())).collect(),
            arrivals: VecDeque::new(),
            report: (Instant::now(), handle.report()),
            errors: HashMap::new(),
            news: String::new(),
            readout: String::new(),
            selected: 0,
            has_panel: None,
            has_help: false,
            is_measuring: false,
            views_size: [16; 2],
            recording: None,
            wants_to_close: false,
        }
    }

    /// Says whether there is something new to see.
    pub fn take(&mut self, scene: &mut Scene, stamp: Stamp, frames: Vec<Option<Frame<Payload>>>) -> bool {
        let tables = scene.taps.iter().zip(&frames).filter(|(tap, _)| tap.kind.is::<Measurements>());
        for ((_, series), (_, frame)) in self.plots.iter_mut().zip(tables) {
            frame
                .iter()
                .filter_map(|frame| Measurements::from_payload(frame))
                .for_each(|table| series.add(self.transport.place_of(stamp), &table));
        }
        self.transport.follow(stamp);
        let is_shown = scene.update(stamp, frames);
        if is_shown {
            self.arrivals.push_back(Instant::now());
            self.arrivals.retain(|arrival| arrival.elapsed() < Duration::from_secs(2));
            if let Some(Err(error)) = self.recording.as_mut().map(|recording| recording.add(scene)) {
                let outcome = self.recording.take().map_or(Ok(()), |recording| recording.finish().map(drop));
                self.settle(None, outcome.and(Err(error)));
            }
        }
        is_shown || self.handle.is_paused()
    }

    pub fn settle(&mut self, node: Option<NodeId>, outcome: Result<()>) {
        match outcome {
            Ok(()) => drop(self.errors.remove(&node)),
            Err(error) => {
                if self.errors.insert(node, error.to_string()) != Some(error.to_string()) {
                    crate::notice(format_args!("{error}"));
                }
            }
        }
    }

    fn announce(&mut self, written: Result<std::path::PathBuf>) {
        let outcome = written.map(|path| {
            self.news = format!("Saved {}", path.display());
            crate::notice(format_args!("saved `{}`", path.display()));
        });
        self.settle(None, outcome);
    }

    pub fn stop_recording(&mut self) {
        if let Some(recording) = self.recording.take() {
            self.announce(recording.finish());
        }
    }

    fn capture(&self, scene: &mut Scene, extension: &str) -> Result<Capture> {
        let mut capture =
            Capture::start(&self.gpu, self.views_size, unused_name(&self.options.folder, extension))?;
        capture.add(scene).map(|()| capture)
    }

    fn toggle_recording(&mut self, scene: &mut Scene) {
        if self.recording.is_some() {
            return self.stop_recording();
        }
        let outcome = self.capture(scene, "mp4").map(|capture| self.recording = Some(capture));
        self.settle(None, outcome);
    }

    fn save(&mut self, scene: &Scene) {
        let Some(save) = &self.options.save else { return };
        let (path, parameters): (_, Vec<_>) = (
            unused_name(&self.options.folder, "toml"),
            self.nodes.iter().flat_map(NodeControls::changes).collect(),
        );
        self.announce(save(&path, &Tuned { parameters: &parameters, views: &scene.views }).map(|()| path));
    }

    /// Keys go to a field that is being typed in, and else here, before any widget sees them.
    fn keys(&mut self, ui: &Ui, scene: &mut Scene) {
        if ui.ctx().text_edit_focused() || ui.data(|data| data.get_temp(egui::Id::NULL)) == Some(true) {
            return;
        }
        let pressed = |key: Key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S)) {
            self.save(scene);
        }
        for key in [
            Key::Space,
            Key::ArrowLeft,
            Key::ArrowRight,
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
        ] {
            match key {
                _ if !pressed(key) => {}
                Key::Space => self.transport.toggle(),
                Key::ArrowLeft => self.transport.step_back(),
                Key::ArrowRight => self.transport.step(),
                Key::Home => self.transport.go_to(0),
                Key::End => self.transport.go_to(u64::MAX),
                Key::R => (scene.cameras, scene.caliper) = Default::default(),
                Key::M => self.is_measuring ^= true,
                Key::P => self.has_panel = self.has_panel.map(|has_panel| !has_panel),
                Key::S => self.announce(self.capture(scene, "png").and_then(Capture::finish)),
                Key::V => self.toggle_recording(scene),
                Key::Escape if !self.has_help => self.wants_to_close = true,
                _ => self.has_help ^= true,
            }
        }
    }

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
        Panel::bottom("transport")
            .exact_size(32.0)
            .resizable(false)
            .show(ui, |ui| ui.horizontal_centered(|ui| self.transport.show(ui)));
        if has_panel {
            Panel::right("panel").default_size(310.0).size_range(240.0..=600.0).show(ui, |ui| {
                egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| self.panel(ui, scene));
            });
        }
        if !self.plots.is_empty() {
            let (now, height) = (self.transport.position, ui.available_height());
            Panel::bottom("plots").resizable(true).default_size(170.0).max_size(0.4 * height).show(
                ui,
                |ui| {
                    ui.add_space(4.0);
                    ui.columns(self.plots.len(), |columns| {
                        columns
                            .iter_mut()
                            .zip(&mut self.plots)
                            .for_each(|(ui, (name, series))| series.show(ui, name, now))
                    });
                },
            );
        }
        CentralPanel::no_frame().show(ui, |ui| {
            let (area, before) = (ui.max_rect(), std::mem::take(&mut self.readout));
            self.views_size = [area.width(), area.height()]
                .map(|side| ((side * ui.pixels_per_point()) as u32).clamp(16, 8192));
            let hand = Hand {
                gpu: &self.gpu,
                is_measuring: self.is_measuring,
                selected: &mut self.selected,
                readout: &mut self.readout,
            };
            view::grid(ui, area, scene, pictures, Some(hand));
            if self.readout != before && self.handle.is_paused() {
                ui.ctx().request_repaint();
            }
            self.banners(ui);
        });
        self.help(ui);
        // egui takes the focus from a field before this sees the Esc that did it.
        let is_typing = ui.ctx().text_edit_focused() || ui.ctx().any_popup_open();
        ui.data_mut(|data| data.insert_temp(egui::Id::NULL, is_typing));
    }

    fn tools(&mut self, ui: &mut Ui, scene: &mut Scene) {
        ui.toggle_value(&mut self.is_measuring, "Measure").on_hover_text("Drag to measure a distance (M)");
        if ui.button("Reset").on_hover_text("Reset the zoom and the caliper (R)").clicked() {
            (scene.cameras, scene.caliper) = Default::default();
        }
        ui.separator();
        if ui.button("Screenshot").on_hover_text("S").clicked() {
            self.announce(self.capture(scene, "png").and_then(Capture::finish));
        }
        if ui
            .selectable_label(
                self.recording.is_some(),
                if self.recording.is_some() { "Stop" } else { "Record" },
            )
            .on_hover_text("V")
            .clicked()
        {
            self.toggle_recording(scene);
        }
        if self.options.save.is_some()
            && ui.button("Save").on_hover_text("Save the pipeline as it is tuned (Ctrl + S)").clicked()
        {
            self.save(scene);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.toggle_value(self.has_panel.get_or_insert(true), "Panel").on_hover_text("P");
            ui.toggle_value(&mut self.has_help, "Help").on_hover_text("H");
        });
    }

    fn status(&mut self, ui: &mut Ui) {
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

    fn panel(&mut self, ui: &mut Ui, scene: &mut Scene) {
        ui.add_space(6.0);
        ui.strong(if scene.views.len() > 1 { format!("View {}", self.selected + 1) } else { "View".into() });
        layers_panel::show(ui, scene, &mut self.selected);
        let mut changed = None;
        for (node, counts) in self.nodes.iter_mut().zip(&self.report.1.nodes) {
            ui.separator();
            ui.horizontal(|ui| {
                ui.strong(&node.name).on_hover_text(node.info.help());
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let (view, tap) = (
                        &mut scene.views[self.selected],
                        scene.taps.iter().find(|tap| tap.port.node == node.id),
                    );
                    let is_shown = view
                        .layers
                        .iter()
                        .any(|layer| layer.source.is_some_and(|source| source.node == node.id));
                    if let Some(tap) = tap.filter(|_| ui.selectable_label(is_shown, "Show").clicked()) {
                        (view.layers, view.title) =
                            (vec![Layer { source: Some(tap.port), ..Layer::default() }], String::new());
                    }
                    let each = counts.cpu_time.div_f64(counts.frames_out.max(counts.frames_in).max(1) as f64)
                        + counts.gpu_time_per_frame.unwrap_or_default();
                    ui.weak(format!("{:.1} ms", each.as_secs_f64() * 1e3))
                        .on_hover_text("For each frame, on the CPU and the GPU");
                });
            });
            changed = node.show(ui, &self.handle).map(|outcome| (node.id, outcome)).or(changed);
        }
        if let Some((node, outcome)) = changed {
            self.plots.iter_mut().for_each(|(_, series)| series.clear());
            self.settle(Some(node), outcome);
        }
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

    fn help(&mut self, ui: &Ui) {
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

//! All that is in the viewer's window, laid out.

mod bars;
mod files;
mod keys;
mod panel;

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use egui::{CentralPanel, Color32, Panel, RichText, Ui};

use super::Viewer;
use super::capture::Capture;
use super::controls::NodeControls;
use super::painter::Pictures;
use super::plots::Series;
use super::scene::Scene;
use super::transport::Transport;
use super::view::{self, Hand};
use crate::frame::Payload;
use crate::{Frame, Gpu, Handle, Kind, Measurements, NodeId, Report, Result, Stamp};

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
    /// When the latest frames came.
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

    pub fn is_recording(&self) -> bool {
        self.recording.is_some()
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

//! What the viewer's window remembers, apart from its scene.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use crate::display::viewer::capture::Capture;
use crate::display::viewer::controls::NodeControls;
use crate::display::viewer::hand::Stepping;
use crate::display::viewer::options::{Options, Save};
use crate::display::viewer::panes::Pane;
use crate::display::viewer::plots::Series;
use crate::display::viewer::scene::Scene;
use crate::display::viewer::transport::Transport;
use crate::frame::{Payload, Stamp};
use crate::graph::NodeId;
use crate::{Frame, Gpu, Handle, Kind, Measurements, Report, Result};

pub(in crate::display::viewer) struct Workbench {
    pub options: Options,
    pub(super) save: Option<Save>,
    pub handle: Handle,
    pub(super) gpu: Gpu,
    pub nodes: Vec<NodeControls>,
    pub(super) transport: Transport,
    /// A plot for each output of measurements, after that output's name.
    pub(super) plots: Vec<(String, Series)>,
    /// When the latest frames came.
    pub(super) arrivals: VecDeque<Instant>,
    pub(super) report: (Instant, Report),
    /// The errors on show, by the node at fault. Each stays until its node takes a change.
    pub(super) errors: HashMap<Option<NodeId>, String>,
    pub(super) news: String,
    pub(super) readout: String,
    pub(super) selected: usize,
    pub(super) stepping: Stepping,
    pub(super) held: Option<Pane>,
    pub(super) has_panel: Option<bool>,
    pub(super) has_help: bool,
    pub(super) is_measuring: bool,
    /// The size of the grid of views, in pixels.
    pub(super) views_size: [u32; 2],
    pub(super) recording: Option<Capture>,
    pub wants_to_close: bool,
}

impl Workbench {
    pub fn new(
        options: Options,
        save: Option<Save>,
        scene: &Scene,
        nodes: Vec<NodeControls>,
        length: Option<u64>,
        handle: &Handle,
        gpu: &Gpu,
    ) -> Self {
        let measured = scene.taps.iter().filter(|tap| tap.kind.is::<Measurements>());
        Self {
            options,
            save,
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
            stepping: Stepping::default(),
            held: None,
            has_panel: None,
            has_help: false,
            is_measuring: false,
            views_size: [16; 2],
            recording: None,
            wants_to_close: false,
        }
    }

    /// Takes a frame or none for each tap, and says whether there is something new to see.
    pub fn take(&mut self, scene: &mut Scene, stamp: Stamp, frames: Vec<Option<Frame<Payload>>>) -> bool {
        let tables = scene.taps.iter().zip(&frames).filter(|(tap, _)| tap.kind.is::<Measurements>());
        for ((_, series), (_, frame)) in self.plots.iter_mut().zip(tables) {
            frame
                .iter()
                .filter_map(|frame| Measurements::from_payload(frame))
                .for_each(|table| series.add(self.transport.place_of(stamp), &table));
        }
        let is_left_over = scene.traces.are_left_over(&frames);
        let is_shown = scene.update(stamp, frames);
        if is_left_over {
            return true;
        }
        self.transport.follow(stamp);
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

    /// Shows the error of a change to `node`, or takes its last one down.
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
}

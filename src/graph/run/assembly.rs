//! Turns a wired graph into executors, and checks them against what the sources will send.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::clock::SystemClock;
use super::control::Control;
use super::executor::Executor;
use super::ledger::Ledger;
use super::member::Slot;
use super::section_gpu::LazyGpu;
use super::trace::Trace;
use super::{Clock, Foreground};
use crate::frame::Frame;
use crate::graph::builder::Body;
use crate::graph::connection::{Edge, Join};
use crate::graph::node::AnySource;
use crate::graph::stages::Stages;
use crate::graph::{Graph, Playback, PortId};
use crate::output::{Claim, Inputs};
use crate::{Gpu, Result};

pub(crate) struct Settings {
    pub gpu: Option<Gpu>,
    pub is_fusing: bool,
    pub frames_in_flight: Option<usize>,
    pub byte_budget: usize,
    pub clock: Option<Arc<dyn Clock>>,
    pub trace: Option<PathBuf>,
    pub starts_paused: bool,
    pub stays_open: bool,
    /// The file that describes the graph.
    pub file: Option<PathBuf>,
    pub discards_parts: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gpu: None,
            is_fusing: true,
            frames_in_flight: None,
            byte_budget: 256 << 20,
            clock: None,
            trace: None,
            starts_paused: false,
            stays_open: false,
            file: None,
            discards_parts: false,
        }
    }
}

pub(super) enum Worker {
    Source(Box<dyn AnySource>, Playback),
    /// One executor for each of the stage's threads.
    Executors(Vec<Executor>),
}

/// A checked graph, ready to start.
pub(crate) struct Assembled {
    pub(in crate::graph) stages: Stages,
    /// What each output is known to send.
    pub(in crate::graph) specs: HashMap<PortId, crate::ImageSpec>,
    pub(super) control: Arc<Control>,
    pub(super) gpu: LazyGpu,
    pub(super) settings: Settings,
    pub(super) foreground: Option<Box<dyn Foreground>>,
    pub(super) workers: Vec<Worker>,
    pub(super) slot_of: HashMap<PortId, usize>,
    pub(super) is_grouped: bool,
    /// How many frames each output is known to send.
    counts: HashMap<PortId, u64>,
    /// Held until the run ends.
    pub(super) files: (Inputs, Vec<Claim>),
}

impl Assembled {
    pub fn new(graph: Graph) -> Result<Self> {
        let inputs = graph.protect_inputs();
        let Graph { entries, bodies, edges, deferred, settings, foreground, .. } = graph;
        deferred.map_or(Ok(()), Err)?;
        let stages = Stages::new(&entries, &edges)?;
        let written = entries.iter().map(|entry| &entry.info.writes[..]).chain([settings.trace.as_slice()]);
        let files = (inputs, written.map(Claim::new).collect::<Result<_>>()?);
        let clock = settings.clock.clone().unwrap_or_else(|| Arc::new(SystemClock(Instant::now())));
        let trace = settings.trace.as_deref().map(Trace::create).transpose()?;
        let control = Control::new(entries, Ledger::new(bodies.len(), clock), trace, settings.discards_parts);
        let gpu = LazyGpu(Arc::new(settings.gpu.clone().map(Into::into).unwrap_or_default()));
        let mut this = Self {
            stages,
            specs: HashMap::new(),
            control,
            gpu,
            settings,
            foreground,
            workers: Vec::new(),
            slot_of: HashMap::new(),
            is_grouped: false,
            counts: HashMap::new(),
            files,
        };
        let mut bodies: Vec<Option<Body>> = bodies.into_iter().map(Some).collect();
        for stage in 0..this.stages.stages.len() {
            let own = this.stages.stages[stage]
                .nodes
                .iter()
                .filter_map(|&node| Some((node, bodies[node].take()?)))
                .collect();
            let worker = this.worker(stage, own)?;
            this.workers.push(worker);
        }
        Ok(this)
    }

    pub(in crate::graph) fn entries(&self) -> &[crate::graph::builder::Entry] {
        &self.control.entries
    }

    /// The nodes of each dispatch that checking could plan.
    pub fn fused_groups(&self) -> impl Iterator<Item = &Vec<usize>> {
        let executors = self.workers.iter().filter_map(|worker| match worker {
            Worker::Executors(executors) => executors.first(),
            Worker::Source(..) => None,
        });
        executors.flat_map(|executor| &executor.batches).flat_map(|batch| &batch.groups)
    }

    fn worker(&mut self, stage: usize, bodies: Vec<(usize, Body)>) -> Result<Worker> {
        let mut processes = Vec::new();
        for (node, body) in bodies {
            let entry = &self.control.entries[node];
            match body {
                Body::Source { source, playback, spec } => {
                    playback.check().map_err(|error| error.in_node(&entry.name, None))?;
                    self.specs.extend(spec.map(|spec| (PortId { node: entry.ports.node, index: 0 }, *spec)));
                    let frames = playback.frames().filter(|_| !playback.is_live);
                    self.counts
                        .extend(frames.map(|frames| (PortId { node: entry.ports.node, index: 0 }, frames)));
                    return Ok(Worker::Source(source, playback));
                }
                Body::Process(mut process) => {
                    process.check_parameters().map_err(|error| error.in_node(&entry.name, None))?;
                    self.control.set_history(node, process.history());
                    processes.push(process);
                }
            }
        }
        let helpers = match processes.as_slice() {
            [only] => only.helpers(),
            _ => Vec::new(),
        };
        let mut executors = vec![self.executor(stage, processes)];
        if executors[0].delays.is_empty() {
            executors.extend(helpers.into_iter().map(|helper| self.executor(stage, vec![helper])));
        }
        let known = |port: PortId| {
            self.specs.get(&port).map_or(Slot::Unknown, |spec| Slot::Planned(Frame::new(*spec)))
        };
        let slots = executors[0]
            .check(self.stages.stages[stage].inlets.iter().map(|inlet| known(inlet.from)).collect())?;
        for member in &executors[0].members {
            for (index, slot) in member.outputs.clone().enumerate() {
                if let Slot::Planned(frame) = &slots[slot] {
                    self.specs.insert(PortId { node: member.id, index }, frame.data);
                }
            }
            // A node with code of its own may send any number of frames.
            let edges = (0..member.inputs.len())
                .filter_map(|index| self.stages.edge_into.get(&PortId { node: member.id, index }));
            let frames = edges.map(|edge| self.frames_across(edge)).min().flatten();
            if let Some(frames) = frames.filter(|_| member.sends_every_frame()) {
                self.counts.extend(
                    (0..member.outputs.len()).map(|index| (PortId { node: member.id, index }, frames)),
                );
            }
        }
        Ok(Worker::Executors(executors))
    }

    pub(super) fn frames_across(&self, edge: &Edge) -> Option<u64> {
        let loses_none = edge.is_latest_only != Some(true) && edge.join == Join::Exact && !edge.is_delayed;
        self.counts.get(&edge.from).copied().filter(|_| loses_none)
    }
}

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
use crate::graph::entry::Entry;
use crate::graph::names::Groups;
use crate::graph::node::{AnySource, Preview};
use crate::graph::stages::Stages;
use crate::graph::{Graph, Playback, PortId};
use crate::output::{Claim, Inputs};
use crate::{Error, Gpu, Result};

#[derive(Clone)]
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
    pub(super) groups: Groups,
    pub(super) workers: Vec<Worker>,
    pub(super) slot_of: HashMap<PortId, usize>,
    pub(super) grouped: Option<super::depth::GroupedDepth>,
    /// How many frames each output is known to send.
    counts: HashMap<PortId, u64>,
    /// What each recording tells of its frames, by its node, if some node sums a stream up.
    previews: HashMap<usize, Preview>,
    /// The claims on inputs and outputs, which are held until the run ends.
    pub(super) files: (Inputs, Vec<Claim>),
}

impl Assembled {
    pub fn new(mut graph: Graph) -> Result<Self> {
        graph.complete_foreground()?;
        let this = Self::of(&graph, graph.settings.clone())?;
        Ok(Self { foreground: graph.foreground, ..this })
    }

    /// Takes the nodes' code out of the graph, until [`Assembled::give_back`]. After an error, the graph has it.
    pub fn of(graph: &Graph, settings: Settings) -> Result<Self> {
        if let Some(error) = graph.deferred.take() {
            // An error cannot be cloned, so a second check gets only its words.
            graph.deferred.replace(Some(Error::wiring(error.to_string())));
            return Err(error);
        }
        let mut entries = graph.entries.clone();
        loop {
            let this = Self::with_entries(graph, settings.clone(), entries.clone())?;
            let waiting = this.read_backs_inside_sections();
            if waiting.is_empty() {
                return Ok(this);
            }
            // A read-back shows only in a plan, so the graph is split again behind those that feed a section.
            this.give_back(graph);
            waiting.into_iter().for_each(|node| entries[node].info.ends_section = true);
        }
    }

    fn with_entries(graph: &Graph, settings: Settings, entries: Vec<Entry>) -> Result<Self> {
        let inputs = graph.protect_inputs();
        let stages = Stages::new(&entries, &graph.edges)?;
        let written = entries.iter().map(|entry| &entry.info.writes[..]).chain([settings.trace.as_slice()]);
        let files = (inputs, written.map(Claim::new).collect::<Result<_>>()?);
        let clock = settings.clock.clone().unwrap_or_else(|| Arc::new(SystemClock(Instant::now())));
        let trace = settings.trace.as_deref().map(Trace::create).transpose()?;
        let ledger = Ledger::new(entries.len(), clock);
        let mut this = Self {
            stages,
            specs: HashMap::new(),
            control: Control::new(entries, ledger, trace, settings.discards_parts),
            gpu: LazyGpu(Arc::new(settings.gpu.clone().map(Into::into).unwrap_or_default())),
            settings,
            foreground: None,
            groups: graph.groups.clone(),
            workers: Vec::new(),
            slot_of: HashMap::new(),
            grouped: None,
            counts: HashMap::new(),
            previews: HashMap::new(),
            files,
        };
        let stages = 0..this.stages.stages.len();
        match stages.into_iter().try_for_each(|stage| this.add_worker(stage, &mut graph.bodies.borrow_mut()))
        {
            Ok(()) => Ok(this),
            Err(error) => {
                this.give_back(graph);
                Err(error)
            }
        }
    }

    /// Puts the nodes' code back into the graph, which can then be assembled again.
    pub fn give_back(self, graph: &Graph) {
        let mut bodies = graph.bodies.borrow_mut();
        for (stage, worker) in self.stages.stages.iter().zip(self.workers) {
            match worker {
                Worker::Source(source, _) => bodies[stage.nodes[0]] = Some(Body::Source(source)),
                // The executors after the first hold only helpers, which are made anew.
                Worker::Executors(executors) => {
                    for member in executors.into_iter().take(1).flat_map(|executor| executor.members) {
                        bodies[member.id.index] = Some(Body::Process(member.process));
                    }
                }
            }
        }
    }

    pub(in crate::graph) fn entries(&self) -> &[Entry] {
        &self.control.entries
    }

    /// Gives the first executor of each stage that has any. The others hold only helpers.
    pub(super) fn first_executors(&self) -> impl Iterator<Item = &Executor> {
        self.workers.iter().filter_map(|worker| match worker {
            Worker::Executors(executors) => executors.first(),
            Worker::Source(..) => None,
        })
    }

    /// Gives the nodes of each dispatch that checking could plan.
    pub fn fused_groups(&self) -> impl Iterator<Item = &Vec<usize>> {
        self.first_executors().flat_map(|executor| &executor.batches).flat_map(|batch| &batch.groups)
    }

    /// Checks a node's parameters, and notes what a source is known to send.
    fn prepare(&mut self, node: usize, body: &mut Body) -> Result<()> {
        let entry = &self.control.entries[node];
        match body {
            Body::Source(source) => {
                let (frames, playback) =
                    (PortId { node: entry.ports.node, index: 0 }, entry.playback.unwrap_or_default());
                playback.check()?;
                self.specs.extend(source.prepare()?.map(|spec| (frames, spec)));
                self.counts
                    .extend(playback.frames().filter(|_| !playback.is_live).map(|count| (frames, count)));
                if self.control.sums_up {
                    self.previews.extend(Preview::of(&**source, playback)?.map(|preview| (node, preview)));
                }
            }
            Body::Process(process) => {
                process.check_parameters()?;
                self.control.set_history(node, process.history());
            }
        }
        Ok(())
    }

    /// Moves a stage's nodes into a worker. Whatever fails, each node is then in `bodies` or in `workers`.
    fn add_worker(&mut self, stage: usize, bodies: &mut [Option<Body>]) -> Result<()> {
        let nodes = self.stages.stages[stage].nodes.clone();
        for &node in &nodes {
            let prepared = bodies[node].as_mut().map_or(Err(Error::Ended), |body| self.prepare(node, body));
            prepared.map_err(|error| error.in_node(&self.control.entries[node].name, None))?;
        }
        let mut processes = Vec::new();
        for body in nodes.iter().filter_map(|&node| bodies[node].take()) {
            match body {
                Body::Source(source) => {
                    self.workers.push(Worker::Source(
                        source,
                        self.control.entries[nodes[0]].playback.unwrap_or_default(),
                    ));
                    return Ok(());
                }
                Body::Process(process) => processes.push(process),
            }
        }
        let helpers = match processes.as_slice() {
            // Each helper would have a sum of its own.
            [only] if !self.control.entries[nodes[0]].info.sums_up => only.helpers(),
            _ => Vec::new(),
        };
        let mut executors = vec![self.executor(stage, processes)];
        if executors[0].delays.is_empty() {
            executors.extend(helpers.into_iter().map(|helper| self.executor(stage, vec![helper])));
        }
        let outcome = self.check_stage(stage, &mut executors[0]);
        self.workers.push(Worker::Executors(executors));
        outcome
    }

    /// Plans a stage for what reaches it, and notes what it is known to send.
    fn check_stage(&mut self, stage: usize, executor: &mut Executor) -> Result<()> {
        let known = |port: PortId| {
            self.specs.get(&port).map_or(Slot::Unknown, |spec| Slot::Planned(Frame::new(*spec)))
        };
        let slots = executor
            .check(self.stages.stages[stage].inlets.iter().map(|inlet| known(inlet.from)).collect())?;
        for member in &executor.members {
            for (index, slot) in member.outputs.clone().enumerate() {
                if let Slot::Planned(frame) = &slots[slot] {
                    self.specs.insert(PortId { node: member.id, index }, frame.data);
                }
            }
            // A node with code of its own may send any number of frames.
            let edges = (0..member.inputs.len())
                .filter_map(|index| self.stages.edge_into.get(&PortId { node: member.id, index }));
            let streams = edges.filter(|edge| !self.stages.is_held_still(edge));
            let frames = streams.map(|edge| self.frames_across(edge)).min().flatten();
            let [cut, joined] = [member.cuts(), member.joins()].map(|pieces| pieces.unwrap_or(1) as u64);
            let frames = frames.and_then(|frames| frames.checked_mul(cut)).map(|frames| frames / joined);
            if let Some(frames) = frames.filter(|_| member.sends_every_frame()) {
                self.counts.extend(
                    (0..member.outputs.len()).map(|index| (PortId { node: member.id, index }, frames)),
                );
            }
        }
        Ok(())
    }

    /// Gives what is known of the recording whose frames cross a connection, if they come from just one.
    pub(super) fn preview_across(&self, edge: &Edge) -> Option<Preview> {
        let origins = self.stages.origins(edge.from.node.index);
        self.previews.get(origins.first().filter(|_| origins.len() == 1)?).cloned()
    }

    pub(super) fn frames_across(&self, edge: &Edge) -> Option<u64> {
        let loses_none = edge.is_latest_only != Some(true) && edge.join == Join::Exact && !edge.is_delayed;
        self.counts.get(&edge.from).copied().filter(|_| loses_none)
    }
}

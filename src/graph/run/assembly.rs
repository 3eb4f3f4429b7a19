//! Turns a wired graph into executors, and checks them against what the sources will send.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::clock::SystemClock;
use super::control::Control;
use super::depth::{FRAMES_IN_FLIGHT, GroupSize};
use super::executor::{Delay, Executor};
use super::kernels::Demand;
use super::ledger::Ledger;
use super::member::{Member, Slot};
use super::section_gpu::{LazyGpu, SectionGpu};
use super::trace::Trace;
use super::{Clock, Foreground};
use crate::frame::Frame;
use crate::graph::builder::{Body, input_name, output_name};
use crate::graph::connection::{Edge, Join};
use crate::graph::node::{AnyProcess, AnySource, Feed, Planned};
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
            if let Some(frames) = frames.filter(|_| member.planned.as_ref().is_some_and(Planned::is_computed))
            {
                self.counts.extend(
                    (0..member.outputs.len()).map(|index| (PortId { node: member.id, index }, frames)),
                );
            }
        }
        Ok(Worker::Executors(executors))
    }

    fn frames_across(&self, edge: &Edge) -> Option<u64> {
        let loses_none = edge.is_latest_only != Some(true) && edge.join == Join::Exact && !edge.is_delayed;
        self.counts.get(&edge.from).copied().filter(|_| loses_none)
    }

    fn executor(&mut self, stage: usize, processes: Vec<Box<dyn AnyProcess>>) -> Executor {
        let (entries, stages) = (&self.control.entries, &self.stages);
        let nodes = &stages.stages[stage].nodes;
        let mut demands = vec![Demand::default(); stages.stages[stage].inlets.len()];
        let mut members = Vec::new();
        let taken: HashSet<PortId> = stages.edge_into.values().map(|edge| edge.from).collect();
        for (&node, process) in nodes.iter().zip(processes) {
            let (id, first) = (entries[node].ports.node, demands.len());
            demands.resize(first + entries[node].ports.outputs.len(), Demand::default());
            self.slot_of
                .extend((first..demands.len()).map(|slot| (PortId { node: id, index: slot - first }, slot)));
            members.push(Member {
                id,
                process,
                feeds: Vec::new(),
                inputs: Vec::new(),
                outputs: first..demands.len(),
                taken: (0..demands.len() - first)
                    .map(|index| taken.contains(&PortId { node: id, index }))
                    .collect(),
                planned: None,
                is_stale: false,
                sent: Vec::new(),
            });
        }
        let mut delays = Vec::new();
        for member in &mut members {
            for index in 0..entries[member.id.index].ports.inputs.len() {
                let edge = stages.edge_into.get(&PortId { node: member.id, index });
                member.feeds.push(edge.map(|edge| Feed {
                    output: output_name(entries, edge.from),
                    input: input_name(entries, edge.to),
                    kind: entries[edge.from.node.index].ports.outputs[edge.from.index].kind,
                    frames: self.frames_across(edge),
                }));
                member.inputs.push(edge.map(|edge| {
                    let from =
                        stages.inlet_of.get(&edge.to).copied().unwrap_or_else(|| self.slot_of[&edge.from]);
                    if !edge.is_delayed {
                        return from;
                    }
                    demands[from].by_device = true;
                    demands.push(Demand::default());
                    delays.push(Delay { from, slot: demands.len() - 1, before: None, now: None });
                    demands.len() - 1
                }));
            }
        }
        for inlet in stages
            .stages
            .iter()
            .flat_map(|other| &other.inlets)
            .filter(|inlet| stages.stage_of[inlet.from.node.index] == stage)
        {
            let demand = &mut demands[self.slot_of[&inlet.from]];
            *if entries[inlet.node].takes_host_frames() {
                &mut demand.by_host
            } else {
                &mut demand.by_device
            } = true;
        }
        self.control.delays.fetch_add(delays.len() as u64, std::sync::atomic::Ordering::Relaxed);
        let gpu = SectionGpu::new(
            self.gpu.clone(),
            self.control.clone(),
            self.settings.frames_in_flight.unwrap_or(FRAMES_IN_FLIGHT),
        );
        Executor {
            members,
            delays,
            demands,
            gpu,
            control: self.control.clone(),
            is_fusing: self.settings.is_fusing,
            keeps_pace: stages.stages[stage].inlets.iter().all(|inlet| inlet.keeps_pace),
            group_size: GroupSize::up_to(1),
            batches: Vec::new(),
            is_finished: false,
            epoch: 0,
        }
    }
}

//! Turns a wired graph into executors, checks them, and starts their threads.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use crossbeam_channel::{Sender, bounded};
use parking_lot::Mutex;

use super::clock::SystemClock;
use super::control::Control;
use super::executor::{Delay, Executor};
use super::inbox::Inbox;
use super::kernels::Demand;
use super::lane::Lane;
use super::ledger::Ledger;
use super::member::{Member, Slot};
use super::queue::{self, Outlet};
use super::reader::Reader;
use super::section_gpu::{LazyGpu, SectionGpu};
use super::source_driver::Gate;
use super::stage::{Exit, Stage};
use super::trace::Trace;
use super::{Clock, Foreground, Handle, Report, Running, running};
use crate::frame::Frame;
use crate::graph::builder::{Body, input_name, output_name};
use crate::graph::node::{AnyProcess, AnySource, Feed};
use crate::graph::stages::Stages;
use crate::graph::{Graph, Pace, Playback, PortId, SourceContext};
use crate::{Error, Gpu, Result};

const FRAMES_IN_FLIGHT: usize = 4;
/// One frame at work and one ready, which keeps a slow sink busy and its frames fresh.
const LIVE_FRAMES_IN_FLIGHT: usize = 2;

pub(crate) struct Settings {
    pub gpu: Option<Gpu>,
    pub is_fusing: bool,
    pub frames_in_flight: Option<usize>,
    pub byte_budget: usize,
    pub clock: Option<Arc<dyn Clock>>,
    pub trace: Option<PathBuf>,
    pub starts_paused: bool,
    pub stays_open: bool,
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
        }
    }
}

enum Worker {
    Source(Box<dyn AnySource>, Playback),
    /// One executor for each of the stage's threads.
    Executors(Vec<Executor>),
}

/// A checked graph, ready to start.
pub(crate) struct Assembled {
    pub(in crate::graph) stages: Stages,
    /// What each output is known to send.
    pub(in crate::graph) specs: HashMap<PortId, crate::ImageSpec>,
    control: Arc<Control>,
    gpu: LazyGpu,
    settings: Settings,
    foreground: Option<Box<dyn Foreground>>,
    workers: Vec<Worker>,
    slot_of: HashMap<PortId, usize>,
}

impl Graph {
    /// Runs to the end of the sources, or until the window is closed.
    pub fn run(self) -> Result<Report> {
        self.start()?.wait()
    }

    /// Checks the graph, compiles its kernels and starts its threads.
    pub fn start(self) -> Result<Running> {
        Assembled::new(self)?.start()
    }
}

impl Assembled {
    pub fn new(graph: Graph) -> Result<Self> {
        let Graph { entries, bodies, edges, deferred, settings, foreground, .. } = graph;
        deferred.map_or(Ok(()), Err)?;
        let stages = Stages::new(&entries, &edges)?;
        let clock = settings.clock.clone().unwrap_or_else(|| Arc::new(SystemClock(Instant::now())));
        let trace = settings.trace.as_deref().map(Trace::create).transpose()?;
        let control = Control::new(entries, Ledger::new(bodies.len(), clock), trace);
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
                    self.specs.extend(spec.map(|spec| (PortId { node: entry.ports.node, index: 0 }, spec)));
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
        }
        Ok(Worker::Executors(executors))
    }

    fn executor(&mut self, stage: usize, processes: Vec<Box<dyn AnyProcess>>) -> Executor {
        let (entries, stages) = (&self.control.entries, &self.stages);
        let nodes = &stages.stages[stage].nodes;
        let mut demands = vec![Demand::default(); stages.stages[stage].inlets.len()];
        let mut members = Vec::new();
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
                planned: None,
                is_stale: false,
                sent: Vec::new(),
                programs: Vec::new(),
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
            batches: Vec::new(),
            epoch: 0,
        }
    }

    fn start(mut self) -> Result<Running> {
        let control = self.control.clone();
        let mut state = control.state();
        (state.is_paused, state.stays_open, state.is_held) =
            (self.settings.starts_paused, self.settings.stays_open, self.foreground.is_some());
        drop(state);
        let (alive, ended) = bounded(0);
        let mut executors = vec![Vec::new(); control.entries.len()];
        let launched = self.launch(&alive, &mut executors);
        let handle = Handle { control, gpu: self.gpu, executors: Arc::new(executors) };
        let supervised = handle.clone();
        let supervisor = launched
            .and_then(|()| thread("supervisor", move || running::supervise(&supervised, &ended)))
            .inspect_err(|_| handle.stop())?;
        Ok(Running { handle, foreground: self.foreground, supervisor: Some(supervisor) })
    }

    /// Starts stages downstream first, since each makes the queues that feed it.
    fn launch(
        &mut self,
        alive: &Sender<()>,
        executors: &mut [Vec<std::sync::Weak<Mutex<Executor>>>],
    ) -> Result<()> {
        let control = self.control.clone();
        let followers = self.stages.followers(&control.entries);
        // Helpers are of use only with a frame each.
        let threads =
            |worker: &Worker| if let Worker::Executors(executors) = worker { executors.len() - 1 } else { 0 };
        let spare_frames: usize = self.workers.iter().map(threads).sum();
        let capacity = self.settings.frames_in_flight.unwrap_or(FRAMES_IN_FLIGHT + spare_frames);
        let mut outlets: HashMap<PortId, Vec<Outlet>> = HashMap::new();
        for (index, worker) in std::mem::take(&mut self.workers).into_iter().enumerate().rev() {
            let stage = &self.stages.stages[index];
            let (head, name) = (stage.nodes[0], &control.entries[stage.nodes[0]].name);
            let spawn = |work: Box<dyn FnOnce() + Send>| spawn(&control, name, alive, work);
            match worker {
                Worker::Source(source, playback) => {
                    let outlets = outlets
                        .remove(&PortId { node: control.entries[head].ports.node, index: 0 })
                        .unwrap_or_default();
                    let reader = Reader::new(
                        source,
                        playback,
                        SourceContext { halt: control.halt.clone() },
                        self.settings.byte_budget,
                    );
                    let gate = self.gate(head, playback, followers[index], spare_frames);
                    if playback.is_live {
                        let (newest, taken) = bounded(1);
                        let (capturer, take_back) = (gate.clone(), taken.clone());
                        spawn(Box::new(move || capturer.capture(reader, &newest, &take_back)))?;
                        spawn(Box::new(move || gate.drive_live(&taken, &outlets)))?;
                    } else {
                        spawn(Box::new(move || gate.drive_lossless(reader, &outlets)))?;
                    }
                }
                Worker::Executors(own) => {
                    let mut lanes = Vec::new();
                    for inlet in &stage.inlets {
                        let from = self.stages.stages[self.stages.stage_of[inlet.from.node.index]].nodes[0];
                        let (outlet, receiver) =
                            queue::new(&control, from, inlet.node, capacity, inlet.is_latest_only);
                        // Latest-only consumers come first, so that a full queue does not hold them up.
                        let consumers = outlets.entry(inlet.from).or_default();
                        consumers.insert(if inlet.is_latest_only { 0 } else { consumers.len() }, outlet);
                        lanes.push(Lane::new(*inlet, receiver, control.clone()));
                    }
                    let ports = own[0].members.iter().flat_map(|member| {
                        (0..member.outputs.len()).map(|index| PortId { node: member.id, index })
                    });
                    let exits = ports.filter_map(|port| {
                        let numbering =
                            control.entries[port.node.index].info.emits_many.then(Default::default);
                        Some(Exit { slot: self.slot_of[&port], outlets: outlets.remove(&port)?, numbering })
                    });
                    let shared = Stage::new(
                        control.clone(),
                        head,
                        Inbox::new(lanes, control.clone(), head, stage.lookahead),
                        exits.collect(),
                    );
                    for executor in own.into_iter().map(|executor| Arc::new(Mutex::new(executor))) {
                        stage.nodes.iter().for_each(|&node| executors[node].push(Arc::downgrade(&executor)));
                        let shared = shared.clone();
                        spawn(Box::new(move || shared.work(&executor)))?;
                    }
                }
            }
        }
        Ok(())
    }

    fn gate(&self, node: usize, playback: Playback, is_follower: bool, spare_frames: usize) -> Gate {
        let is_watched = self.control.entries.iter().any(|entry| entry.info.is_view);
        let usual = if playback.is_live { LIVE_FRAMES_IN_FLIGHT } else { FRAMES_IN_FLIGHT };
        Gate {
            control: self.control.clone(),
            node,
            pace: if playback.pace == Pace::Automatic && is_watched && playback.length.is_some() {
                Pace::Recorded
            } else {
                playback.pace
            },
            is_seekable: playback.is_seekable(),
            is_follower,
            max_frames: self.settings.frames_in_flight.unwrap_or(usual + spare_frames),
            max_bytes: self.settings.byte_budget,
            anchor: None,
        }
    }
}

fn thread(name: &str, work: impl FnOnce() + Send + 'static) -> Result<std::thread::JoinHandle<()>> {
    // A thread's name cannot hold a NUL.
    let spawned = std::thread::Builder::new().name(name.replace('\0', "")).spawn(work);
    spawned.map_err(|cause| {
        Error::wiring(format!("cannot start a thread for `{name}` ({cause}); use fewer CPU nodes"))
    })
}

/// Starts a thread that holds `alive` to its end, and fails the run if it panics.
fn spawn(
    control: &Arc<Control>,
    name: &str,
    alive: &Sender<()>,
    work: Box<dyn FnOnce() + Send>,
) -> Result<()> {
    let (control, node, alive) = (control.clone(), name.to_string(), alive.clone());
    let guarded = move || {
        if let Err(error) = crate::graph::node::caught(|| Ok(work())) {
            control.fail(error.in_node(&node, None));
            control.stop_now();
        }
        drop(alive);
    };
    thread(name, guarded).map(drop)
}

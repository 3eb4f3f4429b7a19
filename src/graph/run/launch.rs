//! Gives an assembled graph its queues and starts its threads.

use std::collections::HashMap;
use std::sync::Arc;

use crossbeam_channel::{Sender, bounded};
use parking_lot::Mutex;

use super::assembly::{Assembled, Worker};
use super::backlog::Backlog;
use super::control::Control;
use super::depth::{FRAMES_IN_FLIGHT, LIVE_FRAMES_IN_FLIGHT};
use super::executor::Executor;
use super::exit::Exit;
use super::handle::TunedSource;
use super::inbox::Inbox;
use super::lane::Lane;
use super::queue::{self, Outlet};
use super::reader::{Reader, SharedSource};
use super::sides::Sides;
use super::source_driver::{Gate, Start};
use super::stage::Stage;
use super::{Handle, Report, Running, running};
use crate::graph::node::AnyTuner;
use crate::graph::stages::sends_pieces;
use crate::graph::sums::Standing;
use crate::graph::{Graph, Playback, PortId, SourceContext};
use crate::{Error, Result};

/// What one thread does.
type Work = Box<dyn FnOnce() + Send>;

impl Graph {
    /// Runs to the end of the sources, or until the window is closed.
    pub fn run(self) -> Result<Report> {
        self.start_unsteered()?.wait()
    }

    /// Checks the graph, compiles its kernels and starts its threads.
    pub fn start(self) -> Result<Running> {
        let mut assembled = Assembled::new(self)?;
        assembled.group_small_frames(true);
        assembled.start()
    }

    /// Starts a run that its caller will at most stop, so that it may hold more frames and keep no inputs.
    pub(crate) fn start_unsteered(self) -> Result<Running> {
        let mut assembled = Assembled::new(self)?;
        assembled.drop_tapes();
        assembled.group_small_frames(false);
        assembled.start()
    }
}

impl Assembled {
    fn start(mut self) -> Result<Running> {
        let control = self.control.clone();
        let mut state = control.state();
        (state.is_paused, state.stays_open, state.is_held) =
            (self.settings.starts_paused, self.settings.stays_open, self.foreground.is_some());
        drop(state);
        let (alive, ended) = bounded(0);
        let mut executors = vec![Vec::new(); control.entries.len()];
        let mut sources = HashMap::new();
        let launched = self.launch(&alive, &mut executors, &mut sources);
        let handle = Handle {
            control,
            gpu: self.gpu,
            executors: Arc::new(executors),
            sources: Arc::new(sources),
            groups: Arc::new(self.groups),
        };
        let (supervised, files) = (handle.clone(), self.files);
        let supervise = move || {
            running::supervise(&supervised, &ended);
            drop(files);
        };
        let supervisor = launched.and_then(|()| thread("supervisor", supervise)).inspect_err(|_| {
            handle.control.state().has_failed = true;
            handle.abandon();
        })?;
        Ok(Running { handle, foreground: self.foreground, supervisor: Some(supervisor) })
    }

    /// Starts stages downstream first, since each makes the queues that feed it.
    fn launch(
        &mut self,
        alive: &Sender<()>,
        executors: &mut [Vec<std::sync::Weak<Mutex<Executor>>>],
        sources: &mut HashMap<usize, TunedSource>,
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
            let spawn = |work: Work| spawn(&control, name, alive, work);
            match worker {
                Worker::Source(source, playback) => {
                    let ports = &control.entries[head].ports;
                    let take =
                        |index| outlets.remove(&PortId { node: ports.node, index }).unwrap_or_default();
                    let outlets = (0..ports.outputs.len()).map(take).collect();
                    let gate = self.gate(head, playback, source.tuner(), followers[index], spare_frames);
                    let source = Arc::new(Mutex::new(source));
                    sources.insert(
                        head,
                        TunedSource { source: Arc::downgrade(&source), tuner: gate.tuner.clone() },
                    );
                    self.source_threads(source, playback, gate, outlets).into_iter().try_for_each(spawn)?;
                }
                Worker::Executors(own) => {
                    let mut lanes = Vec::new();
                    for inlet in &stage.inlets {
                        let from = self.stages.stages[self.stages.stage_of[inlet.from.node.index]].nodes[0];
                        let (outlet, receiver) = queue::new(&control, from, *inlet, capacity);
                        // Latest-only consumers come first, so that a full queue does not hold them up.
                        let consumers = outlets.entry(inlet.from).or_default();
                        consumers.insert(if inlet.is_latest_only { 0 } else { consumers.len() }, outlet);
                        lanes.push(Lane::new(*inlet, receiver, control.clone()));
                    }
                    let ports = own[0].members.iter().flat_map(|member| {
                        (0..member.outputs.len()).map(|index| PortId { node: member.id, index })
                    });
                    let exits = ports.flat_map(|port| {
                        self.exits(&stage.nodes, port, outlets.remove(&port).unwrap_or_default())
                    });
                    let shared = Stage::new(
                        control.clone(),
                        &stage.nodes,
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

    /// Gives the exits of one output of the stage with these `nodes`.
    ///
    /// A viewer gets one piece of each frame that the stage joins, so that it sees whole frames go by.
    fn exits(&self, nodes: &[usize], port: PortId, outlets: Vec<Outlet>) -> Vec<Exit> {
        let (entries, node) = (&self.control.entries, port.node.index);
        let has_parts = entries[node].info.emits_many || sends_pieces(entries, nodes, node);
        let is_joined = nodes.iter().any(|&node| entries[node].info.joins_pieces);
        let (of_one, of_parts): (Vec<_>, Vec<_>) =
            outlets.into_iter().partition(|outlet| !has_parts || (is_joined && outlet.is_for_viewer()));
        let (slot, is_of_sums) =
            (self.slot_of[&port], Standing::of(node, entries, &self.stages).sends_only_sums);
        let exit = |(outlets, numbering)| Exit { slot, outlets, numbering, is_of_sums, last_sent: None };
        let both = [(of_one, None), (of_parts, Some(Default::default()))];
        both.into_iter().map(exit).filter(|exit| !exit.outlets.is_empty()).collect()
    }

    /// Gives the work of each of a source's threads. `outlets` has those of each output.
    fn source_threads(
        &self,
        source: SharedSource,
        playback: Playback,
        mut gate: Gate,
        outlets: Vec<Vec<Outlet>>,
    ) -> Vec<Work> {
        let (control, head) = (&self.control, gate.node);
        let ports = &control.entries[head].ports;
        let mut outlets = outlets.into_iter();
        let frame_outlets = outlets.next().unwrap_or_default();
        let (mut threads, mut backlogs) = (Vec::<Work>::new(), vec![None]);
        for (index, outlets) in (1..).zip(outlets) {
            let backlog = (!outlets.is_empty())
                .then(|| Backlog::new(control, PortId { node: ports.node, index }, playback));
            threads
                .extend(backlog.clone().map(|backlog| Box::new(move || backlog.forward(&outlets)) as Work));
            backlogs.push(backlog);
        }
        gate.sides = (!threads.is_empty()).then(|| Arc::new(Sides::new(backlogs, playback)));
        let ledger = control.ledger.clone();
        let context = SourceContext {
            node: ports.node,
            halt: control.halt.clone(),
            course: control.course.clone(),
            count_drops: Box::new(move |reason, count| ledger.count_losses(head, &[(reason, count)], true)),
            tuner: gate.tuner.clone(),
            sides: gate.sides.clone().map(|sides| sides as _),
        };
        let (sides, samples) = (gate.sides.clone(), ports.outputs[0].kind.samples);
        let reader =
            Reader::new(source, context, sides.clone(), playback, samples, self.settings.byte_budget);
        let drive: Work = if playback.is_live {
            let (newest, taken) = bounded(1);
            let (capturer, take_back) = (gate.clone(), taken.clone());
            threads.push(Box::new(move || capturer.capture(reader, &newest, &take_back)));
            Box::new(move || gate.drive_live(&taken, &frame_outlets))
        } else {
            Box::new(move || gate.drive_lossless(reader, &frame_outlets))
        };
        threads.push(Box::new(move || {
            drive();
            sides.iter().flat_map(|sides| sides.connected()).for_each(|backlog| backlog.close());
        }));
        threads
    }

    fn gate(
        &self,
        node: usize,
        playback: Playback,
        tuner: Arc<dyn AnyTuner>,
        is_follower: bool,
        spare_frames: usize,
    ) -> Gate {
        let is_watched = self.control.entries.iter().any(|entry| entry.info.is_view);
        let usual = if playback.is_live { LIVE_FRAMES_IN_FLIGHT } else { FRAMES_IN_FLIGHT };
        Gate {
            control: self.control.clone(),
            node,
            pace: if is_watched { playback.pace_when_watched() } else { playback.pace },
            is_seekable: playback.is_seekable(),
            is_follower,
            still: self.stages.extents[node].still,
            max_frames: self.settings.frames_in_flight.unwrap_or(usual + spare_frames),
            max_bytes: self.settings.byte_budget,
            grouped: self.grouped.clone().map(|depth| depth.with_spare_frames(spare_frames)),
            anchor: None,
            start: Start::NotYet,
            sides: None,
            tuner,
            revision: 0,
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
fn spawn(control: &Arc<Control>, name: &str, alive: &Sender<()>, work: Work) -> Result<()> {
    let (control, node, alive) = (control.clone(), name.to_string(), alive.clone());
    let guarded = move || {
        if let Err(error) = crate::graph::node::caught(|| {
            work();
            Ok(())
        }) {
            control.fail(error.in_node(&node, None));
            control.stop_now();
        }
        drop(alive);
    };
    thread(name, guarded).map(drop)
}

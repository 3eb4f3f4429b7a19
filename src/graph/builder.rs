//! A graph under construction.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::connection::{Edge, Join};
use super::entry::{Entry, input_name, output_name};
use super::names::{Groups, entry_of, node_named};
use super::node::{AnyProcess, AnySource, Described, SourceCalls};
use super::run::{Foreground, Settings};
use super::{
    Clock, Connection, Input, Node, NodeId, NodeInfo, Output, Playback, PortId, PortList, Ports, Process,
};
use crate::frame::{Accepts, Kind, Value};
use crate::output::Inputs;
use crate::{Error, Gpu, Result};

/// The most nodes in a graph. Each may need a thread.
const MAX_NODES: usize = 4096;

/// A node's code.
pub(super) enum Body {
    Source(Box<dyn AnySource>),
    Process(Box<dyn AnyProcess>),
}

/// Nodes and the connections between them.
///
/// ```
/// use cineflow::{Colormap, ForEach, Frame, Graph, Image, SimulatedHeart};
///
/// let mut graph = Graph::new();
/// let frames = graph.add(SimulatedHeart::new().limit(3));
/// let colors = graph.add(Colormap::from_fn(|i| [i, 0, 255 - i]));
/// let print = graph.add(ForEach::new(|frame: Frame<Image>| Ok(println!("{}", frame.spec()))));
/// graph.connect(frames.output, colors.input)?;
/// graph.connect(colors.output, print.input)?;
/// assert_eq!(graph.run()?.frames, 3);
/// # Ok::<(), cineflow::Error>(())
/// ```
pub struct Graph {
    id: u64,
    pub(super) entries: Vec<Entry>,
    /// A check borrows the nodes' code and puts it back.
    pub(super) bodies: RefCell<Vec<Option<Body>>>,
    pub(super) groups: Groups,
    pub(super) edges: Vec<Edge>,
    /// How many nodes have asked for each name.
    names: HashMap<String, usize>,
    /// The first error of a step that could not return one.
    pub(super) deferred: RefCell<Option<Error>>,
    pub(super) settings: Settings,
    /// The work for the thread that waits for the run.
    pub(crate) foreground: Option<Box<dyn Foreground>>,
}

impl Default for Graph {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes: Vec<&str> = self.entries.iter().map(|entry| entry.name.as_str()).collect();
        let ends = |edge: &Edge| (output_name(&self.entries, edge.from), input_name(&self.entries, edge.to));
        let connections: Vec<_> = self.edges.iter().map(ends).collect();
        f.debug_struct("Graph")
            .field("nodes", &nodes)
            .field("connections", &connections)
            .finish_non_exhaustive()
    }
}

impl Graph {
    /// Makes an empty graph.
    pub fn new() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            entries: Vec::new(),
            bodies: RefCell::default(),
            groups: Groups::default(),
            edges: Vec::new(),
            names: HashMap::new(),
            deferred: RefCell::default(),
            settings: Settings::default(),
            foreground: None,
        }
    }

    /// Adds a node and returns its ports.
    pub fn add<Marker, N: Node<Marker>>(&mut self, node: N) -> N::Ports {
        let first = self.entries.len();
        let ports = node.add_to(self);
        self.groups.note(ports, first..self.entries.len());
        ports
    }

    /// Adds a node under the name that errors and reports will use.
    pub fn add_named<Marker, N: Node<Marker>>(&mut self, name: &str, node: N) -> N::Ports {
        let ports = self.add(node);
        let index = ports.node().index;
        if self.entries.get(index).is_some_and(|entry| entry.name != name) {
            self.entries[index].name = self.unique(name);
        }
        ports
    }

    /// Feeds `input` from `output`. Ports of kinds that do not fit are a compile error.
    pub fn connect<K: Kind, A: Accepts<K>>(
        &mut self,
        output: Output<K>,
        input: impl Into<Input<A>>,
    ) -> Result<Connection<'_>> {
        self.connect_ids(output.0, input.into().0)
    }

    /// Sets a parameter before the run. It finds the node as [`Handle::set`](super::Handle::set) does.
    pub fn set(&mut self, node: impl Ports, name: &str, value: impl Into<Value>) -> Result<()> {
        let (node, name) = self.groups.find(&self.entries, node, name)?;
        self.set_parameter(node, name, &value.into())
    }

    /// Sets a parameter of the node that has this name in errors and reports.
    pub fn set_named(&mut self, node: &str, name: &str, value: impl Into<Value>) -> Result<()> {
        self.set_parameter(node_named(&self.entries, node)?, name, &value.into())
    }

    /// Keeps an error for [`Graph::check`] or [`Graph::start`] to return, where [`Node::add_to`] cannot.
    pub fn defer(&mut self, error: Error) {
        self.deferred.get_mut().get_or_insert(error);
    }

    /// Gives the error that was deferred, without a check of the wiring.
    #[cfg(all(feature = "cli", feature = "network"))]
    pub(crate) fn take_deferred(&mut self) -> Result<()> {
        self.deferred.take().map_or(Ok(()), Err)
    }

    /// Runs on this device in place of [`Gpu::shared`].
    pub fn set_gpu(&mut self, gpu: Gpu) -> &mut Self {
        self.settings.gpu = Some(gpu);
        self
    }

    /// Turns the fusion of neighboring kernels on or off. Results are the same either way.
    pub fn set_fusion(&mut self, is_on: bool) -> &mut Self {
        self.settings.is_fusing = is_on;
        self
    }

    /// Caps how many of each source's frames are in the graph at once, from 1 to 1024.
    /// The default is 4, or 2 for a live source; in [`Graph::run`], 64 if all frames are small.
    pub fn set_frames_in_flight(&mut self, frames: usize) -> &mut Self {
        self.settings.frames_in_flight = Some(frames.clamp(1, 1024));
        self
    }

    /// Caps the bytes of each source's frames in flight, though one frame is always let in.
    /// A looping recording that fits is also decoded only once. The default is 256 MiB.
    pub fn set_byte_budget(&mut self, bytes: usize) -> &mut Self {
        self.settings.byte_budget = bytes;
        self
    }

    /// Paces by another clock, such as a [`SimulatedClock`](crate::SimulatedClock).
    pub fn set_clock(&mut self, clock: impl Clock) -> &mut Self {
        self.settings.clock = Some(Arc::new(clock));
        self
    }

    /// Writes what each thread and the GPU did to a file in Chrome's trace format.
    pub fn set_trace(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.settings.trace = Some(path.into());
        self
    }

    /// Starts paused, before the first frame.
    pub fn set_paused(&mut self, is_paused: bool) -> &mut Self {
        self.settings.starts_paused = is_paused;
        self
    }

    /// Keeps running after the last frame, until it is stopped, so that it can still seek.
    pub fn set_stay_open(&mut self, stays_open: bool) -> &mut Self {
        self.settings.stays_open = stays_open;
        self
    }

    pub(crate) fn add_process<N: Process>(&mut self, node: N) -> N::Ports {
        let (ports, mut list) = (N::Ports::declare(&mut self.next_ports()), self.next_ports());
        let (mut process, _) = Described::new(node, ports);
        let (info, outcome) = process.adapt(&mut list);
        self.push(info, list, Body::Process(Box::new(process)));
        if let Err(error) = outcome {
            self.defer(error.in_node(&self.entries[self.entries.len() - 1].name, None));
        }
        ports
    }

    /// Gives a node the ports and parameters that its settings now call for. It must have no connections yet.
    pub(crate) fn adapt(&mut self, node: NodeId) -> Result<()> {
        let Some(Body::Process(process)) = &mut self.bodies.get_mut()[node.index] else { return Ok(()) };
        let entry = &mut self.entries[node.index];
        entry.ports = PortList::new(node);
        let (info, outcome) = process.adapt(&mut entry.ports);
        entry.info = info;
        outcome
    }

    pub(super) fn add_source<S: Send + 'static, P: Ports>(
        &mut self,
        source: S,
        calls: SourceCalls<S, P>,
    ) -> P {
        let mut list = self.next_ports();
        let ports = P::declare(&mut list);
        let (source, info) = calls.erase(source, ports);
        self.push(info, list, Body::Source(source));
        ports
    }

    pub(crate) fn connect_ids(&mut self, from: PortId, to: PortId) -> Result<Connection<'_>> {
        if from.node.graph != self.id || to.node.graph != self.id {
            return Err(Error::wiring(
                "a port belongs to another graph; connect the ports that this graph's `add` returned",
            ));
        }
        let (sent, taken) =
            (self.ports(from.node).outputs[from.index].kind, self.ports(to.node).inputs[to.index].kind);
        let (output, input) = (output_name(&self.entries, from), input_name(&self.entries, to));
        if !taken.admits(&sent) {
            let mismatch = Error::PortMismatch { output, input, found: sent.name(), needed: taken.name() };
            return Err(self.first_error(mismatch));
        }
        if let Some(edge) = self.edges.iter().find(|edge| edge.to == to) {
            let first = output_name(&self.entries, edge.from);
            return Err(Error::wiring(format!(
                "`{input}` is fed by `{first}`, so `{output}` cannot feed it too; an input takes one connection"
            )));
        }
        Ok(Connection(self.edges.push_mut(Edge {
            from,
            to,
            is_latest_only: None,
            join: Join::Exact,
            is_delayed: false,
            is_tap: false,
        })))
    }

    pub(crate) fn ports(&self, node: NodeId) -> &PortList {
        &self.entries[node.index].ports
    }

    /// Gives the node's name in errors and reports.
    pub(crate) fn name(&self, node: NodeId) -> &str {
        &self.entries[node.index].name
    }

    pub(crate) fn info(&self, node: NodeId) -> &NodeInfo {
        &self.entries[node.index].info
    }

    pub(crate) fn set_parameter(&mut self, node: NodeId, name: &str, value: &Value) -> Result<()> {
        let playback = entry_of(&self.entries, node)?.playback;
        let entry = &mut self.entries[node.index];
        // Setting gives the value before, so the second time gives it as the node keeps it.
        let outcome = match &mut self.bodies.get_mut()[node.index] {
            Some(Body::Process(process)) => process.set(name, value).and_then(|_| process.set(name, value)),
            Some(Body::Source(source)) => {
                let before = source.playback();
                let outcome = source.set(name, value).and_then(|_| source.set(name, value));
                entry.playback = Some(source.playback()).filter(|now| *now != before).or(playback);
                outcome
            }
            None => Err(Error::Ended),
        };
        let now = outcome.map_err(|error| error.in_node(&entry.name, None))?;
        entry
            .info
            .parameters
            .iter_mut()
            .filter(|known| known.name() == name)
            .for_each(|known| known.initial = now.clone());
        Ok(())
    }

    /// Gives a node this very name.
    pub(crate) fn rename(&mut self, node: NodeId, name: &str) {
        self.names.entry(name.into()).or_insert(1);
        self.entries[node.index].name = name.into();
    }

    /// Notes the file that the graph was built from.
    pub(crate) fn set_file(&mut self, path: PathBuf) {
        self.settings.file = Some(path);
    }

    /// Keeps outputs off the graph's own file, and off those that its nodes' parameters name.
    pub(crate) fn protect_inputs(&self) -> Inputs {
        let parameters = self.entries.iter().flat_map(|entry| entry.info.parameters());
        Inputs::protect(parameters.flat_map(|known| known.files()).chain(self.settings.file.clone()))
    }

    /// Has writers keep nothing of a run that fails.
    #[cfg(feature = "cli")]
    pub(crate) fn discard_parts(&mut self) {
        self.settings.discards_parts = true;
    }

    /// Says how a source plays, or gives `None` for another node.
    pub(crate) fn playback(&self, source: NodeId) -> Option<Playback> {
        self.entries[source.index].playback
    }

    /// Makes a source play otherwise than it says itself.
    pub(crate) fn set_playback(&mut self, source: NodeId, playback: Playback) {
        self.entries[source.index].playback.iter_mut().for_each(|known| *known = playback);
    }

    pub(crate) fn connection_into(&mut self, to: PortId) -> Option<Connection<'_>> {
        self.edges.iter_mut().find(|edge| edge.to == to).map(Connection)
    }

    /// Whether an output sends at the rate of side outputs, and not at that of any source's frames.
    #[cfg(feature = "window")]
    pub(crate) fn is_side(&self, output: PortId) -> bool {
        let (mut unvisited, mut is_seen) = (vec![output], vec![false; self.entries.len()]);
        while let Some(PortId { node, index }) = unvisited.pop() {
            if self.entries[node.index].playback.is_some() && index == 0 {
                return false;
            }
            if !std::mem::replace(&mut is_seen[node.index], true) {
                let leads = self.edges.iter().filter(|edge| edge.to.node == node && edge.join == Join::Exact);
                unvisited.extend(leads.map(|edge| edge.from));
            }
        }
        true
    }

    fn next_ports(&self) -> PortList {
        PortList::new(NodeId { graph: self.id, index: self.entries.len() })
    }

    fn push(&mut self, info: NodeInfo, ports: PortList, body: Body) {
        if self.entries.len() == MAX_NODES {
            self.defer(Error::wiring(format!("the graph has more than {MAX_NODES} nodes; split it up")));
        }
        let playback = match &body {
            Body::Source(source) => Some(source.playback()),
            Body::Process(_) => None,
        };
        let name = self.unique(info.name());
        self.entries.push(Entry { name, info, ports, playback, switches: Vec::new() });
        self.bodies.get_mut().push(Some(body));
    }

    /// Gives `name` the first time, then `name-2` and so on.
    fn unique(&mut self, name: &str) -> String {
        loop {
            let count = self.names.entry(name.into()).or_default();
            *count += 1;
            if *count == 1 {
                return name.into();
            }
            // The user may have given that name to another.
            let numbered = format!("{name}-{count}");
            if !self.names.contains_key(&numbered) {
                self.names.insert(numbered.clone(), 1);
                return numbered;
            }
        }
    }
}

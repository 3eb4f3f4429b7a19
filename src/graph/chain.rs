//! What can be added to a graph: a node, a chain of nodes, or a subgraph.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

use super::{
    Ends, FilterPorts, Graph, Input, MultiSource, NoPort, NodeId, Output, PortList, Ports, Process, Report,
    SinkPorts, Source, SourcePorts, Stream,
};
use crate::Result;
use crate::frame::{Accepts, Kind};

/// Anything that [`Graph::add`] takes and that can follow [`Node::then`].
///
/// Implement [`Process`], [`Source`] or [`MultiSource`] to get it. A type that adds several nodes
/// implements it directly:
///
/// ```
/// use cineflow::graph::AsGroup;
/// use cineflow::{FilterPorts, Gaussian, Graph, Image, Labels, Node, SimulatedHeart, Threshold};
///
/// struct Segment;
///
/// impl Node<AsGroup> for Segment {
///     type Ports = FilterPorts<Image, Labels>;
///
///     fn add_to(self, graph: &mut Graph) -> Self::Ports {
///         graph.add(Gaussian::new(2.0).then(Threshold::at_least(100.0)))
///     }
/// }
///
/// let masks = SimulatedHeart::new().then(Segment);
/// ```
///
/// `Marker` only keeps the implementations apart; the compiler infers it.
pub trait Node<Marker>: Sized {
    /// The ports that are left to connect.
    type Ports: Ports;

    /// Adds the nodes and returns their ports. [`Graph::add`] calls it. If something fails, hand the
    /// error to [`Graph::defer`].
    fn add_to(self, graph: &mut Graph) -> Self::Ports;

    /// Feeds the first input of `next` from this node's first output. The chain is a node too.
    ///
    /// ```no_run
    /// use cineflow::{Colormap, FileStreamer, FileWriter, Node};
    ///
    /// let frames = FileStreamer::open("heart/US-2D_#.mhd")?;
    /// frames.then(Colormap::named("viridis")?).then(FileWriter::create("out.npy")?).run()?;
    /// # Ok::<(), cineflow::Error>(())
    /// ```
    fn then<M, Next: Node<M>, Via>(self, next: Next) -> Chain<Self, Next, (Marker, M, Via)>
    where
        Self::Ports: Link<Next::Ports, Via>,
    {
        Chain(self, next, PhantomData)
    }
}

/// Marks the [`Node`] that every [`Process`] is.
#[derive(Debug)]
pub struct AsProcess;
/// Marks the [`Node`] that every [`Source`] is.
#[derive(Debug)]
pub struct AsSource;
/// Marks the [`Node`] that every [`MultiSource`] is.
#[derive(Debug)]
pub struct AsMultiSource;
/// Marks a [`Node`] that adds other nodes.
#[derive(Debug)]
pub struct AsGroup;

impl<N: Process> Node<AsProcess> for N {
    type Ports = N::Ports;

    fn add_to(self, graph: &mut Graph) -> N::Ports {
        graph.add_process(self)
    }
}

impl<S: Source> Node<AsSource> for S {
    type Ports = SourcePorts<S::Kind>;

    fn add_to(self, graph: &mut Graph) -> Self::Ports {
        graph.add_source(self, super::node::SourceCalls::of_single())
    }
}

impl<S: MultiSource> Node<AsMultiSource> for S {
    type Ports = S::Ports;

    fn add_to(self, graph: &mut Graph) -> S::Ports {
        graph.add_source(self, super::node::SourceCalls::of_multi())
    }
}

/// Says that a node with these ports can feed one with the ports `Next`. The compiler infers `Via`.
#[diagnostic::on_unimplemented(
    message = "`then` cannot join `{Self}` to `{Next}`",
    note = "use `Graph::connect` for nodes with other ports"
)]
pub trait Link<Next, Via> {
    /// The ports of the chain.
    type Outer: Ports;

    /// Connects the two nodes.
    fn link(self, next: Next, graph: &mut Graph) -> Self::Outer;
}

impl<First, Next, In, K: Kind, A: Accepts<K>, Out> Link<Next, (In, K, A, Out)> for First
where
    First: Ends<In, Output<K>>,
    Next: Ends<Input<A>, Out>,
    (In, Out): OpenEnds,
{
    type Outer = <(In, Out) as OpenEnds>::Ports;

    fn link(self, next: Next, graph: &mut Graph) -> Self::Outer {
        let ((open_input, output), (input, open_output)) = (self.ends(), next.ends());
        if let Err(error) = graph.connect(output, input) {
            graph.defer(error);
        }
        (open_input, open_output).into_ports(self.node())
    }
}

/// Turns the input and the output that a chain leaves open into its ports. It is public in name only.
pub trait OpenEnds {
    type Ports: Ports;

    fn into_ports(self, first: NodeId) -> Self::Ports;
}

impl OpenEnds for (NoPort, NoPort) {
    type Ports = Closed;

    fn into_ports(self, first: NodeId) -> Closed {
        Closed(first)
    }
}

impl<O: Kind> OpenEnds for (NoPort, Output<O>) {
    type Ports = SourcePorts<O>;

    fn into_ports(self, _: NodeId) -> SourcePorts<O> {
        SourcePorts { output: self.1 }
    }
}

impl<I: Kind> OpenEnds for (Input<I>, NoPort) {
    type Ports = SinkPorts<I>;

    fn into_ports(self, _: NodeId) -> SinkPorts<I> {
        SinkPorts { input: self.0 }
    }
}

impl<I: Kind, O: Kind> OpenEnds for (Input<I>, Output<O>) {
    type Ports = FilterPorts<I, O>;

    fn into_ports(self, _: NodeId) -> FilterPorts<I, O> {
        FilterPorts { input: self.0, output: self.1 }
    }
}

/// The ports of a chain that runs from a source to a sink. It has none to connect, but
/// [`Handle::set`](super::Handle::set) takes it.
#[derive(Clone, Copy, Debug)]
pub struct Closed(NodeId);

impl Ports for Closed {
    fn declare(list: &mut PortList) -> Self {
        Self(list.node)
    }

    fn node(&self) -> NodeId {
        self.0
    }
}

/// Nodes in a row, made by [`Node::then`].
#[must_use]
pub struct Chain<First, Next, Markers>(First, Next, PhantomData<Markers>);

impl<First, Next, Markers> fmt::Debug for Chain<First, Next, Markers> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Chain({}, {})", type_name::<First>(), type_name::<Next>())
    }
}

impl<M1, M2, Via, First: Node<M1>, Next: Node<M2>> Node<AsGroup> for Chain<First, Next, (M1, M2, Via)>
where
    First::Ports: Link<Next::Ports, Via>,
{
    type Ports = <First::Ports as Link<Next::Ports, Via>>::Outer;

    fn add_to(self, graph: &mut Graph) -> Self::Ports {
        let (first, next) = (graph.add(self.0), graph.add(self.1));
        first.link(next, graph)
    }
}

impl<First, Next, Markers> Chain<First, Next, Markers> {
    /// Runs a chain from a source to a sink, as [`Graph::run`] does.
    pub fn run(self) -> Result<Report>
    where
        Self: Node<AsGroup, Ports = Closed>,
    {
        let mut graph = Graph::new();
        graph.add(self);
        graph.run()
    }

    /// Starts a chain from a source to a sink, as [`Graph::start`] does.
    pub fn start(self) -> Result<super::Running>
    where
        Self: Node<AsGroup, Ports = Closed>,
    {
        let mut graph = Graph::new();
        graph.add(self);
        graph.start()
    }

    /// Runs a chain that starts at a source and yields its frames, as [`Graph::stream`] does.
    pub fn stream<K: Kind>(self) -> Result<Stream<K>>
    where
        Self: Node<AsGroup, Ports = SourcePorts<K>>,
    {
        let mut graph = Graph::new();
        let ports = graph.add(self);
        graph.stream(ports.output)
    }
}

/// Several nodes that are added, and connected to, as one.
///
/// The closure adds and wires them, and returns the ports to show. To feed one input to several
/// inner nodes, start with a [`Relay`](crate::Relay).
///
/// ```
/// use cineflow::{FilterPorts, Gaussian, Graph, Subgraph, Threshold};
///
/// let segment = Subgraph::new(|graph: &mut Graph| {
///     let (blur, mask) = (graph.add(Gaussian::new(2.0)), graph.add(Threshold::at_least(100.0)));
///     graph.connect(blur.output, mask.input)?;
///     Ok(FilterPorts { input: blur.input, output: mask.output })
/// });
/// let ports = Graph::new().add(segment);
/// ```
pub struct Subgraph<Build>(Build);

impl<Build> fmt::Debug for Subgraph<Build> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subgraph").finish_non_exhaustive()
    }
}

impl<P: Ports, Build: FnOnce(&mut Graph) -> Result<P>> Subgraph<Build> {
    /// Keeps `build` until the subgraph is added. An error from it is returned when the graph is checked or run.
    pub fn new(build: Build) -> Self {
        Self(build)
    }
}

/// Stands in for a subgraph that failed to build, so that wiring can go on until the check.
struct Unbuilt<P>(PhantomData<P>);

impl<P: Ports> Process for Unbuilt<P> {
    type Ports = P;
}

impl<P: Ports, Build: FnOnce(&mut Graph) -> Result<P>> Node<AsGroup> for Subgraph<Build> {
    type Ports = P;

    fn add_to(self, graph: &mut Graph) -> P {
        (self.0)(graph).unwrap_or_else(|error| {
            graph.defer(error);
            graph.add(Unbuilt(PhantomData))
        })
    }
}

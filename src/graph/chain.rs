//! What can be added to a graph: a node, a chain of nodes, or a subgraph.

use std::marker::PhantomData;

use super::{
    FilterPorts, Graph, Input, Output, PortList, Ports, Process, Report, SinkPorts, Source, SourcePorts,
    Stream,
};
use crate::Result;
use crate::frame::{Accepts, Kind};

/// Anything that [`Graph::add`] takes. Implement [`Process`] or [`Source`] to get it.
///
/// `Marker` only keeps the implementations apart; the compiler infers it.
pub trait Node<Marker>: Sized {
    /// The ports that are left to connect.
    type Ports: Ports;

    #[doc(hidden)]
    fn add_to(self, graph: &mut Graph) -> Self::Ports;

    /// Feeds `next` from this node. The chain is a node too.
    ///
    /// ```no_run
    /// use cineflow::{Colormap, FileStreamer, FileWriter, Node};
    ///
    /// let frames = FileStreamer::open("heart/US-2D_#.mhd")?;
    /// frames.then(Colormap::named("viridis")?).then(FileWriter::create("out.npy")?).run()?;
    /// # Ok::<(), cineflow::Error>(())
    /// ```
    fn then<M, Next: Node<M>>(self, next: Next) -> Chain<Self, Next, (Marker, M)>
    where
        Self::Ports: Link<Next::Ports>,
    {
        Chain(self, next, PhantomData)
    }
}

/// Markers and the rules of chaining. Public in name only.
pub struct AsProcess;
pub struct AsSource;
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
        graph.add_source(self)
    }
}

#[diagnostic::on_unimplemented(
    message = "`then` cannot join `{Self}` to `{Next}`",
    note = "use `Graph::connect` for nodes with other ports"
)]
pub trait Link<Next> {
    type Outer: Ports;

    fn link(self, next: Next, graph: &mut Graph) -> Self::Outer;
}

/// The ports of a chain that runs from a source to a sink: none.
#[derive(Clone, Copy)]
pub struct Closed(super::NodeId);

impl Ports for Closed {
    fn declare(list: &mut PortList) -> Self {
        Self(list.node)
    }

    fn node(&self) -> super::NodeId {
        self.0
    }
}

fn join<K: Kind, A: Accepts<K>>(graph: &mut Graph, output: Output<K>, input: Input<A>) {
    if let Err(error) = graph.connect(output, input) {
        graph.defer(error);
    }
}

macro_rules! link {
    ([$($free:ident)*] $first:ty, $next:ty => $outer:ty, |$a:ident, $b:ident| $make:expr) => {
        impl<K: Kind, A: Accepts<K>, $($free: Kind),*> Link<$next> for $first {
            type Outer = $outer;

            fn link(self, $b: $next, graph: &mut Graph) -> $outer {
                let $a = self;
                join(graph, $a.output, $b.input);
                $make
            }
        }
    };
}

link!([O] SourcePorts<K>, FilterPorts<A, O> => SourcePorts<O>, |a, b| SourcePorts { output: b.output });
link!([] SourcePorts<K>, SinkPorts<A> => Closed, |a, b| Closed(a.node()));
link!([I O] FilterPorts<I, K>, FilterPorts<A, O> => FilterPorts<I, O>, |a, b| FilterPorts { input: a.input, output: b.output });
link!([I] FilterPorts<I, K>, SinkPorts<A> => SinkPorts<I>, |a, b| SinkPorts { input: a.input });

/// Nodes in a row, made by [`Node::then`].
#[must_use]
pub struct Chain<First, Next, Markers>(First, Next, PhantomData<Markers>);

impl<M1, M2, First: Node<M1>, Next: Node<M2>> Node<AsGroup> for Chain<First, Next, (M1, M2)>
where
    First::Ports: Link<Next::Ports>,
{
    type Ports = <First::Ports as Link<Next::Ports>>::Outer;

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

impl<P: Ports, Build: FnOnce(&mut Graph) -> Result<P>> Subgraph<Build> {
    /// An error from `build` is returned when the graph is checked or run.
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

//! Typed handles to a node's inputs and outputs.

use std::fmt;
use std::marker::PhantomData;

use crate::frame::{Kind, KindId};

/// One node of one graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId {
    pub(crate) graph: u64,
    pub(crate) index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PortId {
    pub node: NodeId,
    /// Inputs and outputs are counted apart.
    pub index: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct PortInfo {
    pub name: &'static str,
    /// A second name, which the node's settings gave it.
    pub alias: Option<&'static str>,
    pub kind: KindId,
    pub is_optional: bool,
}

/// Collects a node's ports as [`Ports::declare`] names them, and those that [`Process::adapt`](super::Process::adapt) adds.
#[derive(Clone, Debug)]
pub struct PortList {
    pub(crate) node: NodeId,
    pub(crate) inputs: Vec<PortInfo>,
    pub(crate) outputs: Vec<PortInfo>,
    /// The names of the node's parameters, which no added input may have.
    pub(super) parameters: Vec<String>,
}

impl PortList {
    pub(crate) fn new(node: NodeId) -> Self {
        Self { node, inputs: Vec::new(), outputs: Vec::new(), parameters: Vec::new() }
    }
}

/// An [`Input`], [`OptionalInput`] or [`Output`].
pub trait Port: Copy {
    /// Adds this port to a node.
    fn declare(name: &'static str, list: &mut PortList) -> Self;

    /// The node that has this port.
    fn node(&self) -> NodeId;
}

macro_rules! port_type {
    ($(#[$doc:meta])* $name:ident in $side:ident, optional: $optional:literal) => {
        $(#[$doc])*
        pub struct $name<K>(pub(crate) PortId, PhantomData<fn() -> K>);

        impl<K: Kind> Port for $name<K> {
            fn declare(name: &'static str, list: &mut PortList) -> Self {
                let id = PortId { node: list.node, index: list.$side.len() };
                list.$side.push(PortInfo { name, alias: None, kind: KindId::of::<K>(), is_optional: $optional });
                Self(id, PhantomData)
            }

            fn node(&self) -> NodeId {
                self.0.node
            }
        }

        impl<K> $name<K> {
            #[allow(dead_code, reason = "only graphs that are wired by name need it")]
            pub(crate) fn of(id: PortId) -> Self {
                Self(id, PhantomData)
            }

            /// Gives the same port under another kind, for a node that works on one kind of image as
            /// if it were another.
            ///
            /// The graph still checks connections against the kind that the node declared. Reading
            /// a frame as a kind that it cannot be is an error.
            pub fn cast<Other>(self) -> $name<Other> {
                $name(self.0, PhantomData)
            }
        }

        impl<K> Clone for $name<K> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<K> Copy for $name<K> {}

        impl<K> fmt::Debug for $name<K> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

port_type! {
    /// Where frames of kind `K` enter a node. The node runs only for frames that have it.
    Input in inputs, optional: false
}
port_type! {
    /// An input that may be left unconnected, or lack a frame.
    OptionalInput in inputs, optional: true
}
port_type! {
    /// Where frames of kind `K` leave a node. It may feed any number of inputs.
    Output in outputs, optional: false
}

impl<K> From<OptionalInput<K>> for Input<K> {
    fn from(optional: OptionalInput<K>) -> Self {
        Self(optional.0, PhantomData)
    }
}

/// A struct of ports, which [`Graph::add`](crate::Graph::add) returns. Make one with [`ports!`](crate::ports).
pub trait Ports: Copy + Send + 'static {
    /// Declares each port.
    fn declare(list: &mut PortList) -> Self;

    /// The node that has these ports. For a chain or a subgraph, it is the node of the first port.
    fn node(&self) -> NodeId;

    /// The node of each port. They differ only for a chain or a subgraph.
    fn nodes(&self) -> Vec<NodeId> {
        vec![self.node()]
    }
}

/// Gives the first input and the first output of a struct of ports, by which nodes chain.
///
/// [`ports!`](crate::ports) implements it. `In` is an [`Input`] and `Out` is an [`Output`], or else [`NoPort`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` lacks the input or output that is needed here",
    note = "`then` joins one node's first output to the next node's first input; `Graph::connect` joins any ports"
)]
pub trait Ends<In, Out>: Ports {
    /// The first input and the first output.
    fn ends(&self) -> (In, Out);
}

/// Stands for the input that a source lacks, or the output that a sink lacks.
#[derive(Clone, Copy, Debug)]
pub struct NoPort;

/// Lets [`ports!`](crate::ports) find a struct's first input and output: each port gives itself if it
/// is on that side, and else what the later ports gave.
#[doc(hidden)]
pub trait Sided: Port {
    type InputOr<Later>;
    type OutputOr<Later>;

    fn or<In, Out>(self, later: (In, Out)) -> (Self::InputOr<In>, Self::OutputOr<Out>);
}

macro_rules! input_side {
    ($($name:ident),*) => {$(
        impl<K: Kind> Sided for $name<K> {
            type InputOr<Later> = Input<K>;
            type OutputOr<Later> = Later;

            fn or<In, Out>(self, (_, output): (In, Out)) -> (Input<K>, Out) {
                (self.into(), output)
            }
        }
    )*};
}

input_side!(Input, OptionalInput);

impl<K: Kind> Sided for Output<K> {
    type InputOr<Later> = Later;
    type OutputOr<Later> = Self;

    fn or<In, Out>(self, (input, _): (In, Out)) -> (In, Self) {
        (input, self)
    }
}

/// Defines a struct of ports, for a node that [`FilterPorts`] or [`SinkPorts`] does not fit.
///
/// The node chains by its first input and its first output.
///
/// ```
/// use cineflow::{Image, Input, Labels, OptionalInput, Output};
///
/// cineflow::ports! {
///     pub struct OverlayPorts {
///         image: Input<Image>,
///         mask: OptionalInput<Labels>,
///         output: Output<Image>,
///     }
/// }
/// ```
#[macro_export]
macro_rules! ports {
    (@first $side:ident) => { $crate::graph::NoPort };
    (@first $side:ident $type:ty $(, $later:ty)*) => {
        <$type as $crate::graph::Sided>::$side<$crate::ports!(@first $side $($later),*)>
    };
    (@ends) => { ($crate::graph::NoPort, $crate::graph::NoPort) };
    (@ends $port:expr $(, $later:expr)*) => { $crate::graph::Sided::or($port, $crate::ports!(@ends $($later),*)) };
    (
        $(#[$meta:meta])* $vis:vis struct $name:ident $(<$($kind:ident $(= $default:ty)?),+>)? {
            $(#[$first_meta:meta])* $first:ident: $first_type:ty
            $(, $(#[$field_meta:meta])* $field:ident: $type:ty)* $(,)?
        }
    ) => {
        $(#[$meta])*
        $vis struct $name $(<$($kind $(= $default)?),+>)? {
            $(#[$first_meta])* pub $first: $first_type,
            $($(#[$field_meta])* pub $field: $type,)*
        }

        impl $(<$($kind),+>)? Clone for $name $(<$($kind),+>)? {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl $(<$($kind),+>)? Copy for $name $(<$($kind),+>)? {}

        impl $(<$($kind),+>)? ::std::fmt::Debug for $name $(<$($kind),+>)? {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.debug_struct(stringify!($name))
                    .field(stringify!($first), &self.$first)
                    $(.field(stringify!($field), &self.$field))*
                    .finish()
            }
        }

        impl $(<$($kind: $crate::Kind),+>)? $crate::graph::Ends<
            $crate::ports!(@first InputOr $first_type $(, $type)*),
            $crate::ports!(@first OutputOr $first_type $(, $type)*),
        > for $name $(<$($kind),+>)? {
            fn ends(&self) -> (
                $crate::ports!(@first InputOr $first_type $(, $type)*),
                $crate::ports!(@first OutputOr $first_type $(, $type)*),
            ) {
                $crate::ports!(@ends self.$first $(, self.$field)*)
            }
        }

        impl $(<$($kind: $crate::Kind),+>)? $crate::graph::Ports for $name $(<$($kind),+>)? {
            fn declare(list: &mut $crate::graph::PortList) -> Self {
                Self {
                    $first: $crate::graph::Port::declare(stringify!($first), list),
                    $($field: $crate::graph::Port::declare(stringify!($field), list),)*
                }
            }

            fn node(&self) -> $crate::graph::NodeId {
                $crate::graph::Port::node(&self.$first)
            }

            fn nodes(&self) -> ::std::vec::Vec<$crate::graph::NodeId> {
                ::std::vec![$crate::graph::Port::node(&self.$first) $(, $crate::graph::Port::node(&self.$field))*]
            }
        }
    };
}

ports! {
    /// The ports of a source.
    pub struct SourcePorts<K> {
        /// The frames that it reads.
        output: Output<K>,
    }
}

ports! {
    /// The ports of a node with one input and one output.
    pub struct FilterPorts<I, O = I> {
        /// The frames that it takes.
        input: Input<I>,
        /// The frames that it makes.
        output: Output<O>,
    }
}

ports! {
    /// The ports of a sink.
    pub struct SinkPorts<K> {
        /// The frames that it takes.
        input: Input<K>,
    }
}

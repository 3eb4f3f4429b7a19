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
    pub kind: KindId,
    pub is_optional: bool,
}

/// Collects a node's ports as [`Ports::declare`] names them.
#[derive(Clone, Debug)]
pub struct PortList {
    pub(crate) node: NodeId,
    pub(crate) inputs: Vec<PortInfo>,
    pub(crate) outputs: Vec<PortInfo>,
}

impl PortList {
    pub(crate) fn new(node: NodeId) -> Self {
        Self { node, inputs: Vec::new(), outputs: Vec::new() }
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
                list.$side.push(PortInfo { name, kind: KindId::of::<K>(), is_optional: $optional });
                Self(id, PhantomData)
            }

            fn node(&self) -> NodeId {
                self.0.node
            }
        }

        impl<K> $name<K> {
            #[allow(dead_code, reason = "only the bindings need it")]
            pub(crate) fn of(id: PortId) -> Self {
                Self(id, PhantomData)
            }

            /// The same port, for a node that works on it as another kind of image.
            #[allow(dead_code, reason = "optional inputs do not need it")]
            pub(crate) fn cast<Other>(self) -> $name<Other> {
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

    /// The node that has these ports.
    fn node(&self) -> NodeId;
}

/// Defines a struct of ports, for a node that [`FilterPorts`] or [`SinkPorts`] does not fit.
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

        impl $(<$($kind: $crate::Kind),+>)? $crate::Ports for $name $(<$($kind),+>)? {
            fn declare(list: &mut $crate::PortList) -> Self {
                Self {
                    $first: $crate::Port::declare(stringify!($first), list),
                    $($field: $crate::Port::declare(stringify!($field), list),)*
                }
            }

            fn node(&self) -> $crate::NodeId {
                $crate::Port::node(&self.$first)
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

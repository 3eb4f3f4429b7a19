//! A node that passes frames on.

use std::marker::PhantomData;

use crate::Result;
use crate::frame::Kind;
use crate::graph::{Context, FilterPorts, Plan, Process};

/// Passes frames on untouched. It lets one input of a subgraph feed several nodes.
pub struct Relay<K>(PhantomData<fn() -> K>);

impl<K> Default for Relay<K> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<K: Kind> Process for Relay<K> {
    type Ports = FilterPorts<K>;

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        // Kinds that are not images have no spec to pass on.
        plan.spec(ports.input).map_or(Ok(()), |spec| plan.declare(ports.output, spec))
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        context.send(ports.output, context.input(ports.input)?.into_data())
    }
}

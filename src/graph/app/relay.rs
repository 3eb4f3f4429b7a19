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
        // Kinds that are not images have no spec, and go through `process`.
        let Ok(image) = plan.image(ports.input) else { return Ok(()) };
        plan.send(ports.output, image)
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        context.send(ports.output, context.input(ports.input)?.into_data())
    }
}

impl<K> std::fmt::Debug for Relay<K> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Relay")
    }
}

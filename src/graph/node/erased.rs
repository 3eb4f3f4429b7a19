//! Nodes without their types, as the scheduler holds them. A panic in one becomes an error.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::parameter::Parameters;
use super::{Context, NodeInfo, Plan, PortList, Ports, Process};
use crate::{Error, Result, Value};

pub(crate) trait AnyProcess: Send {
    /// Sets a parameter and returns its old value.
    fn set(&mut self, name: &str, value: &Value) -> Result<Value>;
    /// Checks the values that constructors stored against their ranges.
    fn check_parameters(&mut self) -> Result<()>;
    /// Fills an empty `list` with the ports that the settings call for, and describes the node anew.
    fn adapt(&mut self, list: &mut PortList) -> (NodeInfo, Result<()>);
    fn plan(&mut self, plan: &mut Plan) -> Result<()>;
    fn process(&mut self, context: &mut Context) -> Result<()>;
    fn sum_up(&mut self, context: &mut Context) -> Result<()>;
    fn reset(&mut self) -> Result<()>;
    fn history(&self) -> u64;
    fn finish(&mut self, has_failed: bool) -> Result<()>;
    fn helpers(&self) -> Vec<Box<dyn AnyProcess>>;
}

pub(crate) fn caught<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    // A node that panicked is only ever finished afterwards, so its broken state goes no further.
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| panic.downcast_ref::<&str>().copied());
        Err(Error::Panic { message: message.unwrap_or("no message").into() })
    })
}

pub(crate) struct Described<N: Process> {
    node: N,
    ports: N::Ports,
    parameters: Parameters<N>,
}

impl<N: Process> Described<N> {
    pub fn new(mut node: N, ports: N::Ports) -> (Self, NodeInfo) {
        let (parameters, info) = node.describe().split(&mut node);
        (Self { node, ports, parameters }, info)
    }
}

impl<N: Process> AnyProcess for Described<N> {
    fn set(&mut self, name: &str, value: &Value) -> Result<Value> {
        self.parameters.set(&mut self.node, name, value)
    }

    fn check_parameters(&mut self) -> Result<()> {
        self.parameters.check(&mut self.node)
    }

    fn adapt(&mut self, list: &mut PortList) -> (NodeInfo, Result<()>) {
        self.ports = N::Ports::declare(list);
        list.parameters = self.parameters.0.iter().map(|parameter| parameter.info.name().into()).collect();
        let outcome = caught(|| self.node.adapt(list, self.ports));
        let (parameters, info) = self.node.describe().split(&mut self.node);
        self.parameters = parameters;
        (info, outcome)
    }

    fn plan(&mut self, plan: &mut Plan) -> Result<()> {
        crate::array::while_planning(|| caught(|| self.node.plan(plan, self.ports)))
    }

    fn process(&mut self, context: &mut Context) -> Result<()> {
        caught(|| self.node.process(context, self.ports))
    }

    fn sum_up(&mut self, context: &mut Context) -> Result<()> {
        caught(|| self.node.sum_up(context, self.ports))
    }

    fn reset(&mut self) -> Result<()> {
        caught(|| {
            self.node.reset();
            Ok(())
        })
    }

    fn history(&self) -> u64 {
        self.node.history()
    }

    fn finish(&mut self, has_failed: bool) -> Result<()> {
        caught(|| self.node.finish(has_failed))
    }

    fn helpers(&self) -> Vec<Box<dyn AnyProcess>> {
        self.node.helpers().into_iter().map(|helper| Box::new(Self::new(helper, self.ports).0) as _).collect()
    }
}

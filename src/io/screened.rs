//! Keeps patients' metadata from a sink that knows nothing of privacy.

use super::OutputOptions;
use super::privacy::Privacy;
use crate::Result;
use crate::graph::{Context, Description, Plan, PortList, Process};

/// A sink whose frames have only the metadata and free text that the user lets out.
pub(crate) struct Screened<N> {
    sink: N,
    /// What notices call the output.
    output: String,
    privacy: Privacy,
}

impl<N> Screened<N> {
    pub fn new(sink: N, output: impl ToString, options: &OutputOptions) -> Self {
        Self { sink, output: output.to_string(), privacy: Privacy::of(options) }
    }
}

impl<N: Process> Process for Screened<N> {
    type Ports = N::Ports;

    fn describe(&self) -> Description<Self> {
        self.sink.describe().nested(|screened| &mut screened.sink)
    }

    fn adapt(&mut self, list: &mut PortList, ports: Self::Ports) -> Result<()> {
        self.sink.adapt(list, ports)
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        self.sink.plan(plan, ports)
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        self.privacy.screen(context, &self.output);
        self.sink.process(context, ports)
    }

    fn sum_up(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        self.sink.sum_up(context, ports)
    }

    fn reset(&mut self) {
        self.sink.reset();
    }

    fn history(&self) -> u64 {
        self.sink.history()
    }

    fn finish(&mut self, has_failed: bool) -> Result<()> {
        self.sink.finish(has_failed)
    }
}

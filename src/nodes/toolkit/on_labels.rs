use crate::{Description, FilterPorts, Image, Labels, Plan, Process, Result};

/// A node for images, working on labels. Its `labels` method makes one.
///
/// It never makes a label that the input lacks: where the node would interpolate, it takes the
/// nearest pixel.
#[derive(Debug)]
pub struct OnLabels<N> {
    node: N,
}

impl<N: Process<Ports = FilterPorts<Image>>> OnLabels<N> {
    /// Wraps a node. Its plan can ask [`Plan::carries`] whether it has labels.
    pub fn new(node: N) -> Self {
        Self { node }
    }
}

/// Gives a node its `labels` method.
macro_rules! also_for_labels {
    ($name:ident) => {
        impl $name {
            /// The same node, for labels.
            pub fn labels(self) -> $crate::nodes::OnLabels<Self> {
                $crate::nodes::OnLabels::new(self)
            }
        }
    };
}

pub(in crate::nodes) use also_for_labels;

fn as_images(ports: FilterPorts<Labels>) -> FilterPorts<Image> {
    FilterPorts { input: ports.input.cast(), output: ports.output.cast() }
}

impl<N: Process<Ports = FilterPorts<Image>>> Process for OnLabels<N> {
    type Ports = FilterPorts<Labels>;

    fn describe(&self) -> Description<Self> {
        self.node.describe().nested(|outer: &mut Self| &mut outer.node)
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        self.node.plan(plan, as_images(ports))
    }

    fn process(&mut self, context: &mut crate::Context, ports: Self::Ports) -> Result<()> {
        self.node.process(context, as_images(ports))
    }

    fn sum_up(&mut self, context: &mut crate::Context, ports: Self::Ports) -> Result<()> {
        self.node.sum_up(context, as_images(ports))
    }

    fn reset(&mut self) {
        self.node.reset();
    }

    fn history(&self) -> u64 {
        self.node.history()
    }

    fn finish(&mut self, has_failed: bool) -> Result<()> {
        self.node.finish(has_failed)
    }
}

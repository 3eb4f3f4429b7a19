//! An ONNX file, as graphs of operators and weights.

mod external;
mod messages;
mod order;
mod reader;
mod weights;

use std::collections::HashMap;

pub(super) use reader::{Contents, read};
pub(super) use weights::{Weights, dtype_of};

use super::TensorInfo;

/// Operators in an order in which each comes after those that feed it, with the weights that they use.
#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub weights: HashMap<String, Weights>,
    pub inputs: Vec<TensorInfo>,
    pub outputs: Vec<TensorInfo>,
}

/// One use of an operator. An input or output that is left out has an empty name.
pub(super) struct Node {
    pub name: String,
    /// An operator that is not ONNX's own starts with its domain, as in `com.microsoft.Gelu`.
    pub operator: String,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub attributes: Vec<(String, Attribute)>,
}

pub(super) enum Attribute {
    Float(f32),
    Integer(i64),
    Text(String),
    Floats(Vec<f32>),
    Integers(Vec<i64>),
    Tensor(Weights),
    Graph(Graph),
    /// Our engine has no operator that takes it.
    Other,
}

impl Node {
    /// The graphs in its attributes.
    pub fn graphs(&self) -> impl Iterator<Item = &Graph> {
        self.attributes.iter().filter_map(|(_, value)| match value {
            Attribute::Graph(graph) => Some(graph),
            _ => None,
        })
    }
}

impl Graph {
    /// Its nodes, and those of the graphs in their attributes.
    pub fn all_nodes(&self) -> Vec<&Node> {
        self.nodes.iter().chain(self.nodes.iter().flat_map(Node::graphs).flat_map(Self::all_nodes)).collect()
    }
}

/// A name from a file as a message shows it: short, and without characters that a terminal would act on.
pub(super) fn shown(name: &str) -> String {
    const MAX_CHARACTERS: usize = 120;
    printable(&name.chars().take(MAX_CHARACTERS).collect::<String>())
}

pub(super) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

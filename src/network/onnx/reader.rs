//! Decodes a model and checks it.
//!
//! It visits every tensor, also where our engine would not, because ONNX Runtime opens the files that they name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use prost::Message;
use prost::bytes::Bytes;

use super::external::Span;
use super::messages::*;
use super::{Attribute, Graph, Node, Weights, dtype_of, order, shown};
use crate::network::TensorInfo;

/// The most nodes, attributes, tensors and other messages in one model.
const MAX_MESSAGES: usize = 1 << 20;
/// The deepest that graphs lie within the attributes of other graphs' nodes.
const MAX_NESTING: usize = 16;
const MAX_WEIGHT_BYTES: u64 = 8 << 30;
const MAX_AXES: usize = 32;

/// All that a model's file says.
pub(in crate::network) struct Contents {
    pub graph: Graph,
    /// The version of ONNX's own operators.
    pub opset: i64,
    pub weight_bytes: u64,
    pub external_files: Vec<PathBuf>,
}

/// Says what is wrong with the model, and the mend.
type Outcome<T> = Result<T, String>;

struct Reader<'a> {
    path: Option<&'a Path>,
    messages: usize,
    nesting: usize,
    weight_bytes: u64,
    external_files: BTreeSet<PathBuf>,
}

fn damaged(sign: impl std::fmt::Display) -> String {
    format!("it is damaged, or no ONNX model ({sign}); export it to ONNX again")
}

/// `path` is the file that the bytes came from, if there is one.
pub(in crate::network) fn read(bytes: Bytes, path: Option<&Path>) -> Outcome<Contents> {
    let mut reader =
        Reader { path, messages: 0, nesting: 0, weight_bytes: 0, external_files: BTreeSet::new() };
    let model: ModelMessage = reader.decode(bytes)?;
    let graph = reader.graph(model.graph.ok_or_else(|| damaged("it has no graph"))?)?;
    for function in reader.decode_all::<FunctionMessage>(model.functions)? {
        function.nodes.into_iter().try_for_each(|node| reader.node(node).map(drop))?;
        function.default_attributes.into_iter().try_for_each(|value| reader.attribute(value).map(drop))?;
    }
    let sets = reader.decode_all::<OperatorSetMessage>(model.operator_sets)?;
    if sets.is_empty() || graph.outputs.is_empty() {
        return Err(damaged("it has no outputs, or no version of its operators"));
    }
    let opset = sets.iter().find(|set| is_standard(&set.domain)).map_or(0, |set| set.version);
    let Reader { weight_bytes, external_files, .. } = reader;
    Ok(Contents { graph, opset, weight_bytes, external_files: external_files.into_iter().collect() })
}

fn is_standard(domain: &str) -> bool {
    ["", "ai.onnx"].contains(&domain)
}

impl Reader<'_> {
    fn decode<M: Message + Default>(&mut self, bytes: Bytes) -> Outcome<M> {
        self.messages += 1;
        if self.messages > MAX_MESSAGES {
            return Err(format!(
                "it has over {MAX_MESSAGES} nodes, attributes and tensors; use a smaller model"
            ));
        }
        M::decode(bytes).map_err(|_| damaged("its bytes do not decode"))
    }

    fn decode_all<M: Message + Default>(&mut self, all: Vec<Bytes>) -> Outcome<Vec<M>> {
        all.into_iter().map(|bytes| self.decode(bytes)).collect()
    }

    fn graph(&mut self, bytes: Bytes) -> Outcome<Graph> {
        if self.nesting > MAX_NESTING {
            return Err(format!(
                "its graphs lie over {MAX_NESTING} deep within each other; use a simpler model"
            ));
        }
        self.nesting += 1;
        let (message, mut graph) = (self.decode::<GraphMessage>(bytes)?, Graph::default());
        for bytes in message.initializers {
            let (name, weights) = self.tensor(bytes)?;
            graph.weights.insert(name, weights);
        }
        message.sparse_initializers.into_iter().try_for_each(|bytes| self.check_sparse(bytes))?;
        graph.nodes =
            order::sorted(message.nodes.into_iter().map(|bytes| self.node(bytes)).collect::<Outcome<_>>()?);
        graph.inputs = self.ends(message.inputs)?;
        // Older exporters list the weights among the inputs too.
        graph.inputs.retain(|input| !graph.weights.contains_key(&input.name));
        graph.outputs = self.ends(message.outputs)?;
        self.nesting -= 1;
        Ok(graph)
    }

    fn ends(&mut self, all: Vec<Bytes>) -> Outcome<Vec<TensorInfo>> {
        let info = |ValueMessage { name, kind }| {
            let tensor = kind.and_then(|kind| kind.tensor);
            let dtype = tensor.as_ref().and_then(|tensor| dtype_of(tensor.element.into()).ok());
            let axes = tensor.and_then(|tensor| tensor.shape).map(|shape| shape.axes);
            if axes.as_ref().is_some_and(|axes| axes.len() > MAX_AXES) {
                return Err(damaged(format!("`{}` has over {MAX_AXES} axes", shown(&name))));
            }
            // Some exporters write −1 or 0 for a length that is left open.
            let length = |axis: &AxisMessage| axis.length?.try_into().ok().filter(|length| *length > 0);
            Ok(TensorInfo { name, dtype, shape: axes.map(|axes| axes.iter().map(length).collect()) })
        };
        self.decode_all(all)?.into_iter().map(info).collect()
    }

    fn node(&mut self, bytes: Bytes) -> Outcome<Node> {
        let NodeMessage { inputs, outputs, name, operator, attributes, domain } = self.decode(bytes)?;
        let attributes = attributes.into_iter().map(|bytes| self.attribute(bytes)).collect::<Outcome<_>>()?;
        let operator = shown(&if is_standard(&domain) { operator } else { format!("{domain}.{operator}") });
        Ok(Node { name, operator, inputs, outputs, attributes })
    }

    fn attribute(&mut self, bytes: Bytes) -> Outcome<(String, Attribute)> {
        let message: AttributeMessage = self.decode(bytes)?;
        message.tensors.into_iter().try_for_each(|bytes| self.tensor(bytes).map(drop))?;
        message.graphs.into_iter().try_for_each(|bytes| self.graph(bytes).map(drop))?;
        let mut sparse = message.sparse_tensor.into_iter().chain(message.sparse_tensors);
        sparse.try_for_each(|bytes| self.check_sparse(bytes))?;
        let tensor = message.tensor.map(|bytes| self.tensor(bytes)).transpose()?;
        let graph = message.graph.map(|bytes| self.graph(bytes)).transpose()?;
        // The numbers are those of `AttributeType`.
        let value = match (message.kind, tensor, graph) {
            (1, ..) => Attribute::Float(message.float),
            (2, ..) => Attribute::Integer(message.integer),
            (3, ..) => Attribute::Text(String::from_utf8_lossy(&message.text).into_owned()),
            (4, Some((_, weights)), _) => Attribute::Tensor(weights),
            (5, _, Some(graph)) => Attribute::Graph(graph),
            (6, ..) => Attribute::Floats(message.floats),
            (7, ..) => Attribute::Integers(message.integers),
            _ => Attribute::Other,
        };
        Ok((message.name, value))
    }

    fn check_sparse(&mut self, bytes: Bytes) -> Outcome<()> {
        let SparseTensorMessage { values, indices } = self.decode(bytes)?;
        values.into_iter().chain(indices).try_for_each(|bytes| self.tensor(bytes).map(drop))
    }

    fn tensor(&mut self, bytes: Bytes) -> Outcome<(String, Weights)> {
        let mut message: TensorMessage = self.decode(bytes)?;
        let name = std::mem::take(&mut message.name);
        let blamed = |problem: &str| format!("the tensor `{}` {problem}", shown(&name));
        let entries = self.decode_all(std::mem::take(&mut message.external))?;
        let span = (message.location == 1).then(|| Span::find(self.path, &entries));
        let span = span.transpose().map_err(|problem| blamed(&problem))?;
        self.external_files.extend(span.as_ref().map(|span| span.file.clone()));
        if message.shape.len() > MAX_AXES {
            return Err(damaged(blamed(&format!("has over {MAX_AXES} axes"))));
        }
        let weights = Weights::new(message, span).map_err(|problem| damaged(blamed(&problem)))?;
        self.weight_bytes = self.weight_bytes.saturating_add(weights.bytes());
        if self.weight_bytes > MAX_WEIGHT_BYTES {
            return Err(format!("its weights take over {} GiB; use a smaller model", MAX_WEIGHT_BYTES >> 30));
        }
        Ok((name, weights))
    }
}

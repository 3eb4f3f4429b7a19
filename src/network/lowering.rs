//! The engine `gpu`: turns a model's graph into kernels, for inputs of known shapes.
//!
//! Every tensor is an [`Array`]. One that depends on an input is traced, and its work becomes steps of a routine.
//! Any other is computed now, so shape arithmetic and the packing of weights cost the frames nothing.
//! Tensors of `f16` are held as `f32`.

use std::collections::HashMap;

use super::Model;
use super::kernels::Convolution;
use super::onnx::{Graph, Node, Weights, shown};
use super::operators::{self, Lowered, Operation};
use crate::array::routine::{Outline, Routine, Tracer};
use crate::{Array, DType, Error, Result};

/// These once had other defaults or ways to broadcast, which no attribute would give away.
const CHANGED_BY_OPSET_7: [&str; 6] = ["BatchNormalization", "Concat", "Dropout", "PRelu", "Selu", "Tile"];
/// A longer chain of work becomes steps, as an expression may be only so deep.
const MAX_DEPTH: usize = 64;

enum Tensor<'a> {
    /// Weights are read when they are first used.
    Unread(&'a Weights),
    Array(Array),
    /// It stays open to what can be folded into it.
    Convolved(Box<Convolution>),
}

struct Lowering<'a> {
    opset: i64,
    tracer: Tracer,
    tensors: HashMap<&'a str, Tensor<'a>>,
    /// How many nodes and outputs have yet to take each tensor.
    uses_left: HashMap<&'a str, usize>,
}

pub(super) fn lower(model: &Model, inputs: &[Outline]) -> Result<Routine> {
    let (graph, lacking) = (model.graph(), model.unsupported_operators());
    if !lacking.is_empty() {
        let listed = Vec::from_iter(lacking.iter().take(8).map(|name| format!("`{name}`"))).join(", ");
        let plural = if lacking.len() > 1 { "s" } else { "" };
        return Err(Error::invalid(format!("it has the operator{plural} {listed}, which our engine lacks")));
    }
    if model.opset() < 7 && model.operators().iter().any(|name| CHANGED_BY_OPSET_7.contains(name)) {
        return Err(Error::invalid(format!("its opset, {}, is older than 7", model.opset())));
    }
    let (tracer, arrays) = Tracer::new(inputs)?;
    let mut lowering =
        Lowering { opset: model.opset(), tracer, tensors: HashMap::new(), uses_left: HashMap::new() };
    lowering.count_uses(graph);
    for (info, array) in graph.inputs.iter().zip(arrays) {
        lowering.tensors.insert(info.name(), Tensor::Array(operators::widened(array)?));
    }
    let results = lowering.graph(graph)?;
    let declared = |(result, info): (Array, &super::TensorInfo)| match info.dtype() {
        Some(DType::F16) => result.astype(DType::F16),
        _ => Ok(result),
    };
    let results = results.into_iter().zip(&graph.outputs).map(declared).collect::<Result<Vec<_>>>()?;
    lowering.tracer.finish(&results)
}

impl<'a> Lowering<'a> {
    fn count_uses(&mut self, graph: &'a Graph) {
        let inputs = graph.nodes.iter().flat_map(|node| &node.inputs).map(String::as_str);
        for name in inputs.chain(graph.outputs.iter().map(|output| output.name())) {
            *self.uses_left.entry(name).or_default() += 1;
        }
        graph.nodes.iter().flat_map(Node::graphs).for_each(|inner| self.count_uses(inner));
    }

    fn graph(&mut self, graph: &'a Graph) -> Result<Vec<Array>> {
        self.tensors.extend(graph.weights.iter().map(|(name, weights)| (&**name, Tensor::Unread(weights))));
        for node in &graph.nodes {
            self.node(node).map_err(|cause| {
                let name = [&node.name].into_iter().chain(&node.outputs).find(|name| !name.is_empty());
                // What the array library would mend is not in the user's hands.
                let cause = cause.to_string();
                let problem = cause.split_once("; ").map_or(&*cause, |(problem, _)| problem);
                Error::invalid(format!(
                    "at the {} `{}`, {problem}",
                    node.operator,
                    shown(name.map_or("", |name| name))
                ))
            })?;
        }
        graph.outputs.iter().map(|output| self.take(output.name())).collect()
    }

    /// Counts one use of a tensor. Work that later nodes use too is shared with them.
    fn take(&mut self, name: &'a str) -> Result<Array> {
        let array = match self.tensors.remove(name) {
            Some(Tensor::Unread(weights)) => operators::widened(weights.to_array()?)?,
            Some(Tensor::Array(array)) => array,
            Some(Tensor::Convolved(convolution)) => convolution.result()?,
            None => {
                return Err(Error::invalid(format!("nothing before it makes the tensor `{}`", shown(name))));
            }
        };
        let left = self.uses_left.entry(name).or_default();
        *left = left.saturating_sub(1);
        if *left == 0 {
            return if array.depth() > MAX_DEPTH { self.tracer.shared(&array) } else { Ok(array) };
        }
        let array = self.tracer.shared(&array)?;
        self.tensors.insert(name, Tensor::Array(array.clone()));
        Ok(array)
    }

    /// The convolution that makes one of the node's inputs and nothing else, with that input's position.
    fn own_convolution(&self, node: &Node) -> Option<(usize, Convolution)> {
        node.inputs.iter().enumerate().find_map(|(position, name)| match self.tensors.get(&**name)? {
            Tensor::Convolved(made) if self.uses_left[&**name] == 1 => Some((position, (**made).clone())),
            _ => None,
        })
    }

    fn node(&mut self, node: &'a Node) -> Result<()> {
        let convolution = self.own_convolution(node);
        let input = |name: &'a String| (!name.is_empty()).then(|| self.take(name)).transpose();
        let inputs = node.inputs.iter().map(input).collect::<Result<_>>()?;
        let operation = Operation::new(node, self.opset, inputs);
        let arrays = match operators::lower(&operation, convolution)? {
            Lowered::Convolution(convolution) => {
                let name = node.outputs.first().map_or("", |name| name);
                self.tensors.insert(name, Tensor::Convolved(convolution));
                return Ok(());
            }
            Lowered::Arrays(arrays) => arrays,
            Lowered::Branch(graph) => self.graph(graph)?,
        };
        let mut arrays = arrays.into_iter();
        for name in &node.outputs {
            match arrays.next() {
                _ if name.is_empty() => {}
                // Several results may be views of the same work.
                Some(array) if node.outputs.len() > 1 => {
                    _ = self.tensors.insert(name, Tensor::Array(self.tracer.shared(&array)?));
                }
                Some(array) => _ = self.tensors.insert(name, Tensor::Array(array)),
                None => return Err(Error::invalid(format!("its output `{}` is not supported", shown(name)))),
            }
        }
        Ok(())
    }
}

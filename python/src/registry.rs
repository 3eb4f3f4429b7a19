//! The built-in nodes' descriptions, from which the package makes its classes and stubs.

use std::sync::LazyLock;

use cineflow::Registry;
use cineflow::bindings::{self, PortDescription};
use cineflow::graph::{NodeInfo, ParameterInfo};
use pyo3::prelude::*;

use crate::errors::raised;
use crate::frame::{Cell, Settings, typed};

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::default);

#[derive(IntoPyObject)]
struct Parameter {
    name: String,
    help: String,
    kind: String,
    expected: String,
    choices: Vec<String>,
    default: Option<Cell>,
    is_shaping: bool,
}

#[derive(IntoPyObject)]
pub struct Node {
    name: String,
    help: String,
    details: String,
    parameters: Vec<Parameter>,
    /// The inputs and outputs, for each kind of input.
    variants: Vec<[Vec<PortDescription>; 2]>,
}

#[pyfunction]
pub fn nodes() -> PyResult<Vec<Node>> {
    let parameter = |info: &ParameterInfo| Parameter {
        name: info.name().into(),
        help: info.help().into(),
        kind: format!("{:?}", info.kind()),
        expected: info.expected(),
        choices: info.choices().into(),
        default: Cell::of(info.initial()),
        is_shaping: info.is_shaping(),
    };
    let node = |(_, info): (&str, &NodeInfo)| {
        Ok(Node {
            name: info.name().into(),
            help: info.help().into(),
            details: info.details().into(),
            parameters: info.parameters().iter().map(parameter).collect(),
            variants: bindings::ports_of(&REGISTRY, info.name()).map_err(raised)?,
        })
    };
    REGISTRY.nodes().map(node).collect()
}

#[derive(IntoPyObject)]
pub struct ShapedPorts {
    inputs: Vec<PortDescription>,
    outputs: Vec<PortDescription>,
    aliases: Vec<(String, String)>,
}

/// The ports that a node has with these settings.
#[pyfunction]
pub fn ports_with(py: Python, node: &str, settings: Settings) -> PyResult<ShapedPorts> {
    let bindings::ShapedPorts { inputs, outputs, aliases } =
        py.detach(|| bindings::ports_with(&REGISTRY, node, &typed(settings))).map_err(raised)?;
    Ok(ShapedPorts { inputs, outputs, aliases })
}

/// The outputs of the source that `input` names, if that is no file.
#[pyfunction]
pub fn outputs_of_source(input: &str) -> Option<Vec<PortDescription>> {
    bindings::outputs_of_source(&REGISTRY, input)
}

#[pyfunction]
pub fn check_settings(node: &str, settings: Settings) -> PyResult<()> {
    bindings::check_settings(&REGISTRY, node, &typed(settings)).map_err(raised)
}

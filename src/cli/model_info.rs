//! What `cineflow info` says of an ONNX model.

use std::path::Path;

use serde_json::json;

use crate::graph::{PortInfo, Ports};
use crate::network::{Model, TensorInfo, runtime_library};
use crate::{Gpu, Graph, Network, Result};

/// The lines of a list start in this column.
const INDENT: usize = 12;
const LINE_LENGTH: usize = 100;

/// The engine that the default would try first, of those that have all the model's operators.
fn default_engine(model: &Model, has_runtime: bool) -> Option<&'static str> {
    let gpu = Gpu::shared().ok().filter(|_| model.unsupported_operators().is_empty());
    match gpu {
        Some(gpu) if !(has_runtime && gpu.adapter().is_software()) => Some("gpu"),
        _ => has_runtime.then_some("cpu"),
    }
}

fn tensor_json((info, port): (&TensorInfo, &PortInfo)) -> serde_json::Value {
    json!({
        "name": info.name(),
        "dtype": info.dtype().map(|dtype| dtype.numpy_name()),
        "shape": info.shape(),
        "port": port.alias.unwrap_or(port.name),
    })
}

fn size_in_words(bytes: u64) -> String {
    match bytes {
        ..1000 => format!("{bytes} bytes"),
        1000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// Names from a file, on as many lines as they need.
fn wrapped(names: &[&str]) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for name in names.iter().map(|name| name.chars().take(LINE_LENGTH).flat_map(char::escape_debug)) {
        let name = String::from_iter(name);
        match lines.last_mut() {
            Some(line) if INDENT + line.len() + name.len() < LINE_LENGTH => *line += &format!(" {name}"),
            _ => lines.push(name),
        }
    }
    if lines.is_empty() { vec!["none".into()] } else { lines }
}

/// JSON escapes only the control characters of ASCII by itself.
fn without_controls(json: &serde_json::Value) -> String {
    let escaped = |c: char| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    json.to_string().chars().map(escaped).collect()
}

pub(super) fn describe(path: &Path, as_json: bool) -> Result<String> {
    let (model, mut graph) = (Model::open(path)?, Graph::new());
    let node = graph.add(Network::of(&model)).node();
    graph.take_deferred()?;
    let (ports, runtime) = (graph.ports(node), runtime_library());
    let (inputs, outputs) =
        (model.inputs().iter().zip(&ports.inputs), model.outputs().iter().zip(&ports.outputs));
    let engine = default_engine(&model, runtime.is_ok());
    if as_json {
        let output_json = |(info, port): (&TensorInfo, &PortInfo)| {
            let mut json = tensor_json((info, port));
            json["kind"] = port.kind.name().into();
            json
        };
        let json = json!({
            "inputs": Vec::from_iter(inputs.map(tensor_json)),
            "outputs": Vec::from_iter(outputs.map(output_json)),
            "opset": model.opset(),
            "weight_bytes": model.weight_bytes(),
            "operators": model.operators(),
            "unsupported_operators": model.unsupported_operators(),
            "onnx_runtime": runtime.ok().map(Path::to_string_lossy),
            "engine": engine,
        });
        return Ok(without_controls(&json) + "\n");
    }
    let on_port =
        |(info, port): (&TensorInfo, &PortInfo)| format!("{info}, port {}", port.alias.unwrap_or(port.name));
    let with_kind =
        |(info, port): (&TensorInfo, &PortInfo)| format!("{} ({})", on_port((info, port)), port.kind.name());
    let engine = match engine {
        Some("gpu") => "gpu, which is our own",
        Some(_) => "cpu, which is ONNX Runtime",
        None => "none can run it until ONNX Runtime is installed",
    };
    let lists = [
        ("input", inputs.map(on_port).collect()),
        ("output", outputs.map(with_kind).collect()),
        ("opset", vec![model.opset().to_string()]),
        ("weights", vec![size_in_words(model.weight_bytes())]),
        ("operators", wrapped(&model.operators())),
        ("unsupported", wrapped(&model.unsupported_operators())),
        ("runtime", vec![runtime.map_or_else(|error| error.to_string(), |path| path.display().to_string())]),
        ("engine", vec![engine.into()]),
    ];
    let mut text = String::new();
    for (heading, lines) in lists {
        for (number, line) in lines.iter().enumerate() {
            text += &format!("{:INDENT$}{line}\n", if number == 0 { heading } else { "" });
        }
    }
    Ok(text)
}

//! The commands that list: `devices` and `nodes`.

use crate::{Gpu, Registry, Result};

pub(super) fn devices() -> Result<String> {
    Ok(Gpu::adapters()?
        .iter()
        .enumerate()
        .map(|(number, adapter)| format!("{number}  {adapter}\n"))
        .collect())
}

pub(super) fn nodes(name: Option<&str>, registry: &Registry) -> Result<String> {
    match name {
        Some(name) => registry.help(name),
        None => {
            let nodes: Vec<_> = registry.nodes().collect();
            let themes = nodes.chunk_by(|a, b| a.0 == b.0).map(|nodes| {
                let lines = nodes.iter().map(|(_, node)| format!("  {:23}{}\n", node.name(), node.help()));
                format!("{}\n{}", nodes[0].0, lines.collect::<String>())
            });
            Ok(themes.collect::<Vec<_>>().join("\n"))
        }
    }
}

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
    name.map_or_else(|| Ok(registry.overview()), |name| registry.help(name))
}

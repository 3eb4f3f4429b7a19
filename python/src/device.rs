//! What Python can ask of, and do to, the device that it works on.

use std::collections::BTreeSet;

use cineflow::{DType, Gpu};
use pyo3::prelude::*;

use crate::chosen;
use crate::interpreter::working;

#[derive(IntoPyObject)]
pub struct Facts {
    name: String,
    is_software: bool,
    default_float: &'static str,
    default_integer: &'static str,
    has_float64: bool,
    has_int64: bool,
    max_array_bytes: u64,
    bytes: u64,
    idle_bytes: u64,
    limit: Option<u64>,
    dispatches: u64,
}

#[pyfunction]
pub fn device(py: Python) -> PyResult<Facts> {
    let gpu = working(py, Gpu::current)?;
    let memory = gpu.memory_use();
    Ok(Facts {
        name: gpu.adapter().to_string(),
        is_software: gpu.adapter().is_software(),
        default_float: gpu.default_float().numpy_name(),
        default_integer: gpu.default_integer().numpy_name(),
        has_float64: gpu.supports(DType::F64),
        has_int64: gpu.supports(DType::I64),
        max_array_bytes: gpu.max_array_bytes(),
        bytes: memory.bytes,
        idle_bytes: memory.idle_bytes,
        limit: memory.limit,
        dispatches: gpu.activity().dispatches,
    })
}

#[pyfunction]
pub fn adapters(py: Python) -> PyResult<Vec<String>> {
    working(py, || Ok(Gpu::adapters()?.iter().map(ToString::to_string).collect()))
}

/// The PCI addresses of the discrete GPUs, in order.
#[pyfunction]
pub fn pci_addresses(py: Python) -> PyResult<Vec<String>> {
    let adapters = working(py, Gpu::adapters)?;
    let discrete = adapters.iter().filter(|adapter| adapter.kind() == "discrete");
    let addresses: BTreeSet<_> = discrete.filter_map(|adapter| adapter.pci_address()).collect();
    Ok(addresses.into_iter().map(String::from).collect())
}

#[pyfunction]
pub fn set_device(py: Python, name: &str) -> PyResult<()> {
    working(py, || Gpu::open(name)).map(chosen::set)
}

#[pyfunction]
pub fn synchronize(py: Python) -> PyResult<()> {
    working(py, || Gpu::current()?.wait())
}

#[pyfunction]
pub fn set_memory_limit(py: Python, bytes: Option<u64>) -> PyResult<()> {
    working(py, || Gpu::current().map(|gpu| gpu.set_memory_limit(bytes)))
}

#[pyfunction]
pub fn free_idle_memory(py: Python) -> PyResult<()> {
    working(py, || Gpu::current()?.free_idle_memory())
}

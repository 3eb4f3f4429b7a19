//! `cineflow._core`, the compiled half of the Python package.
//!
//! It is thin and private: signatures, defaults and help are in `python/cineflow/`. Whatever may wait
//! goes through `interpreter::working`, and whatever calls Python from a node through `interpreter::calling`.

#![forbid(unsafe_code)]

mod array;
mod batch;
mod builder;
mod chosen;
mod device;
mod errors;
mod frame;
mod interpreter;
mod kernel;
mod meaning;
mod mesh;
mod model;
mod process;
mod registry;
mod run;
mod spec;

#[pyo3::pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        array::{Dense, Loan, RandomGenerator, RawModule, call},
        batch::{Batch, digest_of_files, run_task},
        builder::{Builder, Playing, is_link, list_export},
        device::{
            adapters, device, free_idle_memory, pci_addresses, set_device, set_memory_limit, synchronize,
        },
        frame::Image,
        interpreter::close,
        meaning::{pose, read_tracking, tracking_fields},
        mesh::{Mesh, MeshRows},
        model::{Model, suggest_runtime},
        registry::{check_settings, nodes, outputs_of_source, ports_with},
        run::Run,
        spec::Spec,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const UNFINISHED: &str = cineflow::bindings::UNFINISHED;

    #[pyfunction]
    fn main(py: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| cineflow::cli::main(arguments))
    }
}

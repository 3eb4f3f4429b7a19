//! WGSL as it is, on arrays.

use cineflow::{Result, bindings};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::{Dense, scalar};
use crate::errors::raised;
use crate::interpreter::working;

#[derive(Debug)]
#[pyclass(frozen, module = "cineflow._core")]
pub struct RawModule(cineflow::array::RawModule);

#[pymethods]
impl RawModule {
    #[new]
    fn new(wgsl: &str) -> PyResult<Self> {
        cineflow::array::RawModule::new(wgsl).map(Self).map_err(raised)
    }

    fn dispatch(
        &self,
        py: Python,
        entry: &str,
        workgroups: [u32; 3],
        arrays: Vec<(String, Py<Dense>)>,
        numbers: Vec<(String, (char, f64))>,
    ) -> PyResult<()> {
        let (written, read): (Vec<_>, Vec<_>) = arrays
            .iter()
            .map(|(name, array)| (name, array.get()))
            .partition(|(name, _)| bindings::is_written(&self.0, name));
        for (position, (name, array)) in written.iter().enumerate() {
            array.value()?;
            if let Some((other, _)) = written[..position].iter().find(|(_, other)| other.shares_memory(array))
            {
                return Err(PyValueError::new_err(format!(
                    "`{other}` and `{name}` are both written, but share memory; copy one"
                )));
            }
        }
        let read =
            read.into_iter().map(|(name, array)| Ok((name, array.value()?))).collect::<PyResult<Vec<_>>>()?;
        working(py, || {
            let mut leased = written.iter().map(|(_, array)| array.lease()).collect::<Result<Vec<_>>>()?;
            let kernel =
                read.into_iter().fold(self.0.kernel(entry), |kernel, (name, array)| kernel.bind(name, array));
            let kernel =
                numbers.iter().fold(kernel, |kernel, (name, number)| kernel.parameter(name, scalar(*number)));
            let outcome = written
                .iter()
                .zip(&mut leased)
                .fold(kernel, |kernel, ((name, _), array)| kernel.bind_mut(name, array))
                .dispatch(workgroups);
            written
                .iter()
                .zip(leased)
                .fold(outcome, |outcome, ((_, array), leased)| array.put_back(leased).and(outcome))
        })
    }
}

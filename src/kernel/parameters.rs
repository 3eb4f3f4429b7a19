//! The numbers that a kernel reads from `params`.

use super::dtype::DType;
use super::shader::Scalar;

/// The members of a kernel's `params`, with their values. Only the names and types are part of its code.
#[derive(Clone, Debug, Default)]
pub(crate) struct Parameters {
    pub(super) members: Vec<(String, DType)>,
    pub(super) values: Vec<Scalar>,
}

impl Parameters {
    pub fn set(&mut self, name: &str, value: Scalar) {
        self.members.push((name.into(), value.dtype));
        self.values.push(value);
    }

    /// Adds a `u32` under a new name, and gives the WGSL that reads it.
    pub fn word(&mut self, value: u32) -> String {
        let name = format!("p{}", self.values.len());
        self.set(&name, value.into());
        format!("params.{name}")
    }
}

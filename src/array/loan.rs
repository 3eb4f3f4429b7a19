//! Lends an array's memory by its address, to code that no lifetime can bind.

use super::{Array, HostArray};
use crate::gpu::Mapping;
use crate::{Gpu, Result};

/// A loan of an array's memory. The address may be read and written while this lives, if the array is kept and
/// left unused.
pub struct Loan {
    /// The address of the array's elements, in C order.
    pub address: usize,
    pub(super) _mapping: Option<Mapping<wgpu::BufferViewMut>>,
}

impl std::fmt::Debug for Loan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Loan").field("address", &self.address).finish_non_exhaustive()
    }
}

/// Lends the array. The first loan moves it into memory that the host can reach and nothing else shares.
pub fn lend(array: &mut Array) -> Result<Loan> {
    let gpu = Gpu::current()?;
    // The borrower reads too, so it gets ordinary memory unless the shared kind is as quick to read.
    let is_unified = gpu.reads_shared_memory();
    let mut host = HostArray { array: std::mem::replace(array, Vec::<u8>::new().into()), gpu, is_unified };
    let loan = host.lend();
    *array = host.array;
    loan
}

impl HostArray {
    fn lend(&mut self) -> Result<Loan> {
        Ok(match self.writable()? {
            super::host_visible::Writable::Mapped(mut mapping) => {
                Loan { address: mapping.address(), _mapping: Some(mapping) }
            }
            super::host_visible::Writable::Host(bytes) => {
                Loan { address: bytes.as_mut_ptr().expose_provenance(), _mapping: None }
            }
        })
    }
}

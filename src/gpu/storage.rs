//! Bytes that never change, held by the host, a device or both.
//!
//! They move only when the other side first needs them. wgpu refuses to use a mapped buffer, so
//! a buffer that the host may map is never bound again after the submission that filled it.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::{Gpu, Mapping, Pooled, Submission};
use crate::Result;

/// The bytes of an array or an image.
pub(crate) struct Storage {
    len: usize,
    pub(super) host: OnceLock<Box<dyn HostBytes>>,
    pub(super) copies: Mutex<DeviceCopies>,
}

/// The buffers that hold a storage's bytes. They are set only on submission, so that no other thread sees
/// work that has yet to be queued.
#[derive(Default)]
pub(super) struct DeviceCopies {
    pub bindable: Option<Resident>,
    pub mappable: Option<(Submission, Arc<Pooled>)>,
}

/// A buffer that kernels can bind.
#[derive(Clone)]
pub(crate) struct Resident {
    pub gpu: Gpu,
    pub pooled: Arc<Pooled>,
    /// The submission whose kernels fill it, if any do.
    pub(super) source: Option<Submission>,
}

/// Whatever owns bytes on the host.
pub(crate) trait HostBytes: Send + Sync + 'static {
    fn bytes(&self) -> &[u8];

    /// Lends the bytes for writing, if they are in ordinary memory.
    fn bytes_mut(&mut self) -> Option<&mut [u8]> {
        None
    }
}

impl<T: bytemuck::Pod + Send + Sync> HostBytes for Vec<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }

    fn bytes_mut(&mut self) -> Option<&mut [u8]> {
        Some(bytemuck::cast_slice_mut(self))
    }
}

impl HostBytes for Mapping<wgpu::BufferView> {
    fn bytes(&self) -> &[u8] {
        self.view().map_or(&[], |view| view)
    }
}

impl Storage {
    /// Takes the first `len` bytes of `values`, without a copy.
    pub fn on_host(values: impl HostBytes, len: usize) -> Arc<Self> {
        let host: Box<dyn HostBytes> = Box::new(values);
        Arc::new(Self { len: len.min(host.bytes().len()), host: host.into(), copies: Mutex::default() })
    }

    pub(super) fn pending(len: usize) -> Arc<Self> {
        Arc::new(Self { len, host: OnceLock::new(), copies: Mutex::default() })
    }

    /// Lends the bytes for writing, if they are in ordinary memory and no one else can see them.
    pub fn host_mut(self: &mut Arc<Self>) -> Option<&mut [u8]> {
        let storage = Arc::get_mut(self)?;
        let bytes = storage.host.get_mut()?.bytes_mut()?.get_mut(..storage.len)?;
        *storage.copies.get_mut() = DeviceCopies::default();
        Some(bytes)
    }

    /// Gives storage in the same buffer without the host's copy, which a change to the buffer would outdate.
    pub fn without_host_copy(&self) -> Arc<Self> {
        let storage = Self::pending(self.len);
        storage.copies.lock().bindable = self.copies.lock().bindable.clone();
        storage
    }

    /// Gives the buffer that kernels use, if there is one.
    pub fn resident(&self) -> Option<Resident> {
        self.copies.lock().bindable.clone()
    }

    /// Waits until the kernels' buffer is filled, and fails unless its bytes can be trusted.
    pub fn wait(&self) -> Result<()> {
        self.resident().and_then(|resident| resident.source).iter().try_for_each(Submission::wait)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_on_host(&self) -> bool {
        self.host.get().is_some()
    }
}

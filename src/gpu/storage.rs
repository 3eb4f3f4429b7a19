//! Bytes that never change, held by the host, a device or both.
//!
//! They move only when the other side first needs them. wgpu refuses to use a mapped buffer, so
//! a buffer that the host may map is never bound again after the submission that filled it.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::{Gpu, Pooled, Recorder, Submission};
use crate::{Error, Result};

pub(crate) struct Storage {
    len: usize,
    host: OnceLock<Box<dyn HostBytes>>,
    pub(super) copies: Mutex<DeviceCopies>,
}

/// Set only on submission, so that no other thread sees work that has yet to be queued.
#[derive(Default)]
pub(super) struct DeviceCopies {
    pub bindable: Option<(Gpu, Arc<Pooled>)>,
    pub mappable: Option<(Submission, Arc<Pooled>)>,
}

/// Whatever owns bytes on the host.
pub(crate) trait HostBytes: Send + Sync + 'static {
    fn bytes(&self) -> &[u8];
}

impl<T: bytemuck::Pod + Send + Sync> HostBytes for Vec<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }
}

/// A download buffer that stays mapped until it goes back to the pool.
struct Mapped {
    view: Option<wgpu::BufferView>,
    pooled: Arc<Pooled>,
    gpu: Gpu,
}

impl HostBytes for Mapped {
    fn bytes(&self) -> &[u8] {
        self.view.as_deref().unwrap_or_default()
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        self.view = None;
        // This fails only on a lost device, whose buffers are never used again.
        let _ = self.gpu.guarded(|| self.pooled.buffer.unmap());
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

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_on_host(&self) -> bool {
        self.host.get().is_some()
    }

    /// The bytes, after waiting for the GPU if it has yet to produce them.
    pub fn read(self: &Arc<Self>) -> Result<&[u8]> {
        if !self.is_on_host() {
            self.download()?;
        }
        let bytes = self.host.get().and_then(|host| host.bytes().get(..self.len));
        bytes.ok_or_else(|| {
            Error::invalid("these pixels are not computed yet; call `Context::flush` before reading them")
        })
    }

    fn download(self: &Arc<Self>) -> Result<()> {
        let owner = self.copies.lock().bindable.as_ref().map(|(gpu, _)| gpu.clone());
        if let Some(gpu) = owner {
            let mut recorder = Recorder::new(&gpu);
            recorder.download(self)?;
            recorder.submit()?;
        }
        // Held throughout, so that a second reader waits for the first to map the buffer.
        let copies = self.copies.lock();
        if let Some((submission, pooled)) = copies.mappable.as_ref().filter(|_| !self.is_on_host()) {
            submission.wait()?;
            let gpu = submission.gpu().clone();
            gpu.map(&pooled.buffer, wgpu::MapMode::Read)?;
            let view = pooled.buffer.get_mapped_range(..).map_err(Error::device)?;
            self.host.get_or_init(|| Box::new(Mapped { view: Some(view), pooled: pooled.clone(), gpu }));
        }
        Ok(())
    }
}

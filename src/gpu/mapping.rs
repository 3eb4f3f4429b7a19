//! Lends a buffer's memory to the host. wgpu refuses to use the buffer until the loan ends.

use std::sync::Arc;

use super::{Gpu, Pooled};
use crate::{Error, Result};

/// A buffer that stays mapped until this is dropped.
pub(crate) struct Mapping<View> {
    /// This is `None` only while dropping, because the view must go before the buffer is unmapped.
    view: Option<View>,
    pooled: Arc<Pooled>,
    gpu: Gpu,
}

impl Mapping<wgpu::BufferView> {
    pub fn for_reading(gpu: &Gpu, pooled: &Arc<Pooled>) -> Result<Self> {
        gpu.map(&pooled.buffer, wgpu::MapMode::Read)?;
        let view = pooled.buffer.get_mapped_range(..).map_err(Error::device)?;
        Ok(Self { view: Some(view), pooled: pooled.clone(), gpu: gpu.clone() })
    }

    pub fn view(&self) -> Option<&wgpu::BufferView> {
        self.view.as_ref()
    }
}

impl Mapping<wgpu::BufferViewMut> {
    pub fn for_writing(gpu: &Gpu, pooled: &Arc<Pooled>) -> Result<Self> {
        gpu.map(&pooled.buffer, wgpu::MapMode::Write)?;
        let view = pooled.buffer.get_mapped_range_mut(..).map_err(Error::device)?;
        Ok(Self { view: Some(view), pooled: pooled.clone(), gpu: gpu.clone() })
    }

    #[cfg(all(feature = "cli", feature = "window"))]
    pub fn address(&mut self) -> usize {
        self.view.as_mut().map_or(0, |view| view.slice(..).as_raw_element_ptr().expose_provenance().get())
    }

    /// Writes `bytes` from `start` on. The caller keeps them within the buffer.
    pub fn write(&mut self, start: usize, bytes: &[u8]) {
        if let Some(view) = &mut self.view {
            view.slice(start..start + bytes.len()).copy_from_slice(bytes);
        }
    }
}

impl<View> Drop for Mapping<View> {
    fn drop(&mut self) {
        self.view = None;
        // This fails only on a lost device, whose buffers are never used again.
        let _ = self.gpu.guarded(|| self.pooled.buffer.unmap());
    }
}

impl Gpu {
    /// Maps a whole buffer, waiting for the GPU to be done with it.
    pub(super) fn map(&self, buffer: &wgpu::Buffer, mode: wgpu::MapMode) -> Result<()> {
        let (sender, mapped) = crossbeam_channel::bounded(1);
        self.guarded(|| buffer.map_async(mode, .., move |outcome| sender.send(outcome).unwrap_or(())))?;
        self.poll_until(None, || !mapped.is_empty())?;
        mapped.recv().map_err(Error::device)?.map_err(Error::device)
    }
}

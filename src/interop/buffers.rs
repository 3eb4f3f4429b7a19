//! Copies between an application's buffers and arrays, on the device.
//!
//! An array never shares an application's buffer, because its elements must not change while others read them.

use std::sync::Arc;

use wgpu::{BufferUsages, COPY_BUFFER_ALIGNMENT};

use crate::array::{Array, DType, Expression, asarray, checked_size};
use crate::display::textures::recorder;
use crate::gpu::{Role, Storage};
use crate::{Error, Gpu, Image, ImageSpec, Result};

/// An image of the pixels that `buffer` holds from `offset` on, tightly packed as in [`Image::new`].
///
/// The buffer needs `COPY_SRC`. The copy follows all that is on the queue by now, and the buffer may be
/// written again as soon as this returns.
pub fn image_from_buffer(gpu: &Gpu, buffer: &wgpu::Buffer, offset: u64, spec: ImageSpec) -> Result<Image> {
    Ok(Image::from_storage(spec, copy_in(gpu, buffer, offset, spec.checked_bytes()?)?))
}

/// An array of the elements that `buffer` holds from `offset` on, in C order. See [`image_from_buffer`].
pub fn array_from_buffer(
    gpu: &Gpu,
    buffer: &wgpu::Buffer,
    offset: u64,
    shape: &[usize],
    dtype: DType,
) -> Result<Array> {
    if dtype == DType::Bool {
        return Err(Error::of_type(
            "a buffer's bytes may be other than 0 and 1, so they cannot be bool; take them as u8, and compare with 0",
        ));
    }
    let storage = copy_in(gpu, buffer, offset, checked_size(shape)? * dtype.size())?;
    Ok(Array::from_storage(storage, shape, dtype))
}

/// Writes an image's pixels or an array's elements into `buffer` from `offset` on, tightly packed in C order.
///
/// The buffer needs `COPY_DST`. This waits until the values are computed, and work that is submitted
/// afterwards sees them. wgpu copies whole words, so up to three bytes after the values are overwritten too.
pub fn copy_to_buffer(
    gpu: &Gpu,
    values: impl Into<Expression>,
    buffer: &wgpu::Buffer,
    offset: u64,
) -> Result<()> {
    let array = gpu.scope(|| asarray(values))?;
    let bytes = check(gpu, buffer, BufferUsages::COPY_DST, offset, array.size() * array.dtype().size())?;
    if bytes == 0 {
        return Ok(());
    }
    let (storage, mut recorder) =
        (gpu.scope(|| array.packed_storage())?, recorder(gpu, "a copy to a buffer"));
    storage.wait()?;
    let pooled = recorder.bindable(&storage)?;
    recorder.submit()?;
    gpu.submit(|encoder| encoder.copy_buffer_to_buffer(&pooled.buffer, 0, buffer, offset, bytes)).map(drop)
}

fn copy_in(gpu: &Gpu, buffer: &wgpu::Buffer, offset: u64, bytes: usize) -> Result<Arc<Storage>> {
    let (copied, mut recorder) =
        (check(gpu, buffer, BufferUsages::COPY_SRC, offset, bytes)?, recorder(gpu, "a copy from a buffer"));
    let storage = recorder.allocate(bytes, Role::Device)?;
    let pooled = recorder.bindable(&storage)?;
    gpu.submit(|encoder| encoder.copy_buffer_to_buffer(buffer, offset, &pooled.buffer, 0, copied))?;
    recorder.submit().map(|_| storage)
}

/// Fails unless so many `bytes` can be copied at `offset`, and gives them rounded up to whole words.
fn check(gpu: &Gpu, buffer: &wgpu::Buffer, usage: BufferUsages, offset: u64, bytes: usize) -> Result<u64> {
    if let Some((missing, _)) = usage.difference(buffer.usage()).iter_names().next() {
        return Err(Error::invalid(format!(
            "the buffer lacks the usage `{missing}`; add that where it is created"
        )));
    }
    if !offset.is_multiple_of(COPY_BUFFER_ALIGNMENT) {
        return Err(Error::parameter("offset", offset, "a multiple of 4 bytes"));
    }
    gpu.check_fits(bytes)?;
    let needed = (bytes as u64).next_multiple_of(COPY_BUFFER_ALIGNMENT);
    if offset.checked_add(needed).is_none_or(|end| end > buffer.size()) {
        return Err(Error::shape(format!(
            "the buffer has {} bytes, but the values take {needed} in whole words from offset {offset}; \
             give a larger buffer",
            buffer.size()
        )));
    }
    if !gpu.owns_unmapped_buffer(buffer)? {
        return Err(Error::invalid(
            "the buffer is still mapped, or belongs to another wgpu device; unmap it, or wrap its device with \
             `interop::from_wgpu` and use the result here",
        ));
    }
    Ok(needed)
}

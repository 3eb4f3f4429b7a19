//! Copies images to and from textures, without leaving the device.
//!
//! wgpu copies only rows that are a multiple of 256 bytes, so images pass through a padded form.

use crate::gpu::{Recorder, Role};
use crate::{Error, Gpu, Image, ImageSpec, Result};

/// A recorder whose work has this name in profilers and in wgpu's errors.
pub(crate) fn recorder(gpu: &Gpu, label: &'static str) -> Recorder {
    let mut recorder = Recorder::new(gpu);
    recorder.set_label(label.into());
    recorder
}

/// The spec with its rows lengthened to what wgpu can copy. A pixel's bytes must be a power of two.
pub(crate) fn padded(spec: &ImageSpec) -> ImageSpec {
    let step = wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize / pixel_bytes(spec);
    spec.with_size(spec.width().next_multiple_of(step), spec.height())
}

fn pixel_bytes(spec: &ImageSpec) -> usize {
    spec.channels() * spec.dtype().size()
}

fn rows_of<'a>(buffer: &'a wgpu::Buffer, padded: &ImageSpec) -> wgpu::TexelCopyBufferInfo<'a> {
    let layout = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some((padded.width() * pixel_bytes(padded)) as u32),
        rows_per_image: Some(padded.height() as u32),
    };
    wgpu::TexelCopyBufferInfo { buffer, layout }
}

/// The texture's pixels, as an image of the `padded` spec.
pub(crate) fn read_padded(gpu: &Gpu, texture: &wgpu::Texture, padded: ImageSpec) -> Result<Image> {
    let mut recorder = recorder(gpu, "a copy from a texture");
    let storage = recorder.allocate(padded.checked_bytes()?, Role::Device)?;
    let pooled = recorder.bindable(&storage)?;
    let rows = rows_of(&pooled.buffer, &padded);
    gpu.submit(|encoder| encoder.copy_texture_to_buffer(texture.as_image_copy(), rows, texture.size()))?;
    recorder.submit().map(|_| Image::from_storage(padded, storage))
}

/// Submits what the recorder has, and then fills the texture from the `padded` image.
pub(crate) fn write_padded(recorder: &mut Recorder, padded: &Image, texture: &wgpu::Texture) -> Result<()> {
    let pooled = recorder.bindable(padded.storage())?;
    recorder.submit()?;
    let rows = rows_of(&pooled.buffer, padded.spec());
    let copy = |encoder: &mut wgpu::CommandEncoder| {
        encoder.copy_buffer_to_texture(rows, texture.as_image_copy(), texture.size())
    };
    recorder.gpu().submit(copy).map(drop)
}

/// A texture of u8 RGBA that is not sRGB, so that it holds the frames' exact values.
#[cfg(feature = "window")]
pub(super) fn new_rgba(
    gpu: &Gpu,
    label: &str,
    size: [u32; 2],
    usage: wgpu::TextureUsages,
) -> Result<wgpu::Texture> {
    new(gpu, label, size, wgpu::TextureFormat::Rgba8Unorm, usage)
}

#[cfg(feature = "window")]
pub(super) fn new(
    gpu: &Gpu,
    label: &str,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> Result<wgpu::Texture> {
    let descriptor = wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    };
    gpu.guarded(|| gpu.0.device.create_texture(&descriptor))
}

/// Fails unless an application's texture is of this device, has the `usage`, and is not multisampled.
pub(crate) fn check(gpu: &Gpu, texture: &wgpu::Texture, usage: wgpu::TextureUsages) -> Result<()> {
    if !gpu.owns_texture(texture)? {
        return Err(Error::invalid(
            "the texture belongs to another wgpu device; wrap that device with `interop::from_wgpu`, \
             and use the result here and in `Graph::set_gpu`",
        ));
    }
    if let Some((missing, _)) = usage.difference(texture.usage()).iter_names().next() {
        return Err(Error::invalid(format!(
            "the texture lacks the usage `{missing}`; add that where it is created"
        )));
    }
    match texture.sample_count() {
        1 => Ok(()),
        samples => Err(Error::invalid(format!(
            "the texture has {samples} samples for each pixel; use one with a single sample"
        ))),
    }
}

//! Copies between an application's textures and images, on the device.

use wgpu::{TextureDimension, TextureFormat, TextureUsages};

use crate::display::textures::{check, padded, read_padded, recorder, write_padded};
use crate::gpu::Recorder;
use crate::{DType, Error, Gpu, Image, ImageSpec, Kernel, Result, include_wgsl};

/// The formats that an image can hold, by element type and channels.
const FORMATS: &[(DType, usize, &[TextureFormat])] = {
    use TextureFormat::*;
    &[
        (DType::U8, 1, &[R8Unorm, R8Uint]),
        (DType::U8, 2, &[Rg8Unorm, Rg8Uint]),
        (DType::U8, 4, &[Rgba8Unorm, Rgba8UnormSrgb, Rgba8Uint, Bgra8Unorm, Bgra8UnormSrgb]),
        (DType::I8, 1, &[R8Snorm, R8Sint]),
        (DType::I8, 2, &[Rg8Snorm, Rg8Sint]),
        (DType::I8, 4, &[Rgba8Snorm, Rgba8Sint]),
        (DType::U16, 1, &[R16Uint, R16Unorm]),
        (DType::U16, 2, &[Rg16Uint, Rg16Unorm]),
        (DType::U16, 4, &[Rgba16Uint, Rgba16Unorm]),
        (DType::I16, 1, &[R16Sint, R16Snorm]),
        (DType::I16, 2, &[Rg16Sint, Rg16Snorm]),
        (DType::I16, 4, &[Rgba16Sint, Rgba16Snorm]),
        (DType::U32, 1, &[R32Uint]),
        (DType::U32, 2, &[Rg32Uint]),
        (DType::U32, 4, &[Rgba32Uint]),
        (DType::I32, 1, &[R32Sint]),
        (DType::I32, 2, &[Rg32Sint]),
        (DType::I32, 4, &[Rgba32Sint]),
        (DType::F16, 1, &[R16Float]),
        (DType::F16, 2, &[Rg16Float]),
        (DType::F16, 4, &[Rgba16Float]),
        (DType::F32, 1, &[R32Float]),
        (DType::F32, 2, &[Rg32Float]),
        (DType::F32, 4, &[Rgba32Float]),
    ]
};

/// An image of a texture's stored values, with unknown spacing.
///
/// The texture needs `COPY_SRC`, and a format whose channels all have 8, 16 or 32 bits. BGRA becomes RGBA. A 3D
/// texture, or one with several layers, becomes a volume. The copy follows all that is on the queue by now,
/// and the texture may be drawn on again as soon as this returns.
pub fn image_from_texture(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Image> {
    check(gpu, texture, TextureUsages::COPY_SRC)?;
    let spec = spec_of(texture)?;
    let rows = read_padded(gpu, texture, padded(&spec))?;
    let mut recorder = recorder(gpu, "a copy from a texture");
    let image = converted(&mut recorder, &rows, spec, texture.format())?;
    recorder.submit().map(|_| image)
}

/// Writes an image's stored values into a texture of the same size.
///
/// The texture needs `COPY_DST`, and a format with the image's element type and channels. An image with three
/// channels goes into four, and is opaque. This waits until the pixels are computed, and work that is
/// submitted afterwards sees them.
pub fn copy_to_texture(gpu: &Gpu, image: &Image, texture: &wgpu::Texture) -> Result<()> {
    check(gpu, texture, TextureUsages::COPY_DST)?;
    let (own, format) = (image.spec(), texture.format());
    let channels = if own.channels() == 3 { 4 } else { own.channels() };
    let fitting = FORMATS.iter().find(|entry| (entry.0, entry.1) == (own.dtype(), channels));
    let Some((.., formats)) = fitting else {
        return Err(Error::of_type(format!(
            "no texture holds an image of {own}; cast it to 32 bits or fewer"
        )));
    };
    if !formats.contains(&format) {
        return Err(Error::of_type(format!(
            "a texture of {format:?} cannot hold an image of {own}; give it one of the formats {formats:?}"
        )));
    }
    let spec = spec_of(texture)?;
    if spec.extent() != own.extent() {
        let [width, height, depth] = spec.extent();
        return Err(Error::shape(format!(
            "the texture is {width}x{height}x{depth}, but the image is {own}; give both one size"
        )));
    }
    image.storage().wait()?;
    let mut recorder = recorder(gpu, "a copy to a texture");
    let rows = converted(&mut recorder, image, padded(&spec), format)?;
    write_padded(&mut recorder, &rows, texture)
}

fn spec_of(texture: &wgpu::Texture) -> Result<ImageSpec> {
    let (size, format) = (texture.size(), texture.format());
    let Some(&(dtype, channels, _)) = FORMATS.iter().find(|(.., formats)| formats.contains(&format)) else {
        return Err(Error::of_type(format!(
            "an image cannot hold a texture of {format:?}; use a color format whose channels all have 8, 16 or 32 bits"
        )));
    };
    let is_volume = texture.dimension() == TextureDimension::D3 || size.depth_or_array_layers > 1;
    let flat = ImageSpec::new(size.width as usize, size.height as usize, dtype).with_channels(channels);
    Ok(flat.with_depth(is_volume.then_some(size.depth_or_array_layers as usize)))
}

/// Records the change between an image's own layout and that of a texture of this `format`, in either direction.
/// The rows get the length in `spec`.
fn converted(
    recorder: &mut Recorder,
    image: &Image,
    spec: ImageSpec,
    format: TextureFormat,
) -> Result<Image> {
    let is_bgra = format.remove_srgb_suffix() == TextureFormat::Bgra8Unorm;
    let kernel = match image.spec().channels() {
        3 => Kernel::pixel(include_wgsl!("../../shaders/interop/add_alpha.wgsl"))
            .flag("SWAPS_RED_AND_BLUE", is_bgra)
            .parameter("opaque", spec.dtype().display_range().1 as f32),
        _ if is_bgra => {
            Kernel::pixel("fn pixel(at: vec3<i32>) -> vec4<f32> { return sample_image(at).zyxw; }")
        }
        _ if image.spec().width() == spec.width() => return Ok(image.clone()),
        _ => Kernel::remap("fn source(at: vec3<i32>) -> vec3<i32> { return at; }"),
    };
    kernel.bind("image", image).record_alone(recorder, spec)
}

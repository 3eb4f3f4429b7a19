//! One layer's frame, made ready to draw: upright, colored, and in a texture.

use egui::{Rect, TextureId, Vec2, pos2, vec2};

use crate::display::fit;
use crate::frame::color_table::Table;
use crate::frame::{Quantity, Reindex};
use crate::gpu::Recorder;
use crate::{Array, Color, DType, Frame, Gpu, Image, ImageSpec, Kernel, Layer, Result};

/// Rows that are copied to or from a texture must be a multiple of 256 bytes.
pub(super) const ROW_PIXELS: usize = 64;
const ARROWS_ALONG_A_SIDE: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Look {
    Image,
    Labels,
    Arrows,
}

pub(super) struct Picture {
    /// The frame's number in the scene, and the layer, that this was made for.
    pub made_for: (u64, Layer),
    /// The frame as it is stored, and how the upright slice is taken from it.
    stored: Image,
    reindex: Reindex,
    pub spec: ImageSpec,
    pub texture: Option<(wgpu::Texture, TextureId)>,
    /// Each with its pixel.
    pub arrows: Vec<(Vec2, Vec2)>,
    pub arrow_stride: usize,
    /// The length that reaches the next arrow. It follows the longest slowly, so that it does not flicker.
    pub arrow_scale: f32,
    /// The last pixel that was read, and its values.
    probed: Option<([usize; 2], Vec<f64>)>,
}

/// The values from black to white that suit a frame.
pub(super) fn fitting_range(image: &Image) -> Result<[f64; 2]> {
    let spec = image.spec();
    if spec.dtype() == DType::U8 || (spec.channels() > 2 && spec.dtype().is_integer()) {
        return Ok(spec.dtype().display_range().into());
    }
    let values = image.array().numbers(|number| number.real())?;
    let [least, most] = [f64::min, f64::max]
        .map(|pick| values.iter().copied().filter(|value| value.is_finite()).fold(f64::NAN, pick));
    Ok(match spec.signal.quantity {
        Quantity::Decibels => [most - 60.0, most],
        Quantity::Velocity => [-1.0, 1.0]
            .map(|sign| sign * spec.acquisition().and_then(|known| known.nyquist_velocity()).unwrap_or(1.0)),
        Quantity::Channels | Quantity::Beamformed if spec.channels() == 2 => [0.0, most.max(-least)],
        _ if least < most => [least, most],
        _ => spec.dtype().display_range().into(),
    })
}

impl Picture {
    /// `before` is the layer's last picture, whose texture is used again if it fits.
    pub fn new(
        gpu: &Gpu,
        renderer: &mut egui_wgpu::Renderer,
        frame: &Frame<Image>,
        made_for: (u64, Layer),
        look: Look,
        before: Option<Self>,
    ) -> Result<Self> {
        let stored = frame.data().clone();
        let (reindex, spec) = fit::shown(stored.spec())
            .unwrap_or((Reindex::permuting(stored.spec(), [0, 1, 2]), *stored.spec()));
        let (texture, arrow_scale) =
            before.map_or((None, 0.0), |before| (before.texture, before.arrow_scale));
        let mut this = Self {
            made_for,
            stored,
            reindex,
            spec,
            texture,
            arrows: Vec::new(),
            arrow_stride: 1,
            arrow_scale,
            probed: None,
        };
        let mut recorder = Recorder::new(gpu);
        let upright = match spec == *this.stored.spec() {
            true => this.stored.clone(),
            false => Kernel::reindex(&reindex, &this.stored).record_alone(&mut recorder, spec)?,
        };
        if look == Look::Arrows {
            recorder.submit()?;
            this.release(renderer);
            return this.find_arrows(&upright).map(|()| this);
        }
        let stride = spec
            .width()
            .max(spec.height())
            .div_ceil(gpu.0.limits.max_texture_dimension_2d.min(4096) as usize);
        let [width, height] = [spec.width(), spec.height()].map(|side| side.div_ceil(stride));
        let layer = &this.made_for.1;
        let kernel = if look == Look::Labels {
            labels_kernel(layer)
        } else {
            image_kernel(layer, &spec, fit::is_inverted(frame.metadata(), &spec))?
        };
        let padded = ImageSpec::new(width.next_multiple_of(ROW_PIXELS), height, DType::U8).with_channels(4);
        let rgba =
            kernel.count("STRIDE", stride).bind("image", &upright).record_alone(&mut recorder, padded)?;
        let buffer = recorder.bindable(rgba.storage())?;
        recorder.submit()?;
        let size = wgpu::Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: 1 };
        if this.texture.as_ref().is_none_or(|(texture, _)| texture.size() != size) {
            this.release(renderer);
            let texture =
                new_texture(gpu, size, wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST)?;
            let id = renderer.register_native_texture(
                &gpu.0.device,
                &texture.create_view(&Default::default()),
                wgpu::FilterMode::Nearest,
            );
            this.texture = Some((texture, id));
        }
        gpu.submit(|encoder| {
            this.texture.iter().for_each(|(texture, _)| {
                encoder.copy_buffer_to_texture(
                    rows_of(&buffer.buffer, &padded),
                    texture.as_image_copy(),
                    size,
                )
            });
        })?;
        Ok(this)
    }

    pub fn release(&mut self, renderer: &mut egui_wgpu::Renderer) {
        self.texture.take().iter().for_each(|(_, id)| renderer.free_texture(id));
    }

    fn find_arrows(&mut self, field: &Image) -> Result<()> {
        let (values, spec, reindex) = (field.read::<f32>()?, self.spec, self.reindex);
        let stride = spec.width().max(spec.height()).div_ceil(ARROWS_ALONG_A_SIDE);
        let along = |length: usize| (stride / 2..length).step_by(stride);
        let arrow = |x: usize, y: usize| {
            let pixel = &values[(y * spec.width() + x) * spec.channels()..];
            let part = |axis: usize| {
                pixel[reindex.axes[axis].min(spec.channels() - 1)]
                    * if reindex.is_reversed[axis] { -1.0 } else { 1.0 }
            };
            (vec2(x as f32, y as f32), vec2(part(0), part(1)))
        };
        self.arrows = along(spec.height())
            .flat_map(|y| along(spec.width()).map(move |x| (x, y)))
            .map(|(x, y)| arrow(x, y))
            .filter(|(_, vector)| vector.is_finite())
            .collect();
        let longest = self.arrows.iter().map(|(_, vector)| vector.length()).fold(0.0, f32::max);
        (self.arrow_stride, self.arrow_scale) = (stride, longest.max(0.98 * self.arrow_scale));
        Ok(())
    }

    /// What it covers in millimetres, if its spacing is known.
    pub fn place(&self) -> Option<Rect> {
        let geometry = self.spec.geometry();
        let spacing = geometry.spacing()?;
        let first = |axis: usize| {
            (0..3).map(|world| geometry.origin()[world] * geometry.direction()[axis][world]).sum::<f64>()
                - spacing[axis] / 2.0
        };
        let place = Rect::from_min_size(
            pos2(first(0) as f32, first(1) as f32),
            self.size() * vec2(spacing[0] as f32, spacing[1] as f32),
        );
        Some(place).filter(|place| place.is_finite() && place.is_positive())
    }

    pub fn size(&self) -> Vec2 {
        vec2(self.spec.width() as f32, self.spec.height() as f32)
    }

    /// Where an upright pixel is stored, and its values.
    pub fn probe(&mut self, gpu: &Gpu, pixel: [usize; 2]) -> Result<([usize; 3], Vec<f64>)> {
        let mut first = self.reindex.first;
        for (axis, steps) in pixel.into_iter().enumerate() {
            let index = &mut first[self.reindex.axes[axis]];
            *index = if self.reindex.is_reversed[axis] { *index - steps } else { *index + steps };
        }
        if self.probed.as_ref().is_none_or(|(known, _)| *known != pixel) {
            let (one, mut recorder) = (
                Reindex { first, extent: [1; 3], ..Reindex::permuting(self.stored.spec(), [0, 1, 2]) },
                Recorder::new(gpu),
            );
            let image = Kernel::reindex(&one, &self.stored)
                .record_alone(&mut recorder, one.spec(self.stored.spec()))?;
            recorder.submit()?;
            self.probed = Some((pixel, image.array().numbers(|number| number.real())?));
        }
        Ok((first, self.probed.iter().flat_map(|(_, values)| values.clone()).collect()))
    }
}

pub(super) fn new_texture(
    gpu: &Gpu,
    size: wgpu::Extent3d,
    usage: wgpu::TextureUsages,
) -> Result<wgpu::Texture> {
    let (dimension, format) = (wgpu::TextureDimension::D2, wgpu::TextureFormat::Rgba8Unorm);
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension,
        format,
        usage,
        view_formats: &[],
    };
    gpu.guarded(|| gpu.0.device.create_texture(&descriptor))
}

pub(super) fn rows_of<'a>(buffer: &'a wgpu::Buffer, rgba: &ImageSpec) -> wgpu::TexelCopyBufferInfo<'a> {
    wgpu::TexelCopyBufferInfo {
        buffer,
        layout: wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(4 * rgba.width() as u32),
            rows_per_image: None,
        },
    }
}

pub(super) fn table(layer: &Layer) -> Result<Table> {
    Table::named(layer.colormap.as_deref().unwrap_or("gray"))
}

fn image_kernel(layer: &Layer, spec: &ImageSpec, is_inverted: bool) -> Result<Kernel> {
    let shade = match spec.channels() {
        1 => "mapped(v)",
        2 if spec.signal.quantity == Quantity::Unknown => "mapped(v.x)",
        2 => "mapped(length(v))",
        _ => "scaled(v.xyz)",
    };
    let [least, most] = layer.range.unwrap_or([0.0, 255.0]);
    let (black, white) = if is_inverted { (most, least) } else { (least, most) };
    let text = format!(
        "{}fn shade(v: image_float) -> vec3<f32> {{ return {shade}; }}",
        include_str!("../../../shaders/display/layer_image.wgsl")
    );
    let kernel = Kernel::pixel(text)
        .parameter("black", black as f32)
        .parameter("scale", (255.0 / (white - black)) as f32);
    Ok(kernel.parameter("opacity", layer.opacity.unwrap_or(1.0) as f32).bind("table", &table(layer)?.0))
}

fn labels_kernel(layer: &Layer) -> Kernel {
    let text = concat!(
        include_str!("../../../shaders/display/layer_labels.wgsl"),
        include_str!("../../../shaders/frame/label_color.wgsl")
    );
    let table = Array::from_iter(layer.colors.iter().chain([&Color::BLACK]).map(|color| color.word()));
    Kernel::pixel(text)
        .parameter("opacity", layer.opacity.unwrap_or(super::LABEL_OPACITY) as f32)
        .bind("table", &table)
}

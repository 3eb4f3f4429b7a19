//! One layer's frame, made ready to draw: upright, colored, and in a texture.

use std::sync::OnceLock;

use egui::{Rect, TextureId, Vec2, pos2, vec2};

use super::tensors;
use crate::display::{fit, textures};
use crate::frame::color_table::Table;
use crate::frame::{Extremes, Quantity, Reindex, ValueRange};
use crate::{Array, Color, DType, Frame, Gpu, Image, ImageSpec, Kernel, Layer, Result, include_wgsl};

/// The opacity of the inside of labels, unless a layer says otherwise.
pub(super) const LABEL_OPACITY: f64 = 0.3;
const ARROWS_ALONG_A_SIDE: usize = 40;

/// What a picture is made for.
#[derive(Clone, PartialEq)]
pub(super) struct Subject {
    /// The frame's number in the scene.
    pub number: u64,
    pub layer: Layer,
    /// The slice of a volume. Without it, the frame is shown as in a plain window.
    pub plane: Option<Reindex>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Look {
    Image,
    Labels,
    Arrows,
}

pub(super) struct Picture {
    pub subject: Subject,
    /// The frame as it is stored, and how the upright slice is taken from it.
    pub stored: Image,
    pub reindex: Reindex,
    pub spec: ImageSpec,
    pub texture: Option<(wgpu::Texture, TextureId)>,
    /// The pixel and the vector of each arrow.
    pub arrows: Vec<(Vec2, Vec2)>,
    pub arrow_stride: usize,
    /// The length that reaches the next arrow. It follows the longest slowly, so that it does not flicker.
    pub arrow_scale: f32,
    /// The upright slice of a gray frame whose range may not hold its values.
    unbounded: Option<Image>,
    extremes: OnceLock<Option<[f64; 2]>>,
    /// The last pixel that was read, and its values.
    probed: Option<([usize; 2], Vec<f64>)>,
}

/// The values from black to white that suit a frame, unless it is blank and says nothing of those to come.
pub(super) fn fitting_range(image: &Image) -> Result<Option<[f64; 2]>> {
    let (spec, ends) = (image.spec(), |range: ValueRange| [range.min(), range.max()]);
    if let Some(range) = spec.settled_range() {
        return Ok(Some(ends(range)));
    }
    let extremes = Extremes::of(image)?;
    let ([least, most], own) = (extremes.ends, spec.range().filter(|range| extremes.agree_with(*range)));
    let nyquist = spec.acquisition().and_then(|known| known.nyquist_velocity());
    Ok(Some(match (spec.quantity(), own, nyquist) {
        (_, Some(range), _) => ends(range),
        (Quantity::Velocity, _, Some(nyquist)) => [-nyquist, nyquist],
        _ if extremes.is_flat() => return Ok(None),
        (Quantity::Channels | Quantity::Beamformed, ..) if spec.channels() == 2 => [0.0, most.max(-least)],
        (Quantity::Decibels | Quantity::Velocity, ..) => ends(extremes.range_for(spec)),
        _ if spec.channels() > 2 => ends(extremes.range_for(spec)),
        _ => [least, most],
    }))
}

impl Picture {
    /// `before` is the layer's last picture. It is kept if it has this subject, and else its texture if that fits.
    pub fn of(
        gpu: &Gpu,
        renderer: &mut egui_wgpu::Renderer,
        frame: &Frame<Image>,
        subject: Subject,
        look: Look,
        mut before: Option<Self>,
    ) -> Result<Self> {
        if let Some(kept) = before.take_if(|before| before.subject == subject) {
            return Ok(kept);
        }
        let stored = if frame.spec().is_tensor() { tensors::tiled(frame)? } else { frame.data().clone() };
        let (reindex, spec) = subject
            .plane
            .map(|plane| (plane, plane.spec(stored.spec()).with_depth(None)))
            .or_else(|| fit::shown(stored.spec()))
            .unwrap_or((Reindex::permuting(stored.spec(), [0, 1, 2]), *stored.spec()));
        let (texture, arrow_scale) =
            before.map_or((None, 0.0), |before| (before.texture, before.arrow_scale));
        let mut this = Self {
            subject,
            stored,
            reindex,
            spec,
            texture,
            arrows: Vec::new(),
            arrow_stride: 1,
            arrow_scale,
            unbounded: None,
            extremes: OnceLock::new(),
            probed: None,
        };
        let mut recorder = textures::recorder(gpu, "a layer of the viewer");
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
        let layer = &this.subject.layer;
        let mut values = upright.clone();
        let kernel = if look == Look::Labels {
            labels_kernel(layer)
        } else {
            let mut ends = layer.range.unwrap_or(spec.dtype().display_range().into());
            // The length of a pair is counted from 0, whatever value is black.
            let shows_lengths = spec.channels() == 2 && spec.quantity() != Quantity::Unknown;
            if let Some((rebased, new_ends)) = Kernel::rebased(spec.dtype(), ends).filter(|_| !shows_lengths)
            {
                values = rebased
                    .bind("value", &upright)
                    .record_alone(&mut recorder, spec.with_dtype(DType::F32))?;
                ends = new_ends;
            }
            image_kernel(layer, &spec, ends, fit::is_inverted(frame.metadata(), &spec))?
        };
        let padded = textures::padded(&ImageSpec::new(width, height, DType::U8).with_channels(4));
        let rgba =
            kernel.count("STRIDE", stride).bind("image", &values).record_alone(&mut recorder, padded)?;
        let size = [width as u32, height as u32];
        let texture = match &this.texture {
            Some((texture, _)) if [texture.width(), texture.height()] == size => texture,
            _ => {
                this.release(renderer);
                let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
                let texture = textures::new_rgba(gpu, "layer", size, usage)?;
                let view = texture
                    .create_view(&wgpu::TextureViewDescriptor { label: Some("layer"), ..Default::default() });
                let id = renderer.register_native_texture(&gpu.0.device, &view, wgpu::FilterMode::Nearest);
                &this.texture.insert((texture, id)).0
            }
        };
        textures::write_padded(&mut recorder, &rgba, texture)?;
        if look == Look::Image && spec.channels() == 1 && spec.settled_range().is_none() {
            this.unbounded = Some(upright);
        }
        Ok(this)
    }

    /// The least and the greatest value that is shown, if its range may not hold them. Only a color bar needs
    /// them, so the pixels come to the host at the first call.
    pub fn extremes(&self) -> Option<[f64; 2]> {
        *self.extremes.get_or_init(|| {
            let [least, most] = Extremes::of(self.unbounded.as_ref()?).ok()?.ends;
            // The floor of decibels is meant to clip.
            Some([if self.spec.quantity() == Quantity::Decibels { most } else { least }, most])
        })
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

    /// The rectangle that the picture covers in millimetres, if its spacing is known.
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

    /// Where a position in upright pixels lies in the stored frame. Pixels' centres are whole numbers.
    pub fn stored_position(&self, upright: [f64; 2]) -> [f64; 3] {
        let mut stored = self.reindex.first.map(|index| index as f64);
        for (axis, steps) in upright.into_iter().enumerate() {
            stored[self.reindex.axes[axis]] += if self.reindex.is_reversed[axis] { -steps } else { steps };
        }
        stored
    }

    /// The inverse of [`Picture::stored_position`].
    pub fn upright_position(&self, stored: [f64; 3]) -> [f64; 2] {
        [0, 1].map(|axis| {
            let along = self.reindex.axes[axis];
            let steps = stored[along] - self.reindex.first[along] as f64;
            if self.reindex.is_reversed[axis] { -steps } else { steps }
        })
    }

    /// Where an upright pixel is stored, and its values.
    pub fn probe(&mut self, gpu: &Gpu, pixel: [usize; 2]) -> Result<([usize; 3], Vec<f64>)> {
        let first = self.stored_position(pixel.map(|index| index as f64)).map(|index| index as usize);
        if self.probed.as_ref().is_none_or(|(known, _)| *known != pixel) {
            let (one, mut recorder) = (
                Reindex { first, extent: [1; 3], ..Reindex::permuting(self.stored.spec(), [0, 1, 2]) },
                textures::recorder(gpu, "the pixel under the cursor"),
            );
            let image = Kernel::reindex(&one, &self.stored)
                .record_alone(&mut recorder, one.spec(self.stored.spec()))?;
            recorder.submit()?;
            self.probed = Some((pixel, image.array().numbers(|number| number.real())?));
        }
        Ok((first, self.probed.iter().flat_map(|(_, values)| values.clone()).collect()))
    }
}

pub(super) fn table(layer: &Layer) -> Result<Table> {
    Table::named(layer.colormap.as_deref().unwrap_or("gray"))
}

fn image_kernel(
    layer: &Layer,
    spec: &ImageSpec,
    [least, most]: [f64; 2],
    is_inverted: bool,
) -> Result<Kernel> {
    let shade = match spec.channels() {
        1 => "mapped(v)",
        2 if spec.quantity() == Quantity::Unknown => "mapped(v.x)",
        2 => "mapped(length(v))",
        _ => "scaled(v.xyz)",
    };
    let (black, white) = if is_inverted { (most, least) } else { (least, most) };
    let kernel =
        Kernel::pixel(include_wgsl!("../../../shaders/display/layer_image.wgsl").define("COLOR_OF_V", shade))
            .parameter("black", black as f32)
            .parameter("scale", (255.0 / (white - black)) as f32);
    Ok(kernel.parameter("opacity", layer.opacity.unwrap_or(1.0) as f32).bind("table", &table(layer)?.0))
}

fn labels_kernel(layer: &Layer) -> Kernel {
    let table = Array::from_iter(layer.colors.iter().chain([&Color::BLACK]).map(|color| color.word()));
    Kernel::pixel(include_wgsl!("../../../shaders/display/layer_labels.wgsl"))
        .parameter("opacity", layer.opacity.unwrap_or(LABEL_OPACITY) as f32)
        .bind("table", &table)
}

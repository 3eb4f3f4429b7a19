//! A texture that the views are drawn into.

use egui::{Pos2, RawInput, Rect, ViewportId, vec2};
use wgpu::{TextureDimension, TextureFormatFeatureFlags, TextureUsages};

use super::painter::Painter;
use super::scene::Scene;
use super::view;
use crate::display::textures;
use crate::{DType, Error, Gpu, Image, ImageSpec, Kernel, Result};

const LABEL: &str = "views";

pub(super) struct Target {
    pub painter: Painter,
    pub view: wgpu::TextureView,
    /// The pixels that one point takes. Text and marks are sized in points.
    pub scale_factor: f32,
}

/// The spec of a target's [`Target::picture`].
pub(super) fn rgb([width, height]: [u32; 2]) -> ImageSpec {
    ImageSpec::new(width as usize, height as usize, DType::U8).with_channels(3)
}

fn new_texture(gpu: &Gpu, size: [u32; 2]) -> Result<wgpu::Texture> {
    let (needed, limit) = (size[0].max(size[1]).into(), gpu.0.limits.max_texture_dimension_2d.into());
    if needed > limit {
        return Err(Error::DeviceLimit { what: "the longer side of the views in pixels", needed, limit });
    }
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC | TextureUsages::TEXTURE_BINDING;
    textures::new_rgba(gpu, LABEL, size, usage)
}

/// The view of a texture's first layer at its full size.
fn view_of(gpu: &Gpu, texture: &wgpu::Texture) -> Result<wgpu::TextureView> {
    let descriptor = wgpu::TextureViewDescriptor {
        label: Some(LABEL),
        dimension: Some(wgpu::TextureViewDimension::D2),
        mip_level_count: Some(1),
        ..Default::default()
    };
    gpu.guarded(|| texture.create_view(&descriptor))
}

impl Target {
    /// A target with a texture of its own.
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        Self::on(gpu, &new_texture(gpu, size)?)
    }

    /// A target that draws into an application's texture, if that can be done.
    pub fn of_application(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Self> {
        textures::check(gpu, texture, TextureUsages::RENDER_ATTACHMENT)?;
        if texture.dimension() != TextureDimension::D2 {
            return Err(Error::shape("views cannot be drawn into a 3D texture; give a 2D one"));
        }
        let format = texture.format();
        let abilities = format.guaranteed_format_features(gpu.0.device.features()).flags;
        if !(format.has_color_aspect() && abilities.contains(TextureFormatFeatureFlags::BLENDABLE)) {
            return Err(Error::of_type(format!(
                "views cannot be drawn into a texture of {format:?}; give it a format such as Rgba8Unorm"
            )));
        }
        Self::on(gpu, texture)
    }

    fn on(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Self> {
        Ok(Self {
            painter: Painter::new(gpu, texture.format())?,
            view: view_of(gpu, texture)?,
            scale_factor: 1.0,
        })
    }

    /// The width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        [self.view.texture().width(), self.view.texture().height()]
    }

    /// Replaces the texture of a target that has its own.
    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        let gpu = &self.painter.gpu;
        self.view = view_of(gpu, &new_texture(gpu, size)?)?;
        Ok(())
    }

    /// The whole texture, in points.
    pub fn area(&self) -> Rect {
        let [width, height] = self.size();
        Rect::from_min_size(Pos2::ZERO, vec2(width as f32, height as f32) / self.scale_factor)
    }

    pub fn draw(&mut self, scene: &mut Scene) -> Result<()> {
        let (area, size) = (self.area(), self.size());
        let mut input = RawInput { screen_rect: Some(area), ..RawInput::default() };
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point =
            Some(self.scale_factor);
        self.painter
            .draw(scene, &self.view, size, input, |ui, scene, pictures| {
                view::grid(ui, area, scene, pictures, None)
            })
            .map(drop)
    }

    /// Draws the scene, and gives it as an image.
    pub fn picture(&mut self, scene: &mut Scene) -> Result<Image> {
        self.draw(scene)?;
        let (gpu, spec) = (&self.painter.gpu, rgb(self.size()));
        let rgba = textures::read_padded(gpu, self.view.texture(), textures::padded(&spec.with_channels(4)))?;
        let kernel = Kernel::pixel("fn pixel(at: vec3<i32>) -> vec3<f32> { return sample_rgba(at).xyz; }");
        let mut recorder = textures::recorder(gpu, "a picture of the views");
        let picture = kernel.bind("rgba", &rgba).record_alone(&mut recorder, spec)?;
        recorder.submit().map(|_| picture)
    }
}

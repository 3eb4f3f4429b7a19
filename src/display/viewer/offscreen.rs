//! Draws the views without a window.

use egui::{Pos2, RawInput, Rect, vec2};

use super::painter::Painter;
use super::picture::{ROW_PIXELS, new_texture, rows_of};
use super::scene::Scene;
use super::view;
use crate::gpu::{Recorder, Role};
use crate::graph::TapPorts;
use crate::{Context, DType, Description, Gpu, Image, ImageSpec, Kernel, Plan, Process, Result};

pub(super) struct Target {
    painter: Painter,
    texture: wgpu::Texture,
}

fn rgb([width, height]: [u32; 2]) -> ImageSpec {
    ImageSpec::new(width as usize, height as usize, DType::U8).with_channels(3)
}

impl Target {
    /// Without a texture, it makes one of `size`.
    pub fn new(gpu: &Gpu, [width, height]: [u32; 2], texture: Option<wgpu::Texture>) -> Result<Self> {
        let (size, usage) = (
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        );
        let texture = texture.map_or_else(|| new_texture(gpu, size, usage), Ok)?;
        Ok(Self { painter: Painter::new(gpu, texture.format())?, texture })
    }

    fn draw(&mut self, scene: &mut Scene) -> Result<()> {
        let size = [self.texture.width(), self.texture.height()];
        let area = Rect::from_min_size(Pos2::ZERO, vec2(size[0] as f32, size[1] as f32));
        let target = self.painter.gpu.guarded(|| self.texture.create_view(&Default::default()))?;
        let input = RawInput { screen_rect: Some(area), ..RawInput::default() };
        self.painter
            .draw(scene, &target, size, input, |ui, scene, pictures| {
                view::grid(ui, area, scene, pictures, None)
            })
            .map(drop)
    }

    pub fn picture(&mut self, scene: &mut Scene) -> Result<Image> {
        self.draw(scene)?;
        let (gpu, spec) = (&self.painter.gpu, rgb([self.texture.width(), self.texture.height()]));
        let (mut recorder, padded) = (
            Recorder::new(gpu),
            spec.with_size(spec.width().next_multiple_of(ROW_PIXELS), spec.height()).with_channels(4),
        );
        let storage = recorder.allocate(padded.layout().bytes(), Role::Device)?;
        let buffer = recorder.bindable(&storage)?;
        gpu.submit(|encoder| {
            encoder.copy_texture_to_buffer(
                self.texture.as_image_copy(),
                rows_of(&buffer.buffer, &padded),
                self.texture.size(),
            )
        })?;
        let kernel = Kernel::pixel("fn pixel(at: vec3<i32>) -> vec3<f32> { return sample_rgba(at).xyz; }");
        let picture =
            kernel.bind("rgba", &Image::from_storage(padded, storage)).record_alone(&mut recorder, spec)?;
        recorder.submit().map(|_| picture)
    }
}

/// A node that sends its pictures, or a sink that leaves them in the application's texture.
pub(super) struct Offscreen<const SENDS: bool> {
    scene: Scene,
    size: [u32; 2],
    texture: Option<wgpu::Texture>,
    target: Option<Target>,
}

impl<const SENDS: bool> Offscreen<SENDS> {
    pub fn new(scene: Scene, size: [u32; 2], texture: Option<wgpu::Texture>) -> Self {
        Self { scene, size, texture, target: None }
    }
}

impl<const SENDS: bool> Process for Offscreen<SENDS> {
    type Ports = TapPorts<SENDS>;

    fn describe(&self) -> Description<Self> {
        let description = Description::new("render", "Draws views");
        if SENDS { description } else { description.view() }
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        ports.output.map_or(Ok(()), |output| plan.declare(output, rgb(self.size)))
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        self.scene.update(context.stamp(), std::mem::take(&mut context.inputs));
        let gpu = context.device.recorder()?.gpu().clone();
        context.flush()?;
        let target =
            self.target.take().map_or_else(|| Target::new(&gpu, self.size, self.texture.take()), Ok)?;
        let target = self.target.insert(target);
        match ports.output {
            Some(output) => context.send(output, target.picture(&mut self.scene)?),
            None => target.draw(&mut self.scene),
        }
    }
}

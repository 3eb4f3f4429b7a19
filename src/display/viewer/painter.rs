//! Runs egui and draws its output, for a window or a texture.

use egui::{Color32, RawInput, Ui};
use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};

use super::pictures::Pictures;
use super::scene::Scene;
use crate::display::canvas;
use crate::{Gpu, Result};

pub(super) const ACCENT: Color32 = Color32::from_rgb(0x2f, 0x81, 0xc4);

pub(super) struct Painter {
    pub gpu: Gpu,
    pub context: egui::Context,
    renderer: Renderer,
    pub pictures: Pictures,
}

impl Painter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Self> {
        // Dithering would change the frames' values.
        let renderer = gpu.guarded(|| {
            Renderer::new(&gpu.0.device, format, RendererOptions { dithering: false, ..Default::default() })
        })?;
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        context.global_style_mut(|style| {
            (style.visuals.panel_fill, style.visuals.selection.bg_fill) =
                (Color32::from_rgb(0x1d, 0x20, 0x25), ACCENT);
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(185);
            style.visuals.selection.stroke.color = Color32::WHITE;
            (
                style.visuals.slider_trailing_fill,
                style.visuals.text_cursor.blink,
                style.interaction.selectable_labels,
            ) = (true, false, false);
            (style.spacing.item_spacing.y, style.spacing.button_padding) = (5.0, egui::vec2(7.0, 2.0));
        });
        Ok(Self { gpu: gpu.clone(), context, renderer, pictures: Pictures::default() })
    }

    /// Draws what `build` lays out, and gives what is left of egui's output.
    pub fn draw(
        &mut self,
        scene: &mut Scene,
        target: &wgpu::TextureView,
        size: [u32; 2],
        input: RawInput,
        mut build: impl FnMut(&mut Ui, &mut Scene, &mut Pictures),
    ) -> Result<egui::FullOutput> {
        let gpu = self.gpu.clone();
        gpu.scope(|| self.pictures.refresh(&gpu, &mut self.renderer, scene))?;
        let (views, cameras) = (scene.views.clone(), scene.cameras);
        let mut output = gpu.scope(|| self.context.run_ui(input, |ui| build(ui, scene, &mut self.pictures)));
        for (view, space) in &mut self.pictures.spaces {
            gpu.scope(|| space.render(&gpu, &mut self.renderer, scene, *view))?;
        }
        // The pictures were made before these changed.
        if scene.views != views || scene.cameras != cameras {
            output
                .viewport_output
                .values_mut()
                .for_each(|viewport| viewport.repaint_delay = std::time::Duration::ZERO);
        }
        let shapes = self.context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
        let (device, queue) = (&gpu.0.device, &gpu.0.queue);
        let screen = ScreenDescriptor { size_in_pixels: size, pixels_per_point: output.pixels_per_point };
        let outcome = gpu.submit(|encoder| {
            for (id, changes) in &output.textures_delta.set {
                changes.iter().for_each(|change| self.renderer.update_texture(device, queue, *id, change));
            }
            self.renderer.update_buffers(device, queue, encoder, &shapes, &screen);
            self.renderer.render(
                &mut canvas::render_pass(encoder, "views", target).forget_lifetime(),
                &shapes,
                &screen,
            );
        });
        output.textures_delta.free.iter().for_each(|id| self.renderer.free_texture(id));
        output.textures_delta.clear();
        outcome.map(|_| output)
    }
}

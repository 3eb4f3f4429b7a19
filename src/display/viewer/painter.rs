//! Runs egui and draws its output, for a window or a texture.

use egui::{Color32, RawInput, Ui};
use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};

use super::picture::{Look, Picture, Pictures, fitting_range};
use super::scene::Scene;
use super::tensors;
use crate::display::canvas;
use crate::{Gpu, Labels, Result, VectorField};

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
        Ok(Self { gpu: gpu.clone(), context, renderer, pictures: Pictures::new() })
    }

    /// Makes the pictures that are new or whose layers have changed.
    fn refresh(&mut self, scene: &mut Scene) -> Result<()> {
        scene.follow_views(&self.gpu)?;
        let mut old = std::mem::take(&mut self.pictures);
        let places: Vec<_> = scene
            .views
            .iter()
            .enumerate()
            .flat_map(|(view, own)| (0..own.layers.len()).map(move |layer| (view, layer)))
            .collect();
        for place in places {
            let layer = &scene.views[place.0].layers[place.1];
            let Some((frame, number)) = scene
                .frame(layer)
                .and_then(|(frame, number)| Some((frame.carrying(frame.image()?.clone()), *number)))
            else {
                continue;
            };
            let look = match () {
                () if scene.is::<Labels>(layer) => Look::Labels,
                () if scene.is::<VectorField>(layer) => Look::Arrows,
                () => Look::Image,
            };
            // Channel data may be too large to show.
            if self.gpu.check_fits(frame.storage().len()).is_err() || tensors::is_plotted(frame.spec()) {
                continue;
            }
            let layer = &mut scene.views[place.0].layers[place.1];
            if look == Look::Image && layer.range.is_none() {
                layer.range = fitting_range(&frame)?;
            }
            let picture = match old.remove(&place) {
                Some(picture) if picture.made_for.0 == number && picture.made_for.1 == *layer => picture,
                before => Picture::new(
                    &self.gpu,
                    &mut self.renderer,
                    &frame,
                    (number, layer.clone()),
                    look,
                    before,
                )?,
            };
            self.pictures.insert(place, picture);
        }
        old.values_mut().for_each(|picture| picture.release(&mut self.renderer));
        Ok(())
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
        gpu.scope(|| self.refresh(scene))?;
        let views = scene.views.clone();
        let mut output = gpu.scope(|| self.context.run_ui(input, |ui| build(ui, scene, &mut self.pictures)));
        if scene.views != views {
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

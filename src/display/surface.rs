//! Draws frames into one plain window.

use std::sync::Arc;

use wgpu::TextureFormat;

use super::backlog::Showing;
use super::canvas::{self, Canvas};
use super::fit;
use crate::gpu::{Access, Pooled, Recorder, Role};
use crate::{Color, Gpu, Image, Result};

pub(super) struct Surface {
    pub canvas: Canvas,
    /// The latest frame, as u8 RGBA on the device.
    pub picture: Option<Image>,
    /// The picture's account, until it is drawn.
    pub undrawn: Option<Showing>,
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    view: Arc<Pooled>,
    /// What `view` holds.
    view_words: [u32; 8],
    background: Color,
}

impl Surface {
    pub fn new(gpu: &Gpu, canvas: Canvas, background: Color) -> Result<Self> {
        let pipeline = gpu.guarded(|| pipeline(&gpu.0.device, canvas.format))?;
        Ok(Self {
            layout: pipeline.get_bind_group_layout(0),
            view: gpu.borrow_for("the window", size_of::<[u32; 8]>(), Role::Device)?,
            view_words: [0; 8],
            picture: None,
            undrawn: None,
            gpu: gpu.clone(),
            canvas,
            pipeline,
            background,
        })
    }

    /// Draws the picture, unless the window is hidden.
    pub fn draw(&mut self) -> Result<()> {
        self.canvas.draw(|target, size| {
            let words = view_words(self.picture.as_ref(), size, self.background);
            if std::mem::replace(&mut self.view_words, words) != words {
                self.gpu.0.queue.write_buffer(&self.view.buffer, 0, bytemuck::bytes_of(&words));
            }
            let pixels = match &self.picture {
                Some(picture) => Recorder::new(&self.gpu).bindable(picture.storage())?,
                // The shader reads no pixel then, but some buffer must be bound.
                None => self.view.clone(),
            };
            let group = self.gpu.bind_group_for(
                "the window",
                &self.layout,
                &[(0, Access::Uniform), (1, Access::Read)],
                &[self.view.clone(), pixels],
            )?;
            let drawing = self.gpu.submit(|encoder| {
                let mut pass = canvas::render_pass(encoder, "window", target);
                pass.set_pipeline(&self.pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.draw(0..3, 0..1);
            });
            drawing.map(drop)
        })?;
        self.undrawn.take().into_iter().for_each(Showing::drawn);
        Ok(())
    }
}

/// The words of the shader's `View`.
fn view_words(picture: Option<&Image>, window: [u32; 2], background: Color) -> [u32; 8] {
    let mut words = [0, 0, 0, 0, 0, 0, background.word(), 0];
    if let Some(spec) = picture.map(Image::spec) {
        let (corner, size) = fit::rectangle(spec, window);
        let floats = [corner[0], corner[1], spec.width() as f64 / size[0], spec.height() as f64 / size[1]];
        words[..4].copy_from_slice(&floats.map(|value| (value as f32).to_bits()));
        (words[4], words[5]) = (spec.width() as u32, spec.height() as u32);
    }
    words
}

fn pipeline(device: &wgpu::Device, format: TextureFormat) -> wgpu::RenderPipeline {
    let module = device.create_shader_module(wgpu::include_wgsl!("../../shaders/display/present.wgsl"));
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("window"),
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

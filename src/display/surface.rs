//! Draws into one open window.

use std::sync::Arc;

use wgpu::{CurrentSurfaceTexture, PresentMode, TextureFormat};

use super::{failure, fit};
use crate::Color;
use crate::gpu::{Pooled, Role};
use crate::{Gpu, ImageSpec, Result};

/// A frame on the device, as RGBA words.
pub(super) struct Picture {
    pub pixels: Arc<Pooled>,
    pub spec: ImageSpec,
}

pub(super) struct Surface {
    pub window: Arc<winit::window::Window>,
    pub picture: Option<Picture>,
    gpu: Gpu,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    view: Arc<Pooled>,
    /// What `view` holds.
    view_words: [u32; 8],
    background: Color,
}

impl Surface {
    pub fn new(gpu: &Gpu, window: Arc<winit::window::Window>, background: Color) -> Result<Self> {
        let surface = gpu.0.instance.create_surface(window.clone()).map_err(failure)?;
        let offered = surface.get_capabilities(&gpu.0.adapter);
        let unable = || {
            failure(format!(
                "{} cannot draw on this display; choose another device, or write to a file",
                gpu.adapter().name()
            ))
        };
        let mut configuration = surface.get_default_config(&gpu.0.adapter, 1, 1).ok_or_else(unable)?;
        // An sRGB target would encode the values a second time.
        let is_plain = |format: &&TextureFormat| {
            matches!(format.remove_srgb_suffix(), TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm)
        };
        configuration.format = *offered
            .formats
            .iter()
            .filter(is_plain)
            .min_by_key(|format| format.is_srgb())
            .ok_or_else(unable)?;
        let format = configuration.format.remove_srgb_suffix();
        configuration.view_formats = Vec::from_iter(configuration.format.is_srgb().then_some(format));
        // Mailbox neither tears nor holds the stream to the screen's rate.
        configuration.present_mode = if offered.present_modes.contains(&PresentMode::Mailbox) {
            PresentMode::Mailbox
        } else {
            PresentMode::Fifo
        };
        let pipeline = gpu.guarded(|| pipeline(&gpu.0.device, format))?;
        Ok(Self {
            layout: pipeline.get_bind_group_layout(0),
            view: gpu.borrow_buffer(size_of::<[u32; 8]>(), Role::Device)?,
            view_words: [0; 8],
            picture: None,
            gpu: gpu.clone(),
            is_configured: false,
            window,
            surface,
            configuration,
            pipeline,
            background,
        })
    }

    /// Draws the picture, unless the window is hidden.
    pub fn draw(&mut self) -> Result<()> {
        let Some(target) = self.acquire()? else { return Ok(()) };
        self.update_view();
        let pixels = self.picture.as_ref().map_or(&self.view, |picture| &picture.pixels);
        let group = self.gpu.bind_group(&self.layout, &[0, 1], &[self.view.clone(), pixels.clone()])?;
        let gpu = &self.gpu.0;
        self.gpu.guarded(|| {
            let format = Some(self.configuration.format.remove_srgb_suffix());
            let view =
                target.texture.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let attachment = wgpu::RenderPassColorAttachment {
                view: &view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(attachment)],
                ..Default::default()
            });
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..3, 0..1);
            drop(pass);
            let _shared = gpu.queue_gate.read();
            gpu.queue.submit([encoder.finish()]);
            gpu.queue.present(target);
        })
    }

    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let limit = self.gpu.0.limits.max_texture_dimension_2d;
        // A second try follows a resize that the events have yet to tell of.
        for _ in 0..2 {
            let size = self.window.inner_size();
            let size = (size.width.min(limit), size.height.min(limit));
            if size.0 == 0 || size.1 == 0 {
                break;
            }
            if !self.is_configured || size != (self.configuration.width, self.configuration.height) {
                (self.configuration.width, self.configuration.height, self.is_configured) =
                    (size.0, size.1, true);
                // wgpu waits for an idle queue here, and fails if another thread submits meanwhile.
                let _alone = self.gpu.0.queue_gate.write();
                self.gpu.guarded(|| self.surface.configure(&self.gpu.0.device, &self.configuration))?;
            }
            match self.gpu.guarded(|| self.surface.get_current_texture())? {
                CurrentSurfaceTexture::Success(target) | CurrentSurfaceTexture::Suboptimal(target) => {
                    return Ok(Some(target));
                }
                CurrentSurfaceTexture::Outdated => self.is_configured = false,
                CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => break,
                CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                    return Err(failure("its surface was lost; check the display and run again"));
                }
            }
        }
        Ok(None)
    }

    /// Laid out as `View` in the shader.
    fn update_view(&mut self) {
        let mut words = [0, 0, 0, 0, 0, 0, self.background.word(), 0];
        if let Some(Picture { spec, .. }) = &self.picture {
            let (corner, size) = fit::rectangle(spec, [self.configuration.width, self.configuration.height]);
            let floats =
                [corner[0], corner[1], spec.width() as f64 / size[0], spec.height() as f64 / size[1]];
            words[..4].copy_from_slice(&floats.map(|value| (value as f32).to_bits()));
            (words[4], words[5]) = (spec.width() as u32, spec.height() as u32);
        }
        if std::mem::replace(&mut self.view_words, words) != words {
            self.gpu.0.queue.write_buffer(&self.view.buffer, 0, bytemuck::bytes_of(&words));
        }
    }
}

fn pipeline(device: &wgpu::Device, format: TextureFormat) -> wgpu::RenderPipeline {
    let module = device.create_shader_module(wgpu::include_wgsl!("../../shaders/display/present.wgsl"));
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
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

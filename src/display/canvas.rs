//! A window's pixels, as something to draw on.

use std::sync::Arc;

use wgpu::{CurrentSurfaceTexture, PresentMode, TextureFormat};
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;

use super::errors::failure;
use crate::gpu::Presenting;
use crate::{Gpu, Result};

pub(super) struct Canvas {
    pub window: Arc<winit::window::Window>,
    /// The format of the texture views that are drawn on.
    pub format: TextureFormat,
    gpu: Gpu,
    /// The target of the next drawing, if it was taken early. It must be dropped before the surface.
    target: Option<wgpu::SurfaceTexture>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    _presenting: Presenting,
}

impl Canvas {
    /// Opens a window, whose size is in logical pixels.
    pub fn open(
        gpu: &Gpu,
        event_loop: &ActiveEventLoop,
        title: &str,
        [width, height]: [u32; 2],
    ) -> Result<Self> {
        let attributes = winit::window::Window::default_attributes()
            .with_title(title.replace('\0', ""))
            .with_inner_size(LogicalSize::new(width, height));
        let window = Arc::new(event_loop.create_window(attributes).map_err(failure)?);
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
        // Mailbox does not tear either, and shows a frame sooner.
        configuration.present_mode = if offered.present_modes.contains(&PresentMode::Mailbox) {
            PresentMode::Mailbox
        } else {
            PresentMode::Fifo
        };
        Ok(Self {
            window,
            format,
            gpu: gpu.clone(),
            target: None,
            surface,
            configuration,
            is_configured: false,
            _presenting: Presenting::new(gpu),
        })
    }

    /// Waits until the screen can take another picture, so that what is drawn next can be chosen late.
    pub fn wait_for_turn(&mut self) -> Result<()> {
        self.target = self.acquire()?;
        Ok(())
    }

    /// Calls `paint` with the target and its size, and shows the result; unless the window is hidden.
    pub fn draw(&mut self, paint: impl FnOnce(&wgpu::TextureView, [u32; 2]) -> Result<()>) -> Result<()> {
        let Some(target) = self.acquire()? else { return Ok(()) };
        let descriptor = wgpu::TextureViewDescriptor {
            label: Some("window"),
            format: Some(self.format),
            ..Default::default()
        };
        paint(
            &self.gpu.guarded(|| target.texture.create_view(&descriptor))?,
            [self.configuration.width, self.configuration.height],
        )?;
        self.gpu.guarded(|| self.gpu.0.queue.present(target))
    }

    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        if self.target.is_some() {
            return Ok(self.target.take());
        }
        let limit = self.gpu.0.limits.max_texture_dimension_2d;
        // A second try follows a resize that the events have yet to tell of.
        for attempt in 0..2 {
            let size = self.window.inner_size();
            let size = (size.width.min(limit), size.height.min(limit));
            if size.0 == 0 || size.1 == 0 {
                break;
            }
            if !self.is_configured || size != (self.configuration.width, self.configuration.height) {
                (self.configuration.width, self.configuration.height, self.is_configured) =
                    (size.0, size.1, true);
                // wgpu waits for an idle queue here, and fails if another thread submits meanwhile.
                let _alone = self.gpu.hold_queue();
                self.gpu.guarded(|| self.surface.configure(&self.gpu.0.device, &self.configuration))?;
            }
            match self.gpu.guarded(|| self.surface.get_current_texture())? {
                CurrentSurfaceTexture::Success(target) | CurrentSurfaceTexture::Suboptimal(target) => {
                    return Ok(Some(target));
                }
                CurrentSurfaceTexture::Outdated => self.is_configured = false,
                CurrentSurfaceTexture::Occluded => break,
                CurrentSurfaceTexture::Timeout => {
                    self.window.request_redraw();
                    break;
                }
                CurrentSurfaceTexture::Lost if attempt == 0 => {
                    self.surface =
                        self.gpu.0.instance.create_surface(self.window.clone()).map_err(failure)?;
                    self.is_configured = false;
                }
                CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                    return Err(failure("its surface was lost; check the display and run again"));
                }
            }
        }
        Ok(None)
    }
}

/// A pass that clears `target` to black.
pub(super) fn render_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    target: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    let attachment = wgpu::RenderPassColorAttachment {
        view: target,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &[Some(attachment)],
        ..Default::default()
    })
}

//! An egui application with its own window and event loop, and a cineflow view inside it.
//!
//! `cargo run --release --example embedded_view -- 'heart/US-2D_#.mhd'`
//!
//! Without a path it plays a simulated heart. Drag to pan, turn the wheel to zoom, and click to print a position.
//! `Controls` is all that concerns cineflow; the rest is what any program with winit, wgpu and egui has.

use std::sync::Arc;
use std::time::Instant;

use cineflow::interop::{self, EmbeddedView, Location, wgpu};
use cineflow::{FileStreamer, FilterPorts, Gaussian, Gpu, Graph, Image, Running, SimulatedHeart, Viewer};
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A running graph, its view, and the widgets that steer both.
struct Controls {
    running: Running,
    view: EmbeddedView,
    blur: FilterPorts<Image>,
    sigma: f64,
    /// The name under which egui knows the view's texture.
    texture: egui::TextureId,
}

impl Controls {
    fn start(gpu: &Gpu, renderer: &mut egui_wgpu::Renderer, waker: EventLoopProxy<()>) -> Result<Self> {
        let (mut graph, sigma) = (Graph::new(), 0.5);
        let frames = match std::env::args().nth(1) {
            Some(path) => graph.add(FileStreamer::open(path)?.looping()).output,
            None => graph.add(SimulatedHeart::new().looping()).output,
        };
        let blur = graph.add(Gaussian::new(sigma));
        graph.connect(frames, blur.input)?;
        let mut view = EmbeddedView::new(Viewer::new(), &mut graph, gpu)?;
        view.on_frame(move || _ = waker.send_event(()));
        let texture = renderer.register_native_texture(interop::device(gpu), view.draw()?, NEAREST);
        Ok(Self { running: graph.start()?, view, blur, sigma, texture })
    }

    fn show(&mut self, ui: &mut egui::Ui) -> Result<()> {
        egui::Panel::top("tools").show(ui, |ui| ui.horizontal(|ui| self.tools(ui)).inner).inner?;
        egui::CentralPanel::no_frame().show(ui, |ui| self.picture(ui)).inner
    }

    fn tools(&mut self, ui: &mut egui::Ui) -> Result<()> {
        let handle = self.running.handle();
        if ui.add(egui::Slider::new(&mut self.sigma, 0.1..=8.0).text("blur")).changed() {
            handle.set(self.blur, "sigma", self.sigma)?;
        }
        let mut is_paused = handle.is_paused();
        if ui.checkbox(&mut is_paused, "Pause").changed() {
            if is_paused { handle.pause() } else { handle.resume() }
        }
        if ui.button("Fit").clicked() {
            self.view.reset();
        }
        Ok(())
    }

    fn picture(&mut self, ui: &mut egui::Ui) -> Result<()> {
        let image = egui::Image::new((self.texture, ui.available_size()));
        let response = ui.add(image.sense(egui::Sense::click_and_drag()));
        // egui counts in points, and the view in pixels.
        let scale = ui.pixels_per_point();
        let size = (response.rect.size() * scale).round();
        self.view.resize(size.x as u32, size.y as u32)?;
        self.view.set_scale_factor(scale)?;
        self.view.pan((response.drag_delta() * scale).into());
        let Some(pointer) = response.hover_pos() else { return Ok(()) };
        let position = ((pointer - response.rect.min) * scale).into();
        self.view.zoom(position, ui.input(|input| (input.smooth_scroll_delta.y / 200.0).exp()));
        if let Some(text) = self.view.locate(position).filter(|place| place.is_on_image).map(in_words) {
            let (corner, font) = (response.rect.right_bottom() - egui::vec2(10.0, 10.0), Default::default());
            ui.painter().text(corner, egui::Align2::RIGHT_BOTTOM, &text, font, egui::Color32::YELLOW);
            if response.clicked() {
                println!("{text}");
            }
        }
        Ok(())
    }

    /// Draws the view, and tells egui which texture has it now.
    fn draw(&mut self, gpu: &Gpu, renderer: &mut egui_wgpu::Renderer) -> Result<()> {
        renderer.update_egui_texture_from_wgpu_texture(
            interop::device(gpu),
            self.view.draw()?,
            NEAREST,
            self.texture,
        );
        Ok(())
    }
}

const NEAREST: wgpu::FilterMode = wgpu::FilterMode::Nearest;

fn in_words(place: Location) -> String {
    match place.millimetres {
        Some([x, y, _]) => format!("{x:.1}, {y:.1} mm"),
        None => format!("pixel {:.0}, {:.0}", place.pixel[0], place.pixel[1]),
    }
}

/// The window, and what draws into it.
struct Screen {
    controls: Controls,
    window: Arc<Window>,
    gpu: Gpu,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    input: egui_winit::State,
    renderer: egui_wgpu::Renderer,
}

impl Screen {
    fn open(event_loop: &ActiveEventLoop, waker: EventLoopProxy<()>) -> Result<Self> {
        let attributes = Window::default_attributes().with_title("An embedded view");
        let window = Arc::new(event_loop.create_window(attributes)?);
        let instance = wgpu::Instance::default();
        let surface = instance.create_surface(window.clone())?;
        let wanted = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let mut configuration =
            surface.get_default_config(&adapter, 1, 1).ok_or("the GPU cannot draw here")?;
        configuration.format =
            egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&adapter).formats)?;
        surface.configure(&device, &configuration);
        // Dithering would change the frames' values.
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let mut renderer = egui_wgpu::Renderer::new(&device, configuration.format, options);
        let input =
            egui_winit::State::new(Default::default(), egui::ViewportId::ROOT, &window, None, None, None);
        let gpu = interop::from_wgpu(instance, adapter, device, queue);
        let controls = Controls::start(&gpu, &mut renderer, waker)?;
        Ok(Self { controls, window, gpu, surface, configuration, input, renderer })
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let Some(target) = self.next_target()? else { return Ok(()) };
        let (context, mut outcome) = (self.input.egui_ctx().clone(), Ok(()));
        let mut output =
            context.run_ui(self.input.take_egui_input(&self.window), |ui| outcome = self.controls.show(ui));
        let (device, queue) = (interop::device(&self.gpu), interop::queue(&self.gpu));
        for (id, changes) in &output.textures_delta.set {
            changes.iter().for_each(|change| self.renderer.update_texture(device, queue, *id, change));
        }
        output.textures_delta.free.iter().for_each(|id| self.renderer.free_texture(id));
        output.textures_delta.clear();
        outcome?;
        self.controls.draw(&self.gpu, &mut self.renderer)?;
        self.paint(&target.texture, &context.tessellate(output.shapes, output.pixels_per_point));
        interop::queue(&self.gpu).present(target);
        self.input.handle_platform_output(&self.window, output.platform_output);
        let again = Instant::now().checked_add(output.viewport_output[&egui::ViewportId::ROOT].repaint_delay);
        event_loop.set_control_flow(again.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        Ok(())
    }

    /// Gives `None` while the window cannot be drawn on.
    fn next_target(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        use wgpu::CurrentSurfaceTexture::{Lost, Occluded, Suboptimal, Success, Validation};
        let size = self.window.inner_size();
        let size = (size.width.max(1), size.height.max(1));
        if size != (self.configuration.width, self.configuration.height) {
            (self.configuration.width, self.configuration.height) = size;
            interop::configure_surface(&self.gpu, &self.surface, &self.configuration)?;
        }
        match self.surface.get_current_texture() {
            Success(target) | Suboptimal(target) => return Ok(Some(target)),
            Lost | Validation => return Err("the window's surface was lost".into()),
            Occluded => {}
            _ => {
                interop::configure_surface(&self.gpu, &self.surface, &self.configuration)?;
                self.window.request_redraw();
            }
        }
        Ok(None)
    }

    fn paint(&mut self, target: &wgpu::Texture, shapes: &[egui::ClippedPrimitive]) {
        let (device, queue) = (interop::device(&self.gpu), interop::queue(&self.gpu));
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [target.width(), target.height()],
            pixels_per_point: self.input.egui_ctx().pixels_per_point(),
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        self.renderer.update_buffers(device, queue, &mut encoder, shapes, &screen);
        let view = &target.create_view(&Default::default());
        let attachment = wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let pass =
            wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        self.renderer.render(&mut encoder.begin_render_pass(&pass).forget_lifetime(), shapes, &screen);
        queue.submit([encoder.finish()]);
    }
}

struct Application {
    waker: EventLoopProxy<()>,
    /// The screen once it is open, or the error that closed it.
    screen: Result<Option<Screen>>,
}

impl Application {
    fn request_redraw(&self) {
        self.screen.iter().flatten().for_each(|screen| screen.window.request_redraw());
    }
}

impl ApplicationHandler for Application {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Ok(None) = self.screen {
            self.screen = Screen::open(event_loop, self.waker.clone()).map(Some);
        }
    }

    /// The view has a new frame, or the run has ended.
    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        self.request_redraw();
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let StartCause::ResumeTimeReached { .. } = cause {
            event_loop.set_control_flow(ControlFlow::Wait);
            self.request_redraw();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Ok(Some(screen)) = &mut self.screen else { return };
        match event {
            WindowEvent::CloseRequested => screen.controls.running.handle().stop(),
            WindowEvent::RedrawRequested => {
                if let Err(error) = screen.draw(event_loop) {
                    self.screen = Err(error);
                }
            }
            _ if screen.input.on_window_event(&screen.window, &event).repaint => self.request_redraw(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Ok(screen) = &mut self.screen
            && let Some(ended) = screen.take_if(|screen| screen.controls.view.has_ended())
        {
            self.screen = ended.controls.running.wait().map(|_| None).map_err(Into::into);
        }
        if !matches!(self.screen, Ok(Some(_))) {
            event_loop.exit();
        }
    }
}

fn main() -> Result<()> {
    let event_loop = EventLoop::new()?;
    let mut application = Application { waker: event_loop.create_proxy(), screen: Ok(None) };
    event_loop.run_app(&mut application)?;
    application.screen.map(drop)
}

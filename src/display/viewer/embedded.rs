//! The viewer's views inside an application's own window.

use std::fmt;
use std::sync::Arc;

use egui::{Pos2, Vec2};
use parking_lot::Mutex;

use super::builder::Viewer;
use super::layout::{Mapping, base, cells};
use super::scene::Scene;
use super::target::Target;
use super::trace::Traces;
use crate::display::backlog::Showing;
use crate::display::feed::{Audience, Feed, Frames};
use crate::frame::{Payload, Stamp};
use crate::graph::TapPorts;
use crate::{Error, Frame, Gpu, Graph, Result};

/// The least and the most pixels that one point may take.
const SCALE_FACTORS: std::ops::RangeInclusive<f32> = 0.25..=8.0;

/// A viewer's views, drawn into a texture that an application shows in its own window.
///
/// The view keeps the newest frame, and never holds the graph up. Positions are in the texture's pixels,
/// from its top left corner. `docs/embedding.md` is the guide.
///
/// ```
/// use cineflow::interop::EmbeddedView;
/// use cineflow::{Gpu, Graph, SimulatedHeart, Viewer};
///
/// let mut graph = Graph::new();
/// graph.add(SimulatedHeart::new().looping());
/// let mut view = EmbeddedView::new(Viewer::new().size(640, 480), &mut graph, &Gpu::shared()?)?;
/// let (wake, woken) = std::sync::mpsc::channel();
/// view.on_frame(move || _ = wake.send(()));
/// let _running = graph.start()?;
///
/// woken.recv().unwrap();
/// assert_eq!(view.draw()?.texture().width(), 640);
/// assert!(view.locate([320.0, 240.0]).unwrap().millimetres.is_some());
/// # Ok::<(), cineflow::Error>(())
/// ```
pub struct EmbeddedView {
    scene: Scene,
    target: Target,
    mailbox: Arc<Mutex<Mailbox>>,
    /// The stamp of the frames in the scene, once there are some.
    stamp: Option<Stamp>,
    /// Whether the texture lacks a change to the scene.
    is_outdated: bool,
}

/// What lies at a position of an [`EmbeddedView`], in the lowest image of the view that is there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Location {
    /// Which of the viewer's views this is in, from 0.
    pub view: usize,
    /// The column, row and slice in the image as it is stored. Whole numbers are the centres of pixels.
    pub pixel: [f64; 3],
    /// The position in space, as [`Geometry::position`](crate::Geometry::position) gives it. It is `None`
    /// if the image's spacing is unknown.
    pub millimetres: Option<[f64; 3]>,
    /// Whether this is on the image, and not on the background around it.
    pub is_on_image: bool,
}

/// What the graph has sent since the last drawing.
struct Mailbox {
    /// The newest frame or none for each tap.
    frames: Option<Vec<Option<Frame<Payload>>>>,
    /// The stamp of the newest frame.
    stamp: Option<Stamp>,
    /// Unlike frames, samples must not make way for newer ones.
    traces: Traces,
    undrawn: Option<Showing>,
    has_ended: bool,
    wake: Option<Arc<dyn Fn() + Send + Sync>>,
}

struct ToApplication(Arc<Mutex<Mailbox>>);

impl Audience for ToApplication {
    type Ports = TapPorts<false>;

    const NAME: &str = "view";

    fn max_backlog(&self) -> Option<usize> {
        None
    }

    fn show(&mut self, Frames { stamp, mut by_input, showing }: Frames) {
        let mut mailbox = self.0.lock();
        mailbox.traces.add(stamp, &by_input);
        if mailbox.traces.are_left_over(&by_input) {
            showing.drawn();
        } else {
            mailbox.stamp = Some(stamp);
            showing.replace(&mut mailbox.undrawn);
        }
        let older = mailbox.frames.take();
        let wake = mailbox.wake.clone().filter(|_| older.is_none());
        for (frame, older) in by_input.iter_mut().zip(older.into_iter().flatten()) {
            *frame = frame.take().or(older);
        }
        mailbox.frames = Some(by_input);
        drop(mailbox);
        wake.into_iter().for_each(|wake| wake());
    }

    fn finish(&mut self, _: bool) {
        let mut mailbox = self.0.lock();
        // The last frame stays to be drawn, and the run's report must not wait for that.
        mailbox.undrawn.take().into_iter().for_each(Showing::drawn);
        mailbox.has_ended = true;
        let wake = mailbox.wake.clone();
        drop(mailbox);
        wake.into_iter().for_each(|wake| wake());
    }
}

impl EmbeddedView {
    /// Adds a sink for the viewer's views to a graph whose nodes are all there, and has that graph run on `gpu`.
    ///
    /// The run stays open after its last frame, so that it can still seek and be tuned, unless the viewer is to
    /// [close at the end](Viewer::close_at_end).
    pub fn new(viewer: Viewer, graph: &mut Graph, gpu: &Gpu) -> Result<Self> {
        let (scene, target) = (viewer.without_controls(graph)?, Target::new(gpu, viewer.rendered_size())?);
        let traces = scene.traces.clone();
        let mailbox =
            Mailbox { frames: None, stamp: None, traces, undrawn: None, has_ended: false, wake: None };
        let mailbox = Arc::new(Mutex::new(mailbox));
        graph.add_tapping(Feed::new(ToApplication(mailbox.clone())), &scene.taps)?;
        // Drawing does not wait for the device.
        gpu.wait_at_thread_end();
        graph.set_gpu(gpu.clone()).set_stay_open(!viewer.options.closes_at_end);
        Ok(Self { scene, target, mailbox, stamp: None, is_outdated: true })
    }

    /// Calls `wake` when there is a frame to draw, also after a seek or a change while paused, and when the run ends.
    ///
    /// It is called on a thread of the graph, so it should only wake the application's event loop. Further
    /// frames do not call it until the view has been drawn.
    pub fn on_frame(&mut self, wake: impl Fn() + Send + Sync + 'static) {
        let (wake, mut mailbox) = (Arc::new(wake), self.mailbox.lock());
        mailbox.wake = Some(wake.clone());
        let is_due = mailbox.frames.is_some() || mailbox.has_ended;
        drop(mailbox);
        if is_due {
            wake();
        }
    }

    /// Brings the texture up to date, and gives it. If nothing has changed, that costs nothing.
    ///
    /// The texture is `Rgba8Unorm`, and holds the values for the screen, as egui expects. It can be sampled,
    /// copied from and drawn on. After [`EmbeddedView::resize`] it is another one.
    pub fn draw(&mut self) -> Result<&wgpu::TextureView> {
        let mut mailbox = self.mailbox.lock();
        if let Some(frames) = mailbox.frames.take() {
            self.scene.update(mailbox.stamp.unwrap_or_default(), frames);
            self.scene.traces.clone_from(&mailbox.traces);
            (self.stamp, self.is_outdated) = (mailbox.stamp, true);
        }
        // This is under the lock, so that a run that ends meanwhile has the frame in its report.
        mailbox.undrawn.take().into_iter().for_each(Showing::drawn);
        drop(mailbox);
        if self.is_outdated {
            self.target.draw(&mut self.scene)?;
            self.is_outdated = false;
        }
        Ok(&self.target.view)
    }

    /// The stamp of the frame that was drawn last.
    pub fn stamp(&self) -> Option<Stamp> {
        self.stamp
    }

    /// Whether the run has ended or failed. [`Running::wait`](crate::Running::wait) then says which.
    pub fn has_ended(&self) -> bool {
        self.mailbox.lock().has_ended
    }

    /// Sets the texture's size in pixels. A side of 0, as a minimized window has, counts as 1.
    pub fn resize(&mut self, width: u32, height: u32) -> Result<()> {
        let size = [width.max(1), height.max(1)];
        if size != self.target.size() {
            self.target.resize(size)?;
            self.is_outdated = true;
        }
        Ok(())
    }

    /// Enlarges text and marks for a high-DPI screen, by a factor from 0.25 to 8.
    pub fn set_scale_factor(&mut self, factor: f32) -> Result<()> {
        if !SCALE_FACTORS.contains(&factor) {
            return Err(Error::parameter("scale factor", factor, "a number from 0.25 to 8"));
        }
        self.is_outdated |= std::mem::replace(&mut self.target.scale_factor, factor) != factor;
        Ok(())
    }

    /// Moves the pictures right and down by so many pixels. All views move together.
    pub fn pan(&mut self, by: [f32; 2]) {
        let Some(mapping) = (0..self.scene.views.len()).find_map(|view| self.mapping(view)) else { return };
        self.steer(|scene, scale_factor| mapping.pan(scene, Vec2::from(by) / scale_factor));
    }

    /// Enlarges the pictures by `factor`, so that what is at `position` stays there. All views zoom together,
    /// between 0.1 and 1000 times what just fits.
    pub fn zoom(&mut self, position: [f32; 2], factor: f32) {
        let Some((mapping, point)) = self.mapping_at(position) else { return };
        self.steer(|scene, _| mapping.zoom(scene, point, factor));
    }

    /// Undoes all panning and zooming.
    pub fn reset(&mut self) {
        self.steer(|scene, _| scene.cameras = Default::default());
    }

    /// What lies at `position`. It is `None` outside the views, and until a frame has been drawn.
    pub fn locate(&self, position: [f32; 2]) -> Option<Location> {
        let (mapping, point) = self.mapping_at(position)?;
        let (_, picture) = base(&self.scene, &self.target.painter.pictures, mapping.view)?;
        let drawn = mapping.to_screen.to();
        let (share, size) = ((point - drawn.min) / drawn.size(), picture.size());
        let pixel =
            picture.stored_position([0, 1].map(|axis| f64::from(share[axis]) * f64::from(size[axis]) - 0.5));
        Some(Location {
            view: mapping.view,
            pixel,
            millimetres: picture.stored.spec().geometry().position(pixel),
            is_on_image: [share.x, share.y].iter().all(|share| (0.0..1.0).contains(share)),
        })
    }

    /// The position at which a view shows a [`Location::pixel`], for drawing your own marks over it.
    pub fn position_of(&self, view: usize, pixel: [f64; 3]) -> Option<[f32; 2]> {
        let (_, picture) = base(&self.scene, &self.target.painter.pictures, view)?;
        let upright = Vec2::from(picture.upright_position(pixel).map(|index| (index + 0.5) as f32));
        let point = self.mapping(view)?.to_screen.to().lerp_inside(upright / picture.size());
        Some((point * self.target.scale_factor).into())
    }

    fn steer(&mut self, change: impl FnOnce(&mut Scene, f32)) {
        let before = self.scene.cameras;
        change(&mut self.scene, self.target.scale_factor);
        self.is_outdated |= self.scene.cameras != before;
    }

    fn mapping(&self, view: usize) -> Option<Mapping> {
        let pictures = &self.target.painter.pictures;
        Mapping::new(
            *cells(self.target.area(), &self.scene, pictures).get(view)?,
            &self.scene,
            pictures,
            view,
        )
    }

    /// The mapping of the view at `position`, and that position in points.
    fn mapping_at(&self, position: [f32; 2]) -> Option<(Mapping, Pos2)> {
        let point = Pos2::from(position) / self.target.scale_factor;
        let cells = cells(self.target.area(), &self.scene, &self.target.painter.pictures);
        Some((self.mapping(cells.iter().position(|cell| cell.contains(point))?)?, point))
    }
}

impl Drop for EmbeddedView {
    /// The callback goes with the view, though the graph may run on.
    fn drop(&mut self) {
        let wake = self.mailbox.lock().wake.take();
        drop(wake);
    }
}

impl fmt::Debug for EmbeddedView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("EmbeddedView");
        fields.field("size", &self.target.size()).field("stamp", &self.stamp).finish_non_exhaustive()
    }
}

//! The viewer's views inside an application's own window.

use std::fmt;
use std::sync::Arc;

use egui::{Pos2, Rect, Vec2};
use parking_lot::Mutex;

use super::builder::Viewer;
use super::layout::{self, Mapping};
use super::panes::{Pane, Sight};
use super::scene::Scene;
use super::space;
use super::target::Target;
use super::trace::Traces;
use super::volumes::crosshair;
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

/// What lies at a position of an [`EmbeddedView`], in the lowest image or volume of the view that is there.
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
    ///
    /// Of a volume it moves the first plane, and the others follow. It moves a 3D pane only if there is no other.
    pub fn pan(&mut self, by: [f32; 2]) {
        let (by, panes) = (Vec2::from(by) / self.target.scale_factor, self.panes());
        match panes.iter().find_map(|(pane, rect)| self.mapping(*pane, *rect)) {
            Some(mapping) => self.steer(|scene| mapping.pan(scene, by)),
            None => {
                let Some((pane, rect)) = panes.into_iter().find(|(pane, _)| pane.sight == Sight::Space)
                else {
                    return;
                };
                self.steer(|scene| space::pane::pan(scene, rect, pane.view, by));
            }
        }
    }

    /// Enlarges the pictures by `factor`, so that what is at `position` stays there. All views zoom together,
    /// between 0.1 and 1000 times what just fits. 3D panes zoom apart from the others.
    pub fn zoom(&mut self, position: [f32; 2], factor: f32) {
        let Some((pane, rect, point)) = self.pane_at(position) else { return };
        if pane.sight == Sight::Space {
            self.steer(|scene| space::pane::zoom(scene, rect, pane.view, point, factor));
        } else if let Some(mapping) = self.mapping(pane, rect) {
            self.steer(|scene| mapping.zoom(scene, point, factor));
        }
    }

    /// Turns the 3D panes, as a drag of so many pixels to the right and down does in the viewer.
    pub fn turn(&mut self, by: [f32; 2]) {
        let Some((pane, _)) = self.panes().into_iter().find(|(pane, _)| pane.sight == Sight::Space) else {
            return;
        };
        let by = Vec2::from(by) / self.target.scale_factor;
        self.steer(|scene| space::pane::turn(scene, pane.view, by));
    }

    /// Moves a volume's crosshair to `position`, if that is in one of its planes.
    pub fn move_crosshair(&mut self, position: [f32; 2]) {
        let Some((mapping, point)) = self.mapping_at(position) else { return };
        let Some((_, picture)) = self.target.painter.pictures.base(&self.scene, mapping.pane) else { return };
        let before = self.scene.cameras;
        crosshair::move_to(&mut self.scene, &mapping, picture, point);
        self.is_outdated |= self.scene.cameras != before;
    }

    /// Moves the plane of a volume that is at `position` on by so many slices, or back.
    pub fn step_slices(&mut self, position: [f32; 2], slices: i32) {
        let Some((pane, ..)) = self.pane_at(position) else { return };
        self.steer(|scene| crosshair::step(scene, pane, slices));
    }

    /// The voxel that a view's planes go through, if that view shows a volume.
    pub fn crosshair(&self, view: usize) -> Option<Location> {
        let volume = self.scene.volume(view)?;
        let pixel = self.scene.crosshair(view, &volume).map(|index| index as f64);
        Some(Location { view, pixel, millimetres: volume.spec.geometry().position(pixel), is_on_image: true })
    }

    /// Undoes all panning, zooming and turning, and puts the crosshair back.
    pub fn reset(&mut self) {
        self.scene.reset();
        self.is_outdated = true;
    }

    /// What lies at `position`. It is `None` outside the views, in a 3D pane, and until a frame has been drawn.
    pub fn locate(&self, position: [f32; 2]) -> Option<Location> {
        let (mapping, point) = self.mapping_at(position)?;
        let (_, picture) = self.target.painter.pictures.base(&self.scene, mapping.pane)?;
        let upright = mapping.pixel_at(point);
        let pixel = picture.stored_position(upright);
        Some(Location {
            view: mapping.pane.view,
            pixel,
            millimetres: picture.stored.spec().geometry().position(pixel),
            is_on_image: (0..2)
                .all(|axis| (0.0..picture.size()[axis].into()).contains(&(upright[axis] + 0.5))),
        })
    }

    /// The position at which a view shows a [`Location::pixel`], for drawing your own marks over it.
    ///
    /// For a volume, that is in the first pane whose plane holds the pixel, or else in the first pane.
    pub fn position_of(&self, view: usize, pixel: [f64; 3]) -> Option<[f32; 2]> {
        let base = |pane: Pane| Some(self.target.painter.pictures.base(&self.scene, pane)?.1);
        let lacks_it = |(pane, _): &(Pane, Rect)| {
            let plane = base(*pane).and_then(|picture| picture.subject.plane);
            plane.is_none_or(|plane| (pixel[plane.axes[2]] - plane.first[plane.axes[2]] as f64).abs() > 0.5)
        };
        let (pane, rect) =
            self.panes().into_iter().filter(|(pane, _)| pane.view == view).min_by_key(lacks_it)?;
        let point = self.mapping(pane, rect)?.point_of(base(pane)?.upright_position(pixel));
        Some((point * self.target.scale_factor).into())
    }

    fn steer(&mut self, change: impl FnOnce(&mut Scene)) {
        let before = self.scene.cameras;
        change(&mut self.scene);
        self.is_outdated |= self.scene.cameras != before;
    }

    fn panes(&self) -> Vec<(Pane, Rect)> {
        layout::panes(self.target.area(), &self.scene, &self.target.painter.pictures)
    }

    fn mapping(&self, pane: Pane, rect: Rect) -> Option<Mapping> {
        Mapping::new(rect, &self.scene, &self.target.painter.pictures, pane)
    }

    /// The pane at `position`, its rectangle, and that position in points.
    fn pane_at(&self, position: [f32; 2]) -> Option<(Pane, Rect, Pos2)> {
        let point = Pos2::from(position) / self.target.scale_factor;
        self.panes()
            .into_iter()
            .find(|(_, rect)| rect.contains(point))
            .map(|(pane, rect)| (pane, rect, point))
    }

    /// The mapping of the pane at `position`, and that position in points.
    fn mapping_at(&self, position: [f32; 2]) -> Option<(Mapping, Pos2)> {
        let (pane, rect, point) = self.pane_at(position)?;
        Some((self.mapping(pane, rect)?, point))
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

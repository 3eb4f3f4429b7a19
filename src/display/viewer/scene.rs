//! What is shown: the latest frame of each output, the views, and where the user is looking.

use egui::Pos2;

use super::camera::Camera;
use super::panes::Pane;
use super::sweeps::Sweep;
use super::trace::{Trace, Traces};
use super::volumes::Anchor;
use crate::frame::color_table::Table;
use crate::frame::{Payload, Stamp};
use crate::graph::{Tap, Withheld};
use crate::{Error, Frame, Gpu, Image, Kind, Layer, Mesh, Result, View};

const MAX_VIEWS: usize = View::MOST;

#[derive(Clone)]
pub(super) struct Scene {
    pub taps: Vec<Tap>,
    /// The latest frame of each tap, with a number that no other frame here has. An image that no view shows may be
    /// [`Withheld`].
    frames: Vec<Option<(Frame<Payload>, u64)>>,
    pub traces: Traces,
    pub stamp: Stamp,
    updates: u64,
    pub views: Vec<View>,
    pub cameras: [Camera; MAX_VIEWS],
    pub is_linked: bool,
    pub anchors: [Anchor; MAX_VIEWS],
    pub sweeps: Vec<Sweep>,
    /// The pane that has the caliper, and the caliper's ends in that pane's units.
    pub caliper: Option<(Pane, [Pos2; 2])>,
}

impl Scene {
    pub fn new(taps: Vec<Tap>, sweeps: Vec<Sweep>, mut views: Vec<View>) -> Result<Self> {
        if views.is_empty() {
            let last = taps.iter().rfind(|tap| tap.has_images() || tap.kind.is::<Mesh>()).or(taps.last());
            views.push(View::new(last.map(|tap| Layer::of(tap.port))));
        }
        let sources = || views.iter().flat_map(|view| &view.layers).filter_map(|layer| layer.source);
        if views.len() > MAX_VIEWS
            || sources().next().is_none()
            || sources().any(|source| taps.iter().all(|tap| tap.port != source))
        {
            return Err(Error::wiring(format!(
                "a viewer shows 1 to {MAX_VIEWS} views of its own graph's images, labels, vectors, meshes, measurements or waveforms; check its layers"
            )));
        }
        views
            .iter()
            .flat_map(|view| &view.layers)
            .filter_map(|layer| layer.colormap.as_deref())
            .try_for_each(|name| Table::named(name).map(drop))?;
        let cameras = Default::default();
        let this = Self {
            frames: vec![None; taps.len()],
            traces: Traces::new(&taps),
            taps,
            stamp: Stamp::default(),
            updates: 0,
            views,
            cameras,
            is_linked: true,
            anchors: Default::default(),
            sweeps,
            caliper: None,
        };
        this.hide_unshown();
        Ok(this)
    }

    /// Tells the graph which images it need not store. Tables and waveforms are always plotted.
    fn hide_unshown(&self) {
        for (tap, is_shown) in self.taps.iter().zip(self.shown()) {
            tap.switch.set_hidden(tap.has_images() && !is_shown);
        }
    }

    /// Has the graph send what the views now show, and makes those images that it has withheld so far.
    pub fn follow_views(&mut self, gpu: &Gpu) -> Result<()> {
        self.hide_unshown();
        let frames = self.taps.iter().zip(&mut self.frames).filter(|(tap, _)| !tap.switch.is_hidden());
        frames
            .filter_map(|(_, frame)| frame.as_mut())
            .try_for_each(|(frame, _)| Withheld::redeem(&mut frame.data, gpu))
    }

    pub fn has_room_for_a_view(&self) -> bool {
        self.views.len() < MAX_VIEWS
    }

    /// Takes a frame or none for each tap, and says whether a view shows any of them.
    pub fn update(&mut self, stamp: Stamp, frames: Vec<Option<Frame<Payload>>>) -> bool {
        let is_shown = self.shown().iter().zip(&frames).any(|(is_shown, frame)| *is_shown && frame.is_some());
        self.traces.add(stamp, &frames);
        if !self.traces.are_left_over(&frames) {
            self.stamp = stamp;
        }
        for (kept, frame) in self.frames.iter_mut().zip(frames) {
            self.updates += 1;
            *kept = frame.map(|frame| (frame, self.updates)).or(kept.take());
        }
        is_shown
    }

    /// Whether a view shows each tap.
    pub fn shown(&self) -> Vec<bool> {
        let own = self.views.iter().flat_map(|view| &view.layers).map(|layer| layer.source);
        let sources: Vec<_> = own.chain(self.swept_layers().map(|layer| layer.source)).collect();
        self.taps.iter().map(|tap| sources.contains(&Some(tap.port))).collect()
    }

    /// Undoes all that the mouse has done, but for windows and levels.
    pub fn reset(&mut self) {
        (self.cameras, self.anchors, self.caliper) = Default::default();
    }

    pub fn tap(&self, layer: &Layer) -> Option<&Tap> {
        self.taps.iter().find(|tap| Some(tap.port) == layer.source)
    }

    pub fn is<K: Kind>(&self, layer: &Layer) -> bool {
        self.tap(layer).is_some_and(|tap| tap.kind.is::<K>())
    }

    pub fn frame(&self, layer: &Layer) -> Option<&(Frame<Payload>, u64)> {
        self.frames[self.taps.iter().position(|tap| Some(tap.port) == layer.source)?].as_ref()
    }

    /// A layer's frame if that is an image, and its number.
    pub fn image(&self, layer: &Layer) -> Option<(Frame<Image>, u64)> {
        let (frame, number) = self.frame(layer)?;
        Some((frame.carrying(frame.image()?.clone()), *number))
    }

    pub fn trace(&self, layer: &Layer) -> Option<&Trace> {
        self.traces.0[self.taps.iter().position(|tap| Some(tap.port) == layer.source)?].as_ref()
    }

    pub fn camera(&self, view: usize) -> Camera {
        self.cameras[if self.is_linked { 0 } else { view }]
    }

    pub fn camera_mut(&mut self, view: usize) -> &mut Camera {
        &mut self.cameras[if self.is_linked { 0 } else { view }]
    }
}

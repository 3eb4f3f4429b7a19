//! The viewer: views with controls in a window, or the same views without one.
//!
//! `scene` holds what is shown and `painter` draws it, with egui. The other files are each one part
//! of the screen, or one way to run.

mod capture;
mod controls;
mod feed;
mod layers_panel;
mod marks;
mod offscreen;
mod painter;
mod picture;
mod plots;
mod scene;
mod transport;
mod view;
mod window;
mod workbench;

use std::path::{Path, PathBuf};

use self::scene::Scene;
use crate::graph::Tap;
use crate::{
    AnyImage, Error, Graph, Image, Measurements, NodeId, Output, Result, Value, View, frame::KindId,
};

/// Of the inside of labels, unless a layer says otherwise.
const LABEL_OPACITY: f64 = 0.3;

/// What the user has changed.
pub(crate) struct Tuned<'a> {
    pub parameters: &'a [(NodeId, String, Value)],
    pub views: &'a [View],
}

/// Writes a pipeline file.
pub(crate) type Save = Box<dyn Fn(&Path, &Tuned) -> Result<()> + Send>;

/// A window to work in: views in a grid, a timeline, a control for each parameter, plots and tools.
///
/// `docs/viewer.md` has its keys. It can show the output of any node that is in the graph when it
/// is added, so those nodes are not fused. The graph must be run on the main thread.
///
/// ```no_run
/// use cineflow::{Graph, Layer, Otsu, SimulatedHeart, View, Viewer};
///
/// let mut graph = Graph::new();
/// let (heart, wall) = (graph.add(SimulatedHeart::new().looping()), graph.add(Otsu::default()));
/// graph.connect(heart.output, wall.input)?;
/// Viewer::new().view(View::new([Layer::new(heart.output), Layer::new(wall.output)])).show(&mut graph)?;
/// graph.run()?;
/// # Ok::<(), cineflow::Error>(())
/// ```
#[must_use]
pub struct Viewer {
    title: String,
    size: Option<[u32; 2]>,
    closes_at_end: bool,
    folder: PathBuf,
    pub(crate) views: Vec<View>,
    pub(crate) save: Option<Save>,
}

impl Default for Viewer {
    fn default() -> Self {
        Self::new()
    }
}

impl Viewer {
    /// With no views, it shows the last node that sends images.
    pub fn new() -> Self {
        Self {
            title: "cineflow".into(),
            size: None,
            closes_at_end: false,
            folder: PathBuf::new(),
            views: Vec::new(),
            save: None,
        }
    }

    /// Adds a view to the grid.
    pub fn view(mut self, view: View) -> Self {
        self.views.push(view);
        self
    }

    /// Sets the title.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Sets the window's first size in logical pixels, or that of the pictures that are rendered.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some([width, height].map(|side| side.clamp(16, 8192))), ..self }
    }

    /// Closes the window after the last frame.
    pub fn close_at_end(self) -> Self {
        Self { closes_at_end: true, ..self }
    }

    /// Where screenshots, recordings and saved pipelines go, in place of the working folder.
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// Adds the window to a graph whose nodes are all there.
    pub fn show(self, graph: &mut Graph) -> Result<()> {
        if graph.foreground.is_some() {
            return Err(second_foreground());
        }
        let scene = Scene::new(showable(graph), self.views.clone())?;
        let (feed, session) = window::session(self, scene.clone(), graph);
        graph.add_tapping(feed, &scene.taps)?;
        graph.foreground = Some(Box::new(session));
        Ok(())
    }

    /// Adds a node that draws the views for each frame, as u8 RGB. It needs no display.
    pub fn render(self, graph: &mut Graph) -> Result<Output<Image>> {
        let (scene, size) = self.without_controls(graph)?;
        let taps = scene.taps.clone();
        graph
            .add_tapping(offscreen::Offscreen::<true>::new(scene, size, None), &taps)?
            .output
            .ok_or(Error::Ended)
    }

    pub(crate) fn render_into(self, graph: &mut Graph, texture: wgpu::Texture) -> Result<()> {
        let (scene, size) = (self.without_controls(graph)?.0, [texture.width(), texture.height()]);
        let taps = scene.taps.clone();
        graph.add_tapping(offscreen::Offscreen::<false>::new(scene, size, Some(texture)), &taps).map(drop)
    }

    fn without_controls(self, graph: &Graph) -> Result<(Scene, [u32; 2])> {
        let Scene { mut taps, views, .. } = Scene::new(showable(graph), self.views)?;
        taps.retain(|tap| {
            views.iter().flat_map(|view| &view.layers).any(|layer| layer.source == Some(tap.port))
        });
        Ok((Scene::new(taps, views)?, self.size.unwrap_or([1280, 720])))
    }
}

fn showable(graph: &Graph) -> Vec<Tap> {
    let is_showable =
        |tap: &Tap| KindId::of::<AnyImage>().accepts(&tap.kind) || tap.kind.is::<Measurements>();
    graph.taps().into_iter().filter(is_showable).collect()
}

pub(super) fn second_foreground() -> Error {
    Error::wiring("a graph can have one viewer or any number of plain windows; give the viewer another view")
}

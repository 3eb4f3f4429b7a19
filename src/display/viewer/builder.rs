//! The viewer as a user sets it up, and the ways to add it to a graph.

use std::fmt;
use std::path::PathBuf;

use super::offscreen::Offscreen;
use super::options::{Options, Save};
use super::scene::Scene;
use super::session::Session;
use super::sweeps;
use crate::display::errors::second_foreground;
use crate::display::{View, Viewable, can_show};
use crate::graph::{Ports, Tap, TapPorts};
use crate::{Error, Graph, Image, Node, Output, Result, SinkPorts};

/// The size of rendered pictures, unless another is given.
const RENDERED_SIZE: [u32; 2] = [1280, 720];

/// A window to work in: views in a grid, a timeline, a control for each parameter, plots and tools.
///
/// `docs/viewer.md` has its keys. It can show the output of any node, and those that it does not show
/// still fuse. The graph must be run on the main thread.
///
/// It can end a chain, and then starts with the frames that reach it:
///
/// ```no_run
/// use cineflow::{Gaussian, Node, SimulatedHeart, Viewer};
///
/// SimulatedHeart::new().looping().then(Gaussian::new(2.0)).then(Viewer::new()).run()?;
/// # Ok::<(), cineflow::Error>(())
/// ```
///
/// Views choose what it shows, and stack outputs as layers:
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
    pub(super) options: Options,
    pub(crate) views: Vec<View>,
    pub(crate) save: Option<Save>,
}

impl Default for Viewer {
    fn default() -> Self {
        Self::new()
    }
}

impl Viewer {
    /// A viewer without views. Unless it gets some, it shows its input, or else the last node that sends images.
    pub fn new() -> Self {
        let options =
            Options { title: "cineflow".into(), size: None, closes_at_end: false, folder: PathBuf::new() };
        Self { options, views: Vec::new(), save: None }
    }

    /// Adds a view to the grid.
    pub fn view(mut self, view: View) -> Self {
        self.views.push(view);
        self
    }

    /// Sets the title.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.options.title = title.into();
        self
    }

    /// Sets the window's first size in logical pixels, or that of the pictures that are rendered.
    pub fn size(mut self, width: u32, height: u32) -> Self {
        self.options.size = Some([width, height].map(|side| side.clamp(16, 8192)));
        self
    }

    /// Ends the run after the last frame, and closes the window.
    pub fn close_at_end(mut self) -> Self {
        self.options.closes_at_end = true;
        self
    }

    /// Sets where screenshots, recordings and saved pipelines go, in place of the working folder.
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.folder = folder.into();
        self
    }

    /// Adds the window to a graph whose nodes are all there.
    pub fn show(self, graph: &mut Graph) -> Result<()> {
        if graph.foreground.is_some() {
            return Err(second_foreground());
        }
        // A mistake in the views must leave the graph as it was.
        self.whole_scene(graph)?;
        self.add_window::<TapPorts<false>>(graph);
        graph.complete_foreground()
    }

    /// Adds a node that draws the views for each frame, as u8 RGB. It needs no display.
    pub fn render(self, graph: &mut Graph) -> Result<Output<Image>> {
        let scene = self.without_controls(graph)?;
        let taps = scene.taps.clone();
        let ports = graph.add_tapping(Offscreen::<true>::new(scene, self.rendered_size(), None), &taps)?;
        ports.output.ok_or(Error::Ended)
    }

    pub(crate) fn render_into(self, graph: &mut Graph, texture: wgpu::Texture) -> Result<()> {
        let (scene, size) = (self.without_controls(graph)?, [texture.width(), texture.height()]);
        let taps = scene.taps.clone();
        graph.add_tapping(Offscreen::<false>::new(scene, size, Some(texture)), &taps).map(drop)
    }

    /// A scene of only the outputs that the views show, as nobody can choose another.
    pub(super) fn without_controls(&self, graph: &Graph) -> Result<Scene> {
        let whole = self.whole_scene(graph)?;
        let shown = whole.taps.iter().zip(whole.shown()).filter(|(_, is_shown)| *is_shown);
        Scene::new(shown.map(|(tap, _)| tap.clone()).collect(), whole.sweeps.clone(), whole.views.clone())
    }

    fn whole_scene(&self, graph: &Graph) -> Result<Scene> {
        let taps: Vec<Tap> = graph.taps().into_iter().filter(|tap| can_show(&tap.kind)).collect();
        let sweeps = sweeps::find(graph, &taps);
        Scene::new(taps, sweeps, self.views.clone())
    }

    pub(super) fn rendered_size(&self) -> [u32; 2] {
        self.options.size.unwrap_or(RENDERED_SIZE)
    }

    fn add_window<P: Ports>(self, graph: &mut Graph) -> P {
        graph.set_stay_open(!self.options.closes_at_end);
        let (session, ports) = Session::add_to(graph, self.options, self.views, self.save);
        if graph.foreground.replace(Box::new(session)).is_some() {
            graph.defer(second_foreground());
        }
        ports
    }
}

/// The marker of a viewer's [`Node`] implementation. It is public in name only.
#[derive(Debug)]
pub struct AsViewer;

impl Node<AsViewer> for Viewer {
    type Ports = SinkPorts<Viewable>;

    fn add_to(self, graph: &mut Graph) -> Self::Ports {
        self.add_window(graph)
    }
}

impl fmt::Debug for Viewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Viewer")
            .field("options", &self.options)
            .field("views", &self.views)
            .finish_non_exhaustive()
    }
}

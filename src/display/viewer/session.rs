//! Ties the viewer's window to a graph and to its run.

use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::controls::NodeControls;
use super::options::{Options, Save};
use super::scene::Scene;
use super::sweeps;
use super::watch::Watch;
use super::window::{App, Message, Shared};
use super::workbench::Workbench;
use crate::display::errors::failure;
use crate::display::feed::{Audience, Feed, Frames};
use crate::display::link::{Link, Mail};
use crate::display::{Layer, View, backlog, can_show, event_loop};
use crate::graph::{Foreground, NodeId, Ports};
use crate::{Error, Gpu, Graph, Handle, Mesh, Result};

const WATCH_INTERVAL: Duration = Duration::from_millis(200);
/// A recording renders every frame on the main thread, which a long backlog would keep from the user.
const MAX_FRAMES_WHILE_RECORDING: usize = 4;

/// Sends the frames of a sink with the ports `P` to the viewer's window.
struct ToViewer<P> {
    link: Link<Message>,
    shared: Arc<Shared>,
    ports: PhantomData<P>,
}

impl<P: Ports> Audience for ToViewer<P> {
    type Ports = P;

    const NAME: &str = "viewer";

    fn max_backlog(&self) -> Option<usize> {
        let is_recording = self.shared.is_recording.load(Ordering::Relaxed);
        Some(if is_recording { MAX_FRAMES_WHILE_RECORDING } else { backlog::MAX_FRAMES })
    }

    fn show(&mut self, frames: Frames) {
        self.link.send(Message::Frames(frames));
    }

    fn finish(&mut self, _: bool) {
        self.link.send(Message::Ended);
    }
}

pub(super) struct Session {
    sink: NodeId,
    options: Options,
    views: Vec<View>,
    save: Option<Save>,
    link: Link<Message>,
    mail: Mail<Message>,
    shared: Arc<Shared>,
    /// This is `None` until the sink is connected to the graph's outputs.
    scene: Option<Scene>,
    nodes: Vec<NodeControls>,
    /// The frames that a seek can reach.
    length: Option<u64>,
}

impl Session {
    /// Adds the viewer's sink to the graph, and gives its ports.
    pub fn add_to<P: Ports>(
        graph: &mut Graph,
        options: Options,
        views: Vec<View>,
        save: Option<Save>,
    ) -> (Self, P) {
        let ((link, mail), shared) = (Link::new(), Arc::<Shared>::default());
        let audience = ToViewer::<P> { link: link.clone(), shared: shared.clone(), ports: PhantomData };
        let ports = graph.add_process(Feed::new(audience));
        let sink = ports.node();
        (
            Self {
                sink,
                options,
                views,
                save,
                link,
                mail,
                shared,
                scene: None,
                nodes: Vec::new(),
                length: None,
            },
            ports,
        )
    }

    fn connect(&mut self, graph: &mut Graph) -> Result<Scene> {
        let (mut taps, mut views) = (graph.taps(), self.views.clone());
        taps.retain(|tap| can_show(&tap.kind));
        let input = graph.feeder_of_first_input(self.sink)?;
        // Taps are in the order of the sink's inputs.
        taps.sort_by_key(|tap| Some(tap.port) != input);
        if views.is_empty() && input.is_some() {
            views.extend(
                taps.first()
                    .filter(|tap| tap.has_images() || tap.kind.is::<Mesh>())
                    .map(|tap| View::new([Layer::of(tap.port)])),
            );
        }
        let sweeps = sweeps::find(graph, &taps);
        let scene = Scene::new(taps, sweeps, views)?;
        graph.connect_taps(self.sink, &scene.taps).map(|()| scene)
    }
}

impl Foreground for Session {
    fn complete(&mut self, graph: &mut Graph) -> Result<()> {
        if self.scene.is_none() {
            self.scene = Some(self.connect(graph)?);
        }
        self.nodes = NodeControls::of(graph);
        self.nodes.retain(|node| node.id != self.sink);
        self.length = graph.seekable_length();
        Ok(())
    }

    fn run(self: Box<Self>, handle: &Handle, gpu: &Gpu) -> Result<()> {
        let Self { options, save, link, mail, shared, scene, nodes, length, .. } = *self;
        let scene = scene.ok_or_else(|| Error::wiring("the viewer is not connected to its graph"))?;
        *shared.files.lock() = nodes.iter().flat_map(NodeControls::files).collect();
        let watcher = (handle.clone(), shared.clone());
        std::thread::Builder::new()
            .name("viewer-watch".into())
            .spawn(move || watch(&link, &watcher.0, &watcher.1))
            .map_err(failure)?;
        let workbench = Workbench::new(options, save, &scene, nodes, length, handle, gpu);
        let mut app = App::new(scene, workbench, shared, gpu);
        let outcome = event_loop::run(&mut app, mail, handle, gpu);
        app.workbench.stop_recording();
        outcome
    }
}

/// Tells the window when a file that a parameter names has changed, and when the run is stopped.
fn watch(link: &Link<Message>, handle: &Handle, shared: &Shared) {
    let mut watch = Watch::default();
    loop {
        let files = shared.files.lock().clone();
        for file in files.into_iter().filter(|file| watch.has_changed(file)) {
            link.send(Message::Changed(file));
        }
        if handle.wait_for_stop(Some(WATCH_INTERVAL)) {
            return link.send(Message::Ended);
        }
    }
}

//! A pipeline that grows by steps.

use std::path::Path;

use super::recipe::{PATH, Part, SOURCE, Setting};
use super::saving::{self, Made};
use super::step::Step;
use super::{Registry, SourceOptions};
use crate::graph::PortId;
use crate::{Graph, Kind, Node, Pace, Ports, Result, SinkPorts, SourcePorts, View};

/// A source followed by steps in the command line's form. Kinds are checked as each is added.
///
/// Each step is fed by the one before. If it needs more inputs, each takes the latest output of its
/// kind, unless a setting such as `other=input` or `mask=threshold` names the step to feed it.
///
/// ```
/// use cineflow::{ForEach, Frame, Image, Pipeline, Registry, SimulatedHeart};
///
/// let registry = Registry::default();
/// let pipeline = Pipeline::new(SimulatedHeart::new().limit(2)).step(&registry, "gaussian:sigma=2")?;
/// let graph = pipeline.end(ForEach::new(|_: Frame<Image>| Ok(())))?;
/// assert_eq!(graph.run()?.frames, 2);
/// # Ok::<(), cineflow::Error>(())
/// ```
pub struct Pipeline {
    pub(super) graph: Graph,
    /// The sources and the steps, latest last.
    pub(super) nodes: Vec<Made>,
    pub(super) output: Option<PortId>,
    /// Those of a file, until a step is added.
    pub(super) views: Vec<View>,
    /// A file's name and description.
    pub(super) top: Part,
    frames: Option<u64>,
}

impl Pipeline {
    pub(super) fn empty() -> Self {
        Self {
            graph: Graph::new(),
            nodes: Vec::new(),
            output: None,
            views: Vec::new(),
            top: Part::default(),
            frames: None,
        }
    }

    /// Starts at a source.
    pub fn new<Marker, K: Kind>(source: impl Node<Marker, Ports = SourcePorts<K>>) -> Self {
        let mut this = Self::empty();
        let node = this.graph.add(source).node();
        this.remember(node, None, Vec::new());
        this
    }

    /// Starts at a file, a folder, a pattern, `igtl://HOST:PORT`, `camera:DEVICE`, `simulated:heart` or
    /// `simulated:vessel`. Channel data and RF lines come as their own kinds.
    pub fn open(input: impl AsRef<Path>, options: &SourceOptions) -> Result<Self> {
        let mut this = Self::empty();
        this.add_source(SOURCE, input.as_ref(), options, 0).map(|()| this)
    }

    pub(super) fn add_source(
        &mut self,
        name: &str,
        input: &Path,
        options: &SourceOptions,
        line: usize,
    ) -> Result<()> {
        let (node, frames) = options.add_source(&mut self.graph, input)?;
        self.frames = if self.nodes.is_empty() { frames } else { self.frames };
        self.graph.rename(node, name);
        let mut part = Part::at(line).set("type", SOURCE).set(PATH, input.display()).clone();
        for (key, _) in [("loop", options.is_looping == Some(true)), ("slices", options.slices)]
            .into_iter()
            .filter(|(_, is_on)| *is_on)
        {
            part.set(key, true);
        }
        if let Pace::Fps(fps) = options.pace {
            part.set("fps", fps);
        }
        self.remember(node, Some(part), vec![PATH.into()]);
        Ok(())
    }

    /// Appends `name` or `name:key=value,key=value`. The first parameter's key may be left out.
    pub fn step(self, registry: &Registry, step: &str) -> Result<Self> {
        let Step { name, settings } = Step::parse(step, |node, key| registry.has_parameter(node, key))?;
        self.node(registry, &name, settings.into_iter().map(|(key, value)| (key.unwrap_or_default(), value)))
    }

    /// Appends a node with these keys and values, which unlike a step's may hold any text.
    pub fn node(
        mut self,
        registry: &Registry,
        name: &str,
        settings: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Self> {
        let mut part = Part::default().set("type", name).clone();
        for (key, value) in settings {
            if key == "type" {
                return Err(crate::Error::invalid(format!(
                    "`{name}` has no `type`; a pixel type is `to`, where `cineflow nodes {name}` lists that"
                )));
            }
            part.settings.push(Setting { key: super::step::normalized(&key), value, line: 0 });
        }
        self.views.clear();
        self.add(registry, None, &part, |path| Ok(path.value.as_str().into()), |text| Ok(text.clone()))
            .map_err(|(_, error)| error)?;
        Ok(self)
    }

    /// Whether its output is of this kind.
    pub fn sends<K: Kind>(&self) -> bool {
        self.output.is_some_and(|output| self.kind(output).is::<K>())
    }

    /// How many frames its first source will send, if that is known.
    #[cfg(feature = "cli")]
    pub(crate) fn frame_count(&self) -> Option<u64> {
        self.frames
    }

    /// Appends a sink and gives the graph.
    pub fn end<Marker, K: Kind>(mut self, sink: impl Node<Marker, Ports = SinkPorts<K>>) -> Result<Graph> {
        let sink = self.graph.add(sink).node();
        self.join(sink, vec![None]).map(|_| self.graph)
    }

    /// Writes it as a TOML file, with its first source's path as the variable `input`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let top = self.top.clone().set("output", saving::output_name(&self.nodes, self.output()?)).clone();
        saving::save(path.as_ref(), &top, &self.nodes, &self.views, &[])
    }

    /// Whether it comes from a file that has views.
    #[cfg(all(feature = "cli", feature = "window"))]
    pub(crate) fn has_views(&self) -> bool {
        !self.views.is_empty()
    }
}

#[cfg(feature = "window")]
impl Pipeline {
    /// Unless the viewer has views, it gets the file's, or else one of the output.
    fn with_views(&self, mut viewer: crate::Viewer) -> crate::Viewer {
        if viewer.views.is_empty() {
            let output =
                self.output.filter(|_| self.views.is_empty() && !self.sends::<crate::Measurements>());
            let own = output.map(|output| View::new([crate::Layer::of(output)]));
            viewer.views = self.views.iter().cloned().chain(own).collect();
        }
        viewer
    }

    /// Ends it in a viewer, which can save it as it is tuned.
    pub fn show(mut self, viewer: crate::Viewer) -> Result<Graph> {
        let mut viewer = self.with_views(viewer);
        if self.nodes.iter().all(|made| made.part.is_some()) {
            let (mut top, nodes, first_views) = (self.top.clone(), self.nodes.clone(), viewer.views.clone());
            top.set("output", saving::output_name(&nodes, self.output()?));
            viewer.save = Some(Box::new(move |path, tuned| {
                // If the user has turned to another node, that is what `-o` should write.
                let first = |views: &[View]| views.first()?.layers.iter().find_map(|layer| layer.source);
                let mut top = top.clone();
                if let Some(chosen) = first(tuned.views)
                    && first(&first_views).is_some_and(|before| before != chosen)
                {
                    top.set("output", saving::output_name(&nodes, chosen));
                }
                saving::save(path, &top, &nodes, tuned.views, tuned.parameters)
            }));
        }
        viewer.show(&mut self.graph).map(|()| self.graph)
    }

    /// Appends a step that draws the views, as [`Viewer::render`](crate::Viewer::render) does.
    pub fn render(mut self, viewer: crate::Viewer) -> Result<Self> {
        let output = self.with_views(viewer).render(&mut self.graph)?;
        self.remember(output.0.node, None, Vec::new());
        Ok(self)
    }
}

//! The one description of a node, from which steps, help and controls all come.

mod declare;

use heck::ToKebabCase;

use super::parameter::{Parameter, ParameterInfo, Parameters};

/// A node's name, help and parameters, and how it must be scheduled.
///
/// ```
/// use cineflow::{Description, Parameter};
///
/// struct Gain { factor: f64 }
///
/// let factor = Parameter::new("factor", "What to multiply by", |node: &mut Gain| &mut node.factor);
/// let description = Description::new("gain", "Brightens the image").parameter(factor.range(0.0, 10.0));
/// ```
pub struct Description<N> {
    pub(super) info: NodeInfo,
    pub(super) parameters: Vec<Parameter<N>>,
}

impl<N> std::fmt::Debug for Description<N> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Description")
            .field("name", &self.info.name)
            .field("parameters", &self.parameters)
            .finish()
    }
}

/// What a user is told about a node.
#[derive(Clone, Debug, Default)]
pub struct NodeInfo {
    name: String,
    help: String,
    details: String,
    example: Option<String>,
    pub(crate) parameters: Vec<ParameterInfo>,
    pub(crate) is_on_cpu: bool,
    /// This sink takes its frames where they are, so they are not brought to the host.
    pub(crate) is_on_device: bool,
    pub(crate) emits_many: bool,
    pub(crate) cuts_pieces: bool,
    pub(crate) joins_pieces: bool,
    pub(crate) reports_places: bool,
    pub(crate) sums_up: bool,
    /// This sink wants the interim results of the nodes that sum a stream up.
    pub(crate) watches: bool,
    /// The nodes that take its outputs start a new section.
    pub(crate) ends_section: bool,
    /// A person watches this sink: it paces recordings, and takes frames on the device.
    pub(crate) is_view: bool,
    /// The files or patterns that the node writes.
    pub(crate) writes: Vec<std::path::PathBuf>,
}

impl NodeInfo {
    /// The name, in kebab case.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it does.
    pub fn help(&self) -> &str {
        &self.help
    }

    /// What else a user should know, in Markdown; it may be empty.
    pub fn details(&self) -> &str {
        &self.details
    }

    /// Steps, parted by spaces, that end with this node and show it at work on a gray image.
    pub fn example(&self) -> Option<&str> {
        self.example.as_deref()
    }

    /// The settings of the node.
    pub fn parameters(&self) -> &[ParameterInfo] {
        &self.parameters
    }
}

impl<N> Default for Description<N> {
    /// Named after its type, with no help or parameters.
    fn default() -> Self {
        let path = std::any::type_name::<N>().split('<').next().unwrap_or_default();
        Self::new(&path.rsplit("::").next().unwrap_or(path).to_kebab_case(), "")
    }
}

impl<N> Description<N> {
    /// A node that shares a thread and a submission with the GPU nodes around it.
    pub fn new(name: &str, help: &str) -> Self {
        Self {
            info: NodeInfo { name: name.into(), help: help.into(), ..NodeInfo::default() },
            parameters: Vec::new(),
        }
    }

    /// Adds what the one line of help leaves out, such as units, borders and rounding.
    #[must_use]
    pub fn details(mut self, details: &str) -> Self {
        self.info.details = details.into();
        self
    }

    /// Adds an example; see [`NodeInfo::example`].
    #[must_use]
    pub fn example(mut self, steps: &str) -> Self {
        self.info.example = Some(steps.into());
        self
    }

    /// Parts the description into what sets the parameters of `node` and what a user is told about it.
    pub(crate) fn split(self, node: &mut N) -> (Parameters<N>, NodeInfo)
    where
        N: 'static,
    {
        let parameters = Parameters(self.parameters);
        let info = NodeInfo { parameters: parameters.infos(node), ..self.info };
        (parameters, info)
    }

    /// The same description, for a node that holds this one. `inner` reaches the node that is held.
    pub fn nested<Outer: 'static>(self, inner: fn(&mut Outer) -> &mut N) -> Description<Outer>
    where
        N: 'static,
    {
        let parameters = self.parameters.into_iter().map(|parameter| parameter.nested(inner)).collect();
        Description { info: self.info, parameters }
    }

    /// Adds a setting.
    #[must_use]
    pub fn parameter(mut self, parameter: Parameter<N>) -> Self {
        self.parameters.push(parameter);
        self
    }

    /// Names the parameters that decide what further ports or parameters the node has, in
    /// [`Process::adapt`](super::Process::adapt). A step or a pipeline file sets them before the others.
    #[must_use]
    pub fn shaping<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Self {
        let names = Vec::from_iter(names);
        for info in self.parameters.iter_mut().map(|parameter| &mut parameter.info) {
            info.is_shaping |= names.contains(&info.name());
        }
        self
    }

    /// Gives the node its own thread, and brings its inputs to the host. Sinks get this anyway.
    #[must_use]
    pub fn on_cpu(mut self) -> Self {
        self.info.is_on_cpu = true;
        self
    }

    /// Leaves the images that a sink takes on the GPU, for one that passes them on through
    /// [`interop`](crate::interop). Reading one still works, but waits.
    #[must_use]
    pub fn on_device(mut self) -> Self {
        self.info.is_on_device = true;
        self
    }

    /// Lets the node send several frames for one input. This ends its section.
    #[must_use]
    pub fn emits_many(mut self) -> Self {
        (self.info.emits_many, self.info.ends_section) = (true, true);
        self
    }

    /// Marks a node whose plan calls [`Plan::cut`](crate::Plan::cut). It sends a frame for each piece.
    #[must_use]
    pub fn cuts_pieces(mut self) -> Self {
        self.info.cuts_pieces = true;
        self
    }

    /// Marks a node whose plan calls [`Plan::join`](crate::Plan::join). It shares a thread with the node that cut
    /// the pieces, and with all nodes between.
    #[must_use]
    pub fn joins_pieces(mut self) -> Self {
        self.info.joins_pieces = true;
        self
    }

    /// Marks a node that sends no images, and whose results depend on the origin of its input.
    ///
    /// It is planned again for each piece of a frame. Other nodes find every piece at the origin of the first.
    #[must_use]
    pub fn reports_places(mut self) -> Self {
        self.info.reports_places = true;
        self
    }

    /// Marks a node that makes one result of all its frames, which [`Process::sum_up`](super::Process::sum_up) sends.
    ///
    /// After a seek it gets the recording again from its start. A frame that it takes counts as delivered.
    #[must_use]
    pub fn sums_up(mut self) -> Self {
        self.info.sums_up = true;
        self
    }

    /// Marks a sink that wants to see a [sum](Description::sums_up) grow, as a view does. Others get only the last.
    #[must_use]
    pub fn watches(mut self) -> Self {
        self.info.watches = true;
        self
    }

    /// Names the files, or patterns with `#`, that the node writes. The graph refuses to start if one of
    /// them is an input or another output.
    #[must_use]
    pub fn writes(mut self, files: Vec<std::path::PathBuf>) -> Self {
        self.info.writes = files;
        self
    }

    /// Marks a sink that a person watches. Recordings then play at their own rate, and its frames stay on
    /// the device.
    #[must_use]
    pub fn view(mut self) -> Self {
        self.info.is_view = true;
        self
    }
}

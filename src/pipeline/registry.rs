//! All that text can name: nodes, sources, sinks, file formats, and the ways to show a kind of data.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::SourceOptions;
use super::conversions::{Conversions, KindSteps};
use super::endpoint::{Address, Endpoint, Endpoints};
use super::step::normalized;
use super::variant::Variant;
use crate::frame::KindId;
use crate::graph::{NodeId, NodeInfo, PortInfo, Ports};
use crate::io::{Format, Formats, OutputOptions, Screened};
use crate::{Error, Graph, Kind, Node, Process, Result};

/// A name may have one node for each kind of input, latest first.
#[derive(Clone)]
struct Named {
    /// The heading under which it is listed. A kind's own conversions have none.
    theme: Option<String>,
    variants: Vec<Variant>,
}

#[derive(Clone, Default)]
struct Contents {
    nodes: Vec<Named>,
    by_name: HashMap<String, usize>,
    theme: String,
    sources: Endpoints<SourceOptions>,
    sinks: Endpoints<OutputOptions>,
    formats: Formats,
    kinds: Vec<KindSteps>,
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    is_extended: bool,
}

/// The nodes, sources, sinks, formats and kinds of data that the shell and pipeline files can name.
///
/// The default has the built-in ones, and a clone is cheap. A later registration outranks an earlier one of the
/// same name. `docs/extending.md` has an example of each.
#[derive(Clone)]
pub struct Registry(Arc<Contents>);

impl Default for Registry {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Registry> = LazyLock::new(|| {
            let mut registry = Registry(Arc::default());
            super::built_in::register(&mut registry);
            registry.theme("Other").edit().is_extended = false;
            registry
        });
        BUILT_IN.clone()
    }
}

impl Registry {
    /// Adds a step under the name in its description. `make` gives the node with its defaults.
    ///
    /// Of the nodes with one name, a step takes the latest that accepts its input.
    pub fn register<N: Process>(&mut self, make: impl Fn() -> N + Send + Sync + 'static) -> &mut Self {
        self.insert(Variant::of(make), Some(self.0.theme.clone()))
    }

    /// Adds a source under the name in its description, as the input `NAME:` or `NAME:key=value,key=value`.
    ///
    /// `make` gives it with its defaults. It is also called now, so it should open no device.
    pub fn register_source<Marker, S: Node<Marker>>(
        &mut self,
        make: impl Fn() -> S + Send + Sync + 'static,
    ) -> &mut Self {
        let Variant { info, inputs, outputs, add } = Variant::of(make);
        let source = Endpoint::described(info, [inputs, outputs], move |graph, _, _| Ok(add(graph)));
        self.edit().sources.add(source);
        self
    }

    /// Adds a source that is opened at an address, as the input `SCHEME:PLACE?key=value&key=value`.
    pub fn register_source_scheme<Marker, S: Node<Marker>>(
        &mut self,
        scheme: &str,
        help: &str,
        open: impl Fn(&mut Address, &SourceOptions) -> Result<S> + Send + Sync + 'static,
    ) -> &mut Self {
        self.edit().sources.add(Endpoint::of_scheme(scheme, help, open));
        self
    }

    /// Adds a sink under the name in its description, as the output `NAME:` or `NAME:key=value,key=value`.
    ///
    /// It gets only the metadata that the user lets out. `make` is also called now, so it should open nothing.
    pub fn register_sink<N: Process>(&mut self, make: impl Fn() -> N + Send + Sync + 'static) -> &mut Self {
        let make = Arc::new(make);
        let sample = make.clone();
        let Variant { info, inputs, outputs, .. } = Variant::of(move || sample());
        let sink = Endpoint::described(info, [inputs, outputs], move |graph, address, options| {
            Ok(graph.add(Screened::new(make(), address, options)).node())
        });
        self.edit().sinks.add(sink);
        self
    }

    /// Adds a sink that is opened at an address, as the output `SCHEME:PLACE?key=value&key=value`.
    ///
    /// It gets only the metadata that the user lets out.
    pub fn register_sink_scheme<N: Process>(
        &mut self,
        scheme: &str,
        help: &str,
        open: impl Fn(&mut Address, &OutputOptions) -> Result<N> + Send + Sync + 'static,
    ) -> &mut Self {
        self.register_screening_sink(scheme, help, move |address, options| {
            Ok(Screened::new(open(address, options)?, address, options))
        })
    }

    /// Adds a sink that leaves out patients' metadata by itself.
    pub(super) fn register_screening_sink<N: Process>(
        &mut self,
        scheme: &str,
        help: &str,
        open: impl Fn(&mut Address, &OutputOptions) -> Result<N> + Send + Sync + 'static,
    ) -> &mut Self {
        self.edit().sinks.add(Endpoint::of_scheme(scheme, help, open));
        self
    }

    /// Adds a file format, for inputs and outputs with its extensions.
    pub fn register_format(&mut self, format: Format) -> &mut Self {
        self.edit().formats.add(format);
        self
    }

    /// Says how a kind of data is shown and written.
    pub fn register_kind<K: Kind>(&mut self, conversions: Conversions<K>) -> &mut Self {
        let (steps, nodes) = conversions.into_parts();
        nodes.into_iter().for_each(|node| _ = self.insert(node, None));
        let kinds = &mut self.edit().kinds;
        kinds.retain(|known| !known.kind.is::<K>());
        kinds.push(steps);
        self
    }

    /// Sets the heading under which the nodes that are registered next are listed.
    pub fn theme(&mut self, theme: &str) -> &mut Self {
        self.edit().theme = theme.into();
        self
    }

    /// Every step with its theme, in the order of registration.
    pub fn nodes(&self) -> impl Iterator<Item = (&str, &NodeInfo)> {
        self.0.nodes.iter().filter_map(|named| Some((named.theme.as_deref()?, &named.variants[0].info)))
    }

    /// The file formats, for [`FileStreamer::open_with`](crate::FileStreamer::open_with).
    pub fn formats(&self) -> &Formats {
        &self.0.formats
    }

    /// Whether there is a node of this name with an input for kind `K` itself.
    pub fn takes<K: Kind>(&self, name: &str) -> bool {
        self.variants(name).is_ok_and(|variants| {
            variants.iter().flat_map(|variant| &variant.inputs).any(|port| port.kind.is::<K>())
        })
    }

    /// Whether anything has been added to what is built in.
    #[cfg(feature = "cli")]
    pub(crate) fn is_extended(&self) -> bool {
        self.0.is_extended
    }

    /// Whether an input is a file, a folder or a pattern, and not a registered source.
    pub(crate) fn names_a_file(&self, input: &Path) -> bool {
        !self.0.sources.claims(input)
    }

    /// Whether an output is a peer, as `igtl://HOST` is. A peer wants frames on time, as a window does.
    #[cfg(feature = "cli")]
    pub(crate) fn names_a_peer(&self, output: &Path) -> bool {
        self.0.sinks.claims(output) && output.to_string_lossy().contains("://")
    }

    pub(super) fn sources(&self) -> &Endpoints<SourceOptions> {
        &self.0.sources
    }

    pub(super) fn sinks(&self) -> &Endpoints<OutputOptions> {
        &self.0.sinks
    }

    pub(super) fn kinds(&self) -> &[KindSteps] {
        &self.0.kinds
    }

    /// Adds the variant that takes the first of the `offered` kinds that any takes.
    pub(super) fn add(&self, graph: &mut Graph, name: &str, offered: &[KindId]) -> Result<NodeId> {
        let variants = self.variants(name)?;
        let taking =
            |kind| variants.iter().find(|variant| variant.inputs.iter().any(|port| port.kind.accepts(kind)));
        // If none takes any, connecting says why.
        Ok((offered.iter().find_map(taking).unwrap_or(&variants[0]).add)(graph))
    }

    pub(super) fn has_parameter(&self, node: &str, name: &str) -> bool {
        self.variants(node)
            .is_ok_and(|variants| variants[0].info.parameters().iter().any(|known| known.name() == name))
    }

    /// Whether a node's settings decide what ports or parameters it has.
    pub(super) fn is_shaped(&self, node: &str) -> bool {
        self.variants(node)
            .is_ok_and(|variants| variants[0].info.parameters().iter().any(|known| known.is_shaping()))
    }

    /// A node's inputs. An unknown node has none.
    pub(super) fn inputs(&self, node: &str) -> &[PortInfo] {
        self.variants(node).map_or(&[], |variants| &variants[0].inputs)
    }

    pub(super) fn variants(&self, name: &str) -> Result<&[Variant]> {
        let position = self.0.by_name.get(&normalized(name));
        let position = position
            .ok_or_else(|| Error::unknown("node", name, self.nodes().map(|(_, info)| info.name())))?;
        Ok(&self.0.nodes[*position].variants)
    }

    fn insert(&mut self, variant: Variant, theme: Option<String>) -> &mut Self {
        let Contents { nodes, by_name, .. } = self.edit();
        let position = *by_name.entry(normalized(variant.info.name())).or_insert_with(|| {
            nodes.push(Named { theme, variants: Vec::new() });
            nodes.len() - 1
        });
        nodes[position].variants.insert(0, variant);
        self
    }

    fn edit(&mut self) -> &mut Contents {
        let contents = Arc::make_mut(&mut self.0);
        contents.is_extended = true;
        contents
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes: Vec<_> = self.nodes().map(|(_, info)| info.name()).collect();
        f.debug_struct("Registry").field("nodes", &nodes).finish_non_exhaustive()
    }
}

//! The registered sources and sinks, and the addresses that name them.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::recipe::{PATH, Part, Setting};
use super::step::{Step, normalized};
use crate::graph::{NodeId, NodeInfo, PortInfo, PortList, Ports, caught};
use crate::{Error, Graph, Node, Result};

/// The text that names a registered source or sink: `SCHEME:PLACE?key=value&key=value`.
///
/// The options that the opening function does not take are then set as the node's parameters, so that a
/// misspelt one is an error.
#[derive(Clone, Debug)]
pub struct Address {
    text: String,
    place: String,
    options: Vec<(String, String)>,
}

impl Address {
    /// `rest` is what follows the scheme in `text`.
    fn new(text: &str, rest: &str) -> Self {
        let (place, options) = rest.split_once('?').unwrap_or((rest, ""));
        let options =
            options.split_terminator('&').map(|option| option.split_once('=').unwrap_or((option, "")));
        Self {
            text: text.into(),
            place: place.strip_prefix(':').unwrap_or(place).into(),
            options: options.map(|(key, value)| (key.into(), value.into())).collect(),
        }
    }

    /// The text between the scheme's colon and any `?`, such as `0` or `//scanner:18944`.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// Takes the value of an option. Of two with that key, it gives the later.
    pub fn take_option(&mut self, key: &str) -> Option<String> {
        self.options.extract_if(.., |(known, _)| known == key).last().map(|(_, value)| value)
    }

    /// Takes all the options that are left, with their keys.
    pub fn take_options(&mut self) -> Vec<(String, String)> {
        std::mem::take(&mut self.options)
    }

    /// The text without the options that are left, which a pipeline file has as keys of their own.
    fn without_parameters(&self) -> String {
        let Some((start, options)) = self.text.split_once('?') else { return self.text.clone() };
        let is_taken =
            |option: &&str| self.options.iter().all(|(key, _)| option.split('=').next() != Some(key));
        let taken: Vec<&str> = options.split_terminator('&').filter(is_taken).collect();
        if taken.is_empty() { start.into() } else { format!("{start}?{}", taken.join("&")) }
    }
}

/// Shows the whole text, as the user typed it.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

type Add<Options> = dyn Fn(&mut Graph, &mut Address, &Options) -> Result<NodeId> + Send + Sync;

/// A registered source or sink.
#[derive(Clone)]
pub(super) struct Endpoint<Options> {
    pub name: String,
    pub help: String,
    /// The description of one that needs no address, and whose settings are written as a step's are.
    pub info: Option<NodeInfo>,
    pub inputs: Vec<PortInfo>,
    pub outputs: Vec<PortInfo>,
    add: Arc<Add<Options>>,
}

/// A source or sink that has just been added to a graph.
pub(super) struct Opened {
    pub node: NodeId,
    /// The text that opens it again, in a pipeline file.
    pub address: String,
    /// The `type` that also names it there, if it needs no address.
    pub type_name: Option<String>,
    /// The settings in its address, which are yet to be made.
    pub settings: Vec<Setting>,
}

/// The keys that make a source or a sink again: those that name it, and then its `settings`.
///
/// `role` is `source` or `sink`. If the key `path` is one of its parameters, only its own `type` can name it.
pub(super) fn with_address(
    settings: Part,
    info: &NodeInfo,
    role: &str,
    address: String,
    type_name: Option<String>,
) -> Option<Part> {
    let mut part = Part::at(settings.line);
    match info.parameters().iter().any(|parameter| parameter.name() == PATH) {
        true => part.set("type", type_name?),
        false => part.set("type", role).set(PATH, address),
    };
    part.settings.extend(settings.settings);
    Some(part)
}

impl<Options> Endpoint<Options> {
    pub fn described(
        info: NodeInfo,
        [inputs, outputs]: [Vec<PortInfo>; 2],
        add: impl Fn(&mut Graph, &mut Address, &Options) -> Result<NodeId> + Send + Sync + 'static,
    ) -> Self {
        let (name, help) = (normalized(info.name()), info.help().into());
        Self { name, help, info: Some(info), inputs, outputs, add: Arc::new(add) }
    }

    pub fn of_scheme<Marker, N: Node<Marker>>(
        scheme: &str,
        help: &str,
        open: impl Fn(&mut Address, &Options) -> Result<N> + Send + Sync + 'static,
    ) -> Self {
        // The ports follow from the type, so nothing is opened to learn them.
        let mut ports = PortList::new(NodeId { graph: u64::MAX, index: 0 });
        N::Ports::declare(&mut ports);
        Self {
            name: normalized(scheme.trim_end_matches([':', '/'])),
            help: help.into(),
            info: None,
            inputs: ports.inputs,
            outputs: ports.outputs,
            add: Arc::new(move |graph, address, options| Ok(graph.add(open(address, options)?).node())),
        }
    }

    /// The shortest text that names it. That has a colon, so that no file's name is taken for it.
    pub fn as_typed(&self) -> String {
        if self.name.contains(':') { self.name.clone() } else { format!("{}:", self.name) }
    }

    /// Its description, if that can be had without an address. A name such as `simulated:heart` is a whole one.
    pub fn describe(&self) -> Option<NodeInfo>
    where
        Options: Default,
    {
        self.info.clone().or_else(|| {
            let mut scratch = Graph::new();
            let opened =
                self.name.contains(':').then(|| self.open(&mut scratch, &self.name, &Options::default(), 0));
            Some(scratch.info(opened?.ok()?.node).clone())
        })
    }

    /// What follows its name in `text`, if that names it.
    fn rest_of<'a>(&self, text: &'a str) -> Option<&'a str> {
        let (name, rest) = text.split_at_checked(self.name.len())?;
        let ends_here =
            rest.starts_with(':') || (name.contains(':') && (rest.is_empty() || rest.starts_with('?')));
        (ends_here && normalized(name) == self.name).then_some(rest)
    }

    /// Adds the node at the address `text`, which is on this `line` of a pipeline file.
    pub fn open(&self, graph: &mut Graph, text: &str, options: &Options, line: usize) -> Result<Opened> {
        let rest = self.rest_of(text).unwrap_or_default();
        let mut address = Address::new(text, rest);
        if let Some(info) = &self.info {
            let is_known = |_: &str, key: &str| info.parameters().iter().any(|known| known.name() == key);
            let settings = Step::parse(rest, is_known)?.settings.into_iter();
            address.options = settings.map(|(key, value)| (key.unwrap_or_default(), value)).collect();
        }
        let node = caught(|| (self.add)(graph, &mut address, options))?;
        let bare = if self.info.is_some() { self.as_typed() } else { address.without_parameters() };
        let settings =
            address.options.into_iter().map(|(key, value)| Setting::new(&normalized(&key), value, line));
        let type_name = self.info.as_ref().map(|_| self.name.clone());
        Ok(Opened { node, address: bare, type_name, settings: settings.collect() })
    }
}

/// All the sources, or all the sinks.
#[derive(Clone, Default)]
pub(super) struct Endpoints<Options>(Vec<Endpoint<Options>>);

impl<Options> Endpoints<Options> {
    pub fn add(&mut self, endpoint: Endpoint<Options>) {
        self.0.push(endpoint);
    }

    /// Gives them in the order of registration.
    pub fn iter(&self) -> impl Iterator<Item = &Endpoint<Options>> {
        self.0.iter()
    }

    /// Gives those of this name, latest first.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Endpoint<Options>> + use<'_, Options> {
        let name = normalized(name);
        self.0.iter().rev().filter(move |one| one.name == name)
    }

    /// Whether `text` starts with the scheme of one of them, and so is no file's name.
    pub fn claims(&self, text: &Path) -> bool {
        let scheme = text.to_str().and_then(|text| Some(normalized(text.split_once(':')?.0)));
        scheme.is_some_and(|scheme| self.0.iter().any(|one| one.name.split(':').next() == Some(&scheme)))
    }

    /// Gives those that the address `text` names, latest first. There is at least one.
    pub fn at(&self, what: &'static str, text: &str) -> Result<Vec<&Endpoint<Options>>> {
        let found: Vec<_> = self.0.iter().rev().filter(|one| one.rest_of(text).is_some()).collect();
        if found.is_empty() {
            return Err(Error::unknown(what, text, self.0.iter().map(|one| one.name.as_str())));
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]
        #[test]
        fn a_written_address_parses_back(
            place in "[a-c/:=&é ]{0,8}", options in prop::collection::vec(("[a-c]{1,3}", "[a-c=?:é]{0,4}"), 0..4),
        ) {
            let written: Vec<_> = options.iter().map(|(key, value)| format!("{key}={value}")).collect();
            let mut address = Address::new("", &format!(":{place}?{}", written.join("&")));
            prop_assert_eq!((address.take_options(), address.place()), (options, &*place));
        }
    }
}

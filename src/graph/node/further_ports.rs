//! Ports that a node gets from its settings, and the names that users know them by.

use std::collections::BTreeSet;

use heck::ToKebabCase;
use parking_lot::Mutex;

use super::{Input, OptionalInput, Output, Port, PortInfo, PortList};
use crate::Result;
use crate::frame::{Accepts, Kind, KindId};

/// A longer name is cut.
const MAX_NAME_LENGTH: usize = 64;

/// Gives the name for as long as the program runs. Each is leaked once.
pub(crate) fn lasting_name(name: String) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock();
    let name = names.get(name.as_str()).copied().unwrap_or_else(|| name.leak());
    names.insert(name);
    name
}

impl PortInfo {
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        [self.name].into_iter().chain(self.alias)
    }

    /// Whether a user means this port by `name`, in which `_` and `-` are alike.
    pub fn is_named(&self, name: &str) -> bool {
        let typed = |name: &str| name.trim().to_lowercase().replace('_', "-");
        self.names().any(|own| typed(own) == typed(name))
    }
}

/// These are for [`Process::adapt`](super::Process::adapt).
///
/// A name may be any text. It becomes one that steps, pipeline files and Python can hold: `onnx::Conv_0` is
/// `onnx-conv-0`. One that starts with a digit, or an input's that is a parameter's, gets `input-` or `output-`
/// before it. One that another port has gets `-2` after it.
impl PortList {
    /// The most ports that a node may have.
    pub const MAX_PORTS: usize = 1024;

    /// Adds an input.
    pub fn add_input<K: Kind>(&mut self, name: &str) -> Result<Input<K>> {
        Ok(Port::declare(self.free_name(name, true)?, self))
    }

    /// Adds an input that may be left unconnected.
    pub fn add_optional_input<K: Kind>(&mut self, name: &str) -> Result<OptionalInput<K>> {
        Ok(Port::declare(self.free_name(name, true)?, self))
    }

    /// Adds an output.
    pub fn add_output<K: Kind>(&mut self, name: &str) -> Result<Output<K>> {
        Ok(Port::declare(self.free_name(name, false)?, self))
    }

    /// Gives an input a second name.
    pub fn alias_input<K>(&mut self, input: Input<K>, name: &str) -> Result<()> {
        let index = self.node.own(input.0)?;
        if self.inputs.get(index).is_some_and(|port| !port.is_named(&Self::plain_name(name))) {
            self.inputs[index].alias = Some(self.free_name(name, true)?);
        }
        Ok(())
    }

    /// Gives an output a second name.
    pub fn alias_output<K>(&mut self, output: Output<K>, name: &str) -> Result<()> {
        let index = self.node.own(output.0)?;
        if self.outputs.get(index).is_some_and(|port| !port.is_named(&Self::plain_name(name))) {
            self.outputs[index].alias = Some(self.free_name(name, false)?);
        }
        Ok(())
    }

    /// Says which kind an output sends, of the several that its type stands for.
    pub fn narrow<K: Kind>(&mut self, output: Output<impl Accepts<K>>) -> Result<Output<K>> {
        let index = self.node.own(output.0)?;
        self.outputs.get_mut(index).into_iter().for_each(|port| port.kind = KindId::of::<K>());
        Ok(output.cast())
    }

    /// A name in lower-case words with `-` between them, before anything is added to tell it from others.
    pub fn plain_name(name: &str) -> String {
        let ascii =
            name.chars().take(MAX_NAME_LENGTH).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' });
        String::from_iter(ascii).to_kebab_case()
    }

    fn free_name(&self, wanted: &str, is_input: bool) -> Result<&'static str> {
        if self.inputs.len() + self.outputs.len() >= Self::MAX_PORTS {
            return Err(crate::Error::too_large(format!(
                "a node cannot have over {} ports; leave some out",
                Self::MAX_PORTS
            )));
        }
        // An input's name is also a key among the node's settings, as is that name with `-join` after it.
        let is_key =
            |name: &str| is_input && (name == "type" || self.parameters.iter().any(|key| key == name));
        let side = if is_input { "input" } else { "output" };
        let name = match Self::plain_name(wanted) {
            plain if plain.is_empty() => side.into(),
            plain if is_input && plain.ends_with("join") => format!("{plain}-{side}"),
            plain => plain,
        };
        let is_usable = name.starts_with(|c: char| c.is_ascii_alphabetic()) && !is_key(&name);
        let name = if is_usable { name } else { format!("{side}-{name}") };
        let names = self.inputs.iter().chain(&self.outputs).flat_map(PortInfo::names);
        let taken: BTreeSet<String> = names.map(|name| name.replace('_', "-")).collect();
        let (mut numbered, mut count) = (name.clone(), 1);
        while taken.contains(&numbered) || is_key(&numbered) {
            count += 1;
            numbered = format!("{name}-{count}");
        }
        Ok(lasting_name(numbered))
    }
}

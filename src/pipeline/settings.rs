//! Gives a new node the settings that a step or a pipeline file has for it.

use super::recipe::{AtLine, Part, Reader, Setting};
use super::wiring::join_key;
use super::{Pipeline, Registry};
use crate::graph::{NodeId, ParameterKind, PortInfo, PortList};
use crate::{Error, Value};

/// The key as the node knows it, where the user has called an input by its second name.
fn own_key(key: &str, inputs: &[PortInfo]) -> String {
    let own = inputs.iter().find_map(|input| match key.strip_prefix(input.alias?)? {
        "" => Some(input.name.into()),
        "-join" => Some(join_key(input)),
        _ => None,
    });
    own.unwrap_or(key.into())
}

impl Registry {
    /// The ports that a step of this name has with these settings.
    pub(super) fn ports_with(
        &self,
        name: &str,
        part: &Part,
        reader: &dyn Reader,
    ) -> Result<PortList, AtLine> {
        let mut scratch = Pipeline::empty(self);
        let node = self.add(&mut scratch.graph, name, &[]).map_err(|error| (part.line, error))?;
        scratch.shape(node, &part.settings, reader).map(|()| scratch.graph.ports(node).clone())
    }
}

impl Pipeline {
    /// Sets the parameters that decide what ports and further parameters the node has, and gives it those.
    fn shape(&mut self, node: NodeId, settings: &[Setting], reader: &dyn Reader) -> Result<(), AtLine> {
        let (parameters, mut first_line) = (self.graph.info(node).parameters().to_vec(), None);
        for given in settings {
            let parameter = parameters.iter().find(|known| given.key.is_empty() || known.name() == given.key);
            let Some(parameter) = parameter.filter(|known| known.is_shaping()) else { continue };
            let given = Setting { key: parameter.name().into(), ..given.clone() };
            let value = match parameter.kind() {
                ParameterKind::Path => reader.path(&given)?.display().to_string().into(),
                _ => reader.resolve(&given)?.value,
            };
            self.graph.set_parameter(node, &given.key, &value).map_err(|error| (given.line, error))?;
            first_line.get_or_insert(given.line);
        }
        first_line.map_or(Ok(()), |line| self.graph.adapt(node).map_err(|error| (line, error)))
    }

    /// Sets the node's parameters, and notes them in `kept` with the settings that concern its inputs.
    ///
    /// An empty key stands for the first parameter. `other_keys` are only suggested in place of a misspelt one.
    pub(super) fn configure(
        &mut self,
        node: NodeId,
        settings: &[Setting],
        reader: &dyn Reader,
        other_keys: &[&str],
        kept: &mut Part,
    ) -> Result<(), AtLine> {
        self.shape(node, settings, reader)?;
        let (info, inputs) = (self.graph.info(node).clone(), self.graph.ports(node).inputs.clone());
        let input_keys: Vec<_> =
            inputs.iter().flat_map(|input| [input.name.into(), join_key(input)]).collect();
        let mut made = Part::default();
        for given in settings {
            let first = info.parameters().first().map(|first| first.name());
            let key = own_key(&given.key, &inputs);
            let key = Some(key.as_str()).filter(|key| !key.is_empty()).or(first).ok_or_else(|| {
                let (name, value) = (info.name(), &given.value);
                let problem = format!("`{name}` has no parameter that could be `{value}`; leave that out");
                (given.line, Error::syntax(problem))
            })?;
            let mut setting = reader.resolve(&Setting { key: key.into(), ..given.clone() })?;
            match info.parameters().iter().position(|known| known.name() == key) {
                _ if input_keys.iter().any(|known| known == key) => {}
                Some(index) => {
                    if info.parameters()[index].kind() == ParameterKind::Path {
                        setting.value = reader.path(given)?.display().to_string().into();
                    }
                    self.graph
                        .set_parameter(node, key, &setting.value)
                        .map_err(|error| (given.line, error))?;
                    // A file that is saved then has numbers and lists where a step had text.
                    if let typed @ (Value::Number(_) | Value::Bool(_) | Value::List(_)) =
                        self.graph.info(node).parameters()[index].initial()
                    {
                        setting.value = typed.clone();
                    }
                }
                None => {
                    let parameters = info.parameters().iter().map(|known| known.name());
                    let known = parameters
                        .chain(inputs.iter().flat_map(PortInfo::names).map(|name| -> &str { name }));
                    let error = Error::unknown("parameter", key, known.chain(other_keys.iter().copied()));
                    return Err((given.line, error.in_node(self.graph.name(node), None)));
                }
            }
            made.add(setting).map_err(|(line, _)| {
                (line, Error::syntax(format!("`{}` has `{key}` twice; remove one", info.name())))
            })?;
        }
        kept.settings.retain(|earlier| made.get(&earlier.key).is_none());
        kept.settings.extend(made.settings);
        Ok(())
    }
}

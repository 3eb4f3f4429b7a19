//! Gives a new node the settings that a step or a pipeline file has for it.

use super::Pipeline;
use super::recipe::{AtLine, Part, Reader, Setting};
use super::wiring::join_key;
use crate::graph::{NodeId, ParameterKind};
use crate::{Error, Value};

impl Pipeline {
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
        let (info, inputs) = (self.graph.info(node).clone(), self.graph.ports(node).inputs.clone());
        let input_keys: Vec<_> =
            inputs.iter().flat_map(|input| [input.name.into(), join_key(input)]).collect();
        let mut made = Part::default();
        for given in settings {
            let first = info.parameters().first().map(|first| first.name());
            let key = Some(given.key.as_str()).filter(|key| !key.is_empty()).or(first).ok_or_else(|| {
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
                    let known = parameters.chain(inputs.iter().map(|input| input.name));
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

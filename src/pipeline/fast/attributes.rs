//! Reads an object's attributes as settings.

use super::networks::MODEL;
use super::object::Object;
use crate::pipeline::recipe::{AtLine, PATH, Part, Reader, Setting};
use crate::pipeline::variables::{Variables, escaped};
use crate::{Error, Value};

/// An attribute, the parameter that it is, and its default where ours differs. One without a
/// parameter is dealt with below.
pub(super) type Attribute = (&'static str, &'static str, Option<&'static str>);

/// The settings that map one to one, and all the attributes with their variables read in. Paths keep theirs.
pub(super) fn settings(
    object: &Object,
    attributes: &[Attribute],
    variables: &Variables,
) -> Result<(Part, Part), AtLine> {
    object.attributes.allow("attribute", &attributes.iter().map(|(name, ..)| *name).collect::<Vec<_>>())?;
    let (mut mapped, mut all) = (Part::at(object.attributes.line), Part::at(object.attributes.line));
    for &(name, key, default) in attributes {
        match object.attributes.get(name) {
            Some(given) if [PATH, MODEL].contains(&key) => {
                mapped.settings.push(Setting { key: key.into(), ..given.clone() })
            }
            Some(given) => {
                let given = all.settings.push_mut(variables.resolve(given)?);
                mapped.settings.extend((!key.is_empty()).then(|| Setting {
                    key: key.into(),
                    value: escaped(&given.text()).into(),
                    line: given.line,
                }));
            }
            None => default.into_iter().for_each(|default| _ = mapped.set(key, default)),
        }
    }
    Ok((mapped, all))
}

pub(super) fn list(setting: &Setting) -> Vec<&str> {
    let Value::Text(text) = &setting.value else { return Vec::new() };
    text.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty()).collect()
}

pub(super) fn unknown_class<'a>(object: &Object, known: impl Iterator<Item = &'a str> + Clone) -> AtLine {
    let class = &object.class;
    let hint = match known
        .clone()
        .find(|known| strsim::damerau_levenshtein(&class.to_lowercase(), &known.to_lowercase()) <= 3)
    {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("it has {}", known.collect::<Vec<_>>().join(", ")),
    };
    (
        object.attributes.line,
        Error::invalid(format!("cineflow has no {} of FAST's class `{class}`; {hint}", object.keyword)),
    )
}

pub(super) fn node(kind: &str, input: &Setting) -> Part {
    Part::at(input.line).set("type", kind).set("input", escaped(&input.text())).clone()
}

//! Writes a pipeline as a file that builds it again.

use std::convert::Infallible;
use std::path::Path;

use super::recipe::{PATH, Part, Recipe, SOURCE};
use super::variables::{escaped, with_text};
use super::{toml, views};
use crate::graph::{NodeId, PortId};
use crate::output::{StagedFile, folder_of};
use crate::{Error, Result, Value, View};

/// The variable that holds the first source's path, so that another recording can be given.
const INPUT_VARIABLE: &str = "input";

/// One node as it was made, with every input named.
#[derive(Clone)]
pub(super) struct Made {
    pub node: NodeId,
    pub name: String,
    /// This is `None` for a node that the program made itself.
    pub part: Option<Part>,
    /// The keys whose values are paths.
    pub paths: Vec<String>,
    pub outputs: Vec<&'static str>,
}

pub(super) fn output_name(nodes: &[Made], port: PortId) -> String {
    let name = |made: &Made| {
        if port.index == 0 {
            made.name.clone()
        } else {
            format!("{}.{}", made.name, made.outputs[port.index])
        }
    };
    nodes.iter().find(|made| made.node == port.node).map(name).unwrap_or_default()
}

/// Makes a path relative if it is within `folder`, so that the two can move together.
fn portable(path: &Path, folder: &Path) -> String {
    let whole = |path: &Path| std::path::absolute(path).unwrap_or(path.into());
    let path = whole(path);
    path.strip_prefix(whole(folder))
        .map_or(path.clone(), |within| Path::new(".").join(within))
        .display()
        .to_string()
}

/// Marks a value so that no variable is read into it.
fn literal(value: &Value) -> Value {
    let Ok(literal) = with_text::<Infallible>(value, &mut |text| Ok(escaped(text)));
    literal
}

pub(super) fn save(
    path: &Path,
    top: &Part,
    nodes: &[Made],
    views: &[View],
    changes: &[(NodeId, String, Value)],
) -> Result<()> {
    let mut recipe = Recipe {
        top: top.clone(),
        views: views.iter().map(|view| views::write(view, |port| output_name(nodes, port))).collect(),
        ..Recipe::default()
    };
    recipe.top.settings.iter_mut().for_each(|setting| setting.value = literal(&setting.value));
    for made in nodes {
        let mut part = made.part.clone().ok_or_else(|| {
            Error::wiring(format!(
                "`{}` was made by the program, so no file can name it; use only files and registered sources and nodes",
                made.name
            ))
        })?;
        for (_, key, value) in changes.iter().filter(|(node, ..)| *node == made.node) {
            part.set(key, value.clone())
                .settings
                .retain(|setting| setting.key != *key || *value != Value::Unset);
        }
        for setting in &mut part.settings {
            setting.value = match made.paths.contains(&setting.key) {
                true => escaped(&portable(setting.text().as_ref(), folder_of(path))).into(),
                false => literal(&setting.value),
            };
        }
        if let Some(input) = part
            .get(PATH)
            .filter(|_| recipe.nodes.is_empty() && part.get("type").is_some_and(|kind| kind.text() == SOURCE))
        {
            recipe.variables.set(INPUT_VARIABLE, input.value.clone());
            part.set(PATH, format!("${{{INPUT_VARIABLE}}}"));
        }
        recipe.nodes.push((made.name.clone(), part));
    }
    StagedFile::with(path, &[toml::write(&recipe).as_bytes()])?.commit()
}

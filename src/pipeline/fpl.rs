//! The statements of FAST's pipeline files.

use std::path::Path;

use super::fast::{self, Object};
use super::recipe::{AtLine, PATH, Part, Recipe, SOURCE, Setting};
use super::step::normalized;
use super::variables::{FOLDER, Variables, escaped};
use crate::Error;

const KEYWORDS: [&str; 10] = [
    "PipelineName",
    "PipelineDescription",
    "PipelineInputData",
    "PipelineOutputData",
    "ProcessObject",
    "Renderer",
    "Window",
    "Attribute",
    "Input",
    "View",
];

/// Words, with quotes around those that hold spaces. A `#` starts a comment only at a word's start,
/// because file patterns hold one.
fn words(line: &str) -> Result<Vec<String>, Error> {
    let (mut words, mut rest) = (Vec::new(), line.trim());
    while !rest.is_empty() && !rest.starts_with('#') {
        let (mut end, mut is_quoted, mut is_variable) = (rest.len(), false, false);
        for (at, letter) in rest.char_indices() {
            is_quoted ^= letter == '"';
            is_variable ^= rest[at..].starts_with("@@") && !rest[..at].ends_with('@');
            if letter.is_whitespace() && !is_quoted && !is_variable {
                end = at;
                break;
            }
        }
        if is_quoted {
            return Err(Error::syntax("a `\"` is not closed; add one at the text's end"));
        }
        words.push(rest[..end].replace('"', ""));
        rest = rest[end..].trim_start();
    }
    Ok(words)
}

/// FAST's variables, as ours. Their defaults go into `defaults`.
fn translated(text: &str, line: usize, defaults: &mut Part) -> Result<String, Error> {
    let plain = |text: &str| {
        escaped(text)
            .replace("$CURRENT_PATH$", &format!("${{{FOLDER}}}/"))
            .replace("$TEST_DATA_PATH$", "${test-data-path}/")
    };
    let parts: Vec<&str> = text.split("@@").collect();
    if parts.len().is_multiple_of(2) {
        return Err(Error::syntax("a `@@` is not closed; write `@@name@@` or `@@name=default@@`"));
    }
    let translate = |(index, part): (usize, &&str)| {
        let (name, default) =
            part.split_once('=').map_or((*part, None), |(name, default)| (name, Some(default)));
        if index % 2 == 0 {
            return Ok(plain(part));
        }
        if let Some(default) = default.filter(|_| defaults.get(&normalized(name)).is_none()) {
            defaults
                .add(Setting::new(&normalized(name), plain(default), line))
                .map_err(|(_, error)| error)?;
        }
        Ok(format!("${{{}}}", normalized(name)))
    };
    parts.iter().enumerate().map(translate).collect()
}

/// Also gives every value as it was written, to tell which variables are used.
pub(super) fn parse(
    text: &str,
    given: &[(String, String)],
    folder: &Path,
) -> Result<(Recipe, Vec<String>), AtLine> {
    let (mut recipe, mut objects, mut values) =
        (Recipe { top: Part::at(1), ..Recipe::default() }, Vec::<Object>::new(), Vec::new());
    let mut named_output = None;
    for (line, statement) in (1..).zip(text.split('\n')) {
        let words = words(statement).map_err(|error| (line, error))?;
        let Some((keyword, rest)) = words.split_first() else { continue };
        let keyword = KEYWORDS
            .into_iter()
            .find(|known| known.eq_ignore_ascii_case(keyword))
            .ok_or_else(|| (line, Error::unknown("statement", keyword, KEYWORDS)))?;
        let object = |id: &str, class: &str| Object {
            keyword,
            id: normalized(id),
            class: class.into(),
            attributes: Part::at(line),
            inputs: Part::at(line),
        };
        let mut joined = |words: &[String]| {
            translated(&words.join(" "), line, &mut recipe.variables)
                .inspect(|value| values.push(value.clone()))
                .map_err(|error| (line, error))
        };
        match (keyword, rest, objects.last_mut()) {
            ("PipelineName", [_, ..], _) => _ = recipe.top.set("name", escaped(&rest.join(" "))),
            ("PipelineDescription", [_, ..], _) => {
                _ = recipe.top.set("description", escaped(&rest.join(" ")))
            }
            ("PipelineInputData", [id, ..], _) => {
                let path = joined(&[format!("@@{id}@@")])?;
                recipe
                    .nodes
                    .push((normalized(id), Part::at(line).set("type", SOURCE).set(PATH, path).clone()));
            }
            ("PipelineOutputData", [_, id] | [_, id, _], _) => {
                named_output = named_output.or(Some(Setting::new("output", normalized(id), line)))
            }
            ("ProcessObject" | "Renderer" | "Window", [id, class], _) => objects.push(object(id, class)),
            ("View", [id, renderers @ ..], _) => {
                let view = objects.push_mut(object(id, "View"));
                for (index, renderer) in renderers.iter().enumerate() {
                    view.inputs.add(Setting::new(&index.to_string(), normalized(renderer), line))?;
                }
            }
            ("Attribute", [name, values @ ..], Some(latest)) if !values.is_empty() => {
                // The name of a class may hold spaces.
                let value =
                    if normalized(name) == "labels" { joined(&[values.join(",")])? } else { joined(values)? };
                latest.attributes.add(Setting::new(&normalized(name), value, line))?
            }
            ("Input", [port, id, source_port @ ..], Some(latest))
                if source_port.len() <= 1 && port.parse::<u8>().is_ok() =>
            {
                if source_port.iter().any(|port| port != "0") {
                    return Err((
                        line,
                        Error::parameter(
                            "SOURCE_PORT",
                            &source_port[0],
                            "0, as each class here has one output",
                        ),
                    ));
                }
                latest.inputs.add(Setting::new(port, normalized(id), line))?;
            }
            _ => {
                let form = match keyword {
                    "Attribute" => "NAME VALUE`, below an object",
                    "Input" => "PORT SOURCE_ID [SOURCE_PORT]`, below an object",
                    "ProcessObject" | "Renderer" | "Window" => "ID CLASS`",
                    "View" => "ID RENDERER_ID...`",
                    "PipelineOutputData" => "NAME ID [PORT]`",
                    _ => "TEXT`",
                };
                return Err((
                    line,
                    Error::syntax(format!("this statement has the wrong form; write `{keyword} {form}")),
                ));
            }
        }
    }
    let defaults = recipe.variables.clone();
    fast::translate(&objects, &Variables { given, defaults: &defaults, folder }, &mut recipe)?;
    recipe.top.settings.extend(named_output.filter(|_| recipe.views.is_empty()));
    Ok((recipe, values))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(1024))]
        #[test]
        fn any_statements_are_read_or_refused_at_a_line(lines in prop::collection::vec((
            prop::sample::select(&KEYWORDS[..]),
            prop::collection::vec(prop::sample::select(&["a", "b", "0", "1", "-1", "NonLocalMeans", "BlockMatching", "SegmentationRenderer", "SegmentationNetwork", "PatchGenerator", "ImageSlicer", "SlicerWindow", "AlphaBlendingVolumeRenderer", "slice-nr", "HeatmapRenderer", "ClassificationToText", "model", "patch-size", "input-nodes", "a:1,é", "search-size", "label-colors", "roi-size", "@@", "@@a=é@@", "@@@", "\"", "#", "${", "1e99"][..]), 0..4),
        ), 0..6)) {
            let text: String = lines.iter().map(|(keyword, words)| format!("{keyword} {}\r\n", words.join(" "))).collect();
            if let Err((line, _)) = parse(&text, &[], Path::new("")) {
                prop_assert!((1..=lines.len()).contains(&line));
            }
        }
    }
}

//! Pipeline files in TOML; `docs/pipelines.md` describes them.

use toml_edit::{Array, ArrayOfTables, Document, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::recipe::{AtLine, Part, Recipe, Setting};
use super::step::normalized;
use crate::Error;

const VERSION: i64 = 1;
/// A float holds every whole number up to this one.
const MAX_EXACT: u64 = 1 << 53;
const TOP_KEYS: [&str; 7] = ["version", "name", "description", "output", "variables", "nodes", "views"];

/// Holds the offset of each line's end, to find the line of any part of the text.
struct Reader(Vec<usize>);

pub(super) fn parse(text: &str) -> Result<Recipe, AtLine> {
    let reader = Reader(text.match_indices('\n').map(|(at, _)| at).collect());
    let document = Document::parse(text).map_err(|cause| {
        let hint = if cause.message().contains("escape") || cause.message().contains("unicode") {
            "; write a path with `/`, or in single quotes"
        } else {
            ""
        };
        (
            reader.line(cause.span()),
            Error::syntax(format!("this is not valid TOML: {}{hint}", cause.message().trim())),
        )
    })?;
    let (mut recipe, entries) =
        (Recipe { top: Part::at(1), ..Recipe::default() }, reader.entries(document.as_table()));
    // The version is read first, because a later version may have other keys.
    let version = entries.iter().find(|(key, ..)| key == "version");
    if let Some((key, line, item)) = version {
        let version = reader.value(key, *line, item)?.to_string();
        if version.parse() != Ok(VERSION as f64) {
            return Err((
                *line,
                Error::syntax(format!("this cineflow reads version {VERSION}, not {version}; update it")),
            ));
        }
    }
    let has_version = version.is_some();
    for (key, line, item) in entries {
        match key.as_str() {
            "version" => {}
            "variables" => recipe.variables = reader.part(table(&key, line, item)?, line, "")?,
            "nodes" => {
                for (name, line, node) in reader.entries(table(&key, line, item)?) {
                    let part = reader.part(table(&name, line, node)?, line, "")?;
                    recipe.nodes.push((name, part));
                }
            }
            "views" => {
                recipe.views = reader
                    .list(&key, line, item)?
                    .into_iter()
                    .map(|(line, view)| reader.view(line, &view))
                    .collect::<Result<_, _>>()?
            }
            _ if TOP_KEYS.contains(&key.as_str()) => {
                recipe.top.add(Setting { value: reader.value(&key, line, item)?, key, line })?
            }
            _ => return Err((line, Error::unknown("key", &key, TOP_KEYS))),
        }
    }
    let missing =
        || (1, Error::syntax(format!("there is no `version`; start the file with `version = {VERSION}`")));
    has_version.then_some(recipe).ok_or_else(missing)
}

fn table<'a>(key: &str, line: usize, item: &'a Item) -> Result<&'a dyn TableLike, AtLine> {
    item.as_table_like().ok_or_else(|| {
        (line, Error::syntax(format!("`{key}` must be a table, such as `[nodes.NAME]` with keys below it")))
    })
}

impl Reader {
    fn line(&self, span: Option<std::ops::Range<usize>>) -> usize {
        1 + self.0.partition_point(|end| *end < span.as_ref().map_or(0, |span| span.start))
    }

    fn entries<'a>(&self, table: &'a dyn TableLike) -> Vec<(String, usize, &'a Item)> {
        table
            .iter()
            .map(|(key, item)| (normalized(key), self.line(table.key(key).and_then(|key| key.span())), item))
            .collect()
    }

    fn value(&self, key: &str, line: usize, item: &Item) -> Result<crate::Value, AtLine> {
        fn of(value: &Value) -> Option<crate::Value> {
            Some(match value {
                Value::String(text) => text.value().as_str().into(),
                Value::Integer(number) if number.value().unsigned_abs() <= MAX_EXACT => {
                    (*number.value() as f64).into()
                }
                Value::Integer(number) => number.value().to_string().into(),
                Value::Float(number) => (*number.value()).into(),
                Value::Boolean(flag) => (*flag.value()).into(),
                Value::Array(list) => crate::Value::List(list.iter().map(of).collect::<Option<_>>()?),
                Value::Datetime(_) | Value::InlineTable(_) => return None,
            })
        }
        item.as_value().and_then(of).ok_or_else(|| {
            (
                line,
                Error::syntax(format!(
                    "`{key}` must be text in quotes, a number, true or false, or a list of those"
                )),
            )
        })
    }

    /// Reads all the table's keys but one.
    fn part(&self, table: &dyn TableLike, line: usize, except: &str) -> Result<Part, AtLine> {
        let mut part = Part::at(line);
        for (key, line, item) in
            self.entries(table).into_iter().filter(|(key, ..)| key != except || key.is_empty())
        {
            if key.is_empty() {
                return Err((line, Error::syntax("a key is empty; give it a name")));
            }
            part.add(Setting { value: self.value(&key, line, item)?, key, line })?;
        }
        Ok(part)
    }

    fn list(&self, key: &str, line: usize, item: &Item) -> Result<Vec<(usize, Item)>, AtLine> {
        match item {
            Item::ArrayOfTables(tables) => {
                Ok(tables.iter().map(|table| (self.line(table.span()), Item::Table(table.clone()))).collect())
            }
            Item::Value(Value::Array(values)) => {
                Ok(values.iter().map(|value| (self.line(value.span()), Item::Value(value.clone()))).collect())
            }
            Item::Value(Value::String(_)) => Ok(vec![(line, item.clone())]),
            _ => Err((
                line,
                Error::syntax(format!(
                    "`{key}` must be a list; write `[[{key}]]` above each, or `{key} = [...]`"
                )),
            )),
        }
    }

    fn view(&self, line: usize, item: &Item) -> Result<(Part, Vec<Part>), AtLine> {
        let view = table("views", line, item)?;
        let layer = |(line, layer): (usize, Item)| match layer.as_str() {
            Some(source) => Ok(Part::at(line).set("from", source).clone()),
            None => self.part(table("layers", line, &layer)?, line, ""),
        };
        let lists = self
            .entries(view)
            .into_iter()
            .filter(|(key, ..)| key == "layers")
            .map(|(key, line, layers)| self.list(&key, line, layers));
        let layers = lists
            .collect::<Result<Vec<_>, _>>()?
            .into_iter()
            .flatten()
            .map(layer)
            .collect::<Result<_, _>>()?;
        Ok((self.part(view, line, "layers")?, layers))
    }
}

/// Text loses its quotes only if it reads back as the same text.
fn value(given: &crate::Value) -> Value {
    match given {
        crate::Value::Number(number) if number.fract() == 0.0 && number.abs() <= MAX_EXACT as f64 => {
            (*number as i64).into()
        }
        crate::Value::Number(number) => (*number).into(),
        crate::Value::Bool(flag) => (*flag).into(),
        crate::Value::List(items) => items.iter().map(value).collect::<Array>().into(),
        other => {
            let text = other.to_string();
            match (text.parse::<i64>(), text.parse::<f64>(), text.parse::<bool>()) {
                (Ok(number), ..) if number.to_string() == text => number.into(),
                (_, Ok(number), _) if number.is_finite() && number.to_string() == text => number.into(),
                (.., Ok(flag)) => flag.into(),
                _ => text.into(),
            }
        }
    }
}

fn pairs(part: &Part) -> impl Iterator<Item = (&str, Value)> {
    part.settings.iter().map(|setting| (setting.key.as_str(), value(&setting.value)))
}

pub(super) fn write(recipe: &Recipe) -> String {
    let mut document = DocumentMut::new();
    document.extend([("version", VERSION.into())].into_iter().chain(pairs(&recipe.top)));
    if !recipe.variables.settings.is_empty() {
        document.insert("variables", Table::from_iter(pairs(&recipe.variables)).into());
    }
    let mut nodes: Table =
        recipe.nodes.iter().map(|(name, part)| (name, Item::from(Table::from_iter(pairs(part))))).collect();
    nodes.set_implicit(true);
    document.insert("nodes", nodes.into());
    let view = |(view, layers): &(Part, Vec<Part>)| {
        let layer = |layer: &Part| match &layer.settings[..] {
            [only] if only.key == "from" => Value::from(only.text()),
            _ => InlineTable::from_iter(pairs(layer)).into(),
        };
        pairs(view).chain([("layers", layers.iter().map(layer).collect::<Array>().into())]).collect::<Table>()
    };
    document.insert("views", recipe.views.iter().map(view).collect::<ArrayOfTables>().into());
    document.to_string()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]
        #[test]
        fn any_text_is_written_as_text_and_no_damage_panics(value in "[-0-9a-z.e\"'\\\\\n\\[\\]=#é ]{0,12}", damage in any::<(prop::sample::Index, char)>()) {
            let part = Part::at(0).set("type", value.as_str()).clone();
            let text = write(&Recipe { nodes: vec![("a".into(), part.clone())], views: vec![(part.clone(), vec![part])], ..Recipe::default() });
            let back = parse(&text).unwrap();
            for part in [&back.nodes[0].1, &back.views[0].0, &back.views[0].1[0]] {
                prop_assert_eq!((part.settings.len(), &part.settings[0].text()), (1, &value));
            }
            let mut letters: Vec<char> = text.chars().collect();
            *damage.0.get_mut(&mut letters) = damage.1;
            let _ = parse(&String::from_iter(letters));
        }

        #[test]
        fn numbers_and_lists_read_back_exactly(rows in prop::collection::vec(prop::collection::vec(any::<f64>(), 0..3), 0..3)) {
            let part = Part::at(0).set("weights", rows.clone()).clone();
            let back = parse(&write(&Recipe { nodes: vec![("a".into(), part)], ..Recipe::default() })).unwrap();
            prop_assert_eq!(&back.nodes[0].1.settings[0].value, &rows.into());
        }
    }
}

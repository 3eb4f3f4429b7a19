//! `${name}` in a pipeline file's values.

use std::path::{Path, PathBuf};

use super::recipe::{AtLine, Part, Reader, Setting};
use super::step::normalized;
use crate::{Error, Result, Value};

/// The variable that holds the folder of the file itself.
pub(super) const FOLDER: &str = "folder";
/// Defaults that use other variables could grow without end.
const MAX_DEPTH: usize = 4;
const MAX_BYTES: usize = 1 << 20;
const MAX_USES: usize = 1024;

pub(super) struct Variables<'a> {
    pub given: &'a [(String, String)],
    pub defaults: &'a Part,
    pub folder: &'a Path,
}

/// The names that a value uses.
pub(super) fn used(text: &str) -> impl Iterator<Item = String> {
    text.split("${").skip(1).filter_map(|rest| Some(normalized(rest.split_once('}')?.0)))
}

/// Marks the text so that no variable is read into it.
pub(super) fn escaped(text: &str) -> String {
    text.replace("${", "$${")
}

/// The `value` with `change` made to each piece of text in it.
pub(super) fn with_text<E>(
    value: &Value,
    change: &mut impl FnMut(&str) -> Result<String, E>,
) -> Result<Value, E> {
    Ok(match value {
        Value::Text(text) => Value::Text(change(text)?),
        Value::List(items) => {
            Value::List(items.iter().map(|item| with_text(item, change)).collect::<Result<_, _>>()?)
        }
        other => other.clone(),
    })
}

impl Variables<'_> {
    fn given(&self, name: &str) -> Option<&str> {
        self.given.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// Fills in the variables. With `only_numbers`, nothing but the file's own text can become shader code.
    fn expand(&self, text: &str, only_numbers: bool, depth: usize, uses: &mut usize) -> Result<String> {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once("${") {
            if before.ends_with('$') {
                (expanded, rest) = (expanded + before + "{", after);
                continue;
            }
            let (name, after) = after.split_once('}').ok_or_else(|| {
                Error::syntax("a `${` has no `}`; close it, or write `$${` for the text itself")
            })?;
            *uses += 1;
            if depth == MAX_DEPTH || *uses > MAX_USES || expanded.len() > MAX_BYTES {
                return Err(Error::too_large(format!(
                    "`{name}` nests over {MAX_DEPTH} deep, or makes one value of over {MAX_USES} variables or 1 MiB; check that it does not use itself"
                )));
            }
            let name = normalized(name);
            let value = match (self.given(&name), self.defaults.get(&name)) {
                (Some(value), _) => value.into(),
                (None, Some(default)) => self.expand(&default.text(), only_numbers, depth + 1, uses)?,
                (None, None) if name == FOLDER => self.folder.display().to_string(),
                (None, None) => {
                    let nearest =
                        Error::nearest(&name, self.defaults.settings.iter().map(|known| known.key.as_str()));
                    let hint = nearest.map_or(format!("give it with `--set {name}=VALUE`"), |nearest| {
                        format!("did you mean `{nearest}`?")
                    });
                    return Err(Error::invalid(format!("the variable `{name}` has no value; {hint}")));
                }
            };
            if only_numbers && !value.parse().is_ok_and(f64::is_finite) {
                return Err(Error::parameter(&name, value, "a number, as it goes into shader code"));
            }
            (expanded, rest) = (expanded + before + &value, after);
        }
        Ok(expanded + rest)
    }

    pub fn resolve_all(&self, part: &Part) -> Result<Part, AtLine> {
        Ok(Part {
            line: part.line,
            settings: part.settings.iter().map(|setting| self.resolve(setting)).collect::<Result<_, _>>()?,
        })
    }
}

impl Reader for Variables<'_> {
    fn resolve(&self, setting: &Setting) -> Result<Setting, AtLine> {
        let (mut uses, mut bytes) = (0, 0);
        let value = with_text(&setting.value, &mut |text| {
            let expanded = self.expand(text, setting.key == "code", 0, &mut uses)?;
            bytes += expanded.len();
            match bytes > 2 * MAX_BYTES {
                true => Err(Error::too_large("variables make this value too long; shorten them")),
                false => Ok(expanded),
            }
        });
        Ok(Setting::new(&setting.key, value.map_err(|error| (setting.line, error))?, setting.line))
    }

    /// A path is relative to the file, unless it starts with a variable that the user gave.
    fn path(&self, setting: &Setting) -> Result<PathBuf, AtLine> {
        let (path, written) = (self.resolve(setting)?.text(), setting.text());
        let is_given = written.starts_with("${")
            && used(&written).next().is_some_and(|name| self.given(&name).is_some());
        // Files that were written on Windows travel to other systems.
        Ok(if is_given { path.into() } else { self.folder.join(path.replace('\\', "/")) })
    }
}

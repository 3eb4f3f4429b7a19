//! `${name}` in a pipeline file's values.

use std::path::{Path, PathBuf};

use super::SourceOptions;
use super::recipe::{AtLine, Part, Setting};
use super::step::normalized;
use crate::{Error, Result};

/// The folder of the file itself.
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

/// Text that no variable is read into.
pub(super) fn escaped(text: &str) -> String {
    text.replace("${", "$${")
}

impl Variables<'_> {
    fn given(&self, name: &str) -> Option<&str> {
        self.given.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// With `only_numbers`, so that nothing but the file's own text can be shader code.
    fn expand(&self, text: &str, only_numbers: bool, depth: usize, uses: &mut usize) -> Result<String> {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once("${") {
            if before.ends_with('$') {
                (expanded, rest) = (expanded + before + "{", after);
                continue;
            }
            let (name, after) = after.split_once('}').ok_or_else(|| {
                Error::invalid("a `${` has no `}`; close it, or write `$${` for the text itself")
            })?;
            *uses += 1;
            if depth == MAX_DEPTH || *uses > MAX_USES || expanded.len() > MAX_BYTES {
                return Err(Error::invalid(format!(
                    "`{name}` nests over {MAX_DEPTH} deep, or makes one value of over {MAX_USES} variables or 1 MiB; check that it does not use itself"
                )));
            }
            let name = normalized(name);
            let value = match (self.given(&name), self.defaults.get(&name)) {
                (Some(value), _) => value.into(),
                (None, Some(default)) => self.expand(&default.value, only_numbers, depth + 1, uses)?,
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

    pub fn resolve(&self, setting: &Setting) -> Result<Setting, AtLine> {
        let value = self
            .expand(&setting.value, setting.key == "code", 0, &mut 0)
            .map_err(|error| (setting.line, error))?;
        Ok(Setting { value, ..setting.clone() })
    }

    pub fn resolve_all(&self, part: &Part) -> Result<Part, AtLine> {
        Ok(Part {
            line: part.line,
            settings: part.settings.iter().map(|setting| self.resolve(setting)).collect::<Result<_, _>>()?,
        })
    }

    /// A path is relative to the file, unless it starts with a variable that the user gave.
    pub fn path(&self, setting: &Setting) -> Result<PathBuf, AtLine> {
        let path = self.resolve(setting)?.value;
        let is_given = setting.value.starts_with("${")
            && used(&setting.value).next().is_some_and(|name| self.given(&name).is_some());
        // Files that were written on Windows travel to other systems.
        Ok(if is_given || !SourceOptions::names_a_file(path.as_ref()) {
            path.into()
        } else {
            self.folder.join(path.replace('\\', "/"))
        })
    }
}

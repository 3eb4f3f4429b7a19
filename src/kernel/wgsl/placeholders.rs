//! Fills in the placeholders of one text, and drops its comments.

use std::collections::{BTreeMap, HashSet};

use super::listing::{Fault, Lines, Place};
use super::source::Definition;
use super::unroll::MARK;
use crate::kernel::tokens;

/// Definitions that each hold the next one twice would otherwise fill all memory.
const MAX_BYTES: usize = 1 << 26;
const MAX_NESTING: usize = 16;

/// The definitions of one shader, and which of them its texts have used so far.
pub(super) struct Placeholders<'a> {
    definitions: &'a BTreeMap<String, Definition>,
    used: HashSet<&'a str>,
}

impl<'a> Placeholders<'a> {
    pub fn new(definitions: &'a BTreeMap<String, Definition>) -> Self {
        Self { definitions, used: HashSet::new() }
    }

    /// `text`, which starts at `place`, without placeholders and comments.
    pub fn filled(&mut self, text: &str, place: Place) -> Result<Lines, Fault> {
        let mut lines = Lines::default();
        self.fill(text, place, 0, &mut lines)?;
        Ok(lines)
    }

    /// The name of a definition that had to be used, and was not.
    pub fn unused(&self) -> Option<&'a str> {
        let required = self.definitions.iter().filter(|(_, definition)| definition.must_be_used);
        required.map(|(name, _)| name.as_str()).find(|name| !self.used.contains(name))
    }

    /// All of a definition's text has the place of its placeholder, so lines count only at `nesting` 0.
    fn fill(&mut self, text: &str, mut place: Place, nesting: usize, lines: &mut Lines) -> Result<(), Fault> {
        let mut rest = tokens::split(text);
        while let Some(token) = rest.next() {
            match token {
                "$" => {
                    let name = rest.next().unwrap_or_default();
                    let definition = self.definition(name).map_err(|problem| Fault::new(place, problem))?;
                    if nesting == MAX_NESTING || lines.text().len() > MAX_BYTES {
                        let problem =
                            format!("the placeholder `${name}` never ends; do not define it by itself");
                        return Err(Fault::new(place, problem));
                    }
                    self.fill(definition, place, nesting + 1, lines)?;
                }
                "\n" => lines.end_line(),
                _ if tokens::is_open_comment(token) => {
                    return Err(Fault::new(place, "this comment is never closed; end it with `*/`"));
                }
                _ if tokens::is_comment(token) && token != MARK => lines.push(" ", place),
                _ => lines.push(token, place),
            }
            if nesting == 0 {
                place.line = place.line.map(|line| line + token.matches('\n').count() as u32);
            }
        }
        Ok(())
    }

    fn definition(&mut self, name: &str) -> Result<&'a str, String> {
        if !tokens::is_name(name) {
            return Err("`$` starts a placeholder, so a name must follow it".into());
        }
        let (name, definition) = self.definitions.get_key_value(name).ok_or_else(|| {
            format!("the placeholder `${name}` has no definition; give it one with `Wgsl::define`")
        })?;
        self.used.insert(name);
        Ok(&definition.text)
    }
}

//! Joins a shader and what it imports into one listing.
//!
//! Each module has names of its own, so its declarations get a prefix. A name that a module neither
//! declares nor imports is left alone: it is WGSL's, or one that the composer generates later.
//!
//! Of an imported module only the declarations in use are kept. What a kernel's code mentions
//! decides how it is fused, so an unused function must not be there to mention anything.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::items::{self, Import, Item, Items};
use super::listing::{Fault, Lines, Listing, Place};
use super::path::ModulePath;
use super::placeholders::Placeholders;
use super::source::{Source, Wgsl};
use super::{built_in, files, unroll};
use crate::cache::Cache;
use crate::kernel::tokens;
use crate::{Error, Result};

const MAX_CACHED_LISTINGS: usize = 1024;
/// The module's number and `_` follow it, and then the name that the author wrote.
const PREFIX: &str = "cf_module";
/// The composer calls these functions of a shader by name.
const CALLED_BY_NAME: [&str; 2] = ["pixel", "source"];

/// The number of a module, and that of one of its items. The shader itself is module 0.
type ItemId = (usize, usize);

struct Module {
    path: ModulePath,
    parsed: Items,
    /// What each name that the module declares or imports stands for.
    scope: HashMap<String, ItemId>,
}

struct Linker<'a> {
    wgsl: &'a Wgsl,
    placeholders: Placeholders<'a>,
    /// The text of each module. One that fails to load has only this.
    sources: Vec<Source>,
    modules: Vec<Module>,
}

impl Wgsl {
    /// The plain WGSL that this stands for, with its imports resolved and its placeholders filled.
    pub fn to_plain(&self) -> Result<String> {
        Ok(self.link()?.text().into())
    }

    /// Whether the shader has a `fn pixel`, a `fn source` or another declaration of its own by this name.
    pub fn declares(&self, name: &str) -> Result<bool> {
        Ok(tokens::declared(self.link()?.text())
            .into_iter()
            .any(|linked| linked == name || linked == format!("{PREFIX}0_{name}")))
    }

    /// Each declaration of a shader that imports nothing, by its name, as a listing of its own.
    pub(crate) fn declarations(&self) -> Result<Vec<(String, Listing)>> {
        let sources = vec![self.source()];
        let lines = Placeholders::new(&self.setting().definitions)
            .filled(&self.text, Place { source: 0, line: Some(1) });
        let parsed =
            lines.and_then(|lines| items::parse(&lines)).map_err(|fault| fault.into_error(&sources))?;
        let listing = |mut lines: Lines| {
            lines.end_line();
            Listing { lines, sources: sources.clone() }
        };
        Ok(parsed.items.into_iter().filter_map(|item| Some((item.name?, listing(item.lines)))).collect())
    }

    /// Links it, or finds it among the shaders that were linked before.
    pub(crate) fn link(&self) -> Result<Arc<Listing>> {
        static CACHE: LazyLock<Cache<Wgsl, Arc<Listing>, MAX_CACHED_LISTINGS>> =
            LazyLock::new(Cache::default);
        match CACHE.get(self) {
            Some(listing) => Ok(listing),
            None => Ok(CACHE.keep(self.clone(), Arc::new(self.link_anew()?))),
        }
    }

    /// Links it, for a caller that has a cache of its own.
    pub(crate) fn link_anew(&self) -> Result<Listing> {
        let placeholders = Placeholders::new(&self.setting().definitions);
        let mut linker = Linker { wgsl: self, placeholders, sources: Vec::new(), modules: Vec::new() };
        match linker.link() {
            Ok(lines) => Ok(Listing { lines, sources: linker.sources }),
            Err(fault) => Err(fault.into_error(&linker.sources)),
        }
    }
}

/// A name as its author wrote it, without the prefixes of the composer and of its module.
pub(super) fn as_written(name: &str) -> &str {
    let composed = name.strip_prefix("cf_step").and_then(|rest| rest.split_once("_own_"));
    let name = composed.map_or(name, |(_, linked)| linked);
    let numbered = name.strip_prefix(PREFIX).and_then(|rest| rest.split_once('_'));
    numbered.map_or(name, |(_, written)| written)
}

impl Linker<'_> {
    fn link(&mut self) -> Result<Lines, Fault> {
        let (setting, no_line) = (self.wgsl.setting(), Place { source: 0, line: None });
        self.add(ModulePath::Shader, self.wgsl.source())?;
        for path in &setting.imports {
            let statement = self.placeholders.filled(&format!("import {path};"), no_line)?;
            self.modules[0].parsed.imports.extend(items::parse(&statement)?.imports);
        }
        // Resolving one module's imports may add further modules.
        let mut next = 0;
        while next < self.modules.len() {
            for import in std::mem::take(&mut self.modules[next].parsed.imports) {
                self.import(next, import)?;
            }
            next += 1;
        }
        let generated = self.placeholders.filled(&setting.generated, no_line)?;
        if let Some(name) = self.placeholders.unused() {
            let problem = format!(
                "`{name}` is defined, but the placeholder `${name}` occurs nowhere; remove the definition"
            );
            return Err(Fault::new(no_line, problem));
        }
        let lines = self.write(&self.in_use(&generated), &generated);
        match &setting.unrolling {
            Some(constants) => unroll::unrolled(&lines, constants),
            None => Ok(lines),
        }
    }

    fn add(&mut self, path: ModulePath, source: Source) -> Result<usize, Fault> {
        let number = self.sources.len();
        self.sources.push(source);
        let start = Place { source: number, line: Some(1) };
        let parsed = items::parse(&self.placeholders.filled(&self.sources[number].text, start)?)?;
        let mut scope = HashMap::new();
        for (index, item) in parsed.items.iter().enumerate() {
            let Some(name) = &item.name else { continue };
            if scope.insert(name.clone(), (number, index)).is_some() {
                return Err(Fault::new(
                    item.place,
                    format!("`{name}` is declared twice; rename one of the two"),
                ));
            }
        }
        self.modules.push(Module { path, parsed, scope });
        Ok(number)
    }

    /// The number of the module that `importer` means by these segments.
    fn load(&mut self, importer: usize, segments: &[impl AsRef<str>], place: Place) -> Result<usize, Fault> {
        let path =
            self.modules[importer].path.resolve(segments).map_err(|problem| Fault::new(place, problem))?;
        if let Some(known) = self.modules.iter().position(|module| module.path == path) {
            return Ok(known);
        }
        let own_name = self.wgsl.setting().name.as_deref().unwrap_or_default();
        match (self.source(&path), &path) {
            (Some(source), _) => self.add(path, source),
            (None, ModulePath::Own(name)) if files::is_named(Path::new(own_name), name) => Ok(0),
            (None, _) => Err(Fault::new(place, format!("there is no module `{path}`; {}", self.mend(&path)))),
        }
    }

    fn source(&self, path: &ModulePath) -> Option<Source> {
        match path {
            ModulePath::Shader => None,
            ModulePath::Own(name) => self.wgsl.setting().modules.get(name).cloned(),
            ModulePath::BuiltIn(name) => built_in::source(name),
        }
    }

    /// How to mend an import of a module that does not exist.
    fn mend(&self, path: &ModulePath) -> String {
        match (path, self.wgsl.files().first()) {
            (ModulePath::BuiltIn(name), _) => choices(name, built_in::names().collect()),
            (ModulePath::Own(name), Some(shader)) => {
                format!("put it in `{}`", files::file_of(shader, name).display())
            }
            _ => "supply it with `Wgsl::with_module`, or read the shader from a file beside it".into(),
        }
    }

    fn import(&mut self, importer: usize, import: Import) -> Result<(), Fault> {
        let Import { module, name, local_name, place } = import;
        let whole = [module.as_slice(), std::slice::from_ref(&name)].concat();
        let path = self.modules[importer].path.resolve(&whole);
        let is_module = path.is_ok_and(|path| self.source(&path).is_some());
        let fail = |problem: String| match is_module {
            true => Fault::new(
                place,
                format!(
                    "`{0}` is a module; import its names, as in `import {0}::{{a, b}};`",
                    whole.join("::")
                ),
            ),
            false => Fault::new(place, problem),
        };
        let number = self
            .load(importer, &module, place)
            .map_err(|fault| if fault.place == place { fail(fault.problem) } else { fault })?;
        let Module { path, parsed, scope } = &self.modules[number];
        // Of what is imported, only the shader's own imports can be imported from it in turn.
        let Some(&item) = scope.get(&name).filter(|&&item| {
            number == 0 || (item.0 == number && self.item(item).name.as_ref() == Some(&name))
        }) else {
            let known = parsed.items.iter().filter_map(|item| item.name.as_deref()).collect();
            return Err(match number {
                0 if importer > 0 && !is_module => Fault::new(
                    Place { source: 0, line: None },
                    format!(
                        "it does not declare `{name}`, which `{}` uses; add that",
                        self.modules[importer].path
                    ),
                ),
                0 => fail(format!(
                    "the shader has no `{name}`; name a module too, as in `import package::MODULE::{name};`"
                )),
                _ => fail(format!("`{path}` has no `{name}`; {}", choices(&name, known))),
            });
        };
        match self.modules[importer].scope.insert(local_name.clone(), item) {
            Some(other) if other != item => Err(Fault::new(
                place,
                format!("the name `{local_name}` is taken in this file; import it `as` another"),
            )),
            _ => Ok(()),
        }
    }

    fn item(&self, (module, index): ItemId) -> &Item {
        &self.modules[module].parsed.items[index]
    }

    /// The shader's own items, those that it imports for others to call, and all that those use.
    fn in_use(&self, generated: &Lines) -> Vec<ItemId> {
        let items_of =
            |module: usize| (0..self.modules[module].parsed.items.len()).map(move |index| (module, index));
        let used_by = |module: usize, lines: &Lines| -> Vec<ItemId> {
            tokens::names(lines.text())
                .filter_map(|name| self.modules[module].scope.get(name).copied())
                .collect()
        };
        let all = || (0..self.modules.len()).flat_map(items_of);
        let is_needed = |&id: &ItemId| id.0 == 0 || self.item(id).name.is_none();
        let imported = self.modules[0].scope.values().copied();
        let started =
            imported.filter(|&id| self.item(id).is_entry_point || self.name_for_composer(id).is_some());
        let mut unread: Vec<ItemId> =
            all().filter(is_needed).chain(started).chain(used_by(0, generated)).collect();
        let mut found = HashSet::new();
        while let Some(id) = unread.pop() {
            if found.insert(id) {
                unread.extend(used_by(id.0, &self.item(id).lines));
            }
        }
        all().filter(|id| found.contains(id)).collect()
    }

    /// The name by which the composer calls an item, if the shader has it under such a name.
    fn name_for_composer(&self, id: ItemId) -> Option<&'static str> {
        CALLED_BY_NAME.into_iter().find(|name| self.modules[0].scope.get(*name) == Some(&id))
    }

    fn write(&self, in_use: &[ItemId], generated: &Lines) -> Lines {
        // The shader's own names stay, but for those that a module would otherwise see without an import.
        let left_alone: HashSet<&str> = (in_use.iter().filter(|id| id.0 > 0))
            .flat_map(|&id| {
                tokens::names(self.item(id).lines.text())
                    .filter(move |name| !self.modules[id.0].scope.contains_key(*name))
            })
            .collect();
        let linked_name = |id: ItemId| {
            let Item { name, is_entry_point, is_binding, .. } = self.item(id);
            let name = name.as_deref()?;
            let keeps_name = *is_entry_point || *is_binding || (id.0 == 0 && !left_alone.contains(name));
            let kept = self.name_for_composer(id).or(keeps_name.then_some(name));
            Some(kept.map_or_else(|| format!("{PREFIX}{}_{name}", id.0), String::from))
        };
        let mut lines = Lines::default();
        for (module, part) in in_use.iter().map(|&id| (id.0, &self.item(id).lines)).chain([(0, generated)]) {
            lines.append(part.renamed(|name| linked_name(*self.modules[module].scope.get(name)?)));
        }
        lines
    }
}

/// Suggests the nearest of the `known` names, or lists them.
fn choices(name: &str, known: Vec<&str>) -> String {
    match Error::nearest(name, known.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "it declares nothing".into(),
        None => format!("choose from {}", known.join(", ")),
    }
}

//! Reads a shader's file, and the files that it imports.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::items;
use super::listing::{Lines, Place};
use super::path::{ABOVE, ModulePath};
use super::source::{Source, Wgsl};
use crate::kernel::tokens;
use crate::{Error, Result};

/// Links between folders can give one file endlessly many paths.
const MAX_FILES: usize = 256;

impl Wgsl {
    /// Reads a `.wgsl` file, and the files that it imports. Errors in them will name the file.
    ///
    /// `import super::noise::hash;` means `noise.wgsl` or `noise.wesl` in the same folder.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let own = read(path).map_err(Error::reading(path))?;
        let mut wgsl = Self::from(&own.text);
        let setting = wgsl.setting_mut();
        (setting.name, setting.files) = (own.name.clone(), vec![path.into()]);
        let mut unread = imported(&ModulePath::Shader, &own);
        while let Some(name) = unread.pop() {
            if setting.modules.contains_key(&name) || is_named(path, &name) {
                continue;
            }
            // A module without a file may still be supplied, so only linking can refuse it.
            let Some((file, source)) = read_module(path, &name)? else { continue };
            if setting.files.len() == MAX_FILES {
                return Err(own.error(None, format!("it imports over {MAX_FILES} files; join some of them")));
            }
            unread.extend(imported(&ModulePath::Own(name.clone()), &source));
            setting.files.push(file);
            setting.modules.insert(name, source);
        }
        Ok(wgsl)
    }
}

/// Whether `module` is the name by which other files import the one at `path`.
pub(super) fn is_named(path: &Path, module: &str) -> bool {
    path.file_stem().is_some_and(|stem| stem == module)
}

/// The file of a module that the shader at `shader` imports.
pub(super) fn file_of(shader: &Path, module: &str) -> PathBuf {
    let folders = module.split("::").map(|segment| if segment == ABOVE { ".." } else { segment });
    shader.with_file_name(folders.collect::<PathBuf>()).with_extension("wgsl")
}

fn read(path: &Path) -> std::io::Result<Source> {
    let text = std::fs::read_to_string(path)?;
    Ok(Source::new(text.trim_start_matches('\u{feff}').into(), Some(path.display().to_string().into())))
}

fn read_module(shader: &Path, module: &str) -> Result<Option<(PathBuf, Source)>> {
    for extension in ["wgsl", "wesl"] {
        let file = file_of(shader, module).with_extension(extension);
        match read(&file) {
            Ok(source) => return Ok(Some((file, source))),
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(cause) => return Err(Error::reading(&file)(cause)),
        }
    }
    Ok(None)
}

/// The modules under `package::` that a text imports. Its mistakes are left for linking to report.
fn imported(importer: &ModulePath, source: &Source) -> Vec<String> {
    let words: Vec<&str> = tokens::words(&source.text).collect();
    let statements = words.split_inclusive(|word| *word == ";").filter_map(|statement| {
        let mut lines = Lines::default();
        for word in &statement[statement.iter().position(|word| *word == "import")?..] {
            lines.push(&format!("{word} "), Place { source: 0, line: None });
        }
        items::parse(&lines).ok()
    });
    let paths = statements.flat_map(|parsed| parsed.imports).map(|import| importer.resolve(&import.module));
    paths.filter_map(|path| if let Ok(ModulePath::Own(name)) = path { Some(name) } else { None }).collect()
}

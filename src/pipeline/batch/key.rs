//! The key of an anonymous batch: which recording has which neutral name. It lies outside the output folder.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::manifest::json_lines;
use crate::output::{Replacement, StagedFile};
use crate::{Error, Result};

const VERSION: u64 = 1;

/// `results.key.jsonl` for the folder `results`.
pub(super) fn place(folder: &Path) -> Result<PathBuf> {
    match folder.file_name() {
        Some(_) => Ok(folder.with_added_extension("key.jsonl")),
        None => {
            Err(Error::file(folder, "the key must lie beside the output folder; choose a folder within this"))
        }
    }
}

/// The name of each of the `inputs`. New ones are random, so that they keep no order either. Fails
/// unless the key has all the names that are `in_use`.
pub(super) fn names<'a>(
    path: &Path,
    inputs: &[PathBuf],
    mut in_use: impl Iterator<Item = &'a String>,
) -> Result<Vec<String>> {
    let entry = |line: &Value| {
        let name =
            line["name"].as_str().filter(|name| name.chars().all(|c| c.is_alphanumeric() || c == '-'))?;
        (line["version"] == VERSION).then_some((PathBuf::from(line["input"].as_str()?), name.to_string()))
    };
    let mut text = if path.exists() {
        std::fs::read_to_string(path).map_err(Error::reading(path))?
    } else {
        String::new()
    };
    let mut known: HashMap<PathBuf, String> = json_lines(path, text.as_bytes(), entry)?.into_iter().collect();
    let listed: HashSet<&String> = known.values().collect();
    if !in_use.all(|name| listed.contains(name)) {
        return Err(Error::file(
            path,
            "the key of the results in the folder is not here; put it back, or choose another folder",
        ));
    }
    let mut added = String::new();
    let mut name_of = |input: &PathBuf| {
        let new = || {
            let name = format!("recording-{:016x}", uuid::Uuid::new_v4().as_u64_pair().1);
            added += &format!(
                "{}\n",
                json!({ "version": VERSION, "name": name, "input": input.to_string_lossy() })
            );
            name
        };
        known.entry(input.clone()).or_insert_with(new).clone()
    };
    let names = inputs.iter().map(&mut name_of).collect();
    if !added.is_empty() {
        text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
        let mut file = StagedFile::create(path)?.private();
        file.append((text + &added).as_bytes())?;
        Replacement::of(&file.as_move()?.0, path, true).carry_out()?;
    }
    Ok(names)
}

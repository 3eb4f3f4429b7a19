//! Notices when a file that a parameter names is saved.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::SystemTime;

use crate::graph::NodeId;
use crate::io::{version_of, with_imports};

/// A node, one of its parameters, and the path that this names.
pub(super) type NamedFile = (NodeId, String, String);

/// When a file was last written, and its length.
type Version = (SystemTime, u64);

/// For each named file, the files that go into it and their versions when they were last seen.
#[derive(Default)]
pub(super) struct Watch(HashMap<NamedFile, Vec<(PathBuf, Option<Version>)>>);

impl Watch {
    /// Whether the file, or one that it imports, was written since the last call for it.
    pub fn has_changed(&mut self, file: &NamedFile) -> bool {
        let (mut has_changed, is_new) = (false, !self.0.contains_key(file));
        let parts = self.0.entry(file.clone()).or_default();
        for (path, version) in parts.iter_mut() {
            let now = version_of(path);
            has_changed |= std::mem::replace(version, now) != now && now.is_some();
        }
        if has_changed || is_new {
            // Earlier imports stay, because a shader with a mistake may not tell of them.
            for path in with_imports(file.2.as_ref()) {
                if parts.iter().all(|(known, _)| *known != path) {
                    parts.push((path.clone(), version_of(&path)));
                }
            }
        }
        has_changed
    }
}

//! Decides, as a run ends, whether its frames get the name that the user gave.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Pattern;
use super::names::{PARTIAL, is_taken, marked, marked_folders};
use crate::{Error, Result};

/// What a run's writers, and the links that they record, must know of it.
#[derive(Default)]
pub(crate) struct Course {
    /// Every source has a last frame.
    pub has_end: bool,
    /// Its sources are recordings with an end, so running it again gives the same frames.
    pub can_be_repeated: bool,
    /// It writes into a folder that is thrown away if it fails.
    pub discards_parts: bool,
    /// Its sources take no new frames, and end after those that they hold.
    pub is_closing: AtomicBool,
    /// It has an end, and was stopped before that.
    pub is_cut_short: AtomicBool,
}

/// One writer's way from its first frame to a file or a pattern.
pub(crate) struct Transaction {
    pub path: PathBuf,
    pub pattern: Option<Pattern>,
    /// The extensions of the files that may be written beside the named one.
    companions: &'static [&'static str],
    /// Known from the first frame on.
    pub course: Arc<Course>,
}

impl Transaction {
    pub fn new(path: &Path, pattern: Option<Pattern>, companions: &'static [&'static str]) -> Self {
        Self { path: path.into(), pattern, companions, course: Arc::default() }
    }

    /// What to call it in a note. A folder that is thrown away would only mislead.
    pub fn shown(&self) -> &Path {
        self.path.file_name().filter(|_| self.course.discards_parts).map_or(&self.path, Path::new)
    }

    /// Whether the frames must reach the disk as they come.
    pub fn syncs(&self) -> bool {
        !self.course.can_be_repeated
    }

    fn has_older_output(&self) -> bool {
        match &self.pattern {
            Some(pattern) => !pattern.existing().is_empty(),
            None => is_taken(&self.path),
        }
    }

    /// An earlier run's part may be all that is left of a recording, so it is never replaced.
    fn partial_name(&self) -> PathBuf {
        let is_free = |name: &PathBuf| {
            !is_taken(name) && self.companions.iter().all(|other| !is_taken(&name.with_extension(other)))
        };
        let name = match &self.pattern {
            Some(pattern) => marked_folders(pattern, PARTIAL).find(is_free),
            None => marked(&self.path, PARTIAL).find(is_free),
        };
        name.unwrap_or_default()
    }

    /// Ends a run in which no frame came. An older output must not pass for its result.
    pub fn end_empty(&self, has_failed: bool) -> Result<()> {
        if !has_failed && self.has_older_output() {
            let problem = "no frame came, so this is still an earlier run's; check the input and the steps";
            return Err(Error::file(&self.path, problem));
        }
        Ok(())
    }

    /// Has `complete` put the frames, which lie at `unfinished`, in their place: the user's, or one whose
    /// name says that they are a part. For a pattern, that is a folder.
    pub fn end(
        &self,
        has_failed: bool,
        unfinished: &Path,
        complete: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<()> {
        if has_failed && self.course.discards_parts {
            return Ok(());
        }
        // A program may stop its own run when it has enough, but that is no reason to lose a whole.
        let spares_older = self.course.is_cut_short.load(Ordering::SeqCst) && self.has_older_output();
        let place = if has_failed || spares_older { self.partial_name() } else { self.path.clone() };
        let outcome = complete(&place);
        let kept = if outcome.is_ok() { &place } else { unfinished };
        if kept != self.path && is_taken(kept) {
            crate::notice(format_args!(
                "`{}` was not written; the frames so far are in `{}`",
                self.path.display(),
                kept.display()
            ));
        }
        if outcome.is_ok() && spares_older && !has_failed {
            let problem = format!(
                "the run was stopped before its last frame, so this is still an earlier run's; the frames so far are in `{}`",
                place.display()
            );
            return Err(Error::file(&self.path, problem));
        }
        outcome
    }
}

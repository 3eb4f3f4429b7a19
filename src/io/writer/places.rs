//! Tells the rules of `output` which files a writer's frames go into, so that a refusal comes before any work.

use std::path::{Path, PathBuf};

use super::FileWriter;
use super::target::Target;
use crate::Result;
use crate::frame::{ImageSpec, Quantity};
use crate::io::channel_data::is_misdescribed;
use crate::io::companions::owned_by;
use crate::output::{Claim, Numbered, Pattern, check_companion, check_spares};

impl FileWriter {
    pub(super) fn names(&self) -> Vec<PathBuf> {
        [self.output.path.clone()].into_iter().chain(self.format.data_file(&self.output.path)).collect()
    }

    /// The file beside `path` that frames of `spec` replace or make wrong, if there is such a name.
    fn companion(&self, path: &Path, spec: &ImageSpec) -> Option<PathBuf> {
        let has_json =
            self.format.target == Target::Npy && (self.description.is_some() || is_misdescribed(path, spec));
        self.format.data_file(path).or(has_json.then(|| path.with_extension("json")))
    }

    /// Fails unless `path` and its companion may be replaced. Gives the old parts that would stay behind.
    pub(super) fn check_place(&self, path: &Path, spec: &ImageSpec) -> Result<Vec<PathBuf>> {
        let Some(companion) = self.companion(path, spec) else { return Ok(Vec::new()) };
        check_companion(path, &companion, owned_by)?;
        let is_rewritten = self.format.target != Target::Npy || self.description.is_some();
        let outdated: Vec<_> =
            owned_by(path).into_iter().filter(|old| !is_rewritten || *old != companion).collect();
        outdated.iter().try_for_each(|old| check_spares(old)).map(|()| outdated)
    }

    /// Refuses, before any work, all that is known by then.
    pub(super) fn check_start(&mut self, spec: &ImageSpec, frames: Option<u64>) -> Result<()> {
        let path = &self.output.path;
        if self.format.target == Target::Npy
            && spec.quantity() == Quantity::Channels
            && self.description.is_none()
        {
            self.description = Some(Claim::new(&[path.with_extension("json")])?);
        }
        let Some(pattern) = &self.output.pattern else {
            self.check_place(path, spec)?;
            return self.format.check_room(path, spec, frames.unwrap_or(1), 0);
        };
        Numbered::check(pattern, frames)?;
        let Some(companions) = self.companion(path, spec).as_deref().and_then(Pattern::of) else {
            return Ok(());
        };
        let is_in_the_way = |(number, file): &(u64, PathBuf)| {
            frames.is_none_or(|frames| *number < frames) && *file == companions.path(*number)
        };
        companions
            .existing()
            .into_iter()
            .filter(is_in_the_way)
            .try_for_each(|(number, companion)| check_companion(&pattern.path(number), &companion, owned_by))
    }
}

//! Moves finished files into place: all of them, or none.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::{RwLock, RwLockReadGuard};

use super::names::{REPLACED, is_taken, marked};
use crate::{Error, Result};

static MOVING: RwLock<()> = RwLock::new(());

/// A second Ctrl-C waits until the guard is dropped.
pub(super) fn begin_move() -> RwLockReadGuard<'static, ()> {
    MOVING.read_recursive()
}

/// Ends the process as soon as no file is halfway to its place.
#[cfg(feature = "cli")]
pub(crate) fn exit_between_moves(status: i32) -> ! {
    let _no_moves = MOVING.write();
    signal_hook::low_level::exit(status)
}

/// Waits until the file's bytes are on the disk.
pub(crate) fn sync(path: &Path) -> io::Result<()> {
    File::options().write(true).open(path)?.sync_data()
}

/// Gives `new` the permissions of the file that it will replace, so that a private one stays private.
pub(super) fn inherit_permissions(old: &Path, new: &Path) {
    // Some file systems have no permissions to set.
    #[cfg(unix)]
    let _ = old.metadata().and_then(|old| {
        use std::os::unix::fs::PermissionsExt;
        std::fs::set_permissions(new, PermissionsExt::from_mode(old.permissions().mode() & 0o777 | 0o600))
    });
    #[cfg(not(unix))]
    let _ = (old, new);
}

/// Files that belong together, such as a header and its data.
pub(crate) struct Replacement {
    /// Each new file and its place. They appear in this order, so a header comes after its data.
    pub moves: Vec<(PathBuf, PathBuf)>,
    /// Parts of the old output that no new file takes the place of.
    pub outdated: Vec<PathBuf>,
    /// Whether the new files must outlast a power cut, even if they replace none.
    pub syncs: bool,
}

impl Replacement {
    pub fn of(new: &Path, place: &Path, syncs: bool) -> Self {
        Self { moves: vec![(new.into(), place.into())], outdated: Vec::new(), syncs }
    }

    /// After an error, the old files and the new ones are where they were.
    pub fn carry_out(self) -> Result<()> {
        let places = self.moves.iter().rev().map(|(_, place)| place);
        let old: Vec<&PathBuf> = places.chain(&self.outdated).filter(|old| is_taken(old)).collect();
        for (new, place) in self.moves.iter().filter(|_| self.syncs || !old.is_empty()) {
            // Or after a power cut, an empty file could stand in place of the old one.
            sync(new).map_err(Error::writing(place))?;
            inherit_permissions(place, new);
        }
        if let ([(new, place)], []) = (&self.moves[..], &self.outdated[..]) {
            return std::fs::rename(new, place).map_err(Error::writing(place));
        }
        // The old files leave first, so that the names never hold a mix of two runs.
        let aside: Vec<_> = old
            .into_iter()
            .filter_map(|old| Some((old, marked(old, REPLACED).find(|name| !is_taken(name))?)))
            .collect();
        let leaving = aside.iter().map(|(old, aside)| (*old, aside, *old));
        let steps: Vec<_> =
            leaving.chain(self.moves.iter().map(|(new, place)| (new, place, place))).collect();
        let _moving = begin_move();
        for (done, (from, to, named)) in steps.iter().enumerate() {
            if let Err(cause) = std::fs::rename(from, to) {
                let _ = steps[..done].iter().rev().try_for_each(|(from, to, _)| std::fs::rename(to, from));
                return Err(Error::writing(named)(cause));
            }
        }
        aside.iter().for_each(|(_, aside)| _ = std::fs::remove_file(aside));
        Ok(())
    }
}

//! Brings a growing recording to the disk twice a second, on a thread of its own, so that a slow disk does
//! not hold up the stream.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, TryRecvError, bounded};
use parking_lot::Mutex;

use super::{folder_of, sync};
use crate::{Error, Result};

const INTERVAL: Duration = Duration::from_millis(500);

/// Dropping it waits for its thread.
pub(crate) struct Keeper {
    /// Whether the recording must outlast a power cut, and not only its process.
    pub syncs: bool,
    next: Arc<Mutex<Checkpoint>>,
    thread: Option<(Sender<()>, JoinHandle<()>)>,
}

#[derive(Default)]
struct Checkpoint {
    grown: Vec<PathBuf>,
    /// A file, and new first bytes for it that count the frames.
    header: Option<(PathBuf, Vec<u8>)>,
}

impl Checkpoint {
    /// A header never counts frames that a power cut could still take.
    fn keep(self, syncs: bool, running: &Receiver<()>) -> io::Result<()> {
        for file in &self.grown {
            if running.try_recv() == Err(TryRecvError::Disconnected) {
                return Ok(());
            }
            sync(file)?;
        }
        // A new file's name is part of its folder, which not every system can open.
        let _ =
            self.grown.last().map(|file| File::open(folder_of(file)).and_then(|folder| folder.sync_all()));
        let Some((path, header)) = self.header else { return Ok(()) };
        let mut file = File::options().write(true).open(path)?;
        file.write_all(&header)?;
        if syncs { file.sync_data() } else { Ok(()) }
    }
}

impl Keeper {
    pub fn start(destination: &Path, syncs: bool) -> Result<Self> {
        let (next, (stop, running)) = (Arc::<Mutex<Checkpoint>>::default(), bounded(0));
        let due = next.clone();
        let work = move || {
            while running.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let checkpoint = std::mem::take(&mut *due.lock());
                // The writer meets the same fault, and reports it.
                let _ = checkpoint.keep(syncs, &running);
            }
        };
        let thread = std::thread::Builder::new().name("keeper".into()).spawn(work);
        Ok(Self { syncs, next, thread: Some((stop, thread.map_err(Error::writing(destination))?)) })
    }

    /// Notes files that have grown, and the `header` that one of them gets once they are on the disk.
    pub fn note(&self, grown: &[&Path], header: Option<(&Path, Vec<u8>)>) {
        let mut next = self.next.lock();
        if self.syncs && !grown.iter().rev().eq(next.grown.iter().rev().take(grown.len())) {
            next.grown.extend(grown.iter().map(PathBuf::from));
        }
        next.header = header.map(|(path, header)| (path.into(), header));
    }

    /// Leaves the files to the caller.
    pub fn stop(&mut self) {
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.stop();
    }
}

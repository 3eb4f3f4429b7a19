//! One recording's way to its output, which appears whole or not at all.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::thread::ThreadId;

use parking_lot::Mutex;

use super::{Build, Record};
use crate::{Error, FileWriter, Gpu, Handle, Measurements, Result, Running, TableWriter};

/// The folder, within the outputs', where they are written.
pub const UNFINISHED: &str = ".unfinished";
static CHECKSUM: crc::Crc<u64> = crc::Crc::<u64>::new(&crc::CRC_64_XZ);

/// All that a worker must know of one recording.
#[derive(Clone, Debug)]
pub struct Task {
    /// An absolute path.
    pub input: PathBuf,
    /// That of the manifest.
    pub folder: PathBuf,
    /// Within the folder.
    pub output: String,
    /// Of the pipeline, and of the sizes and dates of the recording's files.
    pub fingerprint: String,
}

/// Stops the runs of a batch from any thread, and lets no more start.
#[derive(Default)]
pub struct Stopper(Mutex<(bool, HashMap<ThreadId, Handle>)>);

impl Stopper {
    /// What is cut short leaves no output and no record.
    pub fn stop(&self) {
        let (is_stopped, handles) = &mut *self.0.lock();
        *is_stopped = true;
        handles.values().for_each(Handle::stop);
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.0.lock().0
    }

    /// Gives the frames that were delivered.
    fn wait(&self, running: Running) -> Result<u64> {
        let thread = std::thread::current().id();
        self.0.lock().1.insert(thread, running.handle());
        let outcome = if self.is_stopped() { Err(Error::Ended) } else { running.wait() };
        self.0.lock().1.remove(&thread);
        outcome.and_then(|report| if self.is_stopped() { Err(Error::Ended) } else { Ok(report.frames) })
    }
}

pub(super) fn sizes_and_dates(input: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (written, size) in crate::io::files_of(input).iter().filter_map(|file| crate::io::version_of(file)) {
        bytes.extend(size.to_le_bytes());
        bytes.extend(
            written.duration_since(std::time::UNIX_EPOCH).unwrap_or_default().as_nanos().to_le_bytes(),
        );
    }
    bytes
}

impl Task {
    pub(super) fn new(input: PathBuf, folder: &Path, output: String, recipe: &[u8]) -> Self {
        let mut digest = CHECKSUM.digest();
        digest.update(recipe);
        digest.update(&sizes_and_dates(&input));
        Self { input, folder: folder.into(), output, fingerprint: format!("{:016x}", digest.finalize()) }
    }

    pub(super) fn destination(&self) -> PathBuf {
        self.folder.join(&self.output)
    }

    /// `None` if it was stopped.
    pub fn run(&self, build: Build, gpu: &Gpu, stopper: &Stopper) -> Option<Record> {
        let outcome = self.write(build, gpu, stopper);
        (outcome.is_ok() || !stopper.is_stopped()).then(|| Record {
            input: self.input.display().to_string(),
            output: self.output.clone(),
            fingerprint: self.fingerprint.clone(),
            frames: *outcome.as_ref().unwrap_or(&0),
            error: outcome.err().map(|error| error.to_string()),
        })
    }

    /// A writer keeps the frames before a failure, so it gets a folder that is then thrown away.
    fn write(&self, build: Build, gpu: &Gpu, stopper: &Stopper) -> Result<u64> {
        let (pipeline, unfinished, destination) =
            (build(&self.input)?, self.folder.join(UNFINISHED), self.destination());
        crate::io::check_spares(&destination)?;
        let failed = Error::writing(&destination);
        std::fs::create_dir_all(&unfinished).map_err(&failed)?;
        let own = tempfile::tempdir_in(&unfinished).map_err(&failed)?;
        let draft = own.path().join(destination.file_name().unwrap_or_default());
        let mut graph = match pipeline.sends::<Measurements>() {
            true => pipeline.end(TableWriter::create(&draft)?),
            false => pipeline.end(FileWriter::create(&draft)?),
        }?;
        graph.set_gpu(gpu.clone());
        let frames = stopper.wait(graph.start_unsteered()?)?;
        if !draft.exists() {
            return Err(Error::file(
                &self.input,
                "the pipeline sent no frame for this; check that it is long enough",
            ));
        }
        std::fs::create_dir_all(crate::staged_file::folder_of(&destination)).map_err(&failed)?;
        let description = draft.with_extension("json");
        if description.exists() {
            settle(&description, &crate::io::place_of_description(&destination)?).map_err(&failed)?;
        }
        settle(&draft, &destination).map_err(&failed)?;
        Ok(frames)
    }
}

fn settle(draft: &Path, destination: &Path) -> std::io::Result<()> {
    // Or after a power cut, the manifest could call an empty file finished.
    std::fs::File::options().write(true).open(draft)?.sync_all()?;
    std::fs::rename(draft, destination)
}

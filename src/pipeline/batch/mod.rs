//! Runs one pipeline over many recordings, on this machine or through workers elsewhere.
//!
//! Only the process that owns the manifest writes to it. A worker needs nothing but its task.

mod manifest;
mod naming;
mod task;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use self::manifest::Manifest;
pub use self::manifest::Record;
pub use self::task::{Stopper, Task, UNFINISHED};
use super::{Pipeline, SourceOptions};
use crate::{Error, Gpu, Measurements, Pace, Result};

const IMAGE_FORMATS: [&str; 8] = ["npy", "mha", "nrrd", "nii", "nii.gz", "dcm", "mp4", "gif"];
const TABLE_FORMATS: [&str; 2] = ["csv", "jsonl"];
/// If the pipeline suits none of so many recordings, the fault is its own.
const TRIALS: usize = 8;

/// Makes the pipeline for one recording.
pub type Build<'a> = &'a (dyn Fn(&Path) -> Result<Pipeline> + Sync);

/// The work that is left to do in one output folder.
pub struct Batch {
    /// Recordings that have no finished output yet.
    pub tasks: Vec<Task>,
    folder: PathBuf,
    progress: ProgressBar,
    account: Mutex<(Manifest, Summary)>,
}

/// How many recordings met each fate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    /// Written by this run.
    pub done: usize,
    /// Finished by an earlier run.
    pub skipped: usize,
    /// With their errors in the manifest.
    pub failed: usize,
}

impl SourceOptions {
    /// Every frame once, as fast as it can be had, whatever a pipeline file says.
    pub(crate) fn for_batch(input: &Path) -> Self {
        Self::default().pace(Pace::Unpaced).looping(false).input(input)
    }
}

impl Batch {
    /// `code` stands for the nodes that no file could name, so that a change in them is noticed.
    pub fn open(
        folder: &Path,
        inputs: &[PathBuf],
        format: Option<&str>,
        build: Build,
        code: &str,
    ) -> Result<Self> {
        if let Some(live) = inputs.iter().find(|input| !SourceOptions::names_a_file(input)) {
            return Err(Error::parameter("input", live.display(), "a file, a folder or a pattern"));
        }
        let whole = |path: &Path| std::path::absolute(path).map_err(Error::reading(path));
        let (folder, mut seen) = (whole(folder)?, HashSet::new());
        let mut inputs = inputs.iter().map(|input| whole(input)).collect::<Result<Vec<_>>>()?;
        if let Some(input) = inputs.iter().find(|input| input.to_str().is_none()) {
            return Err(Error::file(input, "the manifest cannot hold a name that is not UTF-8; rename it"));
        }
        inputs.retain(|input| seen.insert(input.clone()));
        let sample = first_that_builds(&inputs, build)?;
        let extension = extension(format, sample.as_ref())?;
        let recipe = sample.iter().flat_map(Pipeline::identity).chain(code.bytes()).collect::<Vec<u8>>();
        let manifest = Manifest::open(&folder)?;
        let outputs = naming::outputs(&inputs, &folder, &extension, &manifest)?;
        let mut tasks: Vec<Task> = inputs
            .into_iter()
            .zip(outputs)
            .map(|(input, output)| Task::new(input, &folder, output, &recipe))
            .collect();
        let all = tasks.len();
        tasks.retain(|task| !manifest.has_finished(task));
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} recordings, {eta} left");
        let progress =
            ProgressBar::new(tasks.len() as u64).with_style(style.unwrap_or(ProgressStyle::default_bar()));
        let summary = Summary { skipped: all - tasks.len(), ..Summary::default() };
        Ok(Self { tasks, folder, progress, account: Mutex::new((manifest, summary)) })
    }

    /// Does the tasks here, so many at a time.
    pub fn run(&self, build: Build, jobs: usize, gpu: &Gpu, stopper: &Stopper) -> Result<()> {
        let next = AtomicUsize::new(0);
        let work = || {
            let tasks = std::iter::from_fn(|| self.tasks.get(next.fetch_add(1, Ordering::Relaxed)));
            let outcome = tasks
                .map_while(|task| task.run(build, gpu, stopper))
                .try_for_each(|record| self.note(record));
            outcome.inspect_err(|_| stopper.stop())
        };
        std::thread::scope(|scope| {
            let others: Vec<_> = (1..jobs.min(self.tasks.len())).map(|_| scope.spawn(work)).collect();
            others
                .into_iter()
                .fold(work(), |outcome, other| outcome.and(other.join().unwrap_or(Err(Error::Ended))))
        })
    }

    /// Adds a task's outcome to the manifest.
    pub fn note(&self, record: Record) -> Result<()> {
        let (manifest, summary) = &mut *self.account.lock();
        match &record.error {
            Some(error) => {
                summary.failed += 1;
                self.progress.suspend(|| crate::notice(format_args!("`{}` failed: {error}", record.input)));
            }
            None => summary.done += 1,
        }
        self.progress.inc(1);
        manifest.append(record)
    }

    /// Tidies the manifest and the folder, and lets another run have them.
    pub fn finish(self) -> Result<Summary> {
        self.progress.finish_and_clear();
        // Only a worker that was killed leaves anything in it.
        let _ = std::fs::remove_dir_all(self.folder.join(UNFINISHED));
        let (manifest, summary) = self.account.into_inner();
        manifest.close().map(|()| summary)
    }
}

/// `None` if no recording opens at all.
fn first_that_builds(inputs: &[PathBuf], build: Build) -> Result<Option<Pipeline>> {
    let readable = inputs.iter().filter(|input| crate::FileStreamer::open(input).is_ok());
    let mut first_error = None;
    for input in readable.take(TRIALS) {
        match build(input) {
            Ok(pipeline) => return Ok(Some(pipeline)),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    first_error.map_or(Ok(None), Err)
}

fn extension(format: Option<&str>, sample: Option<&Pipeline>) -> Result<String> {
    let formats = match sample.map(Pipeline::sends::<Measurements>) {
        Some(true) => TABLE_FORMATS.to_vec(),
        Some(false) => IMAGE_FORMATS.to_vec(),
        None => [&IMAGE_FORMATS[..], &TABLE_FORMATS].concat(),
    };
    match format.unwrap_or(formats[0]).trim_start_matches('.').to_lowercase() {
        format if formats.contains(&format.as_str()) => Ok(format),
        format => Err(Error::parameter("format", format, format!("one of {}", formats.join(", ")))),
    }
}

impl Pipeline {
    /// All that decides its results, apart from its first source: the settings and the files that they name.
    fn identity(&self) -> Vec<u8> {
        let mut bytes = self
            .output
            .map(|output| super::saving::output_name(&self.nodes, output))
            .unwrap_or_default()
            .into_bytes();
        for (index, made) in self.nodes.iter().enumerate() {
            for setting in made.part.iter().flat_map(|part| &part.settings) {
                let is_file = made.paths.contains(&setting.key);
                bytes.extend(format!("\n{}.{}=", made.name, setting.key).bytes());
                bytes.extend(match is_file {
                    true if index == 0 => Vec::new(),
                    true if setting.key != super::recipe::PATH => {
                        std::fs::read(&setting.value).unwrap_or_default()
                    }
                    true => {
                        [setting.value.as_bytes(), &task::sizes_and_dates(setting.value.as_ref())].concat()
                    }
                    false => setting.value.clone().into_bytes(),
                });
            }
        }
        bytes
    }
}

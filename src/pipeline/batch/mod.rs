//! Runs one pipeline over many recordings, on this machine or through workers elsewhere.
//!
//! Only the process that owns the manifest writes to it. A worker needs nothing but its task.

pub(crate) mod fingerprint;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod items;
mod key;
mod manifest;
mod naming;
mod planning;
mod record;
mod settling;
mod task;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

pub use self::items::Item;
use self::items::{Entry, Input};
use self::manifest::Manifest;
pub use self::planning::Summary;
use self::planning::{Planned, Planner};
pub use self::task::{Build, Draft, Outcome, Stopper, Task, UNFINISHED};
use super::{Pipeline, Registry, SourceOptions};
use crate::io::export::folder_of_index;
use crate::io::{FileStreamer, Format, Selection};
use crate::{Error, Gpu, Pace, Result};

/// If the pipeline suits none of so many recordings, the fault is its own.
const TRIALS: usize = 8;

/// What the user asks of a batch.
#[derive(Debug)]
pub struct Request<'a> {
    /// The registry whose formats are read and written.
    pub registry: &'a Registry,
    /// The folder for the outputs and the manifest.
    pub folder: &'a Path,
    /// The recordings.
    pub inputs: &'a [PathBuf],
    /// The outputs' extension.
    pub format: Option<&'a str>,
    /// Whether outputs get neutral names.
    pub is_anonymous: bool,
    /// Stands for the nodes that are not built in, so that a change in them is noticed. With `None`, no
    /// earlier result is trusted.
    pub code: Option<&'a str>,
}

/// The work that is left to do in one output folder.
pub struct Batch {
    planned: Vec<Planned>,
    folder: PathBuf,
    pipeline: String,
    progress: ProgressBar,
    account: Mutex<(Manifest, Summary)>,
}

impl std::fmt::Debug for Batch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Batch")
            .field("folder", &self.folder)
            .field("left", &self.left())
            .finish_non_exhaustive()
    }
}

impl SourceOptions {
    /// Plays every frame once, as fast as it can be had, whatever a pipeline file says.
    pub(crate) fn for_batch(item: &Item) -> Self {
        let options = Self::default().pace(Pace::Unpaced).looping(false).input(&item.path);
        Self { batched: Some(item.selection()), ..options }
    }
}

impl Item {
    fn selection(&self) -> Selection {
        Selection { series: self.series, dataset: None, is_quiet: true }
    }
}

impl Batch {
    /// Takes the output folder, and works out what is left to do.
    pub fn open(request: &Request, build: Build) -> Result<Self> {
        let (folder, inputs) = (crate::output::resolved(request.folder), distinct(request)?);
        if inputs.iter().any(|input| crate::output::resolved(input) == folder) {
            return Err(Error::overwrite(
                &folder,
                "results among its frames would spoil this recording; choose another folder",
            ));
        }
        let formats = request.registry.formats();
        let inputs: Vec<Input> = inputs.into_iter().map(|input| Input::new(input, formats)).collect();
        let all = items::entries(&inputs, None);
        let sample = first_that_builds(&all, request.registry, build)?;
        // The choice may stand in a pipeline file or in a program's source, so the built pipeline tells it.
        let series = sample.as_ref().and_then(Pipeline::chosen_series);
        let entries = if series.is_some() { items::entries(&inputs, series) } else { all };
        inputs.iter().for_each(|input| input.tell_notes(series));
        if let Some(shared) = sample.iter().flat_map(|sample| &sample.destinations).next() {
            let problem = "the pipeline's own sink would get every recording; remove it for a batch";
            return Err(Error::overwrite(shared.as_ref(), problem));
        }
        let stated = extension(request, sample.as_ref())?;
        let manifest = Manifest::open(&folder)?;
        let digest =
            |sample| request.code.map(|code| fingerprint::of_pipeline(sample, code)).unwrap_or_default();
        let (is_anonymous, pipeline) = (request.is_anonymous, sample.as_ref().map(digest));
        let planner = Planner {
            formats,
            folder: &folder,
            manifest: &manifest,
            entries: &entries,
            is_anonymous,
            pipeline,
        };
        let sources = planner.sources()?;
        // With no recording to try, only earlier results tell whether the pipeline sends images or tables.
        let earlier = sources.iter().find_map(|source| manifest.records_of(source).last());
        let extension = earlier
            .filter(|_| sample.is_none() && request.format.is_none())
            .map_or(stated, |record| record.extension());
        let (planned, summary) = planner.plan(sources, &extension)?;
        std::fs::create_dir_all(folder.join(UNFINISHED)).map_err(Error::writing(&folder))?;
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} recordings, {eta} left");
        let progress =
            ProgressBar::new(planned.len() as u64).with_style(style.unwrap_or(ProgressStyle::default_bar()));
        let pipeline = planner.pipeline.unwrap_or_default();
        Ok(Self { planned, folder, pipeline, progress, account: Mutex::new((manifest, summary)) })
    }

    /// Recordings that have no finished output yet.
    #[cfg(feature = "window")]
    pub fn tasks(&self) -> impl ExactSizeIterator<Item = &Task> {
        self.planned.iter().map(|planned| &planned.task)
    }

    /// How many of the tasks have no outcome yet.
    pub fn left(&self) -> usize {
        self.planned.len().saturating_sub(self.progress.position() as usize)
    }

    /// Does the tasks here, so many at a time.
    pub fn run(&self, build: Build, jobs: usize, gpu: &Gpu, stopper: &Stopper) -> Result<()> {
        let next = AtomicUsize::new(0);
        let work = || {
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let outcome = numbers
                .map_while(|number| Some((number, self.planned.get(number)?.task.run(build, gpu, stopper)?)))
                .try_for_each(|(number, outcome)| self.note(number, outcome));
            outcome.inspect_err(|_| stopper.stop())
        };
        std::thread::scope(|scope| {
            let others: Vec<_> = (1..jobs.min(self.planned.len())).map(|_| scope.spawn(work)).collect();
            others
                .into_iter()
                .fold(work(), |outcome, other| outcome.and(other.join().unwrap_or(Err(Error::Ended))))
        })
    }

    /// Puts the outcome of the task with this `number` in the folder and the manifest.
    pub fn note(&self, number: usize, outcome: Outcome) -> Result<()> {
        let (planned, (manifest, summary)) =
            (self.planned.get(number).ok_or(Error::Ended)?, &mut *self.account.lock());
        match planned.settle(outcome, manifest)? {
            Some(cause) => {
                summary.failed += 1;
                self.progress
                    .suspend(|| crate::notice(format_args!("{} failed: {cause}", planned.task.item)));
            }
            None => summary.done += 1,
        }
        self.progress.inc(1);
        Ok(())
    }

    /// Tidies the manifest and the folder, and lets another run have them.
    pub fn finish(self) -> Result<Summary> {
        self.progress.finish_and_clear();
        let _ = std::fs::remove_dir_all(self.folder.join(UNFINISHED));
        let (manifest, summary) = self.account.into_inner();
        let others =
            manifest.records().filter(|record| record.error.is_none() && record.pipeline != self.pipeline);
        if let (count @ 1.., false) = (others.count(), self.pipeline.is_empty()) {
            crate::notice(format_args!(
                "{count} results in `{}` are from another pipeline or version; the manifest's `pipeline` tells them apart",
                self.folder.display()
            ));
        }
        manifest.rewrite().map(|()| summary)
    }
}

/// Gives each recording once, by an absolute path.
fn distinct(request: &Request) -> Result<Vec<PathBuf>> {
    let (mut seen, mut distinct) = (HashSet::new(), Vec::new());
    for input in request.inputs {
        if !request.registry.names_a_file(input) {
            return Err(Error::parameter("input", input.display(), "a file, a folder or a pattern"));
        }
        let input = folder_of_index(input).unwrap_or(input);
        let input = naming::spelled_out(&std::path::absolute(input).map_err(Error::reading(input))?);
        if input.to_str().is_none() {
            return Err(Error::file(&input, "the manifest cannot hold a name that is not UTF-8; rename it"));
        }
        distinct.extend(seen.insert(naming::identity(&input)).then_some(input));
    }
    Ok(distinct)
}

/// Builds the pipeline for the first recording that it suits. Gives `None` if no recording opens at all.
fn first_that_builds(entries: &[Entry], registry: &Registry, build: Build) -> Result<Option<Pipeline>> {
    let mut errors = Vec::new();
    for Entry { item, .. } in entries {
        match build(item) {
            Ok(pipeline) => return Ok(Some(pipeline)),
            // A recording that does not open says nothing of the pipeline.
            Err(_)
                if FileStreamer::open_selected(&item.path, registry.formats(), &item.selection())
                    .is_err() => {}
            Err(error) => errors.push(error),
        }
        if errors.len() == TRIALS {
            break;
        }
    }
    errors.into_iter().next().map_or(Ok(None), Err)
}

/// The outputs' extension. The default is the first that holds the pipeline's own output, as a table if it is one.
fn extension(request: &Request, sample: Option<&Pipeline>) -> Result<String> {
    let suits = |format: &&Format| {
        format.is_written() && format.fits_in_one_file && sample.is_none_or(|sample| sample.can_write(format))
    };
    let mut formats: Vec<&Format> = request.registry.formats().iter().filter(suits).collect();
    if sample.is_some_and(|sample| sample.is_tabular() && !sample.sends::<crate::Mesh>()) {
        formats.sort_by_key(|format| !format.holds_tables());
    }
    let known: Vec<&str> = formats.into_iter().flat_map(Format::extensions).map(String::as_str).collect();
    let Some(usual) = known.first() else {
        return Err(Error::wiring(
            "no format holds what the pipeline sends; add a step that makes an image or a table of it",
        ));
    };
    match request.format.unwrap_or(usual).trim_start_matches('.').to_lowercase() {
        format if known.contains(&format.as_str()) => Ok(format),
        format => Err(Error::parameter("format", format, format!("one of {}", known.join(", ")))),
    }
}

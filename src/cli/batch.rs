//! `cineflow batch`.

use std::path::{Path, PathBuf};

use super::arguments::Archive;
use super::{Failure, play, signals};
use crate::pipeline::batch::{Batch, Stopper};
use crate::{Error, Gpu, Pipeline, PipelineFile, Registry, SourceOptions};

fn listed(list: &Path) -> Result<Vec<PathBuf>, Error> {
    let text = std::fs::read_to_string(list).map_err(Error::reading(list))?;
    let lines =
        text.trim_start_matches('\u{feff}').split(['\r', '\n']).map(|line| line.trim().trim_matches('"'));
    Ok(lines.filter(|line| !line.is_empty()).map(PathBuf::from).collect())
}

/// Spaces part them, except between double quotes.
fn steps(text: &str) -> impl Iterator<Item = String> {
    let mut is_quoted = false;
    let is_gap = move |letter: char| {
        is_quoted ^= letter == '"';
        letter.is_whitespace() && !is_quoted
    };
    text.split(is_gap).filter(|step| !step.is_empty()).map(|step| step.replace('"', ""))
}

pub(super) fn run(archive: &Archive, registry: &Registry) -> Result<(), Failure> {
    let Archive { pipeline, output, variables, .. } = archive;
    let file =
        PipelineFile::is_one(pipeline).then(|| play::pipeline_file(pipeline, variables)).transpose()?;
    if let (None, Some((name, _))) = (&file, variables.first()) {
        return Err(Error::unknown("variable", name, []).into());
    }
    let build = |input: &Path| match &file {
        Some(file) => file.build(registry, &SourceOptions::for_batch(input)),
        None => steps(&pipeline.to_string_lossy())
            .try_fold(Pipeline::open(input, &SourceOptions::for_batch(input))?, |pipeline, step| {
                pipeline.step(registry, &step)
            }),
    };
    let inputs =
        [archive.inputs.clone(), archive.list.as_deref().map(listed).transpose()?.unwrap_or_default()]
            .concat();
    let gpu = archive.device.as_deref().map_or_else(Gpu::shared, Gpu::open)?;
    let (batch, stopper) =
        (Batch::open(output, &inputs, archive.format.as_deref(), &build, "")?, Stopper::default());

    let work = || batch.run(&build, archive.jobs.into(), &gpu, &stopper);
    let (outcome, tasks) = (signals::watching(|_| stopper.stop(), work), batch.tasks.len());
    let summary = outcome.and(batch.finish())?;
    let counts =
        format!("{} done, {} skipped as finished, {} failed", summary.done, summary.skipped, summary.failed);
    match tasks - summary.done - summary.failed {
        0 if summary.failed == 0 => crate::notice(format_args!("{counts}")),
        0 => {
            return Err(Error::file(
                &output.join("manifest.jsonl"),
                format!("{counts}; this has the causes, and a second run tries those again"),
            )
            .into());
        }
        left => return Err(Error::invalid(format!("{counts}, {left} left; run it again to go on")).into()),
    }
    Ok(())
}

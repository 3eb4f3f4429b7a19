//! `cineflow selftest`: checks a device against answers that do not come from it.
//!
//! The nodes' answers were worked out beforehand by other libraries, and all others come from plain
//! loops on the host. Inputs are small and awkward, because compiling is what takes the time.

mod arrays;
mod compare;
mod fourier;
mod nodes;
mod report;
mod slabs;
mod transfers;

use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};

use self::report::{Finding, Report, Verdict};
use super::arguments::Selftest;
use crate::graph::caught;
use crate::{DType, Error, Gpu, Result};

/// One thing to verify. It runs with the tested device as the [current](Gpu::current) one.
struct Check {
    name: String,
    /// A type that it computes in, which the device may lack.
    needs: Option<DType>,
    run: Box<dyn Fn() -> Result<()>>,
}

impl Check {
    fn new(name: impl Into<String>, run: impl Fn() -> Result<()> + 'static) -> Self {
        Self { name: name.into(), needs: None, run: Box::new(run) }
    }

    /// A check that computes in `dtype`, which becomes part of its name.
    fn in_type(name: &str, dtype: DType, run: impl Fn(DType) -> Result<()> + 'static) -> Self {
        Self { needs: Some(dtype), ..Self::new(format!("{name} in {dtype}"), move || run(dtype)) }
    }

    fn verdict(&self, gpu: &Gpu) -> Verdict {
        if let Some(lacking) = self.needs.filter(|&dtype| !gpu.supports(dtype)) {
            return Verdict::LeftOut(format!("the device cannot compute in {lacking}"));
        }
        match gpu.scope(|| caught(&self.run)) {
            Ok(()) => Verdict::Passed,
            Err(error) => Verdict::Failed(error.to_string()),
        }
    }
}

/// The checks whose group or name has one of the `words`, or all if there are none.
fn chosen(words: &[String]) -> Result<Vec<(&'static str, Check)>> {
    let groups = [
        ("transfers", transfers::checks()),
        ("nodes", nodes::checks()?),
        ("arrays", arrays::checks()),
        ("fft", fourier::checks()),
    ];
    let names = groups.each_ref().map(|(group, _)| *group).join(", ");
    let mut checks: Vec<_> = groups
        .into_iter()
        .flat_map(|(group, checks)| checks.into_iter().map(move |check| (group, check)))
        .collect();
    let has = |(group, check): &(&str, Check), word: &String| group == word || check.name.contains(word);
    if let Some(word) = words.iter().find(|word| !checks.iter().any(|check| has(check, word))) {
        let hint = format!("give one of {names}, or part of a check's name, such as a node");
        return Err(Error::UnknownName { what: "check", name: word.clone(), hint });
    }
    checks.retain(|check| words.is_empty() || words.iter().any(|word| has(check, word)));
    Ok(checks)
}

/// Hands `print` the report, and fails if any check did.
pub(super) fn run(wanted: &Selftest, mut print: impl FnMut(&str)) -> Result<()> {
    let (started, checks) = (Instant::now(), chosen(&wanted.checks)?);
    let open = || super::open_device(wanted.device.as_deref());
    let mut gpu = open()?;
    let mut report = Report::new(&gpu);
    // The adapter is named at once, in case its driver ends the process.
    if !wanted.json {
        print(&report.heading());
    }
    let style = ProgressStyle::with_template("{bar:20} {pos}/{len} {wide_msg}");
    let bar = ProgressBar::new(checks.len() as u64).with_style(style.unwrap_or(ProgressStyle::default_bar()));
    for (group, check) in bar.wrap_iter(checks.into_iter()) {
        bar.set_message(check.name.clone());
        let (started, verdict) = (Instant::now(), check.verdict(&gpu));
        let finding = Finding { group, name: check.name, verdict, time: started.elapsed() };
        if let Some(line) = finding.failure().filter(|_| !wanted.json) {
            bar.suspend(|| print(&line));
        }
        report.findings.push(finding);
        // One check that loses the device must not fail all that follow, unless the device stays away.
        if gpu.check().is_err() {
            gpu = open().unwrap_or(gpu);
        }
    }
    bar.finish_and_clear();
    print(&if wanted.json { report.json(started.elapsed()) } else { report.summary(started.elapsed()) });
    match report.findings.iter().filter_map(Finding::failure).count() {
        0 => Ok(()),
        failed => Err(Error::invalid(format!(
            "{failed} of {} checks failed on {}, so do not trust its results; update its driver or choose another \
             with `--device`, and send this output with a report",
            report.findings.len(),
            gpu.adapter().name()
        ))),
    }
}

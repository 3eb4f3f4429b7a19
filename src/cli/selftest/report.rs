//! What the self-test found, as text to paste into a report or as JSON.

use std::env::consts::{ARCH, OS};
use std::time::Duration;

use serde_json::json;

use crate::gpu::AdapterInfo;
use crate::{DType, Gpu};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(super) enum Verdict {
    Passed,
    /// The check failed, and this says what was wrong.
    Failed(String),
    /// The check could not run, and this says why.
    LeftOut(String),
}

impl Verdict {
    /// Gives one word for the verdict, and the reason if it has one.
    fn words(&self) -> (&'static str, Option<&str>) {
        match self {
            Self::Passed => ("passed", None),
            Self::Failed(reason) => ("failed", Some(reason)),
            Self::LeftOut(reason) => ("left_out", Some(reason)),
        }
    }
}

pub(super) struct Finding {
    pub group: &'static str,
    pub name: String,
    pub verdict: Verdict,
    pub time: Duration,
}

impl Finding {
    /// A line of the report, if the check failed.
    pub fn failure(&self) -> Option<String> {
        let Verdict::Failed(problem) = &self.verdict else { return None };
        Some(format!("FAILED {}: {}\n    {problem}\n", self.group, self.name))
    }
}

pub(super) struct Report {
    adapter: AdapterInfo,
    /// The 64-bit types that the device computes in.
    wide_types: Vec<&'static str>,
    pub findings: Vec<Finding>,
}

/// How many of the findings have the verdict with this word.
fn count(findings: &[Finding], word: &str) -> usize {
    findings.iter().filter(|finding| finding.verdict.words().0 == word).count()
}

impl Report {
    pub fn new(gpu: &Gpu) -> Self {
        let wide_types = [DType::I64, DType::F64].into_iter().filter(|&dtype| gpu.supports(dtype));
        Self {
            adapter: gpu.adapter().clone(),
            wide_types: wide_types.map(DType::name).collect(),
            findings: Vec::new(),
        }
    }

    pub fn heading(&self) -> String {
        let adapter = &self.adapter;
        format!(
            "cineflow {VERSION} on {OS}, {ARCH}\nadapter    {} ({}, {})\ndriver     {}\n64-bit     {}\n\n",
            adapter.name(),
            adapter.kind(),
            adapter.backend(),
            Some(adapter.driver()).filter(|driver| !driver.is_empty()).unwrap_or("the system's".into()),
            if self.wide_types.is_empty() { "none".into() } else { self.wide_types.join(", ") }
        )
    }

    pub fn summary(&self, time: Duration) -> String {
        let tally = |findings: &[Finding]| {
            let counts = [("failed", "FAILED"), ("left_out", "left out for lack of 64-bit types")]
                .map(|(word, text)| (count(findings, word), text));
            let others = counts
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, text)| format!(", {count} {text}"));
            format!("{} passed{}", count(findings, "passed"), others.collect::<String>())
        };
        let groups = self.findings.chunk_by(|a, b| a.group == b.group);
        let lines: String = groups.map(|group| format!("{:11}{}\n", group[0].group, tally(group))).collect();
        format!("{lines}{:11}{}, in {:.0} s\n", "all", tally(&self.findings), time.as_secs_f64())
    }

    pub fn json(&self, time: Duration) -> String {
        let seconds = |time: Duration| time.as_millis() as f64 / 1e3;
        let check = |Finding { group, name, verdict, time }: &Finding| {
            let (result, reason) = verdict.words();
            json!({"group": group, "name": name, "result": result, "reason": reason, "seconds": seconds(*time)})
        };
        let report = json!({
            "cineflow": VERSION,
            "system": format!("{OS}, {ARCH}"),
            "adapter": self.adapter.name(),
            "kind": self.adapter.kind(),
            "backend": self.adapter.backend(),
            "driver": self.adapter.driver(),
            "wide_types": self.wide_types,
            "passed": count(&self.findings, "passed"),
            "failed": count(&self.findings, "failed"),
            "left_out": count(&self.findings, "left_out"),
            "seconds": seconds(time),
            "checks": self.findings.iter().map(check).collect::<Vec<_>>(),
        });
        format!("{report:#}\n")
    }
}

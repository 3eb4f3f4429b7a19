//! What a run did, in numbers.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::json;

use super::control::Control;
use super::ledger::{DropReason, Fate};
use crate::Gpu;

/// The account of a run. Once it has ended, `produced = frames + dropped + failed`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The frames that sources sent, or failed to read. Values on side outputs are not counted.
    pub produced: u64,
    /// The frames that reached at least one sink.
    pub frames: u64,
    /// The frames that reached no sink.
    pub dropped: u64,
    /// How many frames were dropped for each reason.
    pub drop_reasons: BTreeMap<DropReason, u64>,
    /// The frames on which a node failed.
    pub failed: u64,
    /// Delivered frames per second, from the first to the last; 0 with fewer than two.
    pub fps: f64,
    /// The time from the start of the run, with opening the device and compiling, to the first delivery.
    pub first_frame: Option<Duration>,
    /// The time that frames took from leaving the source to being finished by the first sink.
    pub latency: Option<Latency>,
    /// How many kernels were run on the GPU.
    pub dispatches: u64,
    /// How many command buffers were given to the GPU.
    pub submissions: u64,
    /// The device, if the run needed one.
    pub adapter: Option<String>,
    /// Each node's share, in the order in which the nodes were added.
    pub nodes: Vec<NodeReport>,
}

/// Percentiles of the frames' latency, to three significant digits.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Latency {
    /// Half of the frames were this fast.
    pub median: Duration,
    /// 95% of the frames were this fast.
    pub p95: Duration,
    /// 99% of the frames were this fast.
    pub p99: Duration,
    /// The slowest frame took this long.
    pub max: Duration,
}

/// One node's share of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NodeReport {
    /// The node's name in the graph.
    pub name: String,
    /// Frames that it processed.
    pub frames_in: u64,
    /// Frames that it sent.
    pub frames_out: u64,
    /// Frames that ended at it or on the way into it.
    pub dropped: BTreeMap<DropReason, u64>,
    /// Time spent in its code, or in recording its kernels.
    pub cpu_time: Duration,
    /// The mean GPU time of the frames that were timed: one in 64, or all under a trace. Fused nodes share their
    /// dispatch's time equally.
    pub gpu_time_per_frame: Option<Duration>,
}

impl Report {
    /// With `is_final`, frames that a stuck thread still holds count as stopped.
    pub(super) fn new(control: &Control, gpu: Option<&Gpu>, is_final: bool) -> Self {
        let totals = control.ledger.totals().clone();
        let count = |fate| totals.fates.get(&fate).copied().unwrap_or(0);
        let reason = |(fate, count): (&Fate, &u64)| match fate {
            Fate::Dropped(reason) => Some((*reason, *count)),
            Fate::Delivered | Fate::Failed => None,
        };
        let mut drop_reasons: BTreeMap<_, _> = totals.fates.iter().filter_map(reason).collect();
        let unsettled = totals.produced - totals.fates.values().sum::<u64>();
        if is_final && unsettled > 0 {
            *drop_reasons.entry(DropReason::Stopped).or_default() += unsettled;
        }
        let latencies = totals.latencies.as_ref().filter(|latencies| !latencies.is_empty());
        let span =
            totals.deliveries.map(|(first, last)| (last - first).as_secs_f64()).filter(|span| *span > 0.0);
        let node = |(index, entry): (usize, &crate::graph::entry::Entry)| {
            let counts = control.ledger.node(index).clone();
            NodeReport {
                name: entry.name.clone(),
                frames_in: counts.frames_in,
                frames_out: counts.frames_out,
                dropped: counts.dropped,
                cpu_time: counts.cpu_time,
                gpu_time_per_frame: (counts.gpu_samples > 0)
                    .then(|| counts.gpu_time.div_f64(counts.gpu_samples as f64)),
            }
        };
        Self {
            produced: totals.produced,
            frames: count(Fate::Delivered),
            dropped: drop_reasons.values().sum(),
            drop_reasons,
            failed: count(Fate::Failed),
            fps: span.zip(latencies).map_or(0.0, |(span, latencies)| (latencies.len() - 1) as f64 / span),
            first_frame: totals.deliveries.map(|(first, _)| first.saturating_sub(control.ledger.started)),
            latency: latencies.map(|latencies| {
                let [median, p95, p99, max] = [0.5, 0.95, 0.99, 1.0]
                    .map(|quantile| Duration::from_micros(latencies.value_at_quantile(quantile)));
                Latency { median, p95, p99, max }
            }),
            dispatches: totals.dispatches,
            submissions: totals.submissions,
            adapter: gpu.map(|gpu| gpu.adapter().to_string()),
            nodes: control.entries.iter().enumerate().map(node).collect(),
        }
    }

    /// Finds the node with this name.
    pub fn node(&self, name: &str) -> Option<&NodeReport> {
        self.nodes.iter().find(|node| node.name == name)
    }

    /// Gives the JSON that `--report` writes.
    pub fn to_json(&self) -> String {
        let reasons = |counts: &BTreeMap<DropReason, u64>| {
            counts.iter().map(|(reason, count)| (reason.to_string(), *count)).collect::<BTreeMap<_, _>>()
        };
        let ms = |time: Duration| time.as_secs_f64() * 1e3;
        let per_frame = |count: u64| count as f64 / self.frames.max(1) as f64;
        let node = |node: &NodeReport| {
            json!({
                "name": node.name,
                "frames_in": node.frames_in,
                "frames_out": node.frames_out,
                "dropped": reasons(&node.dropped),
                "cpu_ms": ms(node.cpu_time),
                "gpu_ms_per_frame": node.gpu_time_per_frame.map(ms),
            })
        };
        let latency = |latency: Latency| json!({ "p50": ms(latency.median), "p95": ms(latency.p95), "p99": ms(latency.p99), "max": ms(latency.max) });
        let report = json!({
            "produced": self.produced,
            "frames": self.frames,
            "dropped": self.dropped,
            "drop_reasons": reasons(&self.drop_reasons),
            "failed": self.failed,
            "fps": self.fps,
            "first_frame_s": self.first_frame.map(|time| time.as_secs_f64()),
            "latency_ms": self.latency.map(latency),
            "dispatches_per_frame": per_frame(self.dispatches),
            "submissions_per_frame": per_frame(self.submissions),
            "adapter": self.adapter,
            "nodes": self.nodes.iter().map(node).collect::<Vec<_>>(),
        });
        format!("{report:#}\n")
    }
}

//! The latest samples of each waveform, such as an ECG. They are kept whether or not their frame is drawn.

use std::collections::VecDeque;
use std::time::Duration;

use crate::frame::{Frame, Kind, Payload, Stamp, Waveform};
use crate::graph::Tap;

/// How much of a waveform is shown.
const WINDOW: Duration = Duration::from_secs(5);
/// A waveform that is faster than 200 kHz shows less than the window.
const MAX_SAMPLES: usize = 1_000_000;

#[derive(Clone, Default)]
pub(super) struct Trace {
    pub unit: String,
    samples: VecDeque<(Duration, f32)>,
    /// The stamp that the last block came with, and how many samples it had.
    last_block: Option<(Stamp, usize)>,
}

impl Trace {
    fn add(&mut self, stamp: Stamp, block: &Waveform) {
        let Some((first, _)) = block.iter().next() else { return };
        let kept = match self.last_block.replace((stamp, block.len())) {
            // A change while paused sends the last block again.
            Some((last, count)) if last == stamp => self.samples.len().saturating_sub(count),
            // A seek back keeps what leads up to the new place. After a seek onward, there would be a gap.
            Some((last, _)) if last.epoch() != stamp.epoch() => {
                let earlier = self.samples.partition_point(|(time, _)| *time < first);
                if earlier < self.samples.len() { earlier } else { 0 }
            }
            _ => self.samples.len(),
        };
        self.samples.truncate(kept);
        self.samples.extend(block.iter());
        let start = self.samples.back().map_or(first, |(time, _)| time.saturating_sub(WINDOW));
        let outdated = self.samples.partition_point(|(time, _)| *time < start);
        self.samples.drain(..outdated.max(self.samples.len().saturating_sub(MAX_SAMPLES)));
        block.unit().clone_into(&mut self.unit);
    }

    /// The seconds at the left and the right edge of a plot.
    pub fn span(&self) -> [f64; 2] {
        let seconds = |sample: Option<&(Duration, f32)>| sample.map_or(0.0, |(time, _)| time.as_secs_f64());
        let end = seconds(self.samples.back()).max(seconds(self.samples.front()) + WINDOW.as_secs_f64());
        [end - WINDOW.as_secs_f64(), end]
    }

    /// The line through the finite samples, as seconds and values, for a plot of so many `columns` of pixels.
    /// Of the samples that share a column, the least and the greatest stay, so no peak is lost.
    pub fn line(&self, columns: f32) -> Vec<[f64; 2]> {
        let points = self.samples.iter().map(|(time, value)| [time.as_secs_f64(), f64::from(*value)]);
        let points: Vec<_> = points.filter(|[_, value]| value.is_finite()).collect();
        // Columns are fixed in time, so that the line does not shimmer as it scrolls.
        let column = |[time, _]: &[f64; 2]| (time / WINDOW.as_secs_f64() * f64::from(columns)).floor();
        let mut line = Vec::new();
        for run in points.chunk_by(|a, b| column(a) == column(b)) {
            let by_value = |a: &usize, b: &usize| run[*a][1].total_cmp(&run[*b][1]);
            let [least, most] = [(0..run.len()).min_by(by_value), (0..run.len()).max_by(by_value)];
            let extremes = run.iter().enumerate().filter(|(index, _)| [least, most].contains(&Some(*index)));
            line.extend(extremes.map(|(_, point)| *point));
        }
        line
    }
}

/// For each tap, its trace if it sends waveforms.
#[derive(Clone)]
pub(super) struct Traces(pub Vec<Option<Trace>>);

impl Traces {
    pub fn new(taps: &[Tap]) -> Self {
        Self(taps.iter().map(|tap| tap.kind.is::<Waveform>().then(Trace::default)).collect())
    }

    /// Takes a frame or none for each tap, and keeps the waveforms among them.
    pub fn add(&mut self, stamp: Stamp, frames: &[Option<Frame<Payload>>]) {
        for (trace, frame) in self.0.iter_mut().zip(frames) {
            if let Some((trace, block)) =
                trace.as_mut().zip(frame.as_deref().and_then(Waveform::from_payload))
            {
                trace.add(stamp, &block);
            }
        }
    }

    /// Whether these are only the samples that follow a stream's last frame. Their stamp is no frame's.
    pub fn are_left_over(&self, frames: &[Option<Frame<Payload>>]) -> bool {
        let mut others = self.0.iter().zip(frames).filter(|(trace, _)| trace.is_none()).peekable();
        others.peek().is_some() && others.all(|(_, frame)| frame.is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds a frame's ten samples at 500 Hz, which count up from ten times its index, plus `offset`.
    fn add_frame(trace: &mut Trace, epoch: u64, index: u64, offset: f32) {
        let values = (0..10).map(|sample| (10 * index + sample) as f32 + offset).collect();
        let block = Waveform::new("ecg", "mV", Duration::from_millis(20 * index), 500.0, values).unwrap();
        trace.add(Stamp { epoch, index, ..Stamp::default() }, &block);
    }

    fn values(trace: &Trace, columns: f32) -> Vec<u64> {
        trace.line(columns).into_iter().map(|[_, value]| value as u64).collect()
    }

    #[test]
    fn a_trace_has_each_sample_once_through_repeats_and_seeks() {
        let mut trace = Trace::default();
        (0..300).for_each(|index| add_frame(&mut trace, 0, index, 0.0));
        assert_eq!(values(&trace, 1e4), Vec::from_iter(499..3000));
        add_frame(&mut trace, 0, 299, 10.0);
        assert_eq!(values(&trace, 1e4), Vec::from_iter((499..2990).chain(3000..3010)));
        add_frame(&mut trace, 1, 100, 0.0);
        assert_eq!(values(&trace, 1e4), Vec::from_iter(499..1010));
        add_frame(&mut trace, 2, 200, 0.0);
        assert_eq!(values(&trace, 1e4), Vec::from_iter(2000..2010));
    }

    #[test]
    fn a_narrow_plot_keeps_a_peak_of_one_sample() {
        let (mut trace, mut samples) = (Trace::default(), vec![5.0; 2500]);
        (samples[1234], samples[1235], samples[1236]) = (9.0, f32::NAN, 1.0);
        trace.add(Stamp::default(), &Waveform::new("ecg", "mV", Duration::ZERO, 500.0, samples).unwrap());
        let line = values(&trace, 10.0);
        assert!(line.len() <= 20 && line.windows(2).any(|pair| pair == [9, 1]), "{line:?}");
    }
}

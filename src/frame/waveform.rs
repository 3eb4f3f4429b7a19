//! A block of one signal's samples, such as an ECG.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::{Kind, SampleRules, Samples};
use crate::{Error, Result};

/// A block of timed samples of one signal, with the signal's name and unit.
///
/// Times are on the clock of the source's frames. Clones share the samples.
///
/// ```
/// use std::time::Duration;
///
/// use cineflow::frame::Waveform;
///
/// let ecg = Waveform::new("ecg", "mV", Duration::from_secs(1), 500.0, vec![0.1, 0.9, -0.2])?;
/// assert_eq!(ecg.times()[2], Duration::from_millis(1004));
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Waveform {
    signal: Arc<Signal>,
    /// The part of the signal that this block holds, so that cutting a block copies nothing.
    range: Range<usize>,
}

#[derive(Default)]
struct Signal {
    name: String,
    unit: String,
    times: Vec<Duration>,
    values: Vec<f32>,
}

impl Waveform {
    /// Makes a block of evenly spaced samples: the first is at `start`, and `rate` is in hertz.
    pub fn new(name: &str, unit: &str, start: Duration, rate: f64, values: Vec<f32>) -> Result<Self> {
        let bad_rate = || Error::parameter("rate", rate, "the number of samples per second, above 0");
        if !(rate > 0.0 && rate.is_finite()) {
            return Err(bad_rate());
        }
        let time = |index: usize| start.checked_add(Duration::try_from_secs_f64(index as f64 / rate).ok()?);
        let times = (0..values.len()).map(time).collect::<Option<_>>().ok_or_else(bad_rate)?;
        Ok(Self::whole(name, unit, times, values))
    }

    /// Makes a block whose samples each have their own time. The times must not fall.
    pub fn with_times(name: &str, unit: &str, times: Vec<Duration>, values: Vec<f32>) -> Result<Self> {
        if times.len() != values.len() {
            return Err(Error::shape(format!(
                "the waveform `{name}` has {} times and {} values; give a time for each value",
                times.len(),
                values.len()
            )));
        }
        if let Some(before) = times.windows(2).position(|pair| pair[1] < pair[0]) {
            return Err(Error::invalid(format!(
                "sample {} of the waveform `{name}` is earlier than the one before; sort them by time",
                before + 1
            )));
        }
        Ok(Self::whole(name, unit, times, values))
    }

    /// The signal's name, such as `ecg`.
    pub fn name(&self) -> &str {
        &self.signal.name
    }

    /// The unit of the values, such as `mV`. It is empty if they have none.
    pub fn unit(&self) -> &str {
        &self.signal.unit
    }

    /// The time of each sample.
    pub fn times(&self) -> &[Duration] {
        &self.signal.times[self.range.clone()]
    }

    /// The value of each sample.
    pub fn values(&self) -> &[f32] {
        &self.signal.values[self.range.clone()]
    }

    /// Each sample's time and value.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Duration, f32)> + ExactSizeIterator {
        self.times().iter().copied().zip(self.values().iter().copied())
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        self.range.len()
    }

    /// Whether the block has no samples.
    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }

    fn whole(name: &str, unit: &str, times: Vec<Duration>, values: Vec<f32>) -> Self {
        let range = 0..values.len();
        Self { signal: Arc::new(Signal { name: name.into(), unit: unit.into(), times, values }), range }
    }

    /// Changes the samples in place if no other block shares them, and else changes a copy.
    fn edit(&mut self, change: impl FnOnce(&mut Signal)) {
        if self.len() != self.signal.values.len() || Arc::get_mut(&mut self.signal).is_none() {
            *self = Self::whole(self.name(), self.unit(), self.times().to_vec(), self.values().to_vec());
        }
        Arc::get_mut(&mut self.signal).map(change);
        self.range = 0..self.signal.values.len();
    }
}

impl Kind for Waveform {
    const SAMPLES: Option<SampleRules> = Some(SampleRules::of::<Self>());

    fn byte_size(&self) -> usize {
        size_of_val(self.times()) + size_of_val(self.values())
    }
}

impl Samples for Waveform {
    fn last_time(&self) -> Option<Duration> {
        self.times().last().copied()
    }

    fn append(&mut self, later: &Self) -> Result<()> {
        if self.is_empty() {
            *self = later.clone();
        } else if !later.is_empty() {
            if (self.name(), self.unit()) != (later.name(), later.unit()) {
                return Err(Error::contract(format!(
                    "the waveform `{}` in `{}` follows `{}` in `{}`; send each signal on an output of its own",
                    later.name(),
                    later.unit(),
                    self.name(),
                    self.unit()
                )));
            }
            self.edit(|signal| {
                signal.times.extend(later.times());
                signal.values.extend(later.values());
            });
        }
        Ok(())
    }

    fn take_until(&mut self, time: Duration) -> Self {
        let cut = self.range.start + self.times().iter().take_while(|sample| **sample <= time).count();
        Self { signal: self.signal.clone(), range: std::mem::replace(&mut self.range.start, cut)..cut }
    }

    fn delay(&mut self, by: Duration) {
        self.edit(|signal| signal.times.iter_mut().for_each(|time| *time = time.saturating_add(by)));
    }
}

impl PartialEq for Waveform {
    fn eq(&self, other: &Self) -> bool {
        (self.name(), self.unit()) == (other.name(), other.unit()) && self.iter().eq(other.iter())
    }
}

impl fmt::Debug for Waveform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Waveform({:?}, {} samples in {:?}", self.name(), self.len(), self.unit())?;
        if let (Some(first), Some(last)) = (self.times().first(), self.times().last()) {
            write!(f, ", from {first:?} to {last:?}")?;
        }
        f.write_str(")")
    }
}

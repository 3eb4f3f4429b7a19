//! The complex transform of one length, and the cache of those that have been prepared.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::pass::{PassKernel, roots};
use super::schedule::{Capacity, next_fast_len, small_factors};
use crate::array::{Array, DType, PadMode, asarray, conj, pad};
use crate::kernel::Reach;
use crate::{Complex, Result};

/// Past either of these limits, the transforms used longest ago are dropped.
const MAX_CACHED: usize = 64;
const MAX_CACHED_POINTS: usize = 1 << 23;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key {
    pub length: usize,
    pub dtype: DType,
    /// Whether the transformed axis is not the last one.
    pub is_strided: bool,
    pub capacity: Capacity,
}

pub(super) struct Line {
    key: Key,
    method: Method,
    /// The twiddle factors that a real transform of twice this length needs.
    pub real_twiddles: OnceLock<Array>,
}

enum Method {
    Passes(Vec<PassKernel>),
    /// This is Bluestein's method. Multiplied by a chirp, the transform is a convolution with the chirp's
    /// conjugate, which a transform of any longer length can do.
    Chirp {
        chirp: Array,
        filter: Array,
        longer: Arc<Line>,
    },
}

/// How a transform is to be run.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub axis: usize,
    pub is_inverse: bool,
    pub scale: f64,
    /// How the first pass takes its input.
    pub reach: Reach,
    /// Whether each pass is a submission of its own.
    pub is_long: bool,
}

static CACHE: Mutex<VecDeque<Arc<Line>>> = Mutex::new(VecDeque::new());

/// Drops the tables that one-call transforms keep for their next use, on the host and the device.
pub fn clear_cache() {
    CACHE.lock().clear();
}

/// The length that a transform works in.
pub(super) fn working_length(length: usize) -> usize {
    if small_factors(length).is_some() { length } else { next_fast_len(2 * length - 1) }
}

impl Line {
    pub fn cached(key: Key) -> Result<Arc<Self>> {
        let mut cache = CACHE.lock();
        let known = cache.iter().position(|line| line.key == key).and_then(|found| cache.remove(found));
        drop(cache);
        let line = known.map_or_else(|| Self::new(key).map(Arc::new), Ok)?;
        let mut cache = CACHE.lock();
        cache.push_back(line.clone());
        while cache.len() > MAX_CACHED
            || cache.iter().rev().skip(1).map(|line| line.key.length).sum::<usize>() > MAX_CACHED_POINTS
        {
            cache.pop_front();
        }
        Ok(line)
    }

    fn new(key: Key) -> Result<Self> {
        let Key { length, dtype, is_strided, capacity } = key;
        let method = if let Some(passes) = capacity.passes(length, is_strided) {
            let mut done = 1;
            let kernels = passes.iter().map(|pass| {
                let kernel = PassKernel::new(pass, done, dtype, capacity.spares_loads);
                done *= pass.stages.iter().product::<usize>();
                kernel
            });
            Method::Passes(kernels.collect::<Result<_>>()?)
        } else {
            let longer = Self::cached(Key { length: working_length(length), ..key })?;
            let (period, size) = (2 * length as u64, longer.key.length as u64);
            // Distances of `length` or more meet only padding, so their values do not matter.
            let conjugate = |k: u64| period - k.min(size - k).pow(2) % period;
            let run = Run { axis: 0, is_inverse: false, scale: 1.0, reach: Reach::Stored, is_long: false };
            let mut taps = roots(size as usize, conjugate, 2 * length, dtype)?;
            // Zeros there keep the filter's spectrum, and with it the rounding errors, small.
            taps.set(crate::index![length..size as usize + 1 - length], 0)?;
            // The filter is kept on the host, as the other tables are, so that it outlives a lost device.
            let filter = Array::from_numbers(
                longer.transform(&taps, run)?.numbers(|number| number)?,
                taps.shape(),
                dtype,
            )?;
            Method::Chirp { chirp: roots(length, |k| k * k, 2 * length, dtype)?, filter, longer }
        };
        Ok(Self { key, method, real_twiddles: OnceLock::new() })
    }

    /// Transforms `array`, which has this line's type, and this line's length on the axis.
    pub fn transform(&self, array: &Array, run: Run) -> Result<Array> {
        let sign = if run.is_inverse { -1.0 } else { 1.0 };
        match &self.method {
            Method::Passes(passes) => {
                passes.iter().enumerate().try_fold(array.clone(), |array, (number, pass)| {
                    let after = if number + 1 == passes.len() {
                        Complex::new(1.0, sign) * run.scale
                    } else {
                        Complex::new(1.0, 1.0)
                    };
                    if number > 0 && run.is_long {
                        array.evaluate()?;
                    }
                    pass.run(&array, run.axis, run.reach, [Complex::new(1.0, sign), after])
                })
            }
            Method::Chirp { chirp, filter, longer } => {
                let factor = |table: &Array| {
                    let table = table.along(run.axis, array.ndim())?;
                    if run.is_inverse { asarray(conj(table)) } else { Ok(table) }
                };
                let (length, size) = (self.key.length, longer.key.length);
                let widths: Vec<_> = (0..array.ndim())
                    .map(|axis| (0, if axis == run.axis { size - length } else { 0 }))
                    .collect();
                // These products are passes of their own: fused, their code would be copied for
                // every point of a butterfly.
                let run = Run { reach: Reach::Stored, ..run };
                let padded = pad(array * factor(chirp), &widths, PadMode::ZEROS)?;
                let spectrum = longer.transform(&padded, Run { is_inverse: false, scale: 1.0, ..run })?;
                let back = Run { is_inverse: true, scale: run.scale / size as f64, ..run };
                let convolved = longer.transform(&asarray(spectrum * factor(filter))?, back)?;
                asarray(convolved.narrow(run.axis, 0..length) * factor(chirp))
            }
        }
    }
}

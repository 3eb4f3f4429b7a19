//! Splits a length into passes over memory, and each pass into stages that fit in registers.

use crate::gpu::Schedule;
use crate::kernel::WORKGROUP_SIZE;
use crate::{DType, Gpu};

/// Larger primes go through Bluestein's method.
const PRIMES: [usize; 11] = [31, 29, 23, 19, 17, 13, 11, 7, 5, 3, 2];
/// So many transforms side by side make a load of at least one 32-byte sector.
const LEAST_COLUMNS: usize = 4;
const MOST_COLUMNS: usize = 16;
/// In the `fft` benchmark, one narrow pass is a little faster at 8 MiB, and slower at 32.
const CACHED_BYTES: usize = 8 << 20;

/// The least length from `length` up that has no prime factor above 7. Transforms of such are fastest.
pub fn next_fast_len(length: usize) -> usize {
    // Each product of odd factors is filled up with twos.
    let multiples = |start: usize, factor: usize| {
        std::iter::successors(Some(start), move |&value| value.checked_mul(factor).filter(|_| value < length))
    };
    let odd = multiples(1, 7).flat_map(|start| multiples(start, 5)).flat_map(|start| multiples(start, 3));
    odd.filter_map(|odd| length.div_ceil(odd).checked_next_power_of_two()?.checked_mul(odd))
        .min()
        .unwrap_or(length)
}

/// What a device lets one pass do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Capacity {
    /// The points that an invocation transforms in registers.
    pub registers: usize,
    /// The points that a workgroup's memory holds.
    pub shared: usize,
    /// Workgroup memory costs as many instructions as any other, as on a software driver. It then
    /// pays only where it makes a transform one pass.
    pub is_shared_slow: bool,
    /// The array stays in a processor's cache, so loading half of each line costs little.
    pub is_cached: bool,
    pub invocations: usize,
    /// Loads are what costs. Single-precision points move as one `u64`, cache lines are touched
    /// early, and twiddle factors are powers of one loaded `f64`.
    pub spares_loads: bool,
}

impl Capacity {
    pub fn of(gpu: &Gpu, dtype: DType, points: usize) -> Self {
        let limits = &gpu.0.limits;
        let invocations =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x) as usize;
        let schedule = gpu.schedule();
        let is_software = schedule == Schedule::FewThreads;
        // On a software driver, 64 points in registers and other sizes of workgroup were no faster.
        Self {
            registers: schedule.choose(128, 256) / dtype.size(),
            shared: limits.max_compute_workgroup_storage_size as usize / dtype.size(),
            is_shared_slow: is_software,
            is_cached: is_software && points <= CACHED_BYTES / dtype.size(),
            invocations: invocations.min(schedule.choose(256, 512)),
            spares_loads: is_software && dtype == DType::Complex64 && gpu.has_f64(),
        }
    }

    /// The pass of `radix` points with up to `most` transforms in a workgroup, if `least` fit.
    fn pass(&self, radix: usize, least: usize, most: usize, is_along: bool) -> Option<Pass> {
        let stages = split(radix, |stage| stage <= self.registers || PRIMES.contains(&stage))?;
        if stages.len() == 1 {
            return Some(Pass {
                stages,
                threads: 1,
                columns: WORKGROUP_SIZE,
                is_along: false,
                is_shuffled: false,
            });
        }
        let threads = radix / stages[0];
        let is_shuffled = !self.is_shared_slow;
        let wanted = most.max(WORKGROUP_SIZE / threads);
        let fits = |&columns: &usize| {
            places(radix * columns, is_shuffled) <= self.shared && threads * columns <= self.invocations
        };
        let columns = (0..=wanted.ilog2())
            .rev()
            .map(|power| 1 << power)
            .find(fits)
            .filter(|&columns| columns >= least)?;
        let threads =
            if self.is_shared_slow { threads } else { least_idle(&stages, self.invocations / columns) };
        Some(Pass { stages, threads, columns, is_along, is_shuffled })
    }

    /// The passes of a transform, unless its length has a large prime factor. If it `is_strided`,
    /// neighbors in memory belong to different transforms.
    pub fn passes(&self, length: usize, is_strided: bool) -> Option<Vec<Pass>> {
        let only = match (is_strided, self.is_shared_slow) {
            (false, _) => self.pass(length, 1, 1, true),
            (true, true) if self.is_cached => self.pass(length, LEAST_COLUMNS, MOST_COLUMNS, false),
            // A processor loads whole cache lines.
            (true, true) => self.pass(length, 2 * LEAST_COLUMNS, MOST_COLUMNS, false),
            (true, false) => None,
        };
        if let Some(only) = only {
            return Some(vec![only]);
        }
        let capacity = if self.is_shared_slow { Self { shared: 0, ..*self } } else { *self };
        let pass = |radix| capacity.pass(radix, LEAST_COLUMNS, MOST_COLUMNS, false);
        split(length, |radix| pass(radix).is_some())?.into_iter().map(pass).collect()
    }
}

/// One kernel: transforms of as many points as the product of its stages.
#[derive(Debug)]
pub(super) struct Pass {
    /// The size of each stage, the largest first. Between two stages, the points go through workgroup memory.
    pub stages: Vec<usize>,
    /// The invocations that share a transform.
    pub threads: usize,
    /// The number of transforms in a workgroup.
    pub columns: usize,
    /// Neighboring invocations work on one transform, and not on neighboring ones.
    pub is_along: bool,
    /// Each 16 places of workgroup memory are in an order of their own, so that strides of a power of two use
    /// all of a GPU's banks. Gaps would do that too, but four columns of 1024 points fill 32 KiB exactly.
    pub is_shuffled: bool,
}

/// How many invocations, up to `most`, share a transform of these stages with the least idling. In each stage,
/// all go through as many small transforms as the busiest one has.
fn least_idle(stages: &[usize], most: usize) -> usize {
    let radix: usize = stages.iter().product();
    let cost = |&threads: &usize| {
        threads * stages.iter().map(|size| (radix / size).div_ceil(threads) * size).sum::<usize>()
    };
    let counts = stages.iter().map(|size| radix / size);
    counts.filter(|&threads| threads <= most).min_by_key(cost).unwrap_or(radix / stages[0])
}

/// The length of the workgroup memory that holds `points`.
pub(super) fn places(points: usize, is_shuffled: bool) -> usize {
    if is_shuffled { points.next_multiple_of(16) } else { points }
}

/// The prime factors, falling, unless one is large.
pub(super) fn small_factors(mut length: usize) -> Option<Vec<usize>> {
    let mut factors = Vec::new();
    for prime in PRIMES {
        while length > 1 && length.is_multiple_of(prime) {
            factors.push(prime);
            length /= prime;
        }
    }
    (length == 1).then_some(factors)
}

/// Splits `length` into few factors of about equal size that are all `allowed`, falling.
fn split(length: usize, allowed: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
    let primes = small_factors(length)?;
    let balanced = |count: usize| {
        let mut factors = vec![1; count];
        for prime in &primes {
            factors[count - 1] *= prime;
            factors.sort_by(|a, b| b.cmp(a));
        }
        factors
    };
    (1..=primes.len().max(1)).map(balanced).find(|factors| factors.iter().all(|&factor| allowed(factor)))
}

//! A transform over several axes, batched over the others.

use std::ops::Range;
use std::sync::Arc;

use super::line::{Key, Line, Run, working_length};
use super::real::{self, Finish};
use super::schedule::Capacity;
use crate::array::expression::Term;
use crate::array::ops::creation::{check_storable, iota};
use crate::array::shape::{checked_size, with_length};
use crate::array::{Array, DType, ElementwiseKernel, concatenate, zeros};
use crate::kernel::Reach;
use crate::{Error, Gpu, Result};

/// Which direction divides by the number of points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Norm {
    /// Only the inverse transform divides.
    #[default]
    Backward,
    /// Both transforms divide, by the square root of that number.
    Ortho,
    /// Only the forward transform divides.
    Forward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Inverse,
    FromReal,
    ToReal,
}

/// A user's function of each point, with its other arguments.
#[derive(Clone)]
pub(super) struct Callback(pub ElementwiseKernel, pub Vec<Term>);

impl Callback {
    /// Calls the function on `points`, which are the `part` of an array of `shape`.
    pub fn apply(
        &self,
        points: Array,
        shape: &[usize],
        part: &dyn Fn(&Array) -> Result<Array>,
    ) -> Result<Array> {
        let dtype = points.dtype();
        let mut bound = self.0.bind(&[&[Term::Array(points)], &self.1[..]].concat(), Some(dtype))?;
        for (_, argument) in bound.elements.iter_mut().skip(1) {
            *argument = part(&argument.broadcast_to(shape)?)?;
        }
        bound.apply(Some(&part(&iota(shape)?)?))
    }
}

#[derive(Clone)]
pub(super) struct Transform {
    /// The shape of the signal. A real signal's spectrum is shorter on the last of `axes`.
    shape: Vec<usize>,
    axes: Vec<usize>,
    lines: Vec<Arc<Line>>,
    /// The complex type that it works in.
    dtype: DType,
    pub direction: Direction,
    pub norm: Norm,
    pub on_store: Option<Callback>,
}

/// The most points in one submission. Drivers reset a GPU that is busy for about two seconds, and
/// these take a tenth of that at 10 GB/s, or on a GPU with its own memory at 80 GB/s.
fn points_per_submission(gpu: &Gpu) -> usize {
    if gpu.adapter().shares_host_memory() { 1 << 23 } else { 1 << 26 }
}

/// The complex type in which an array of `dtype` is transformed.
pub(super) fn working_type(dtype: DType) -> Result<DType> {
    let dtype = dtype.for_fraction()?;
    Gpu::current()?.require(dtype).map(|()| dtype.complex())
}

impl Transform {
    pub fn new(shape: &[usize], axes: Vec<usize>, dtype: DType, direction: Direction) -> Result<Self> {
        Self::within(
            Capacity::of(&Gpu::current()?, dtype, checked_size(shape)?),
            shape,
            axes,
            dtype,
            direction,
        )
    }

    pub fn within(
        capacity: Capacity,
        shape: &[usize],
        axes: Vec<usize>,
        dtype: DType,
        direction: Direction,
    ) -> Result<Self> {
        let is_real = matches!(direction, Direction::FromReal | Direction::ToReal);
        if is_real && axes.is_empty() {
            return Err(Error::index("a real transform needs an axis; name at least one"));
        }
        check_storable(shape, if is_real { dtype.real() } else { dtype })?;
        let line = |&axis: &usize| {
            if shape[axis] == 0 {
                return Err(Error::shape(format!(
                    "axis {axis} of {shape:?} has no points to transform; give it at least one"
                )));
            }
            let length = if is_real && Some(&axis) == axes.last() {
                real::complex_length(shape[axis])
            } else {
                shape[axis]
            };
            check_storable(&[working_length(length)], dtype)?;
            Line::cached(Key {
                length,
                dtype,
                is_strided: shape[axis + 1..].iter().any(|&inner| inner > 1),
                capacity,
            })
        };
        let lines = axes.iter().map(line).collect::<Result<_>>()?;
        Ok(Self {
            shape: shape.to_vec(),
            axes,
            lines,
            dtype,
            direction,
            norm: Norm::default(),
            on_store: None,
        })
    }

    /// The shape and type of the input, and of the output.
    pub fn sides(&self) -> [(Vec<usize>, DType); 2] {
        let halved = self.axes.last().map(|&axis| with_length(&self.shape, axis, self.shape[axis] / 2 + 1));
        let (signal, spectrum) =
            ((self.shape.clone(), self.dtype.real()), (halved.unwrap_or_default(), self.dtype));
        match self.direction {
            Direction::Forward | Direction::Inverse => [(); 2].map(|()| (self.shape.clone(), self.dtype)),
            Direction::FromReal => [signal, spectrum],
            Direction::ToReal => [spectrum, signal],
        }
    }

    /// `input` is as [`Transform::sides`] says. Only with `must_fuse` is heavy lazy work behind it
    /// copied into the first pass. The last pass is left lazy.
    pub fn apply(&self, input: &Array, must_fuse: bool) -> Result<Array> {
        let (gpu, [_, (shape, dtype)]) = (Gpu::current()?, self.sides());
        if input.size() == 0 {
            return zeros(&shape, dtype);
        }
        let growth =
            self.axes.iter().map(|&axis| working_length(self.shape[axis]).div_ceil(self.shape[axis]));
        let bytes_per_point = self.dtype.size() * growth.max().unwrap_or(1);
        let most = points_per_submission(&gpu).min(gpu.max_binding_bytes() as usize / bytes_per_point);
        let points = input.size().max(shape.iter().product());
        let reach = if must_fuse { Reach::Once } else { input.reach_when_unrolled() };

        let batch = (0..shape.len()).filter(|axis| !self.axes.contains(axis)).max_by_key(|&axis| shape[axis]);
        let Some(axis) = batch.filter(|&axis| points > most && shape[axis] > 1) else {
            return self.apply_to_part(input, reach, points > most, &|whole| Ok(whole.clone()));
        };
        let entries = (most / (points / shape[axis])).max(1);
        let part = |range: Range<usize>| {
            let input = input.narrow(axis, range.clone());
            self.apply_to_part(&input, reach, input.size() > most, &|whole| {
                Ok(whole.narrow(axis, range.clone()))
            })?
            .started()
        };
        concatenate(
            (0..shape[axis]).step_by(entries).map(|start| part(start..shape[axis].min(start + entries))),
            axis as isize,
        )
    }

    /// `part` takes, of an array with the whole output's shape, what belongs to this input.
    fn apply_to_part(
        &self,
        input: &Array,
        reach: Reach,
        is_long: bool,
        part: &dyn Fn(&Array) -> Result<Array>,
    ) -> Result<Array> {
        let [_, (shape, _)] = self.sides();
        let finish = |points: Array, within: &dyn Fn(&Array) -> Result<Array>| match &self.on_store {
            Some(callback) => callback.apply(points, &shape, &|whole| within(&part(whole)?)),
            None => Ok(points),
        };
        let is_inverse = matches!(self.direction, Direction::Inverse | Direction::ToReal);
        // The real axis is transformed first, or on the way back last.
        let mut order: Vec<usize> = (0..self.axes.len()).collect();
        if self.direction != Direction::ToReal {
            order.reverse();
        }
        let (mut array, mut reach) = (input.clone(), reach);
        for number in order {
            let (axis, line, is_last_axis) =
                (self.axes[number], &self.lines[number], number + 1 == self.axes.len());
            let length = self.shape[axis] as f64;
            let scale = match (self.norm, is_inverse) {
                (Norm::Ortho, _) => length.sqrt().recip(),
                (Norm::Backward, true) | (Norm::Forward, false) => length.recip(),
                _ => 1.0,
            };
            let run = Run { axis, is_inverse, scale, reach, is_long };
            if is_long && !array.shares_memory(input) {
                array.evaluate()?;
            }
            array = match self.direction {
                Direction::FromReal if is_last_axis => real::forward(line, &array, run)?,
                Direction::ToReal if is_last_axis => {
                    let finish = self.on_store.as_ref().map(|_| &finish as Finish);
                    return real::inverse(line, &array, self.shape[axis], run, finish);
                }
                _ => line.transform(&array, run)?,
            };
            reach = Reach::Stored;
        }
        finish(array, &|whole| Ok(whole.clone()))
    }
}

#[cfg(test)]
mod tests {
    use rustfft::FftPlanner;

    use super::*;
    use crate::Complex;
    use crate::array::{Generator, asarray, complex};

    fn hardware(registers: usize, shared: usize, invocations: usize) -> Capacity {
        Capacity {
            registers,
            shared,
            is_shared_slow: false,
            is_cached: false,
            invocations,
            spares_loads: false,
        }
    }

    /// These are the kernels of real GPUs, which a software driver would not otherwise get.
    #[test]
    fn the_kernels_of_real_gpus_match_rustfft() {
        let (mut random, mut planner) = (Generator::new(3), FftPlanner::<f64>::new());
        for (dtype, allowed) in [(DType::Complex64, 1e-6), (DType::Complex128, 1e-13)] {
            // WebGPU's least limits.
            let capacity = hardware(128 / dtype.size(), 16_384 / dtype.size(), 256);
            let cases = [
                (18, 1),
                (60, 5),
                (169, 1),
                (256, 1),
                (256, 13),
                (280, 1),
                (348, 6),
                (1001, 3),
                (1024, 1),
                (1024, 8),
                (1009, 1),
                (30_000, 1),
                (1 << 17, 1),
            ];
            for (length, inner) in cases {
                let shape = [3, length, inner];
                let mut part = || random.normal(0.0, 1.0, &shape, dtype.real());
                let input = asarray(complex(part(), part())).unwrap().started().unwrap();
                let transform =
                    Transform::within(capacity, &shape, vec![1], dtype, Direction::Forward).unwrap();
                let lines = |array: &Array| array.moved(1, 2).numbers(|number| number.complex()).unwrap();
                let (actual, mut expected) = (lines(&transform.apply(&input, false).unwrap()), lines(&input));
                planner.plan_fft_forward(length).process(&mut expected);
                let error: f64 = actual
                    .iter()
                    .zip(&expected)
                    .map(|(actual, expected)| (actual - expected).norm_sqr())
                    .sum();
                let error = (error / expected.iter().map(Complex::norm_sqr).sum::<f64>()).sqrt();
                assert!(error <= allowed, "{shape:?} of {dtype} is off by {error:e}");
            }
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded(2000))]
        #[test]
        fn every_schedule_covers_its_length_within_the_limits(
            factors in proptest::collection::vec(1usize..=16, 0..7),
            shared in 0usize..8192,
            invocations in 64usize..512,
            is_strided: bool,
        ) {
            let length: usize = factors.iter().product();
            let passes = hardware(16, shared, invocations).passes(length, is_strided).unwrap();
            assert_eq!(passes.iter().flat_map(|pass| &pass.stages).product::<usize>(), length);
            for pass in passes {
                let radix: usize = pass.stages.iter().product();
                assert!(pass.stages.iter().all(|&stage| stage <= 16) && pass.threads * pass.columns <= invocations);
                assert!(pass.stages.len() == 1 || (radix * pass.columns).next_multiple_of(16) <= shared);
            }
        }
    }
}

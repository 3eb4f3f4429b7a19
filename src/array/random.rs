//! Seeded random numbers.

use super::lazy::Formula;
use super::ops::creation::check_storable;
use super::per_frame::frame_number;
use super::promotion::{default_float, default_integer};
use super::{Array, DType, Number, asarray, minimum};
use crate::{Error, Result};

/// A source of random arrays.
///
/// It is counter-based (Philox4x32-10): an element depends only on the seed, on how many arrays
/// were drawn before, and on its position in C order. So integers and the fractions behind
/// `uniform` are the same on every device, and a draw fuses into the expression that uses it.
/// The numbers are not those of NumPy's generators.
///
/// An array that is drawn in an [`ArrayFn`](crate::ArrayFn) or in a node's `plan` also depends on the frame's
/// number, so each frame gets fresh numbers. For the same ones in every frame, draw them beforehand.
///
/// ```
/// let mut random = cineflow::array::Generator::new(7);
/// let dice = random.integers(1, 7, &[1000], cineflow::DType::U8)?;
/// assert!(dice.read::<u8>()?.iter().all(|eyes| (1..=6).contains(eyes)));
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    seed: u64,
    draws: u64,
}

impl Generator {
    /// Starts a generator. Equal seeds give equal arrays.
    pub fn new(seed: u64) -> Self {
        Self { seed, draws: 0 }
    }

    /// Floats from `low` up to, but not including, `high`, all equally likely.
    pub fn uniform(
        &mut self,
        low: f64,
        high: f64,
        shape: &[usize],
        dtype: impl Into<Option<DType>>,
    ) -> Result<Array> {
        let dtype = float(dtype.into())?;
        if !(low < high && (high - low).is_finite()) {
            return Err(Error::invalid(format!(
                "there are no numbers from {low} up to {high}; give a finite range that rises"
            )));
        }
        let fractions = self.floats("fraction_$(random_bits(i, a, b).xy)", shape, dtype)?;
        // Rounding could otherwise reach `high`.
        let below_high = match dtype {
            DType::F64 => high.next_down(),
            DType::F32 => (high as f32).next_down().into(),
            _ => high - (high.abs() / 1024.0).max(1e-7),
        };
        asarray(minimum(fractions * (high - low) + low, below_high).astype(dtype))
    }

    /// Floats from the normal distribution with this mean and standard deviation.
    pub fn normal(
        &mut self,
        mean: f64,
        deviation: f64,
        shape: &[usize],
        dtype: impl Into<Option<DType>>,
    ) -> Result<Array> {
        let dtype = float(dtype.into())?;
        if !(mean.is_finite() && deviation.is_finite() && deviation >= 0.0) {
            return Err(Error::invalid(format!(
                "no distribution has the mean {mean} and the deviation {deviation}; give finite numbers, the second from 0 up"
            )));
        }
        asarray(
            (self.floats("normal_$(random_bits(i, a, b))", shape, dtype)? * deviation + mean).astype(dtype),
        )
    }

    /// Integers from `low` up to, but not including, `high`, all equally likely.
    pub fn integers(
        &mut self,
        low: impl Into<Number>,
        high: impl Into<Number>,
        shape: &[usize],
        dtype: impl Into<Option<DType>>,
    ) -> Result<Array> {
        let (low, high, dtype) = (low.into(), high.into(), dtype.into().map_or_else(default_integer, Ok)?);
        let (low, high) = match (low, high, dtype.integer_range()) {
            (Number::Integer(low), Number::Integer(high), Some((least, most)))
                if least <= low && low < high && high - 1 <= most =>
            {
                (low, high)
            }
            _ => {
                return Err(Error::invalid(format!(
                    "cannot draw {dtype} from {low} up to {high}; give an integer type, and a rising range that it holds"
                )));
            }
        };
        check_storable(shape, dtype)?;
        let [seed, draw] = self.next_draw()?;
        let (low, count) =
            (Array::scalar(low as u64, DType::U64)?, Array::scalar((high - low) as u64, DType::U64)?);
        let formula = Formula::on_words("random_integer(random_bits(i, a, b), c, d)").over(shape);
        formula.apply(&[&seed, &draw, &low, &count], DType::U64)?.astype(dtype)
    }

    fn floats(&mut self, expression: &str, shape: &[usize], dtype: DType) -> Result<Array> {
        check_storable(shape, dtype)?;
        crate::Gpu::current()?.require(dtype)?;
        let ([seed, draw], dtype) = (self.next_draw()?, dtype.widened());
        let expression = format!("words_$({expression})").replace('$', dtype.name());
        Formula::on_words(&expression).over(shape).apply(&[&seed, &draw], dtype)
    }

    fn next_draw(&mut self) -> Result<[Array; 2]> {
        self.draws += 1;
        let mut draw = Array::scalar(self.draws - 1, DType::U64)?;
        if let Some(frame) = frame_number() {
            draw = Formula::on_words("a ^ b").apply(&[&draw, &frame], DType::U64)?;
        }
        Ok([Array::scalar(self.seed, DType::U64)?, draw])
    }
}

fn float(dtype: Option<DType>) -> Result<DType> {
    match dtype.map_or_else(default_float, Ok)? {
        dtype if dtype.is_float() => Ok(dtype),
        dtype => Err(Error::of_type(format!(
            "cannot draw fractions of {dtype}; give a float type, or use `integers`"
        ))),
    }
}

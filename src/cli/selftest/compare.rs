//! Makes inputs on the host, and compares a device's results with what they should be.

use crate::array::{Expression, Number, asarray};
use crate::{Array, DType, Error, Result};

/// Seeded whole numbers from 0 up to `end`, which every type that has room for them holds exactly.
pub(super) fn whole_noise(count: usize, end: u32, seed: u64) -> Vec<f64> {
    // Knuth's linear congruential generator, of which the high bits are good.
    let next = |state: &u64| {
        Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407))
    };
    let states = std::iter::successors(Some(seed), next).skip(2).take(count);
    states.map(|state| (((state >> 32) * u64::from(end)) >> 32) as f64).collect()
}

/// Seeded numbers from `least` to `most`, which `f32` holds exactly.
pub(super) fn noise(count: usize, [least, most]: [f64; 2], seed: u64) -> Vec<f64> {
    let stretch = |whole: f64| f64::from((least + (most - least) * whole / f64::from(u32::MAX)) as f32);
    whole_noise(count, u32::MAX, seed).into_iter().map(stretch).collect()
}

/// An array of real numbers, converted on the host.
pub(super) fn array(values: &[f64], shape: &[usize], dtype: DType) -> Result<Array> {
    let number =
        |value: f64| if dtype.is_integer() { Number::from(value as i64) } else { Number::from(value) };
    from_numbers(values.iter().copied().map(number), shape, dtype)
}

pub(super) fn from_numbers(
    numbers: impl Iterator<Item = Number>,
    shape: &[usize],
    dtype: DType,
) -> Result<Array> {
    let mut bytes = Vec::new();
    numbers.into_iter().try_for_each(|number| number.append_to(&mut bytes, dtype))?;
    bytes.resize(bytes.len().next_multiple_of(size_of::<u64>()), 0);
    Ok(Array::on_host(bytemuck::pod_collect_to_vec::<u8, u64>(&bytes), shape, dtype))
}

/// The elements in C order, with two numbers for a complex one.
pub(super) fn values(result: impl Into<Expression>) -> Result<Vec<f64>> {
    let result = asarray(result)?;
    match result.dtype().is_complex() {
        true => {
            Ok(result.numbers(Number::complex)?.iter().flat_map(|number| [number.re, number.im]).collect())
        }
        false => result.numbers(Number::real),
    }
}

/// The relative error of one rounding in this type, which for integers is 0.
pub(super) fn epsilon(dtype: DType) -> f64 {
    match dtype.real() {
        DType::F32 => f32::EPSILON.into(),
        DType::F64 => f64::EPSILON,
        _ => 0.0,
    }
}

/// Fails unless each value is within what `allowed` gives for its expected one, and names the worst.
pub(super) fn expect(found: &[f64], expected: &[f64], allowed: impl Fn(f64) -> f64) -> Result<()> {
    if found.len() != expected.len() {
        return Err(Error::invalid(format!("it gave {} values, not {}", found.len(), expected.len())));
    }
    let error = |index: &usize| (found[*index] - expected[*index]).abs();
    let is_right = |index: &usize| {
        let (found, expected) = (found[*index], expected[*index]);
        found == expected || (found.is_nan() && expected.is_nan()) || error(index) <= allowed(expected)
    };
    let wrong: Vec<usize> = (0..found.len()).filter(|index| !is_right(index)).collect();
    let Some(&worst) = wrong.iter().max_by(|a, b| error(a).total_cmp(&error(b))) else { return Ok(()) };
    Err(Error::invalid(format!(
        "{} of {} values are wrong; number {worst} is {:?}, not {:?} ± {:.1e}",
        wrong.len(),
        found.len(),
        found[worst],
        expected[worst],
        allowed(expected[worst])
    )))
}

pub(super) fn expect_exactly(result: impl Into<Expression>, expected: &[f64]) -> Result<()> {
    expect(&values(result)?, expected, |_| 0.0)
}

/// Fails unless each value is within this `share` of the greatest expected one.
pub(super) fn expect_close(result: impl Into<Expression>, expected: &[f64], share: f64) -> Result<()> {
    let greatest = expected.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
    expect(&values(result)?, expected, |_| share * greatest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_beyond_its_tolerance_fails_and_so_do_nan_and_a_missing_one() {
        let outcome =
            |found: &[f64]| expect(found, &[1.0, 2.0, f64::NAN], |_| 0.1).map_err(|error| error.to_string());
        assert_eq!(outcome(&[1.05, 2.0, f64::NAN]), Ok(()));
        assert!(
            outcome(&[1.2, 2.5, f64::NAN])
                .unwrap_err()
                .starts_with("2 of 3 values are wrong; number 1 is 2.5")
        );
        assert!(outcome(&[f64::NAN, 2.0, f64::NAN]).is_err() && outcome(&[1.0, 2.0, 0.0]).is_err());
        assert!(outcome(&[1.0, 2.0]).is_err());
    }
}

//! Writes a small forward transform as straight-line WGSL over complex numbers of the type `$VALUE`.

use std::f64::consts::FRAC_PI_2;

use super::schedule::small_factors;
use crate::Complex;

/// `exp(-2πi k / n)`. Whole quarter turns are taken off in integers, so it is exact to f64.
pub(super) fn root(k: u64, n: u64) -> Complex<f64> {
    let fourfold = 4 * (k % n);
    let quarters = (fourfold + n / 2) / n;
    let (sin, cos) = ((fourfold as f64 - (quarters * n) as f64) / n as f64 * FRAC_PI_2).sin_cos();
    [Complex::new(cos, -sin), Complex::new(-sin, -cos), Complex::new(-cos, sin), Complex::new(sin, cos)]
        [quarters as usize % 4]
}

/// Statements, each of which gives one value a name.
#[derive(Default)]
pub(super) struct Code {
    pub text: String,
    names: usize,
}

impl Code {
    pub fn name(&mut self, value: String) -> String {
        self.names += 1;
        self.text += &format!("let z{} = {value};\n", self.names);
        format!("z{}", self.names)
    }

    /// The transform of `points`, whose number has only small prime factors.
    pub fn transform(&mut self, points: Vec<String>) -> Vec<String> {
        let count = points.len();
        // Splitting off fours needs the fewest products.
        let radix = match small_factors(count).unwrap_or_default()[..] {
            [] => return points,
            [2] => {
                return ["+", "-"]
                    .map(|sign| self.name(format!("{} {sign} {}", points[0], points[1])))
                    .into();
            }
            [_] => return self.odd_prime(&points),
            [.., 2, 2] if count > 4 => 4,
            [.., least] => least,
        };
        let length = count / radix;
        let parts: Vec<Vec<String>> = (0..radix)
            .map(|first| self.transform(points.iter().skip(first).step_by(radix).cloned().collect()))
            .collect();
        let mut result = points;
        for k in 0..length {
            let turned = parts
                .iter()
                .enumerate()
                .map(|(part, values)| self.turned(&values[k], part * k, count))
                .collect();
            for (band, value) in self.transform(turned).into_iter().enumerate() {
                result[k + band * length] = value;
            }
        }
        result
    }

    /// `z` times [`root`]. Rust writes numbers the same way in every locale.
    fn turned(&mut self, z: &str, k: usize, n: usize) -> String {
        let Complex { re, im } = root(k as u64, n as u64);
        self.name(match (8 * k).is_multiple_of(n).then_some(8 * k / n % 8) {
            Some(0) => return z.into(),
            Some(2) => format!("vec2({z}.y, -{z}.x)"),
            Some(4) => format!("-{z}"),
            Some(6) => format!("vec2(-{z}.y, {z}.x)"),
            Some(1 | 5) => format!("vec2({z}.x + {z}.y, {z}.y - {z}.x) * ({re:e})"),
            Some(_) => format!("vec2({z}.x - {z}.y, {z}.y + {z}.x) * ({re:e})"),
            None => format!("fma({z}, $VALUE({re:e}), vec2(-{z}.y, {z}.x) * ({im:e}))"),
        })
    }

    /// Points `j` and `n - j` meet the same cosines and opposite sines, which halves the products.
    fn odd_prime(&mut self, points: &[String]) -> Vec<String> {
        let (n, first) = (points.len(), &points[0]);
        let mut paired = |sign: &str| {
            (1..=n / 2)
                .map(|j| self.name(format!("{} {sign} {}", points[j], points[n - j])))
                .collect::<Vec<_>>()
        };
        let (sums, differences) = (paired("+"), paired("-"));
        let mut result = vec![self.name(format!("{first} + {}", sums.join(" + "))); n];
        for k in 1..=n / 2 {
            let mut weighted = |start: &str, values: &[String], part: fn(Complex<f64>) -> f64| {
                let weight = |j: u64| part(root(j * k as u64, n as u64));
                let add =
                    |sum, (j, value)| self.name(format!("fma({value}, $VALUE({:e}), {sum})", weight(j)));
                (1..).zip(values).fold(start.to_string(), add)
            };
            let (even, odd) =
                (weighted(first, &sums, |root| root.re), weighted("$VALUE()", &differences, |root| root.im));
            result[k] = self.name(format!("{even} + vec2(-{odd}.y, {odd}.x)"));
            result[n - k] = self.name(format!("{even} - vec2(-{odd}.y, {odd}.x)"));
        }
        result
    }
}

//! Fourier transforms, against NumPy and SciPy in double precision.

mod accuracy;
mod functions;
mod nodes;
mod plans;

mod prelude {
    pub use cineflow::array::fft::{self, Norm, Plan, over};

    pub use crate::arrays::prelude::*;

    /// The relative L2 error that a transform with these lengths may have.
    pub fn allowed(code: &str, lengths: &[usize]) -> f64 {
        let has_large_prime =
            |&length: &usize| (37..=length).any(|p| length % p == 0 && (2..p).all(|q| p % q != 0));
        match code {
            "f8" | "c16" => 1e-13,
            _ if lengths.iter().any(has_large_prime) => 5e-6,
            _ => 1e-6,
        }
    }
}

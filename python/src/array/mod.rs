//! The array library.

mod arguments;
mod dense;
mod functions;
mod random;
mod raw;

pub use arguments::{Given, scalar};
pub use dense::{Dense, Loan};
pub use functions::call;
pub use random::RandomGenerator;
pub use raw::RawModule;

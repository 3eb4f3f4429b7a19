//! Nodes that change values where they are.

mod arithmetic;
mod blend;
mod cast;
mod clahe;
mod clip;
mod enhance;
mod equalize;
mod expr;
mod gamma;
mod invert;
mod normalize;
mod pair;
mod real_numbers;
mod tone_curves;
mod values;
mod window_level;

pub use arithmetic::{Arithmetic, Operation};
pub use blend::Blend;
pub use cast::Cast;
pub use clahe::Clahe;
pub use clip::Clip;
pub use enhance::Enhance;
pub use equalize::Equalize;
pub use expr::Expr;
pub use gamma::Gamma;
pub use invert::Invert;
pub use normalize::Normalize;
pub use pair::PairPorts;
pub use values::Values;
pub use window_level::WindowLevel;

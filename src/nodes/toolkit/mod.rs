//! What the built-in nodes are made of, for your own nodes too. `docs/shaders.md` is the guide.
//!
//! | For | Use |
//! |---|---|
//! | A filter over each pixel's neighbors | [`Planes`], with [`window`] or [`separable`] |
//! | Pixels beyond the edge | [`Border::apply`] |
//! | Histograms; the mean, spread and extremes | [`histogram`], [`moments`] |
//! | Refusing an input or a parameter | [`checks`] |
//! | Helpers for any kernel | [`kernels`], [`bounds`] |

mod axis;
mod border;
pub mod bounds;
pub mod checks;
pub mod histogram;
pub mod kernels;
pub mod moments;
mod on_labels;
mod planes;
pub mod separable;
pub(super) mod team;
pub(super) mod vectors;
pub mod window;

pub use axis::Axis;
pub use border::Border;
pub use on_labels::OnLabels;
pub(super) use on_labels::also_for_labels;
pub use planes::{Planes, Values};

//! Nodes that work on each pixel's neighborhood.

mod bilateral;
mod box_blur;
mod convolve;
mod gaussian;
mod gradient;
mod laplacian_of_gaussian;
mod median;
mod median_network;
mod non_local_means;
mod sharpen;
mod speckle_diffusion;

pub use bilateral::Bilateral;
pub use box_blur::BoxBlur;
pub use convolve::Convolve;
pub use gaussian::Gaussian;
pub use gradient::Gradient;
pub use laplacian_of_gaussian::LaplacianOfGaussian;
pub use median::Median;
pub use non_local_means::NonLocalMeans;
pub use sharpen::Sharpen;
pub use speckle_diffusion::SpeckleDiffusion;

//! The built-in nodes, one to a file, in folders by theme.

mod color {
    pub mod colormap;
    mod table;
}
mod filters {
    pub mod gaussian;
}
mod frequency;
mod geometry {
    pub mod flip;
}
mod intensity {
    mod bounds;
    pub mod cast;
    pub mod clip;
    pub mod expr;
    pub mod threshold;
}
mod sources {
    pub mod simulated_heart;
}

pub use color::colormap::Colormap;
pub use filters::gaussian::Gaussian;
pub use frequency::filter::FrequencyFilter;
pub use frequency::hilbert::Hilbert;
pub use frequency::spectrum::Spectrum;
pub use geometry::flip::Flip;
pub use intensity::cast::Cast;
pub use intensity::clip::Clip;
pub use intensity::expr::Expr;
pub use intensity::threshold::Threshold;
pub use sources::simulated_heart::SimulatedHeart;

/// The text of a file in `shaders/nodes/`.
macro_rules! shader {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/nodes/", $path))
    };
}

use shader;

/// Refuses 64-bit images, for nodes whose 32-bit arithmetic would silently lose their precision.
fn narrow_spec(plan: &crate::Plan, input: crate::Input<crate::Image>) -> crate::Result<crate::ImageSpec> {
    let spec = plan.spec(input)?;
    if spec.dtype().size() == 8 {
        return Err(plan.mismatch(input, "elements of at most 32 bits (put `cast:to=f32` before it)"));
    }
    Ok(spec)
}

fn require_one_channel<K>(plan: &crate::Plan, input: crate::Input<K>) -> crate::Result<()> {
    if plan.spec(input)?.channels() != 1 {
        return Err(plan.mismatch(input, "one channel (put `expr:code=v.x,channels=1` before it)"));
    }
    Ok(())
}

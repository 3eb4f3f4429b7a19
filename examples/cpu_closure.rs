//! A closure as a CPU node, behind GPU nodes: it measures the bright area in each frame.
//!
//! `cargo run --release --example cpu_closure`

use cineflow::{Error, ForEach, Frame, Gaussian, Labels, Map, Node, Result, SimulatedHeart, Threshold};

fn area_mm2(mask: Frame<Labels>) -> Result<f64> {
    let spacing = mask.spec().geometry().spacing();
    let [x, y, _] = spacing.ok_or_else(|| Error::other("the spacing is unknown"))?;
    let pixels = mask.read::<u8>()?.iter().filter(|&&label| label != 0).count();
    Ok(pixels as f64 * x * y)
}

fn main() -> Result<()> {
    let print = |area: Frame<f64>| {
        println!("{:5.3} s  {:6.0} mm²", area.stamp().time().as_secs_f64(), *area);
        Ok(())
    };
    SimulatedHeart::new()
        .then(Gaussian::new(2.0))
        .then(Threshold::at_least(150.0))
        .then(Map::parallel(2, area_mm2))
        .then(ForEach::new(print))
        .run()?;
    Ok(())
}

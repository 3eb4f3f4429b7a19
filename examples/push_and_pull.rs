//! An application that pushes its own frames in, pulls the results out, and tunes a node between.
//!
//! `cargo run --release --example push_and_pull`

use cineflow::{Gaussian, Graph, Image, Result};

fn main() -> Result<()> {
    let mut graph = Graph::new();
    let (pusher, frames) = graph.pusher::<Image>();
    let blur = graph.add(Gaussian::new(1.0));
    graph.connect(frames, blur.input)?;
    let mut results = graph.stream(blur.output)?;

    for sigma in [0.5, 1.0, 2.0] {
        results.handle().set(blur, "sigma", sigma)?;
        pusher.push(Image::from_vec(9, 1, vec![0u8, 0, 0, 0, 255, 0, 0, 0, 0])?)?;
        if let Some(blurred) = results.next().transpose()? {
            println!("sigma {sigma}: {:?}", &*blurred.read::<u8>()?);
        }
    }
    Ok(())
}

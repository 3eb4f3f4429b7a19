use cineflow::{Gaussian, Node, Threshold};

fn main() {
    let _ = Threshold::at_least(100.0).then(Gaussian::new(1.0));
}

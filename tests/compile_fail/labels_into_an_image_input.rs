use cineflow::{Gaussian, Graph, Threshold};

fn main() {
    let mut graph = Graph::new();
    let mask = graph.add(Threshold::at_least(100.0));
    let blur = graph.add(Gaussian::new(1.0));
    let _ = graph.connect(mask.output, blur.input);
}

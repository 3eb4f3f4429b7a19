//! One source feeds two branches, and a node with two inputs joins them: bright tissue is tinted.
//!
//! `cargo run --release --example branch_and_join`

use cineflow::{
    DType, Gaussian, Graph, Image, Input, Kernel, Labels, Node, Output, Plan, Process, Result,
    SimulatedHeart, Threshold, Window,
};

const SHADER: &str = "
fn pixel(gray: f32, mask: u32) -> vec3<f32> {
    return select(vec3(gray), mix(vec3(gray), vec3(255, 170, 0), 0.4), mask != 0);
}";

cineflow::ports! {
    struct TintPorts {
        image: Input<Image>,
        mask: Input<Labels>,
        output: Output<Image>,
    }
}

struct Tint;

impl Process for Tint {
    type Ports = TintPorts;

    fn plan(&mut self, plan: &mut Plan, ports: TintPorts) -> Result<()> {
        let rgb = plan.spec(ports.image)?.with_dtype(DType::U8).with_channels(3);
        let kernel = Kernel::pixel(SHADER).bind("gray", ports.image).bind("mask", ports.mask);
        plan.compute(ports.output, rgb, kernel)
    }
}

fn main() -> Result<()> {
    let mut graph = Graph::new();
    let heart = graph.add(SimulatedHeart::new().looping());
    let segment = graph.add(Gaussian::new(1.3).then(Threshold::at_least(150.0)));
    let tint = graph.add(Tint);
    let window = graph.add(Window::new().title("Branch and join"));
    graph.connect(heart.output, segment.input)?;
    graph.connect(heart.output, tint.image)?;
    graph.connect(segment.output, tint.mask)?;
    graph.connect(tint.output, window.input)?;
    let report = graph.run()?;
    println!("{} frames in {} dispatches", report.frames, report.dispatches);
    Ok(())
}

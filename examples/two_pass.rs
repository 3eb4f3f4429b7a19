//! A GPU node of two passes: a tent-shaped blur, first along the rows and then down the columns.
//!
//! `cargo run --release --example two_pass -- 'heart/US-2D_#.mhd'`
//!
//! Without a path it blurs a simulated heart.

use cineflow::nodes::Border;
use cineflow::{
    DType, FileStreamer, FilterPorts, Graph, Image, Kernel, Plan, Process, Result, SimulatedHeart, Window,
    include_wgsl,
};

/// Blurs with weights that fall in a straight line from the middle pixel. The image is mirrored at its edges.
pub struct TentBlur {
    /// How many pixels on each side of the middle one count.
    pub radius: usize,
}

impl TentBlur {
    /// One pass, along x for axis 0 and along y for axis 1.
    fn pass(&self, axis: usize) -> Kernel {
        let wgsl = include_wgsl!("shaders/blur.wgsl").with_module("tent", include_wgsl!("shaders/tent.wgsl"));
        Border::Mirror.apply(Kernel::pixel(wgsl)).count("AXIS", axis).count("RADIUS", self.radius).unrolled()
    }
}

impl Process for TentBlur {
    type Ports = FilterPorts<Image>;

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        // The sums stay in f32 between the passes, so that an integer image is rounded only once.
        let rows = plan.temporary(spec.with_dtype(DType::F32), self.pass(0).bind("image", ports.input))?;
        plan.compute(ports.output, spec, self.pass(1).bind("image", rows))
    }
}

fn main() -> Result<()> {
    let mut graph = Graph::new();
    let frames = match std::env::args_os().nth(1) {
        Some(path) => graph.add(FileStreamer::open(path)?.looping().fps(40.0)),
        None => graph.add(SimulatedHeart::new().looping().fps(40.0)),
    };
    let blur = graph.add(TentBlur { radius: 4 });
    let window = graph.add(Window::new().title("Two passes"));
    graph.connect(frames.output, blur.input)?;
    graph.connect(blur.output, window.input)?;
    graph.run()?;
    Ok(())
}

//! A GPU node of your own: a red-blue look-up table, playing into a window.
//!
//! `cargo run --release --example lookup_table -- 'heart/US-2D_#.mhd'`
//!
//! Without a path it plays a simulated heart.

use cineflow::{
    Array, Color, DType, FileStreamer, FilterPorts, Graph, Image, Kernel, Plan, Process, Result,
    SimulatedHeart, Window,
};

const SHADER: &str = "
fn pixel(gray: u32) -> vec3<u32> {
    let row = 3 * min(gray, 255);
    return vec3(load_table(row), load_table(row + 1), load_table(row + 2));
}";

struct LookupTable {
    /// Uploaded once, when the kernel first runs.
    table: Array,
}

impl LookupTable {
    fn red_blue() -> Self {
        let color = |i: u8| if i > 128 { [i, 0, 0] } else { [0, 0, i] };
        Self { table: (0..=255).flat_map(color).collect() }
    }
}

impl Process for LookupTable {
    type Ports = FilterPorts<Image>;

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let rgb = plan.spec(ports.input)?.with_dtype(DType::U8).with_channels(3);
        let kernel = Kernel::pixel(SHADER).bind("gray", ports.input).bind("table", &self.table);
        plan.compute(ports.output, rgb, kernel)
    }
}

fn main() -> Result<()> {
    let mut graph = Graph::new();
    let frames = match std::env::args_os().nth(1) {
        Some(path) => graph.add(FileStreamer::open(path)?.looping().fps(40.0)),
        None => graph.add(SimulatedHeart::new().looping().fps(40.0)),
    };
    let colors = graph.add(LookupTable::red_blue());
    let window = graph.add(Window::new().title("Look-up table").background(Color::BLACK));
    graph.connect(frames.output, colors.input)?;
    graph.connect(colors.output, window.input)?;
    graph.run()?;
    Ok(())
}

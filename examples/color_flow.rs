//! Live color flow over B-mode, from channel data.
//!
//! `cargo run --release --example color_flow [RECORDING.npy]`; without one, a simulated vessel

use cineflow::*;

fn main() -> Result<()> {
    let mut graph = Graph::new();
    let channels = match std::env::args().nth(1) {
        Some(recording) => graph.add(FileStreamer::open(recording)?.channel_data()?.looping()),
        None => graph.add(SimulatedEchoes::vessel()),
    };
    let beams = graph.add(Ensemble::new(16).then(Demodulate::default()).then(Beamform::default()));
    let to_gray = LogCompress::default().then(DynamicRange::new(50.0));
    let b_mode = graph.add(Envelope::default().then(Slice::default()).then(to_gray));
    let wall = graph.add(WallFilter::default());
    let doppler = graph.add(Doppler::default().smooth(7));
    let flow = graph.add(ColorFlow::default());
    let window = graph.add(ScanConvert::default().then(Window::new().title("color flow")));

    graph.connect(channels.output, beams.input)?;
    graph.connect(beams.output, b_mode.input)?;
    graph.connect(beams.output, wall.input)?;
    graph.connect(wall.output, doppler.input)?;
    graph.connect(doppler.output, flow.velocity)?;
    graph.connect(doppler.power, flow.power)?;
    graph.connect(b_mode.output, flow.image)?;
    graph.connect(flow.output, window.input)?;
    graph.run().map(drop)
}

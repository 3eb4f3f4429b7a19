//! A scanner as a source: it has a gain, and an ECG at 500 Hz beside its frames.
//!
//! The node that takes both is too slow for the scanner, so frames are dropped. It still gets every sample.

use std::time::Duration;

use cineflow::frame::Waveform;
use cineflow::graph::MultiSource;
use cineflow::{
    Context, Description, Frame, Graph, Image, Input, Output, Parameter, Playback, Process, Report, Result,
    SourceContext,
};

const ECG_RATE: f64 = 500.0;
/// The device delivers 5 samples every 10 ms, and a frame with every second packet.
const PACKET_TIME: Duration = Duration::from_millis(10);

cineflow::ports! {
    struct ScannerPorts {
        frames: Output<Image>,
        ecg: Output<Waveform>,
    }
}

#[derive(Default)]
struct Scanner {
    gain: f64,
    /// The factor that the gain stands for, as the device's amplifier holds it.
    amplification: f64,
    packets: u32,
}

impl Scanner {
    /// Stands in for a driver's blocking read. It gives an ECG block, and sometimes a frame.
    fn read_packet(&mut self) -> Result<(Waveform, Option<Frame<Image>>)> {
        std::thread::sleep(PACKET_TIME);
        let start = PACKET_TIME * self.packets;
        let beat = |sample: u32| if (5 * self.packets + sample) % 400 == 100 { 1.0 } else { 0.0 };
        let ecg = Waveform::new("ecg", "mV", start, ECG_RATE, (0..5).map(beat).collect())?;
        self.packets += 1;
        if self.packets % 2 == 1 {
            return Ok((ecg, None));
        }
        let image = Image::from_vec(64, 64, vec![(20.0 * self.amplification).round() as u8; 64 * 64])?;
        let frame = Frame::new(image).with_time(ecg.times()[4]);
        Ok((ecg, Some(frame)))
    }
}

impl MultiSource for Scanner {
    type Kind = Image;
    type Ports = ScannerPorts;

    fn describe(&self) -> Description<Self> {
        let gain =
            Parameter::new("gain", "How much to amplify the echoes", |scanner: &mut Self| &mut scanner.gain);
        Description::new("scanner", "A scanner with an ECG").parameter(gain.unit("dB").range(0.0, 20.0))
    }

    fn playback(&self) -> Playback {
        Playback::default().live().limit(50)
    }

    fn configure(&mut self) -> Result<()> {
        self.amplification = 10f64.powf(self.gain / 20.0);
        Ok(())
    }

    fn next(&mut self, context: &SourceContext, ports: ScannerPorts) -> Result<Option<Frame<Image>>> {
        while !context.is_ending() {
            context.apply_changes(self);
            let (ecg, frame) = self.read_packet()?;
            context.send(ports.ecg, ecg)?;
            if frame.is_some() {
                return Ok(frame);
            }
        }
        Ok(None)
    }
}

cineflow::ports! {
    struct MonitorPorts {
        frames: Input<Image>,
        ecg: Input<Waveform>,
        output: Output<Reading>,
    }
}

/// One frame's brightness, and the ECG since the frame before.
#[derive(Clone, Debug)]
pub struct Reading {
    pub brightness: u8,
    pub ecg: Waveform,
}

impl cineflow::Kind for Reading {}

struct Monitor;

impl Process for Monitor {
    type Ports = MonitorPorts;

    fn describe(&self) -> Description<Self> {
        Description::default().on_cpu()
    }

    fn process(&mut self, context: &mut Context, ports: MonitorPorts) -> Result<()> {
        // This takes as long as five frames do.
        std::thread::sleep(10 * PACKET_TIME);
        let brightness = context.input(ports.frames)?.read::<u8>()?[0];
        context.send(ports.output, Reading { brightness, ecg: context.input(ports.ecg)?.into_data() })
    }
}

/// Runs the scanner for a second, and turns its gain up after the first frame.
pub fn scan(mut show: impl FnMut(Frame<Reading>)) -> Result<Report> {
    let mut graph = Graph::new();
    let (scanner, monitor) = (graph.add(Scanner::default()), graph.add(Monitor));
    graph.connect(scanner.frames, monitor.frames)?;
    graph.connect(scanner.ecg, monitor.ecg)?.span();

    let readings = graph.stream(monitor.output)?;
    let handle = readings.handle();
    for (count, reading) in readings.enumerate() {
        show(reading?);
        if count == 0 {
            handle.set(scanner, "gain", 6.0)?;
        }
    }
    Ok(handle.report())
}

fn main() -> Result<()> {
    let mut samples = 0;
    let report = scan(|reading| {
        samples += reading.ecg.len();
        let (frame, brightness) = (reading.stamp().index(), reading.brightness);
        println!("frame {frame:2}: brightness {brightness}, {:3} samples", reading.ecg.len());
    })?;
    println!("{} of {} frames and {samples} of 500 samples arrived", report.frames, report.produced);
    Ok(())
}

//! Measures the scheduler: pacing, memory over a long stream, live latency, cost per node and frame, restarts and growth.
//!
//! `cargo bench --bench streaming [-- NAME]`. `docs/performance.md` has the figures.

mod figures;

use std::time::Duration;

use cineflow::{
    Colormap, Context, Error, FileStreamer, FileWriter, FilterPorts, Flip, ForEach, Frame, Gaussian,
    Generate, Gpu, Graph, Image, Invert, Kernel, Node, Process, Report, Result, SimulatedHeart,
};
use serde_json::json;

type Benchmark = fn() -> Result<()>;
type Run<'a> = &'a dyn Fn() -> Result<Report>;

fn main() -> Result<()> {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    // Pacing comes first, so that its first frame includes opening the device.
    let benchmarks: [(&str, Benchmark); 7] = [
        ("pacing", pacing),
        ("memory", memory),
        ("latency", latency),
        ("nodes", nodes),
        ("host", host),
        ("restarts", restarts),
        ("growth", growth),
    ];
    benchmarks.iter().filter(|(name, _)| name.contains(&wanted)).try_for_each(|(_, run)| run())
}

fn discard() -> ForEach<Image> {
    ForEach::new(|_| Ok(()))
}

/// Each frame is new, so each is uploaded.
fn ramps(width: usize, height: usize) -> Generate<Image> {
    Generate::new(move |index| {
        let pixels = (0..width * height).map(|pixel| (pixel as u64 + index) as u8).collect();
        Image::from_vec(width, height, pixels).map(Some)
    })
}

fn pacing() -> Result<()> {
    let heart = SimulatedHeart::new().looping().fps(40.0).limit(401);
    let report = heart.then(Colormap::named("red-blue")?).then(discard()).run()?;
    let error = (report.fps / 40.0 - 1.0) * 100.0;
    let (fps, first) = (report.fps, report.first_frame.unwrap_or_default().as_secs_f64());
    figures::show(
        format_args!("pacing: {fps:.3} frames/s over 10 s ({error:+.2}%), first frame after {first:.3} s"),
        json!({"case": "pacing", "fps": fps, "first_frame_s": first}),
    );
    Ok(())
}

fn memory() -> Result<()> {
    let watch = ForEach::new(|frame: Frame<Image>| {
        let count = frame.stamp().index() + 1;
        if [100, 1000, 10_000, 50_000, 100_000].contains(&count) {
            let (allocations, resident) =
                (Gpu::shared()?.memory_use().allocations, figures::memory_mib("VmRSS"));
            figures::show(
                format_args!(
                    "memory: after {count:6} frames, {resident:.1} MiB resident, {allocations} GPU allocations"
                ),
                json!({"case": "memory", "frames": count, "resident_mib": resident, "gpu_allocations": allocations}),
            );
        }
        Ok(())
    });
    ramps(128, 96).limit(100_000).then(Colormap::named("viridis")?).then(watch).run().map(drop)
}

fn latency() -> Result<()> {
    const SINK_TIME: Duration = Duration::from_millis(20);
    let slow = ForEach::new(|_: Frame<Image>| {
        std::thread::sleep(SINK_TIME);
        Ok(())
    });
    let report =
        ramps(640, 480).fps(100.0).live().limit(1000).then(Colormap::named("viridis")?).then(slow).run()?;
    if let Some(latency) = report.latency {
        let [median, p99, max] =
            [latency.median, latency.p99, latency.max].map(|time| time.div_duration_f64(SINK_TIME));
        let (delivered, dropped) = (report.frames, report.dropped);
        figures::show(
            format_args!(
                "latency: median {median:.2}, p99 {p99:.2}, max {max:.2} sink frame times; \
                 {delivered} delivered, {dropped} dropped"
            ),
            json!({"case": "latency", "median": median, "p99": p99, "max": max, "delivered": delivered, "dropped": dropped}),
        );
    }
    Ok(())
}

fn nodes() -> Result<()> {
    let micros_per_frame = |flips: usize, is_fusing: bool| -> Result<f64> {
        let mut graph = Graph::new();
        graph.set_fusion(is_fusing);
        let mut tail = graph.add(ramps(16, 16).limit(4000)).output;
        for _ in 0..flips {
            let flip = graph.add(Flip::x());
            graph.connect(std::mem::replace(&mut tail, flip.output), flip.input)?;
        }
        let end = graph.add(discard());
        graph.connect(tail, end.input)?;
        Ok(1e6 / graph.run()?.fps)
    };
    for (name, is_fusing) in [("fused", true), ("unfused", false)] {
        let (one, nine) = (micros_per_frame(1, is_fusing)?, micros_per_frame(9, is_fusing)?);
        let each = (nine - one) / 8.0;
        figures::show(
            format_args!(
                "nodes, {name}: {one:.0} µs a frame with 1 flip, {nine:.0} with 9: {each:.1} for each more"
            ),
            json!({"case": format!("nodes, {name}"), "one_flip_us": one, "each_further_us": each}),
        );
    }
    Ok(())
}

/// Records its kernel anew for each frame, where a plan would declare it once.
struct InvertEachFrame;

impl Process for InvertEachFrame {
    type Ports = FilterPorts<Image>;

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let kernel = Kernel::pixel("fn pixel(gray: u32) -> u32 { return 255u - gray; }");
        let made = context.compute(*context.input(ports.input)?.spec(), kernel.bind("gray", ports.input))?;
        context.send(ports.output, made)
    }
}

/// The cost of a frame whose kernel takes no time, for each way of running it.
fn host() -> Result<()> {
    const ROUNDS: usize = 5;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("small.mha");
    ramps(16, 16).limit(4000).then(FileWriter::create(&path)?).run()?;
    let frames = || FileStreamer::open(&path);
    let planned = || Ok::<_, Error>(frames()?.then(Invert::default()).then(discard()));
    let ways: [(&str, Run); 3] = [
        ("a plain run", &|| planned()?.run()),
        ("a run that can be steered", &|| planned()?.start()?.wait()),
        ("a kernel from `process`", &|| frames()?.then(InvertEachFrame).then(discard()).run()),
    ];
    let mut times = [[0.0; ROUNDS]; 3];
    for round in 0..ROUNDS {
        for ((_, run), times) in ways.iter().zip(&mut times) {
            times[round] = 1e6 / run()?.fps;
        }
    }
    for ((name, _), mut times) in ways.into_iter().zip(times) {
        times.sort_by(f64::total_cmp);
        figures::show(
            format_args!("host: {:.0} µs for each frame of 16x16 in {name}", times[ROUNDS / 2]),
            json!({"case": "host", "way": name, "microseconds_per_frame": times[ROUNDS / 2]}),
        );
    }
    Ok(())
}

fn restarts() -> Result<()> {
    let count = |folder: &str| std::fs::read_dir(folder).map_or(0, Iterator::count);
    for run in 1..=500u64 {
        let running = ramps(320, 240).then(Gaussian::new(1.0)).then(discard()).start()?;
        // The stop comes before, at and after the first frames.
        std::thread::sleep(Duration::from_micros(run % 25 * 400));
        running.handle().stop();
        running.wait()?;
        if [50, 250, 500].contains(&run) {
            let (threads, files, bytes) =
                (count("/proc/self/task"), count("/proc/self/fd"), Gpu::shared()?.memory_use().bytes);
            let resident = figures::memory_mib("VmRSS");
            figures::show(
                format_args!(
                    "restarts: after {run}, {resident:.1} MiB resident, {threads} threads, {files} files, \
                     {bytes} bytes on the GPU"
                ),
                json!({"case": "restarts", "runs": run, "resident_mib": resident, "threads": threads,
                       "files": files, "gpu_bytes": bytes}),
            );
        }
    }
    Ok(())
}

fn growth() -> Result<()> {
    let jobs = [
        ("the job", 200, 480, 3),
        ("ten times the frames", 2000, 480, 3),
        ("ten times the pixels", 200, 4800, 3),
        ("ten times the nodes", 200, 480, 30),
    ];
    for (name, frames, height, nodes) in jobs {
        Gpu::shared()?.free_idle_memory()?;
        let mut graph = Graph::new();
        let mut output = graph.add(ramps(640, height).limit(frames)).output;
        for _ in 0..nodes {
            let blur = graph.add(Gaussian::new(1.0));
            graph.connect(output, blur.input)?;
            output = blur.output;
        }
        let sink = graph.add(discard());
        graph.connect(output, sink.input)?;
        let seconds = frames as f64 / graph.run()?.fps;
        let kibibytes = Gpu::shared()?.memory_use().bytes >> 10;
        figures::show(
            format_args!("growth: {name} takes {seconds:.2} s and {kibibytes} KiB on the GPU"),
            json!({"case": format!("growth, {name}"), "seconds": seconds, "gpu_kib": kibibytes}),
        );
    }
    Ok(())
}

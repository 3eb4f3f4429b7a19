//! Measures the scheduler: pacing, memory over a long stream, live latency, cost per node, restarts and growth.
//!
//! `cargo bench --bench streaming [-- NAME]`. `docs/performance.md` has the figures.

use std::time::Duration;

use cineflow::{
    Colormap, Flip, ForEach, Frame, Gaussian, Generate, Gpu, Graph, Image, Node, Result, SimulatedHeart,
};

type Benchmark = fn() -> Result<()>;

fn main() -> Result<()> {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    // Pacing comes first, so that its first frame includes opening the device.
    let benchmarks: [(&str, Benchmark); 6] = [
        ("pacing", pacing),
        ("memory", memory),
        ("latency", latency),
        ("nodes", nodes),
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
    println!(
        "pacing: {:.3} frames/s over 10 s ({error:+.2}%), first frame after {:.3?}",
        report.fps,
        report.first_frame.unwrap_or_default()
    );
    Ok(())
}

fn resident_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap_or("unknown").trim().into()
}

fn memory() -> Result<()> {
    let watch = ForEach::new(|frame: Frame<Image>| {
        let count = frame.stamp().index() + 1;
        if [100, 1000, 10_000, 50_000, 100_000].contains(&count) {
            let allocations = Gpu::shared()?.memory_use().allocations;
            println!(
                "memory: after {count:6} frames, {} resident, {allocations} GPU allocations",
                resident_memory()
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
        println!(
            "latency: median {median:.2}, p99 {p99:.2}, max {max:.2} sink frame times; {} delivered, {} dropped",
            report.frames, report.dropped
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
        println!(
            "nodes, {name}: {one:.0} µs a frame with 1 flip, {nine:.0} with 9: {:.1} for each more",
            (nine - one) / 8.0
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
            println!(
                "restarts: after {run}, {} resident, {threads} threads, {files} files, {bytes} bytes on the GPU",
                resident_memory()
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
        println!(
            "growth: {name} takes {seconds:.2} s and {} KiB on the GPU",
            Gpu::shared()?.memory_use().bytes >> 10
        );
    }
    Ok(())
}

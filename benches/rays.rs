//! Times `render-volume` beside VTK's ray casters, with the same volume, camera, step, transfer function and light.
//!
//! `scripts/bench rays [CASE]...`. With `CINEFLOW_DATA` set, it also draws a volume that PLUS reconstructed.
//!
//! Both sides are timed up to a picture in host memory. A *turn* draws a volume again from a new side, so each may
//! keep what it has worked out about it. A *new volume* starts in host memory, as each one of a stream does.

mod figures;
#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod peer;

use cineflow::frame::ValueRange;
use cineflow::graph::Numbers;
use cineflow::nodes::{RayCaster, Viewpoint};
use cineflow::*;
use peer::{Figure, Peer, median_seconds};
use serde_json::json;

const PICTURE: usize = 512;
const HEART_SIDE: usize = 256;
const SPINE: &str = "plus/SpinePhantom_NN_MEAN.mha";
const DEGREES_PER_TURN: f64 = 1.0;

struct Case {
    name: &'static str,
    mode: Rendering,
    /// The greatest clear value.
    clear: f64,
    /// The opacity of white.
    opacity: f64,
    is_shaded: bool,
}

const CASES: [Case; 4] = [
    Case { name: "shaded", mode: Rendering::Blend, clear: 64.0, opacity: 0.3, is_shaded: true },
    // No tissue is clear and no ray ends early, so nearly every sample counts.
    Case { name: "haze", mode: Rendering::Blend, clear: 10.0, opacity: 0.02, is_shaded: true },
    Case { name: "unshaded", mode: Rendering::Blend, clear: 64.0, opacity: 0.3, is_shaded: false },
    Case { name: "maximum", mode: Rendering::Maximum, clear: 0.0, opacity: 1.0, is_shaded: false },
];

impl Case {
    fn transfer(&self) -> [[f64; 5]; 2] {
        [[self.clear, 0.6, 0.3, 0.1, 0.0], [255.0, 1.0, 1.0, 0.9, self.opacity]]
    }

    fn look(&self) -> RenderVolume {
        let look = RenderVolume::new(self.mode).transfer(Numbers::new(self.transfer()));
        look.shading(self.is_shaded.into()).width(PICTURE as u32)
    }
}

/// A chamber with a bright wall in speckled tissue, within the pyramid that a matrix probe scans.
fn heart() -> Result<Image> {
    let spec = ImageSpec::new(HEART_SIDE, HEART_SIDE, DType::F32).with_depth(HEART_SIDE);
    let mut state = 1u32;
    let noise = std::iter::repeat_with(|| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 8) as f32 / (1 << 24) as f32 - 0.5
    });
    let speckle = apply(Gaussian::new(1.2), Image::new(spec, noise.take(spec.pixels()).collect())?)?;
    let speckle = speckle.read::<f32>()?;
    let spread = (speckle.iter().map(|&one| f64::from(one * one)).sum::<f64>() / speckle.len() as f64).sqrt();
    let voxel = |(at, speckle): (usize, &f32)| {
        let share = |index: usize| (index % HEART_SIDE) as f32 / HEART_SIDE as f32;
        let [x, y] = [at, at / HEART_SIDE].map(|index| 2.0 * share(index) - 1.0);
        let z = share(at / HEART_SIDE / HEART_SIDE);
        let radius = (x / 0.5).hypot(y / 0.4).hypot((z - 0.6) / 0.3);
        let tissue =
            if radius < 0.8 { 10.0 } else { 40.0 } + 170.0 * (-((radius - 1.0) / 0.15).powi(2)).exp();
        let is_scanned = x.abs().max(y.abs()) < z + 0.05;
        if is_scanned { (tissue * (1.0 + 0.25 * speckle / spread as f32)) as u8 } else { 0 }
    };
    Image::new(spec.with_dtype(DType::U8), speckle.iter().enumerate().map(voxel).collect())
}

/// A copy in host memory. Kernels cannot read what the host has mapped, so each user of a volume gets its own.
fn copy_of(volume: &Image) -> Result<Image> {
    let bytes = volume.array().read_bytes()?;
    Image::filled(*volume.spec(), |copy| {
        copy.copy_from_slice(&bytes);
        Ok(())
    })
}

/// Times a running graph, from a copy of the volume in host memory to its picture there.
fn new_volumes(volume: &Image, look: RenderVolume) -> Result<impl FnMut() -> Result<Option<f64>> + use<>> {
    let ((input, queue), (done, results)) = (std::sync::mpsc::channel(), std::sync::mpsc::channel());
    let sink = ForEach::new(move |_: Frame<Image>| done.send(()).map_err(Error::other));
    let chain = Generate::<Image>::new(move |_| Ok(queue.recv().ok())).then(look).then(sink);
    std::thread::spawn(move || chain.run().inspect_err(|error| eprintln!("{error}")));
    let volume = copy_of(volume)?;
    let once = move || {
        input.send(copy_of(&volume)?).map_err(Error::other)?;
        results.recv().map_err(Error::other)
    };
    once()?;
    Ok(move || median_seconds(&once).map(Some))
}

fn compare(peer: &Peer, name: &str, volume: &Image, case: &Case) -> Result<()> {
    let (caster, look) = (RayCaster::new(volume, ValueRange::of_type(DType::U8))?, case.look());
    let seen_from = |azimuth| Viewpoint::around(volume.spec(), [PICTURE; 2]).turned(azimuth, 20.0);
    let scene = |mapper: &str| {
        let is_maximum = case.mode == Rendering::Maximum;
        let [is_maximum, is_shaded] = [is_maximum, case.is_shaded].map(u8::from);
        format!("scene('{name}', '{mapper}', {PICTURE}, '{:?}', {is_maximum}, {is_shaded})", case.transfer())
    };
    // Each side goes through the same five views.
    let mut azimuths = (0..5).cycle().map(|turn| 30.0 + DEGREES_PER_TURN * f64::from(turn));
    let mut turn = || {
        let view = seen_from(azimuths.next().unwrap_or_default());
        caster.render(&look, &view, None)?.read::<u8>().map(drop)
    };
    turn()?;
    let [ours, on_cpu, with_opengl, ours_anew, on_cpu_anew] = peer::in_turns([
        &mut || median_seconds(&mut turn).map(Some),
        &mut || peer.time("vtk", &format!("{}.turn()", scene("cpu"))),
        &mut || peer.time("vtk", &format!("{}.turn()", scene("opengl"))),
        &mut new_volumes(volume, case.look())?,
        &mut || peer.time("vtk", &format!("{}.renew()", scene("cpu"))),
    ])?;
    peer.share("result", caster.render(&look, &seen_from(30.0), None)?.array())?;
    let apart = peer.number("vtk", &format!("{}.levels_from(result)", scene("cpu")))?;
    let levels = apart.map_or("-".into(), |levels| Figure::of(levels).to_string());
    let title = format!("{name} {}", case.name);
    figures::show(
        format_args!(
            "{title:19}{ours:9}{on_cpu:9}{:7}{with_opengl:9}{ours_anew:12}{on_cpu_anew:9}{:7}{levels:>8}",
            on_cpu.over(ours),
            on_cpu_anew.over(ours_anew)
        ),
        json!({
            "case": title, "turn_ms": ours.value(), "vtk_cpu_turn_ms": on_cpu.value(),
            "vtk_opengl_turn_ms": with_opengl.value(), "new_volume_ms": ours_anew.value(),
            "vtk_cpu_new_volume_ms": on_cpu_anew.value(), "mean_levels_apart": apart,
        }),
    );
    Ok(())
}

fn main() -> Result<()> {
    let (peer, heart) = (Peer::start(None)?, heart()?);
    // Only bytes are packed for fewer loads, so another type takes another path.
    let mut volumes = vec![("heart", copy_of(&heart)?), ("heart-i16", apply(Cast::to(DType::I16), heart)?)];
    let spine = std::env::var_os("CINEFLOW_DATA").map(|data| std::path::Path::new(&data).join(SPINE));
    if let Some(path) = spine.filter(|path| path.is_file()) {
        let frame = FileStreamer::open(path)?.then(Relay::<Image>::default()).stream()?.next();
        volumes.push(("spine", frame.ok_or(Error::Ended)??.into_data()));
    }
    figures::heading(format_args!(
        "{}\nMedian milliseconds for a picture of {PICTURE}x{PICTURE}, with samples half a voxel apart. `levels` is the \
         mean difference from VTK's\npicture where either shows something.\n\
         case                    turn  VTK CPU  × VTK   OpenGL  new volume  VTK CPU  × VTK  levels",
        Gpu::shared()?.adapter()
    ));
    for (name, volume) in &volumes {
        peer.share(name, copy_of(volume)?.array())?;
        for case in CASES.iter().filter(|case| peer::is_wanted(case.name)) {
            compare(&peer, name, &copy_of(volume)?, case)?;
        }
    }
    Ok(())
}

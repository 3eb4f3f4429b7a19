//! Times array operations beside NumPy, and CuPy where it has a GPU, in one run on the same inputs.
//!
//! `scripts/bench arrays [CASE]...`

mod figures;
mod peer;

use cineflow::array as np;
use cineflow::{Array, DType, Gpu, Result};
use peer::{Peer, median_seconds};
use serde_json::json;

type Case = (&'static str, &'static str, fn(&[Array]) -> Result<Array>);

const CASES: &[Case] = &[
    ("expression", "xp.sqrt(a*a + b*b) * xp.exp(-c) + 1", |inputs| {
        let [a, b, c] = [&inputs[0], &inputs[1], &inputs[2]];
        np::asarray(np::sqrt(a * a + b * b) * np::exp(-c) + 1)
    }),
    ("sum", "a.sum()", |inputs| np::sum(&inputs[0], ..)),
    ("sum-columns", "m.sum(0)", |inputs| np::sum(&inputs[3], 0)),
    ("cumsum", "a.cumsum()", |inputs| np::cumsum(&inputs[0], 0)),
    ("sin", "xp.sin(a)", |inputs| np::asarray(np::sin(&inputs[0]))),
    ("transpose", "m.T.copy()", |inputs| inputs[3].transpose().copy()),
    ("sort", "xp.sort(a)", |inputs| np::sort(&inputs[0], 0)),
    ("argsort", "xp.argsort(a, kind='stable')", |inputs| np::argsort(&inputs[0], 0)),
    ("matmul", "m @ m", |inputs| np::matmul(&inputs[3], &inputs[3])),
    ("tiny", "a[:8] + 1", |inputs| np::asarray(inputs[0].slice(np::index![..8])? + 1)),
];

fn main() -> Result<()> {
    let (gpu, peer, mut random) = (Gpu::shared()?, Peer::start(None)?, np::Generator::new(1));
    let mut inputs = Vec::new();
    for (name, shape) in [("a", &[1 << 22][..]), ("b", &[1 << 22]), ("c", &[1 << 22]), ("m", &[1024, 1024])] {
        inputs.push(random.uniform(0.0, 1.0, shape, DType::F32)?.evaluate()?.clone());
        peer.share(name, &inputs[inputs.len() - 1])?;
    }
    figures::heading(format_args!(
        "{}\nMedian milliseconds, with inputs and results on the device.\n\
         case          dispatches  first call    cineflow       NumPy     × NumPy        CuPy       error",
        gpu.adapter()
    ));
    for (name, code, case) in CASES.iter().filter(|(name, ..)| peer::is_wanted(name)) {
        let run = || case(&inputs)?.evaluate().and_then(|_| gpu.wait());
        let (before, started) = (gpu.activity().dispatches, std::time::Instant::now());
        run()?;
        let (first, dispatches) = (started.elapsed().as_secs_f64() * 1e3, gpu.activity().dispatches - before);
        let [ours, numpy, cupy] = peer::in_turns([
            &mut || median_seconds(run).map(Some),
            &mut || peer.time("numpy", code),
            &mut || peer.time("cupy", code),
        ])?;
        let error = peer.error(&case(&inputs)?, code)?;
        figures::show(
            format_args!(
                "{name:14}{dispatches:10}{first:12.1}{ours:12}{numpy:12}{:12}{cupy:12}{error:12.1e}",
                numpy.over(ours)
            ),
            json!({"case": name, "dispatches": dispatches, "first_call_ms": first, "ms": ours.value(),
                   "numpy_ms": numpy.value(), "cupy_ms": cupy.value(), "error": error}),
        );
    }
    Ok(())
}

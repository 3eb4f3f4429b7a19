//! A network in a stream: its dispatches, its memory, and the public model on real frames.

use super::*;
use crate::numpy::NumPy;

/// Streams so many frames through a model on our engine, on `gpu`.
fn report(gpu: &Gpu, model: &Path, frames: u64) -> Report {
    let source = Generate::new(|index| Ok(Some(noise_image(128, 128, index)))).length(frames);
    let segment = Segment::new(model).engine(Engine::Gpu);
    let mut graph = Graph::new();
    graph.add(source.then(segment).then(sink(|_: Frame<Labels>| {})));
    graph.set_gpu(gpu.clone());
    graph.run().unwrap()
}

#[test]
fn a_layer_is_one_dispatch_and_layers_share_their_buffers() {
    let (folder, gpu) = (written("faulty.py", "all", &[]), modest_gpu());
    let model = folder.path().join("models/twelve.onnx");
    let (few, many) = (report(&gpu, &model, 2), report(&gpu, &model, 6));
    assert_eq!(many.submissions - few.submissions, 4);
    // Beside the twelve layers, one dispatch scales the frame and two label it.
    assert_eq!((many.dispatches - few.dispatches) / 4, 12 + 3);
    // The widest layer has 24 channels, and all together have 222.
    assert!(gpu.memory_use().peak_bytes < 3 * 24 * 128 * 128 * 4, "{:?}", gpu.memory_use());
}

#[test]
fn a_steady_stream_allocates_nothing() {
    let folder = written("faulty.py", "all", &[]);
    for engine in [Engine::Gpu, Engine::Cpu] {
        let (gpu, (keep, allocations)) = (modest_gpu(), std::sync::mpsc::channel());
        let (watched, segment) =
            (gpu.clone(), Segment::new(folder.path().join("models/kernels.onnx")).engine(engine));
        let count = sink(move |_: Frame<Labels>| keep.send(watched.memory_use().allocations).unwrap());
        let mut graph = Graph::new();
        graph.add(SimulatedHeart::new().limit(40).then(segment).then(count));
        graph.set_gpu(gpu).set_frames_in_flight(1);
        graph.run().unwrap();
        let allocations = Vec::from_iter(allocations);
        assert!(allocations[39] <= allocations[8] + 2, "{allocations:?}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn both_engines_label_real_frames_as_onnx_runtime_does() {
    let (model, sweep) =
        (data().join("models/SagittalSpine_05.onnx"), data().join("metaimage/SpinePhantomFreehand.igs.mha"));
    let mut numpy = NumPy::start();
    numpy.run(&format!("use({:?})", here().join("building.py")));
    let step = |engine: &str| format!("segment:model={},engine={engine}", model.display());
    let run = |step: &str, file: &str| {
        cineflow(
            Path::new("."),
            &[
                "run",
                sweep.to_str().unwrap(),
                "--frames",
                "12",
                step,
                "-o",
                numpy.path(file).to_str().unwrap(),
            ],
            0,
            &[],
        );
        np::load(numpy.path(file)).unwrap()
    };
    let (_, labels) = (
        run("resize:width=128,height=128", "fed.npy"),
        [run(&step("gpu"), "gpu.npy"), run(&step("cpu"), "cpu.npy")],
    );
    let &[_, height, width] = labels[0].shape() else { panic!("{:?}", labels[0]) };
    let [bone] = numpy.given([&format!(
        "concatenate([run({model:?}, one[None, None] / float32(255))[0][:, 1] for one in np.load('fed.npy')])\
         [:, (arange({height}) * 2 + 1) * 64 // {height}][:, :, (arange({width}) * 2 + 1) * 64 // {width}]"
    )]);
    let bone = reals(&bone);
    assert!(bone.iter().filter(|score| **score > 0.5).count() > 1000);
    for labels in &labels {
        let is_wrong =
            |(label, score): &(f64, &f64)| *label != f64::from(**score > 0.5) && (**score - 0.5).abs() > 1e-5;
        assert_eq!(
            (labels.size(), reals(labels).into_iter().zip(&bone).filter(is_wrong).count()),
            (bone.len(), 0)
        );
    }
}

//! The driver is told what each buffer, pipeline and dispatch is for.

use cineflow::array::{self as np, RawModule};

use super::*;

/// The labels of the buffers that the device holds, as its allocator reports them.
fn buffer_labels(gpu: &Gpu) -> Vec<String> {
    let report = interop::device(gpu).generate_allocator_report().unwrap();
    report.allocations.into_iter().map(|allocation| allocation.name).collect()
}

#[test]
fn every_buffer_names_its_node_or_operation() {
    let (gpu, mut graph) = (modest_gpu(), Graph::new());
    graph.set_gpu(gpu.clone());
    let frames = Generate::new(|index| Ok(Some(noise_image(64, 48, index)))).length(3);
    graph.add(frames.then(Expr::new("v / 2")).then(collector::<Image>().0));
    graph.run().unwrap();
    gpu.scope(|| np::sum(vec![1f32; 10_000], ..)?.item::<f32>()).unwrap();

    let labels = buffer_labels(&gpu);
    for wanted in
        ["device buffer, first used by expr", "upload buffer, first used by array sum", "cineflow receipt"]
    {
        assert!(labels.iter().any(|label| label == wanted), "no `{wanted}` in {labels:?}");
    }
    let is_named =
        |label: &String| ["first used by", "cineflow", "wgpu"].iter().any(|word| label.contains(word));
    assert!(labels.iter().all(is_named), "{labels:?}");
}

#[test]
fn a_validation_error_names_the_kernel() {
    // WebGPU's default limits allow a workgroup only 64 invocations along z.
    let module = RawModule::new("@compute @workgroup_size(1, 1, 128) fn too_deep() {}").unwrap();
    let outcome = modest_gpu().scope(|| module.kernel("too_deep").dispatch([1, 1, 1]));
    assert_mentions(outcome, &["create_compute_pipeline", "'too_deep'"]);
}

//! Seeded random layers and graphs, against ONNX Runtime. `CINEFLOW_ROUNDS` asks for so many times as many.

use super::*;

fn assert_agree(job: &str, count: usize) {
    let rounds = std::env::var("CINEFLOW_ROUNDS").unwrap_or("1".into());
    let folder = written("random_models.py", job, &[&rounds]);
    assert!(assert_all_agree(folder.path(), folder.path(), OF_FULL_SCALE).len() >= count);
}

#[test]
fn convolutions_of_any_geometry_agree_with_onnx_runtime() {
    assert_agree("convolutions", 32);
}

#[test]
fn pooling_and_resizing_agree_with_onnx_runtime() {
    assert_agree("windows", 36);
}

#[test]
fn tangled_graphs_agree_with_onnx_runtime() {
    assert_agree("graphs", 11);
}

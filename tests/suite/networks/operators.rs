//! ONNX's own cases, for every operator that our engine claims.

use cineflow::network::supported_operators;

use super::*;

/// It is that of ONNX's own test runner. Two roundings to `f16` may differ by a step.
const OF_ONNX: Tolerance =
    |value, _, dtype| 1e-7 + value.abs() * if dtype == DType::F16 { 2e-3 } else { 1e-3 };

#[test]
fn each_operator_passes_the_cases_of_onnx() {
    let operators = supported_operators();
    let folder = written("answers.py", "cases", &operators);
    let passed = assert_all_agree(folder.path(), folder.path(), OF_ONNX);
    for operator in &operators {
        assert!(
            passed.iter().any(|(name, _)| name.starts_with(&format!("{operator}."))),
            "{operator} has no case"
        );
    }
    // The others have types that no array has, or are for training.
    let refused = files_in(folder.path(), "refused");
    for path in &refused {
        let model = Model::open(path).unwrap();
        let ones = |input: &network::TensorInfo| {
            let shape =
                Vec::from_iter(input.shape().unwrap_or_default().iter().map(|length| length.unwrap_or(1)));
            np::ones(&shape, input.dtype().unwrap_or(DType::F32)).unwrap()
        };
        let outcome = Session::new(&model, Engine::Gpu).run(&Vec::from_iter(model.inputs().iter().map(ones)));
        assert_mentions(outcome, &[path.file_name().unwrap().to_str().unwrap()]);
    }
    let again = passed.iter().filter(|(name, _)| name.ends_with(".with_weights")).count();
    println!(
        "{} operators: {} cases pass, {again} of them also with constant weights, and {} are refused",
        operators.len(),
        passed.iter().filter(|(name, _)| name.contains(".test_")).count() - again,
        refused.len()
    );
}

#[test]
fn the_manual_lists_the_operators() {
    let manual = include_str!("../../../docs/networks.md").replace('\n', " ");
    assert!(manual.contains(&format!("  {}.  ", supported_operators().join(", "))));
}

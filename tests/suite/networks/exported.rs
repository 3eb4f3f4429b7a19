//! Models as PyTorch exports them. `scripts/check-networks` names those of full size in `CINEFLOW_MODELS`.

use super::*;

#[test]
fn exported_models_agree_with_onnx_runtime() {
    let models = std::env::var_os("CINEFLOW_MODELS").map_or(here().join("exported"), PathBuf::from);
    let answers = written("answers.py", "models", &[models.to_str().unwrap()]);
    let agreeing = assert_all_agree(&models, answers.path(), OF_FULL_SCALE);
    agreeing.iter().for_each(|(name, worst)| println!("{worst:.1e} of full scale  {name}"));
    assert!(!agreeing.is_empty());
}

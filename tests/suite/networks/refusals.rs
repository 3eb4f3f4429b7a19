//! Models that are damaged, too large or not ours to run, and weights in other files.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use super::*;

fn ones() -> [Array; 1] {
    [Array::from_vec(vec![1f32; 16], &[1, 1, 4, 4]).unwrap()]
}

#[test]
fn external_data_is_read_only_from_the_models_folder() {
    let folder = written("faulty.py", "all", &[]);
    let open = |name: &str| Model::open(folder.path().join(format!("models/{name}.onnx")));
    for name in ["below", "spare", "cached"] {
        for engine in [Engine::Gpu, Engine::Cpu] {
            let results = Session::new(&open(name).unwrap(), engine).run(&ones()).unwrap();
            assert_eq!(reals(&results[0]), [3.0; 16]);
        }
    }
    for name in ["above", "absolute", "linked", "hidden"] {
        assert_mentions(open(name), &[&format!("{name}.onnx"), "outside the model's folder"]);
    }
    assert_mentions(open("missing"), &["missing.onnx", "`gone.bin`", "beside the model"]);
    assert_mentions(open("short"), &["short.onnx", "past the end of `below/weights.bin`"]);
    let bytes = std::fs::read(folder.path().join("models/below.onnx")).unwrap();
    assert_mentions(Model::from_bytes("embedded", bytes), &["embedded", "by its path"]);
}

#[test]
fn no_output_replaces_a_models_external_data() {
    let folder = written("faulty.py", "all", &[]);
    let weights = "models/below/weights.bin";
    let arguments =
        ["run", "simulated:heart", "segment:models/below.onnx", "-o", "null", "--report", weights];
    cineflow(folder.path(), &arguments, 2, &["weights.bin"]);
    assert_eq!(std::fs::read(folder.path().join(weights)).unwrap().len(), 17 * 4);
}

#[test]
fn a_faulty_model_is_refused_before_the_first_frame() {
    let folder = written("faulty.py", "all", &[]);
    let at = |name: &str| folder.path().join("models").join(name);
    let whole = std::fs::read(at("kernels.onnx")).unwrap();
    std::fs::write(at("cut.onnx"), &whole[..whole.len() / 2]).unwrap();
    std::fs::write(at("empty.onnx"), b"").unwrap();
    std::fs::write(at("torch.onnx"), b"PK\x03\x04 and so on").unwrap();
    std::fs::File::create(at("large.onnx")).unwrap().set_len(3 << 30).unwrap();
    for (settings, words) in [
        ("cut.onnx", "damaged"),
        ("empty.onnx", "damaged"),
        ("torch.onnx", "torch.onnx.export"),
        ("large.onnx", "over 2 GiB"),
        ("boasting.onnx", "where its shape needs"),
        ("gone.onnx", "cannot read"),
        ("vast.onnx,engine=gpu", "at the ConstantOfShape `v0`"),
        ("vast.onnx", "Nor can"),
        ("unknown.onnx,engine=gpu", "`Hardmax`, which our engine lacks"),
        ("later.onnx,engine=gpu", "`sharpness` is not supported"),
        ("even.onnx,size=31,engine=gpu", "`size`"),
        ("even.onnx,size=31,engine=cpu", "`size`"),
        ("kernels.onnx,output=kinds", "use `classify`"),
        ("kernels.onnx,frames=2", "leave out `frames`"),
    ] {
        let (step, file) = (format!("segment:model=models/{settings}"), settings.split(',').next().unwrap());
        cineflow(
            folder.path(),
            &["run", "simulated:heart", &step, "-o", "labels.npy"],
            1,
            &["`segment`", file, words],
        );
        assert!(!folder.path().join("labels.npy").exists());
    }
}

#[test]
fn the_default_falls_back_or_says_what_to_install() {
    let folder = written("faulty.py", "all", &[]);
    let run = |model: &str, has_runtime: bool, status: i32, words: &[&str]| {
        let step = format!("segment:model=models/{model}.onnx");
        let mut command =
            command(folder.path(), &["run", "simulated:heart", "--frames", "2", &step, "-o", "null"]);
        if !has_runtime {
            command.env_remove("ORT_DYLIB_PATH").env("PATH", "");
        }
        assert_exit(command.output().unwrap(), status, words);
    };
    let is_software = Gpu::current().unwrap().adapter().is_software();
    run("kernels", true, 0, &[if is_software { "runs on ONNX Runtime" } else { "runs on our own engine" }]);
    run("kernels", false, 0, &["runs on our own engine"]);
    run("unknown", true, 0, &["runs on ONNX Runtime", if is_software { "" } else { "`Hardmax`" }]);
    run("unknown", false, 1, &["unknown.onnx", "`Hardmax`", "pip install onnxruntime"]);
}

#[test]
fn a_mangled_model_runs_or_is_refused_by_name() {
    // Only small numbers are planted, as a large shape may rightly take long.
    let byte = prop::sample::select(&b"\0\x01\x02\x03\x07\x08\x12a"[..]);
    for path in files_in(&here().join("exported"), "onnx").into_iter().step_by(4) {
        let whole = std::fs::read(&path).unwrap();
        // The nodes come before the weights, whose values decide nothing.
        let changes = prop::collection::vec((any::<Index>(), byte.clone()), 1..3);
        let outcome = TestRunner::new(seeded(40)).run(&changes, |changes| {
            let mut bytes = whole.clone();
            changes.iter().for_each(|(at, byte)| bytes[at.index(whole.len() / 3)] = *byte);
            let run = Model::from_bytes("mangled", bytes).and_then(|model| {
                let zeros = |input: &network::TensorInfo| {
                    let shape = input.shape().unwrap_or_default().iter().map(|length| length.unwrap_or(32));
                    np::zeros(&Vec::from_iter(shape), input.dtype())
                };
                let inputs = model.inputs().iter().map(zeros).collect::<Result<Vec<_>>>()?;
                Session::new(&model, Engine::Gpu).run(&inputs)
            });
            prop_assert!(matches!(run, Ok(_) | Err(Error::File { .. })), "{:?}", run.err());
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{}: {failure}", path.display()));
    }
}

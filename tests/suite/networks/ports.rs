//! The node `network`: its ports, what it passes as it is, and what `cineflow info` says of a model.

use std::path::Path;
use std::process::Command;

use cineflow::network::Engine;
use cineflow::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::numpy::interpreter;
use crate::support::*;

const ENGINES: [Engine; 2] = [Engine::Gpu, Engine::Cpu];

/// A folder with the models of `ports.py`.
fn models() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/networks/ports.py");
    assert!(Command::new(interpreter()).arg(script).current_dir(&folder).status().unwrap().success());
    folder
}

fn run(folder: &TempDir, line: &str, status: i32, words: &[&str]) -> String {
    cineflow(folder.path(), &Vec::from_iter(line.split(' ')), status, words)
}

fn floats(image: &Image) -> Vec<f64> {
    pixels::<f32>(image).into_iter().map(f64::from).collect()
}

fn shares(image: &Image) -> Vec<f64> {
    pixels::<u8>(image).into_iter().map(|value| f64::from(value) / 255.0).collect()
}

#[test]
fn each_output_is_a_port_and_a_picture_keeps_the_frames_place() {
    let folder = models();
    let place = Geometry::default().with_spacing([0.5, 0.25, 1.0]).with_origin([10.0, 20.0, 0.0]);
    let frame = noise_image(12, 8, 3).with_geometry(place);
    let given = shares(&frame);
    for engine in ENGINES {
        let (mut graph, frame) = (Graph::new(), frame.clone());
        let source = graph.add(Generate::new(move |_| Ok(Some(frame.clone()))).length(2));
        let heads = graph.add(Network::new(folder.path().join("heads.onnx")).engine(engine));
        graph.connect(source.output, graph.input::<Image>(heads, "input-1").unwrap()).unwrap();
        assert_mentions(graph.output::<Image>(heads, "output-417"), &["sends Tensor, not Image"]);
        let [pooled, flat, bright] = ["head-out-0", "output-417", "mean"].map(|name| {
            let (keep, kept) = collector::<frame::AnyImage>();
            let keep = graph.add(keep);
            graph.connect(graph.output::<frame::AnyImage>(heads, name).unwrap(), keep.input).unwrap();
            kept
        });
        graph.run().unwrap();
        let [pooled, flat, bright] = [pooled, flat, bright].map(|kept| values(&kept).remove(1));

        let mean =
            |at: usize| [0, 1, 12, 13].iter().map(|step| given[at / 6 * 24 + at % 6 * 2 + step] / 4.0).sum();
        let expected = Vec::from_iter((0..24).map(mean).flat_map(|mean: f64| [mean, -mean]));
        assert_within(&floats(&pooled), &expected, 1e-6);
        assert_eq!((pooled.spec().shape(), pooled.spec().spacing()), (vec![4, 6, 2], Some(vec![1.0, 0.5])));
        assert_eq!(pooled.spec().geometry().origin(), [10.25, 20.125, 0.0]);
        assert_within(&floats(&flat), &given, 1e-6);
        assert_eq!((flat.spec().shape(), flat.spec().spacing()), (vec![1, 96], None));
        assert_eq!(pixels::<u8>(&bright), Vec::from_iter(given.iter().map(|share| u8::from(*share > 0.5))));
        assert_eq!(bright.spec().geometry(), &place);
    }
}

#[test]
fn a_chain_states_the_kind_and_the_ports_stay_as_they_were_made() {
    let folder = models();
    let (heads, frame) = (|| Network::new(folder.path().join("heads.onnx")), || noise_image(12, 8, 1));
    assert_eq!(
        apply(heads().output("417".into()).giving::<Tensor>(), frame()).unwrap().spec().shape(),
        [1, 96]
    );
    assert_mentions(apply(heads().giving::<Tensor>(), frame()), &["sends Image, not Tensor"]);
    assert_mentions(apply(heads().output("avg".into()).giving::<Image>(), frame()), &["`avg`", "417"]);
    assert_mentions(apply(Network::new("none.onnx").giving::<Image>(), frame()), &["none.onnx"]);
    assert_mentions(apply(Network::default(), frame()), &["model=FILE"]);
    assert_mentions(apply(Network::new(folder.path().join("sourceless.onnx")), frame()), &["no input"]);

    let mut graph = Graph::new();
    let chain = graph.add(numbered_images(1).then(heads()));
    graph.set(chain, "output", "mean").unwrap();
    assert_mentions(
        graph.stream(chain.output).and_then(|mut frames| frames.next().unwrap()),
        &["change its ports"],
    );
}

#[test]
fn steps_and_files_feed_several_inputs_by_name() {
    let folder = models();
    let frame = noise_image(12, 8, 5);
    write_mhd(&folder.path().join("in.mhd"), 12, 8, &pixels(&frame), "");
    let result = |line: &str| {
        run(&folder, &format!("run {line} -o out.npy"), 0, &[]);
        let (shape, values) = read_npy::<f32>(&folder.path().join("out.npy"));
        (shape, Vec::from_iter(values.into_iter().map(f64::from)))
    };
    let of_shares = |formula: fn(f64) -> f64| Vec::from_iter(shares(&frame).into_iter().map(formula));
    for engine in ["gpu", "cpu"] {
        let (shape, values) = result(&format!(
            "in.mhd invert network:pair.onnx,engine={engine},image=input,input-model=invert"
        ));
        assert_eq!(shape, [1, 8, 12]);
        assert_within(&values, &of_shares(|share| share - (1.0 - share)), 1e-6);
        // The scale is the picture's, and the labels stay 0 and 1.
        let masked = format!(
            "in.mhd threshold:128 network:pair.onnx,engine={engine},scale=2,image=input,input-model=threshold"
        );
        assert_within(&result(&masked).1, &of_shares(|share| share * 510.0 - f64::from(share > 0.5)), 1e-3);

        let text = format!(
            r#"version = 1
            output = "second"
            nodes.source = {{ type = "source", path = "in.mhd" }}
            nodes.second = {{ type = "network", model = "weighted.onnx", engine = "{engine}", values = "first.output-417", image = "source" }}
            nodes.first = {{ type = "network", model = "heads.onnx", engine = "{engine}", input-1 = "source" }}"#
        );
        std::fs::write(folder.path().join("two.toml"), text).unwrap();
        let file = PipelineFile::open(folder.path().join("two.toml")).unwrap();
        file.build(&Registry::default(), &Default::default())
            .unwrap()
            .save(folder.path().join("saved.toml"))
            .unwrap();
        let (shape, values) = result("saved.toml");
        assert_eq!(shape, [1, 1, 96]);
        assert_within(&values, &of_shares(|share| share * share), 1e-6);
    }
    assert_eq!(result("in.mhd network:model=heads.onnx,output=/head/Out:0").0, [1, 4, 6, 2]);
    assert_eq!(result("in.mhd network:output=output-417,model=heads.onnx").0, [1, 1, 96]);
    run(&folder, "check in.mhd network:heads.onnx,output=417 statistics", 2, &["Tensor", "`cast`"]);
    run(&folder, "check in.mhd otsu network:pair.onnx", 2, &["several inputs", "`input=`", "`input-model=`"]);
    run(&folder, "check in.mhd network:pair.onnx,imag=input", 2, &["`imag`", "`image`"]);
}

#[test]
fn an_array_of_the_models_shape_goes_in_as_it_is() {
    let folder = models();
    let cases: [(&str, &[isize], &str, &[u64]); 7] = [
        ("10", &[10], "", &[1, 10]),
        ("N,10", &[5, 10], "", &[1, 5, 10]),
        ("3,4,5", &[3, 4, 5], " --volume", &[1, 3, 4, 5]),
        ("3,4,5", &[2, 3, 4, 5], "", &[2, 3, 4, 5]),
        ("2,3,4", &[2, 3, 4], "", &[1, 2, 3, 4]),
        ("1,3,4,4", &[1, 3, 4, 4], "", &[1, 4, 4, 3]),
        ("1,2,3,6,5", &[1, 2, 3, 6, 5], "", &[1, 3, 6, 5, 2]),
    ];
    for ((model, shape, flag, written), engine) in
        cases.into_iter().flat_map(|case| [(case, "gpu"), (case, "cpu")])
    {
        let count = shape.iter().product::<isize>() as usize;
        let given = Array::from_iter((0..count).map(|index| index as f32)).reshape(shape).unwrap();
        array::save(folder.path().join("x.npy"), &given).unwrap();
        run(
            &folder,
            &format!("run x.npy{flag} network:engine={engine},model=negate-{model}.onnx -o y.npy"),
            0,
            &["unchanged"],
        );
        // A picture has its channels last.
        let channels = if model.starts_with("1,") { shape[1] as usize } else { 1 };
        let expected = (0..count).map(|at| -((at % channels * (count / channels) + at / channels) as f32));
        assert_eq!(
            read_npy::<f32>(&folder.path().join("y.npy")),
            (written.to_vec(), expected.collect()),
            "{model}"
        );
    }
    run(&folder, "check x.npy network:negate-10.onnx", 1, &["negate-10.onnx", "[2, 3, 6, 5]"]);
}

#[test]
fn an_output_may_have_another_length_in_each_frame() {
    let folder = models();
    let frames = Array::from(vec![
        0u8, 9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9, 0, 0, 0, 0, 0, 0, 9, 0, 0,
    ]);
    array::save(folder.path().join("x.npy"), frames.reshape(&[3, 2, 5]).unwrap()).unwrap();
    let table = run(&folder, "run x.npy network:found.onnx,engine=cpu -o -", 0, &[]);
    assert_eq!(
        table,
        "frame,time_s,row,value_0,value_1,value_2,value_3\n0,,0,0,0,0,1\n2,,0,0,0,0,0\n2,,1,0,0,1,2\n"
    );
    run(&folder, "run x.npy network:found.onnx -o y_#.npy", 0, &[]);
    let shapes = [0, 1, 2].map(|frame| read_npy::<i64>(&folder.path().join(format!("y_{frame}.npy"))).0);
    assert_eq!(shapes, [[1, 4], [0, 4], [2, 4]]);
    run(&folder, "run x.npy network:found.onnx --render --size 200x100 -o seen_#.png", 0, &[]);
}

#[test]
fn a_ports_kind_follows_the_declared_shape() {
    let folder = models();
    for (kind, count) in [("Image", 8), ("Tensor", 10)] {
        for name in (0..count).map(|number| format!("{kind}-{number}.onnx")) {
            let mut graph = Graph::new();
            let node = graph.add(Network::new(folder.path().join(&name)));
            let kinds = [graph.output::<Image>(node, "y").is_ok(), graph.output::<Tensor>(node, "y").is_ok()];
            assert_eq!(kinds, [kind == "Image", kind == "Tensor"], "{name}");
        }
    }
}

#[test]
fn info_describes_a_model_without_its_control_characters() {
    let folder = models();
    let described = |name: &str| {
        serde_json::from_str::<Value>(&run(&folder, &format!("info {name} --json"), 0, &[])).unwrap()
    };
    let found = described("found.onnx");
    assert_eq!(
        found["inputs"],
        json!([{"name": "image", "dtype": "float32", "shape": [1, 1, null, null], "port": "image"}])
    );
    assert_eq!((&found["outputs"][0]["kind"], &found["opset"]), (&json!("Tensor"), &json!(17)));
    assert_eq!((&found["unsupported_operators"], &found["engine"]), (&json!(["NonZero"]), &json!("cpu")));
    assert_eq!(described("external.onnx")["weight_bytes"], 8 * 12 * 4);

    let without_runtime =
        command(folder.path(), &["info", "heads.onnx"]).env("ORT_DYLIB_PATH", "none.so").output();
    let text = assert_exit(without_runtime.unwrap(), 0, &[]);
    for line in
        ["`417` (1x96 f32), port output-417 (Tensor)", "unsupported none", "does not load", "engine      gpu"]
    {
        assert!(text.contains(line), "{text}");
    }
    for line in ["info hostile.onnx", "info hostile.onnx --json"] {
        let text = run(&folder, line, 0, &[]);
        assert!(text.contains("Odd") && !text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    }
    run(&folder, "run heads.onnx -o x.npy", 1, &["heads.onnx", "network:model=FILE"]);
}

#[test]
fn a_batch_notices_new_external_data() {
    let folder = models();
    write_mhd(&folder.path().join("in.mhd"), 12, 8, &[0; 96], "");
    let batch =
        |words: &str| run(&folder, "batch network:external.onnx in.mhd -o out --format npy", 0, &[words]);
    batch("1 done");
    batch("1 skipped");
    std::fs::write(folder.path().join("external.data"), 2f32.to_le_bytes().repeat(96)).unwrap();
    batch("1 done");
    assert_eq!(read_npy::<f32>(&folder.path().join("out/in.npy")).1, [2.0; 96]);
}

#[test]
fn a_running_model_keeps_its_external_data_until_it_is_read_again() {
    for engine in ENGINES {
        let folder = models();
        let (model, weights) = (folder.path().join("external.onnx"), folder.path().join("external.data"));
        let zeros = Generate::new(|_| Image::from_vec(12, 8, vec![0f32; 96]).map(Some)).length(9);
        let mut graph = Graph::new();
        let (source, network) =
            (graph.add(zeros), graph.add(Network::new(&model).engine(engine).giving::<Image>()));
        graph.connect(source.output, network.input).unwrap();
        graph.set_paused(true);
        let mut stream = graph.stream(network.output).unwrap();
        let handle = stream.handle().clone();
        let mut next = || pixels::<f32>(&stream.next().unwrap().unwrap());
        handle.step();
        assert_eq!(next(), [1.0; 96]);

        // An exporter empties the file before it writes the new weights.
        std::fs::write(&weights, b"").unwrap();
        handle.step();
        assert_eq!(next(), [1.0; 96]);
        std::fs::write(&weights, 2f32.to_le_bytes().repeat(96)).unwrap();
        handle.set(network, "model", model.to_str().unwrap()).unwrap();
        assert_eq!(next(), [2.0; 96]);
    }
}

//! Pipeline files, in TOML and in FAST's form. Each is compared with the steps that say the same.

use std::path::Path;

use cineflow::pipeline::SourceOptions;
use cineflow::*;
use tempfile::TempDir;

use crate::support::*;

const SOURCE: &str = "version = 1\n[nodes.frames]\ntype = \"source\"\npath = \"f_#.mhd\"\n";
const STREAMER: &str = "ProcessObject frames ImageFileStreamer\nAttribute fileformat $CURRENT_PATH$f_#.mhd\n";

/// With `work/f_0.mhd` to `work/f_3.mhd`.
fn recording() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("work")).unwrap();
    (0..4).for_each(|index| {
        write_mhd(&folder.path().join(format!("work/f_{index}.mhd")), 24, 17, &noise(24 * 17, index), "")
    });
    folder
}

/// The bytes that `run` writes.
#[track_caller]
fn written(folder: &Path, arguments: &[&str]) -> Vec<u8> {
    cineflow(folder, &[&["run"], arguments, &["-o", "out.npy"]].concat(), 0, &[]);
    std::fs::read(folder.join("out.npy")).unwrap()
}

#[track_caller]
fn assert_same(folder: &Path, file: &[&str], steps: &str) {
    let steps: Vec<&str> = ["work/f_#.mhd"].into_iter().chain(steps.split_whitespace()).collect();
    assert!(written(folder, file) == written(folder, &steps), "{file:?} differs from {steps:?}");
}

fn put(folder: &TempDir, name: &str, text: &str) {
    std::fs::write(folder.path().join(name), text).unwrap();
}

fn built(folder: &TempDir, name: &str, text: &str) -> Result<Pipeline> {
    PipelineFile::from_text(folder.path().join("work").join(name), text)
        .build(&Registry::default(), &SourceOptions::default())
}

#[test]
fn a_toml_file_has_named_nodes_in_any_order_with_variables_and_paths_beside_it() {
    let folder = recording();
    put(&folder, "work/half.wgsl", "fn pixel(image: f32) -> f32 { return image * params.gain; }");
    let nodes = r#"
        [variables]
        blur = 1
        [nodes.gap]
        type = "arithmetic"
        operation = "difference"
        input = "smooth"
        other = "frames"
        [nodes.smooth]
        type = "gaussian"
        input = "frames"
        sigma = "${blur}"
        [nodes.half]
        type = "wgsl"
        input = "gap"
        file = "half.wgsl"
        gain = 0.5"#;
    put(&folder, "work/p.toml", &format!("\u{feff}{SOURCE}{nodes}").replace('\n', "\r\n"));
    assert_same(folder.path(), &["work/p.toml"], "gaussian:1 arithmetic:difference expr:v*0.5");
    assert_same(
        folder.path(),
        &["work/p.toml", "invert", "--set", "blur=2"],
        "gaussian:2 arithmetic:difference expr:v*0.5 invert",
    );
    cineflow(folder.path(), &["check", "work/p.toml", "--set", "blurr=2"], 2, &["did you mean `blur`"]);
    assert!(cineflow(folder.path(), &["graph", "work/p.toml"], 0, &[]).contains("smooth"));
}

#[test]
fn a_node_without_inputs_follows_the_one_above_it_and_the_last_is_the_output() {
    let folder = recording();
    let nodes = "
        [nodes.gaussian-2]
        type = 'gaussian'
        input = '${first}'
        [nodes.gaussian]
        type = 'gamma'
        gamma = 2
        [nodes.turned]
        type = 'flip'
        input = 'frames'
        [[views]]
        layers = ['frames']";
    put(&folder, "work/p.toml", &format!("{SOURCE}{nodes}"));
    assert_same(folder.path(), &["work/p.toml", "--set", "first=turned"], "flip");
    put(&folder, "work/p.toml", &format!("output = 'gaussian'\n{SOURCE}{nodes}"));
    assert_same(folder.path(), &["work/p.toml", "--set", "first=turned"], "flip gaussian gamma:2");
    assert_same(
        folder.path(),
        &["work/p.toml", "gaussian:3", "invert", "blend:other=gaussian-3", "--set", "first=turned"],
        "flip gaussian gamma:2 gaussian:3 invert blend:other=gaussian-2",
    );
}

#[test]
fn an_input_that_is_left_out_beside_a_named_one_is_fed_from_above() {
    let folder = recording();
    let nodes = "
        [nodes.dark]
        type = 'invert'
        input = 'turned'
        [nodes.gap]
        type = 'arithmetic'
        operation = 'difference'
        other = 'frames'
        [nodes.turned]
        type = 'flip'
        input = 'frames'";
    put(&folder, "work/p.toml", &format!("output = 'gap'\n{SOURCE}{nodes}"));
    assert_same(folder.path(), &["work/p.toml"], "flip invert arithmetic:difference,other=input");
}

#[test]
fn a_file_past_a_limit_is_refused_with_its_line() {
    let folder = recording();
    let many = |name: &str| format!("${{{name}}}").repeat(300);
    let nested =
        format!("fps = '{}'\n[variables]\na = '{}'\nb = '{}'\nc = ''", many("a"), many("b"), many("c"));
    let keys: String = (0..2000).map(|key| format!("k{key} = 1\n")).collect();
    for (more, words) in [
        (nested, ["line 5", "1024 variables"]),
        (keys, ["line 1027", "1024 keys"]),
        ("[[views]]\nlayers = ['frames']\n".repeat(17), ["line 37", "16 views"]),
    ] {
        assert_mentions(built(&folder, "p.toml", &format!("{SOURCE}{more}")), &words);
    }
    assert_mentions(
        built(&folder, "p.fpl", &format!("{STREAMER}View v{}", " r".repeat(60_000))),
        &["line 3", "1024"],
    );
    assert_mentions(built(&folder, "p.toml", "sinks = 1\nversion = 2"), &["line 2", "update it"]);
    let error = built(&folder, "p.toml", &format!("{SOURCE}[nodes.a]\ntype = 'gausian'")).err().unwrap();
    assert!(matches!((&error, error.cause()), (Error::Line { line: 6, .. }, Error::UnknownName { .. })));
}

#[test]
fn a_path_that_is_given_to_convert_still_leads_to_its_file() {
    let folder = recording();
    put(&folder, "p.fpl", "ProcessObject frames ImageFileStreamer\nAttribute fileformat @@input@@");
    cineflow(folder.path(), &["convert", "p.fpl", "--input", "work/f_#.mhd", "-o", "else/p.toml"], 0, &[]);
    assert_same(folder.path(), &["else/p.toml"], "");
}

#[test]
fn wgsl_is_read_by_its_words_and_not_by_its_comments() {
    let folder = recording();
    let node = |code: &str| format!("{SOURCE}[nodes.a]\ntype = 'wgsl'\ncode = '''{code}'''");
    let code = "/* params.old */ // was fn pixel\nfn source(at: vec3<i32>) -> vec3<i32> { return vec3(23 - at.x, at.yz); }";
    put(&folder, "work/p.toml", &node(code));
    assert_same(folder.path(), &["work/p.toml"], "flip:x");
    put(&folder, "work/p.toml", &node("fn pixel(image: f32) -> f32 { return params.channels; }"));
    cineflow(folder.path(), &["check", "work/p.toml"], 1, &["`params.channels`", "rename it"]);
}

#[test]
fn a_mistake_in_a_toml_file_gives_its_line_and_the_nearest_name() {
    let folder = recording();
    let cases: &[(&str, &[&str])] = &[
        ("[nodes.a]\ntype = \"gausian\"", &["line 6", "did you mean `gaussian`"]),
        ("[nodes.a]\ntype = \"gaussian\"\nsgima = 1", &["line 7", "did you mean `sigma`"]),
        ("[nodes.a]\ntype = \"gaussian\"\nsigma = -1", &["line 7", "a number from"]),
        ("[nodes.a]\ntpye = \"gaussian\"", &["line 6", "did you mean `type`"]),
        ("[nodes.a]\ntype = \"gaussian\"\ninput = \"frmaes\"", &["line 7", "did you mean `frames`"]),
        ("[nodes.a]\ntype = \"region-properties\"", &["line 5", "needs Labels"]),
        ("[nodes.a]\ntype = \"invert\"\ninput = \"a\"", &["line 5", "loop"]),
        ("[nodes.a]\ntype = \"gaussian\"\nsigma = \"${blur}\"", &["line 7", "--set blur="]),
        ("looop = true", &["line 5", "did you mean `loop`"]),
        ("[node.a]\ntype = \"invert\"", &["line 5", "did you mean `nodes`"]),
        ("[variables]\nunused = 1", &["line 6", "unused"]),
        ("[[views]]\nlayers = [\"frame\"]", &["line 6", "did you mean `frames`"]),
        ("[[views]]\nlayers = [{ from = \"frames\", opasity = 1 }]", &["line 6", "did you mean `opacity`"]),
        ("fps = ", &["line 5", "not valid TOML"]),
    ];
    for (more, words) in cases {
        assert_mentions(
            built(&folder, "p.toml", &format!("{SOURCE}{more}\n")),
            &[&["p.toml"], *words].concat(),
        );
    }
    assert_mentions(built(&folder, "p.toml", &SOURCE.replace("= 1", "= 2")), &["line 1", "reads version 1"]);
    assert_mentions(built(&folder, "p.toml", &"#".repeat(2 << 20)), &["1 MiB"]);
    put(&folder, "work/p.toml", &format!("{SOURCE}[nodes.cut]\ntype = \"crop\"\nx = 500"));
    cineflow(folder.path(), &["check", "work/p.toml"], 1, &["line 5", "`cut`"]);
}

#[test]
fn a_variable_cannot_become_shader_code() {
    let folder = recording();
    let nodes = [
        "type = 'wgsl'\ncode = 'fn pixel(image: f32) -> f32 { return image * ${gain}; }'",
        "type = 'expr'\ncode = 'v * ${gain}'",
    ];
    for node in nodes {
        put(&folder, "work/p.toml", &format!("{SOURCE}[nodes.a]\n{node}"));
        assert_same(folder.path(), &["work/p.toml", "--set", "gain=0.5"], "expr:v*0.5");
        cineflow(folder.path(), &["check", "work/p.toml", "--set", "gain=2.0 + 1.0"], 1, &["shader code"]);
    }
}

#[test]
fn a_program_adds_its_own_node_for_files_to_name() {
    let (folder, mut registry) = (recording(), Registry::default());
    registry.register(|| Add);
    let file = PipelineFile::from_text(
        folder.path().join("work/p.toml"),
        &format!("{SOURCE}[nodes.twice]\ntype = 'add'\nlead = 'frames'\nother = 'frames'"),
    );
    let (keep, frames) = collector::<Image>();
    file.build(&registry, &SourceOptions::default()).unwrap().end(keep).unwrap().run().unwrap();
    let expected: Vec<u8> = noise(24 * 17, 3).into_iter().map(|value| value.saturating_mul(2)).collect();
    assert_eq!(pixels::<u8>(&values(&frames)[3]), expected);
}

#[test]
fn each_class_of_fast_runs_as_its_steps_do_also_with_windows_line_ends_and_as_toml() {
    let folder = recording();
    let matching = "block-matching:sad,block=5,window=3,step=1,backward=true";
    let cases = [
        ("UltrasoundImageEnhancement\nAttribute reject @@reject=9@@", "enhance:reject=9".into()),
        (
            // Weights that sum to 15 never give a half, which FAST rounds in another way.
            "ImageWeightedMovingAverage\nAttribute frame-count 5\nAttribute keep-datatype true",
            "moving-average:frames=5,weighted=true".into(),
        ),
        ("ImageMovingAverage", "moving-average:frames=10,to=f32".into()),
        ("GaussianSmoothing\nAttribute stdev 2", "gaussian:2,size=9".into()),
        (
            "PatchGenerator\nAttribute patch-size 12 8\nAttribute patch-overlap 0.125",
            "patches:width=12,height=8,overlap=0.125,border=0".into(),
        ),
        (
            "PatchGenerator\nAttribute patch-size 9,9,1\nAttribute padding-value 7\nInput 0 frames\nProcessObject last PatchStitcher\nInput 0 first",
            String::new(),
        ),
        ("Erosion\nAttribute kernel-size 5", "erode:5,shape=disk".into()),
        ("Dilation", "dilate:3,shape=disk".into()),
        ("BinaryThresholding\nAttribute lower-threshold 100 # bright", "threshold:min=100".into()),
        (
            "NonLocalMeans\nAttribute smoothing 0.3\nAttribute search-size 2\nAttribute filter-size 3\nAttribute iterations 1\nAttribute preprocess false",
            "non-local-means:h=0.3,window=5,patch=3 wgsl:work/weigh.wgsl,other=input".into(),
        ),
        (
            "BlockMatching\nAttribute block-size 5\nAttribute search-size 3\nAttribute metric SAD\nAttribute time-lag 2\nAttribute intensity-threshold 10\nAttribute forward-backward true\nAttribute roi-offset 4,5\nAttribute roi-size 9 8",
            format!("{matching},lag=2,min=10,both-ways=true,x=4,y=5,width=9,height=8"),
        ),
        (
            "BlockMatching\nAttribute block-size 5\nAttribute search-size 3\nInput 0 frames\nProcessObject last VectorMedianFilter\nAttribute window-size 3\nInput 0 first",
            format!("{matching} vector-median:3"),
        ),
    ];
    put(
        &folder,
        "work/weigh.wgsl",
        "fn pixel(image: f32, other: f32) -> f32 { return sqrt(mix(image, other, 0.5) * image); }",
    );
    for (object, steps) in cases {
        let object = if object.contains("last") {
            format!("first {object}")
        } else {
            format!("last {object}\nInput 0 frames 0")
        };
        let renderer = if object.contains("Block") {
            "VectorFieldColorRenderer\nAttribute window 4"
        } else {
            "ImageRenderer"
        };
        let text = format!(
            "PipelineName \"A test\"\n{STREAMER}Attribute loop true\nAttribute framerate 1\n\nProcessObject {object}\nRenderer shown {renderer}\nInput 0 last"
        );
        put(&folder, "work/p.fpl", &text.replace('\n', "\r\n"));
        assert_same(folder.path(), &["work/p.fpl"], &steps);
        put(&folder, "work/p.toml", &cineflow(folder.path(), &["convert", "work/p.fpl"], 0, &[]));
        assert_same(folder.path(), &["work/p.toml"], &steps);
    }
}

#[test]
fn a_mask_feeds_a_moving_average_as_in_fast() {
    let folder = recording();
    let masks: Vec<Vec<bool>> =
        (0..4).map(|index| noise(24 * 17, index).iter().map(|value| *value >= 100).collect()).collect();
    // The first frame stands in for those before it.
    let sum = |frame: usize, pixel: usize| -> u8 {
        (0..3).map(|age| (3 - age as u8) * u8::from(masks[frame.saturating_sub(age)][pixel])).sum()
    };
    let sums: Vec<u8> = (0..4).flat_map(|frame| (0..24 * 17).map(move |pixel| sum(frame, pixel))).collect();
    let objects = "ProcessObject mask BinaryThresholding\nAttribute lower-threshold 100\nInput 0 frames 0
        ProcessObject mean ImageWeightedMovingAverage\nAttribute frame-count 3\nAttribute keep-datatype true
        Input 0 mask 0\nRenderer shown ImageRenderer\nAttribute level 0.5\nAttribute window 1\nInput 0 mean 0";
    put(&folder, "work/p.fpl", &format!("{STREAMER}{objects}"));
    written(folder.path(), &["work/p.fpl"]);
    // FAST rounds a half upward.
    let majority: Vec<u8> = sums.iter().map(|sum| u8::from(*sum >= 3)).collect();
    assert_eq!(read_npy::<u8>(&folder.path().join("out.npy")).1, majority);
    assert!(built(&folder, "p.fpl", &format!("{STREAMER}{objects}")).unwrap().sends::<Image>());
    let overlaid = format!(
        "{STREAMER}{}",
        objects.replace("ImageRenderer\nAttribute level 0.5\nAttribute window 1", "SegmentationRenderer")
    );
    assert!(PipelineFile::from_text("p.fpl", &overlaid).to_toml().unwrap().contains("as-labels"));

    let shares: Vec<f64> = sums.iter().map(|sum| f64::from(*sum) / 6.0).collect();
    let assert_shares =
        |means: Vec<f32>| assert_within(&Vec::from_iter(means.into_iter().map(f64::from)), &shares, 1e-6);
    written(folder.path(), &["work/f_#.mhd", "threshold:100", "moving-average:3,weighted=true,to=f32"]);
    assert_shares(read_npy(&folder.path().join("out.npy")).1);
    let masks =
        FileStreamer::open(folder.path().join("work/f_#.mhd")).unwrap().then(Threshold::at_least(100.0));
    let means = drain(masks.then(MovingAverage::new(3).weighted(true).to(DType::F32)).stream().unwrap());
    assert_shares(means.iter().flat_map(pixels).collect());
}

#[test]
fn a_step_takes_a_mask_for_an_image_only_where_it_has_no_better_use_for_it() {
    let folder = recording();
    let sends_labels = |step: &str| {
        let masks = Pipeline::new(numbered_images(1)).step(&Registry::default(), "threshold").unwrap();
        masks.step(&Registry::default(), step).unwrap().sends::<Labels>()
    };
    assert_eq!(["flip", "median", "gaussian", "expr:v*2"].map(sends_labels), [true, true, false, false]);
    // The other input is still the latest image.
    written(folder.path(), &["work/f_0.mhd", "threshold:100", "arithmetic:multiply"]);
    let masked: Vec<u8> = noise(24 * 17, 0).iter().map(|value| value * u8::from(*value >= 100)).collect();
    assert_eq!(read_npy::<u8>(&folder.path().join("out.npy")).1, masked);
}

#[test]
fn a_variable_of_fast_is_set_either_way_and_a_class_that_we_lack_is_named() {
    let folder = recording();
    let text = "ProcessObject one ImageFileImporter\nAttribute filename @@file@@\nRenderer shown ImageRenderer\nInput 0 one\n";
    put(&folder, "work/p.fpl", text);
    let expected = written(folder.path(), &["work/f_2.mhd"]);
    assert_eq!(written(folder.path(), &["work/p.fpl", "--file", "work/f_2.mhd"]), expected);
    assert_eq!(written(folder.path(), &["work/p.fpl", "--set", "file=work/f_2.mhd"]), expected);
    let cases: [(&str, &[&str]); 4] = [
        ("ProcessObject net BoundingBoxNetwork", &["line 3", "FAST's class `BoundingBoxNetwork`"]),
        ("Atribute loop true", &["line 3", "did you mean `Attribute`"]),
        ("Attribute lop true", &["line 3", "did you mean `loop`"]),
        ("Renderer shown ImageRenderer\nInput 0 frame", &["line 4", "did you mean `frames`"]),
    ];
    for (more, words) in cases {
        assert_mentions(built(&folder, "p.fpl", &format!("{STREAMER}{more}")), words);
    }
}

#[test]
fn views_render_without_a_display_with_labels_over_their_image() {
    let folder = tempfile::tempdir().unwrap();
    let halves: Vec<u8> = (0..400).map(|index| if index % 20 < 10 { 50 } else { 150 }).collect();
    write_mhd(&folder.path().join("f_0.mhd"), 20, 20, &halves, "");
    let objects = "ProcessObject bright BinaryThresholding\nAttribute lower-threshold 100\nInput 0 frames
        Renderer gray ImageRenderer\nAttribute window 200\nAttribute level 100\nInput 0 frames
        Renderer mask SegmentationRenderer\nAttribute opacity 0.5\nAttribute label-colors 1 red\nInput 0 bright
        View view gray mask\nAttribute 2Dmode true\nAttribute background-color blue";
    put(&folder, "p.fpl", &format!("{STREAMER}{objects}"));
    cineflow(folder.path(), &["run", "p.fpl", "--render", "--size", "140x100", "-o", "view.png"], 0, &[]);
    let picture = image::open(folder.path().join("view.png")).unwrap().into_rgb8();
    let (dark, bright) = (50.0 * 255.0 / 200.0, 150.0 * 255.0 / 200.0);
    for (x, color) in
        [(5, [0.0, 0.0, 255.0]), (45, [dark; 3]), (95, [(bright + 255.0) / 2.0, bright / 2.0, bright / 2.0])]
    {
        // Each layer rounds to a level.
        assert_within(&picture.get_pixel(x, 50).0.map(f64::from), &color, 1.5);
    }
}

#[test]
fn views_render_into_an_applications_texture() {
    use interop::wgpu;
    let (gpu, mut graph) = (modest_gpu(), Graph::new());
    let (device, size) =
        (interop::device(&gpu), wgpu::Extent3d { width: 64, height: 64, depth_or_array_layers: 1 });
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    graph.set_gpu(gpu.clone()).add(Generate::new(|_| Ok(Some(noise_image(64, 64, 1)))).length(1));
    interop::render_to_texture(Viewer::new(), &mut graph, texture.clone()).unwrap();
    graph.run().unwrap();
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4 * 64 * 64,
        usage,
        mapped_at_creation: false,
    });
    let (mut encoder, layout) = (
        device.create_command_encoder(&Default::default()),
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() },
    );
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        size,
    );
    interop::queue(&gpu).submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., |outcome| outcome.unwrap());
    gpu.wait().unwrap();
    let expected: Vec<u8> = noise(64 * 64, 1).into_iter().flat_map(|gray| [gray, gray, gray, 255]).collect();
    assert!(*buffer.get_mapped_range(..).unwrap() == *expected);
}

#[test]
fn the_ready_pipelines_render_a_picture() {
    let (folder, ready) =
        (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/pipelines"));
    let files: Vec<_> = ready
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| PipelineFile::is_one(path))
        .collect();
    assert!(files.len() >= 4);
    for file in files {
        let frames = if file.ends_with("color-flow.toml") { "16" } else { "1" };
        let arguments = [
            "run",
            file.to_str().unwrap(),
            "--frames",
            frames,
            "--render",
            "--size",
            "140x100",
            "-o",
            "view.png",
        ];
        cineflow(folder.path(), &arguments, 0, &[]);
        let picture = image::open(folder.path().join("view.png")).unwrap().into_luma8();
        assert!(picture.iter().filter(|level| **level > 60).count() > 300, "{file:?} is nearly black");
    }
}

#[test]
fn completions_know_the_flags() {
    assert!(cineflow(Path::new("."), &["completions", "bash"], 0, &[]).contains("--no-fusion"));
}

//! `reconstruct` against the plain loops of `sweeps.py`, and against PLUS's own volumes.

use cineflow::io::{IgtlAddress, OutputOptions};
use cineflow::pipeline::SourceOptions;
use cineflow::*;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use crate::numpy::NumPy;
use crate::support::*;

/// Python with the names of `sweeps.py`, in a folder of its own.
struct Python(NumPy);

impl Python {
    #[track_caller]
    fn run(&mut self, statements: &str) {
        self.0.run(&format!("exec({statements:?}, globals())"));
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path(name)
    }
}

fn python() -> Python {
    let mut numpy = NumPy::start();
    numpy.run(&format!("use({:?})", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/volumes/sweeps.py")));
    Python(numpy)
}

/// Python that has written `sweep.mha` of the frames `s` at the poses `p`, which `making` gives.
fn with_sweep(making: &str) -> Python {
    let mut numpy = python();
    numpy.run(&format!(
        "s, p = {making}; write_sweep('sweep.mha', s, [{{'ImageToReference': m}} for m in p])"
    ));
    numpy
}

/// In the steps, `CONFIG` stands for `plus.xml`.
fn extended(numpy: &Python, pipeline: Pipeline, steps: &str) -> Result<Pipeline> {
    let (registry, config) = (Registry::default(), format!("config={}", numpy.path("plus.xml").display()));
    steps
        .split(' ')
        .try_fold(pipeline, |pipeline, step| pipeline.step(&registry, &step.replace("CONFIG", &config)))
}

fn run(numpy: &Python, steps: &str, output: &str) -> Result<Report> {
    let source = Pipeline::open(numpy.path("sweep.mha"), &SourceOptions::default())?;
    extended(numpy, source, steps)?.write(numpy.path(output), &OutputOptions::default())?.run()
}

#[track_caller]
fn check(numpy: &mut Python, steps: &str, expected: &str, tolerance: f64) {
    run(numpy, steps, "out.mha").unwrap_or_else(|error| panic!("{steps}: {error}"));
    numpy.run(&format!("check_volume('out.mha', {expected}, {tolerance})  # {steps}"));
}

/// Rounding to the type, and a little for f32.
const ROUNDED: f64 = 0.51;

#[test]
fn each_way_of_inserting_matches_a_plain_loop() {
    // Each tilt makes another axis the one across the frames.
    for (dtype, tilt, tolerance) in
        [("u1", "(35, 25, 10)", ROUNDED), ("u2", "(80, 5, 20)", 8.0), ("f4", "(10, 75, 0)", 0.02)]
    {
        let mut numpy = with_sweep(&format!("noisy_sweep('{dtype}', {tilt}, step=0.3)"));
        for (interpolation, rule) in
            [("nearest", "mean"), ("linear", "mean"), ("nearest", "latest"), ("linear", "maximum")]
        {
            let steps =
                format!("reconstruct:0.6,0.5,0.7,fill=off,interpolation={interpolation},compounding={rule}");
            let expected =
                format!("filled(inserted(s, p, [0.6, 0.5, 0.7], '{interpolation}' == 'linear', '{rule}'))");
            check(&mut numpy, &steps, &expected, tolerance);
        }
    }
}

#[test]
fn voxels_may_be_finer_than_pixels_or_hold_whole_frames() {
    let mut numpy = with_sweep("noisy_sweep('u1', count=2)");
    for spacing in [0.11, 9.0] {
        check(
            &mut numpy,
            &format!("reconstruct:{spacing},fill=off"),
            &format!("filled(inserted(s, p, {spacing}))"),
            ROUNDED,
        );
    }
}

#[test]
fn each_way_of_filling_matches_a_plain_loop() {
    let mut numpy = with_sweep("noisy_sweep('u1', count=3, step=1.7)");
    numpy.run("v = inserted(s, p, 0.5)");
    for (settings, fill) in [
        ("stick", "by_sticks(9, 1)"),
        ("nearest,fill-share=0.02", "by_cube(5, 0.02)"),
        ("gaussian,fill-size=3,fill-sigma=0.7", "by_cube(3, 0.1, lambda d, w: exp(-d * d / 0.98))"),
        ("gaussian-accumulation", "by_cube(5, 0.1, lambda d, w: w * exp(-d * d / 2))"),
        ("distance", "by_cube(5, 0.1, lambda d, w: 1 / d)"),
    ] {
        check(&mut numpy, &format!("reconstruct:fill={settings}"), &format!("filled(v, {fill})"), ROUNDED);
    }
}

#[test]
fn a_configuration_is_followed_as_plus_does_however_the_frames_are_stored() {
    const REGION: &str = "ClipRectangleOrigin='2 1' ClipRectangleSize='19 40' FanAnglesDeg='-40 33' \
        FanOriginPixel='11.3 -2.2' FanRadiusStartPixel='6.1' FanRadiusStopPixel='17.3' PixelRejectionThreshold='20'";
    const FILLS: &str = "['Type=\"gaussian\" Size=\"3\" Stdev=\"1\" MinimumKnownVoxelsRatio=\"0.4\"', \
        'Type=\"STICK\" StickLengthLimit=\"7\" NumberOfSticksToUse=\"3\"']";
    let mut numpy = python();
    numpy.run("s, p = noisy_sweep('u1', count=4, step=1.1); clip = ((2, 1), (21, 16))");
    for (stored, code, settings, margin, is_linear) in [
        ("s", "MF", "Optimization='Partial'", 1, "False"),
        ("s[:, ::-1, ::-1]", "UN", "Optimization='NONE' Interpolation='LINEAR'", 0, "True"),
    ] {
        numpy.run(&format!("write_sweep('sweep.mha', {stored}, tracked(p), '{code}')"));
        numpy.run(&format!(
            "write_config('plus.xml', \"OutputSpacing='.5 .5 .5' {settings} {REGION}\", {FILLS})"
        ));
        numpy.run(&format!(
            "used = lambda x, y, v: v >= 20 and in_fan(x, y, (11.3, -2.2), (-40, 33), (6.1, 17.3), {margin})"
        ));
        let volume = format!("inserted(s, p, 0.5, {is_linear}, plus=True, clip=clip, weight=used)");
        let fills = "by_cube(3, 0.4, lambda d, w: exp(-d * d / 2)), by_sticks(7, 3, True), plus=True";
        // A rounding that goes the other way moves a voxel by one level.
        check(
            &mut numpy,
            "reconstruct:CONFIG",
            &format!("filled({volume}, {fills})"),
            if margin == 1 { 0.0 } else { 1.0 },
        );
        numpy.run("assert allclose(__import__('SimpleITK').ReadImage('out.mha').GetOrigin(), box(p, *clip, 0.5)[0])");
    }
}

#[test]
fn old_names_an_importance_mask_and_a_skip_interval_are_honoured() {
    let mut numpy = python();
    numpy.run("s, p = noisy_sweep('u1', step=0.2); write_sweep('sweep.mha', s, tracked(p))");
    numpy.run("write_config('plus.xml', 'Optimization=\"none\" Compounding=\"Off\" SkipInterval=\"2\"')");
    numpy.run("some = s.copy(); some[1::2] = 0");
    check(
        &mut numpy,
        "reconstruct:CONFIG",
        "filled(inserted(some, p, 0.5, rule='latest', weight=lambda x, y, v: v > 0))",
        0.0,
    );
    numpy.run(
        "import PIL.Image; mask = (s[0] // 64 * 80).astype('u1'); PIL.Image.fromarray(mask).save('mask.png')",
    );
    numpy.run(
        "write_config('plus.xml', 'CompoundingMode=\"Importance_Mask\" ImportanceMaskFilename=\"mask.png\"')",
    );
    let expected = "filled(inserted(s, p, 0.5, weight=lambda x, y, v: mask[y, x] / 256))";
    check(&mut numpy, "reconstruct:CONFIG,like-plus=false", expected, ROUNDED);
}

#[test]
fn a_sphere_keeps_its_volume_and_its_place() {
    let mut numpy = with_sweep("sphere_sweep()");
    for (steps, output, level) in [
        ("reconstruct:spacing=0.5", "a.mha", 100),
        ("crop:x=9,y=5 resize:width=70 flip reconstruct:spacing=0.5,interpolation=linear", "b.nii", 100),
        ("threshold:min=100 reconstruct:spacing=0.5", "c.nrrd", 0),
    ] {
        run(&numpy, steps, output).unwrap();
        numpy.run(&format!("check_sphere('{output}', {level})"));
    }
    numpy.run("write_sweep('sweep.mha', s, tracked(p)); write_config('plus.xml', 'Interpolation=\"LINEAR\"', ['Type=\"STICK\" StickLengthLimit=\"9\" NumberOfSticksToUse=\"1\"'])");
    run(&numpy, "crop:x=9,y=5 resize:width=70 reconstruct:CONFIG", "d.nii").unwrap();
    numpy.run("check_sphere('d.nii', 100)");
    let source = Pipeline::open(numpy.path("sweep.mha"), &SourceOptions::default()).unwrap();
    assert!(extended(&numpy, source, "threshold:min=100 reconstruct").unwrap().sends::<Labels>());
}

#[test]
fn a_sphere_comes_over_a_live_link_into_a_volume_that_grows() {
    let mut numpy = with_sweep("sphere_sweep()");
    let source = IgtlSource::open(IgtlAddress::listen(0)).unwrap().buffered();
    let sink = IgtlSink::open(IgtlAddress::connect("127.0.0.1", source.port())).unwrap().wait_for_peer();
    let receiving = extended(&numpy, Pipeline::new(source), "reconstruct:spacing=0.5").unwrap();
    let running =
        receiving.write(numpy.path("live.nii"), &OutputOptions::default()).unwrap().start().unwrap();
    FileStreamer::open(numpy.path("sweep.mha")).unwrap().then(sink).run().unwrap();
    eventually("all frames are in the volume", || running.handle().report().frames == 48);
    running.handle().interrupt();
    running.wait().unwrap();
    numpy.run("check_sphere('live.nii', 100)");
}

#[test]
fn invalid_frames_are_skipped_and_counted_and_widen_no_box() {
    let mut numpy = python();
    numpy.run("s, p = noisy_sweep('u1', count=7); f = [{'ImageToReference': m} for m in p]");
    numpy.run("f[0]['ImageStatus'] = 'INVALID'; f[3]['ImageToReference'] = full((4, 4), nan)");
    numpy.run("f[6]['ImageToReferenceTransformStatus'] = 'MISSING'; write_sweep('sweep.mha', s, f)");
    let report = run(&numpy, "reconstruct:fill=off", "out.mha").unwrap();
    assert_eq!((report.frames, report.drop_reasons[&DropReason::Skipped], report.dropped), (4, 3, 3));
    numpy.run(
        "kept = [1, 2, 4, 5]; check_volume('out.mha', filled(inserted(s[kept], array(p)[kept], 0.5)), 0.51)",
    );
    let words =
        ["3 of 7 frames were skipped", "1 had an invalid image", "2 had no valid pose in `Reference`"];
    cineflow(&numpy.path(""), &["run", "sweep.mha", "reconstruct:fill=off", "-o", "out.npy"], 0, &words);
}

#[test]
fn a_long_sweep_in_one_place_keeps_its_mean() {
    // Each voxel gets 10¹⁰ levels, which no 32-bit sum holds.
    let frame = |index: u64| {
        let mut metadata = Metadata::default();
        let pose = [[0.01, 0.0, 0.0, 0.0], [0.0, 0.01, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];
        metadata.insert_transform("ImageToWorld", pose);
        let image = Image::from_vec(40, 40, vec![if index < 60 { 65_000u16 } else { 61_000 }; 1600])?;
        Ok(Some(Frame::new(image).with_metadata(metadata)))
    };
    let volumes = drain(Generate::frames(frame).length(120).then(Reconstruct::new(1.0)).stream().unwrap());
    assert_eq!(pixels::<u16>(&volumes[0]), [63_000]);
}

#[test]
fn what_cannot_be_done_is_refused_or_named() {
    let mut numpy = python();
    numpy.run("s, p = noisy_sweep('u1'); write_sweep('sweep.mha', s, tracked(p))");
    assert_mentions(
        run(&numpy, "reconstruct", "out.mha"),
        &["`Image`", "ProbeToTracker", "config=", "calibrate"],
    );
    assert_mentions(run(&numpy, "reconstruct:CONFIG", "out.mha"), &["plus.xml"]);
    for (attributes, words) in [
        ("Interpolation='CUBIC'", &["plus.xml", "`Interpolation`", "`CUBIC`", "LINEAR"][..]),
        ("OutputSpacing='0.5 0'", &["`OutputSpacing`", "3 numbers"]),
        ("EnableFanAnglesAutoDetect='TRUE'", &["`EnableFanAnglesAutoDetect`", "not supported"]),
        ("ReferenceCoordinateFrame='Patient'", &["`Patient`", "reference="]),
        ("ClipRectangleOrigin='90 0' ClipRectangleSize='9 9'", &["no pixel", "clip rectangle"]),
        ("><", &["plus.xml", "not valid XML at line 1"]),
    ] {
        numpy.run(&format!("write_config('plus.xml', \"{attributes}\")"));
        assert_mentions(run(&numpy, "reconstruct:CONFIG", "out.mha"), words);
    }
    assert!(!numpy.path("out.mha").exists());
    let untracked = SimulatedHeart::new().limit(2).then(Reconstruct::new(1.0));
    assert_mentions(Pipeline::new(untracked).discard().unwrap().run(), &["no poses", "`--volume`"]);
    numpy.run("write_config('plus.xml', '')");
    assert_mentions(run(&numpy, "reconstruct:CONFIG", "out.png"), &["`render-volume`", ".mha"]);
    numpy.run("write_config('plus.xml', 'Sharpness=\"3\" OutputExtent=\"0 9 0 9 0 9\"')");
    let arguments = ["run", "sweep.mha", "reconstruct:config=plus.xml", "-o", "out.mha"];
    cineflow(&numpy.path(""), &arguments, 0, &["no effect: Sharpness", "`OutputExtent`"]);
}

#[test]
fn a_spacing_that_needs_too_much_memory_is_refused_with_one_that_fits() {
    let gpu = modest_gpu();
    gpu.set_memory_limit(48 << 20);
    let run = |spacing: f64| {
        let sweep = Pipeline::new(
            SimulatedSweep::new().limit(2).then(Reconstruct::new(spacing).fill(nodes::HoleFilling::Off)),
        );
        let mut graph = sweep.discard()?;
        graph.set_gpu(gpu.clone());
        graph.run()
    };
    let message = run(0.002).unwrap_err().to_string();
    assert!(message.contains("voxels of 0.002 mm needs") && message.contains("GiB"), "{message}");
    let advice: f64 = message.split_once("`spacing=").unwrap().1.trim_end_matches("` fits").parse().unwrap();
    assert_mentions(run(advice / 1.3), &["fits"]);
    run(advice).unwrap();
}

#[test]
fn a_mangled_configuration_is_read_or_refused_by_name() {
    const WHOLE: &str = "\u{feff}<?xml version='1.0'?>\r\n<PlusConfiguration><!-- é --><CoordinateDefinitions>\
        <Transform From='Image' To='Probe' Matrix='1 0 0 0\r\n0 1 0 0 0 0 1 0 0 0 0 1'/></CoordinateDefinitions>\
        <DataCollection><Device Id='a&amp;b'><VolumeReconstruction OutputSpacing='1 1 1' \
        FanAngles='-9 9' FillHoles='on'><HoleFilling><HoleFillingElement Type='stick' StickLengthLimit='9' \
        NumberOfSticksToUse='1'/></HoleFilling></VolumeReconstruction></Device></DataCollection></PlusConfiguration>";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plus.xml");
    let check = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        Pipeline::new(SimulatedSweep::new().then(Reconstruct::from_config(&path)))
            .discard()?
            .check()
            .map(drop)
    };
    check(WHOLE.as_bytes()).unwrap();
    check(&Vec::from_iter(WHOLE.encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
    assert_mentions(check("<a>".repeat(100_000).as_bytes()), &["plus.xml", "nested"]);
    let byte = prop_oneof![any::<u8>(), prop::sample::select(&b"<>/'\"&=-9e "[..])];
    let outcome =
        TestRunner::new(seeded(300)).run(&prop::collection::vec((any::<Index>(), byte), 1..4), |changes| {
            let mut bytes = WHOLE.as_bytes().to_vec();
            changes.iter().for_each(|(at, byte)| bytes[at.index(WHOLE.len())] = *byte);
            if let Err(error) = check(&bytes) {
                prop_assert!(matches!(error.cause(), Error::File { .. }), "{error}");
            }
            Ok(())
        });
    outcome.unwrap();
}

#[test]
#[ignore = "needs the public data"]
fn the_spine_phantom_agrees_with_the_volumes_of_plus() {
    let mut numpy = python();
    for name in ["SpinePhantom_NN_MEAN", "SonixRP_TRUS_D70mm_LN_MEAN"] {
        let [config, theirs] = ["xml", "mha"].map(|ending| data().join(format!("plus/{name}.{ending}")));
        let sweep = FileStreamer::open(data().join("metaimage/SpinePhantomFreehand.igs.mha")).unwrap();
        let writer = FileWriter::create(numpy.path("out.mha")).unwrap();
        sweep.then(Reconstruct::from_config(config)).then(writer).run().unwrap();
        numpy.run(&format!("assert (levels := difference_from_plus('out.mha', {theirs:?})) < 0.3, levels"));
    }
}

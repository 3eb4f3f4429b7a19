//! `patches` and `stitch`: against plain loops, and against the same steps on the whole frame.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use cineflow::frame::{Quantity, Region, Scale, Unit};
use cineflow::graph::ParameterType;
use proptest::prelude::*;

use super::*;

const TILTED: [[f64; 4]; 4] =
    [[0.12, -0.192, 0.48, 40.0], [0.16, 0.144, -0.36, -15.0], [0.0, 0.18, 0.8, 7.0], [0.0, 0.0, 0.0, 1.0]];

fn bytes(image: &Image) -> Vec<u8> {
    image.array().read_bytes().unwrap().to_vec()
}

fn floats(image: &Image) -> Vec<f64> {
    image.array().astype(DType::F64).unwrap().read::<f64>().unwrap().to_vec()
}

fn noisy(spec: ImageSpec, seed: u64) -> Image {
    let mut noise = noise(spec.bytes(), seed);
    // A device may change the bits of a NaN, so floats get no large exponent.
    noise.iter_mut().filter(|_| spec.dtype().is_float()).for_each(|byte| *byte = *byte & 0xB7 | 0x04);
    Image::filled(spec, |bytes| {
        bytes.copy_from_slice(&noise);
        Ok(())
    })
    .unwrap()
}

/// A tracked frame with a place, a time and a field of its own.
fn tracked(image: &Image) -> Frame<Image> {
    let direction = [[0.6, 0.8, 0.0], [-0.64, 0.48, 0.6], [0.48, -0.36, 0.8]];
    let geometry = Geometry::default().with_spacing([0.2, 0.3, 0.7]).with_origin([40.1, -15.3, 7.7]);
    let mut metadata = Metadata::default();
    metadata.insert("Probe", "L14-5");
    metadata.insert_transform("ImageToReference", TILTED);
    let image = image.with_geometry(geometry.with_direction(direction));
    Frame::new(image).with_metadata(metadata).with_time(Duration::from_millis(1234))
}

struct Frames(std::vec::IntoIter<Frame<Image>>);

impl Source for Frames {
    type Kind = Image;

    fn next(&mut self, _: &SourceContext) -> Result<Option<Frame<Image>>> {
        Ok(self.0.next())
    }
}

fn made_of(frame: &Frame<Image>, steps: &str) -> Vec<Frame<Image>> {
    let (registry, (keep, kept)) = (Registry::default(), collector());
    let source = Pipeline::new(Frames(vec![frame.clone()].into_iter()));
    let pipeline = steps.split_whitespace().try_fold(source, |pipeline, step| pipeline.step(&registry, step));
    pipeline
        .and_then(|pipeline| pipeline.end(keep)?.run())
        .unwrap_or_else(|error| panic!("{steps}: {error}"));
    kept.lock().unwrap().clone()
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { max_shrink_iters: 20, ..seeded(32) })]
    #[test]
    fn stitching_gives_back_the_very_frame(
        (width, height, depth) in (1..45usize, 1..24usize, prop::option::weighted(0.4, 1..6usize)),
        (dtype, channels) in (prop::sample::select(Vec::from_iter(DType::choices().iter().map(|name| name.parse::<DType>().unwrap()))), 1..=4usize),
        (across, down, deep) in (7..40u32, 7..30u32, prop::option::of(3..6u32)),
        (overlap, border) in (0.0..0.3f64, prop::sample::select(&["repeat", "mirror", "7"][..])),
    ) {
        let spec = ImageSpec::new(width, height, dtype).with_depth(depth).with_channels(channels);
        let frame = tracked(&noisy(spec.with_quantity(Quantity::Amplitude), 3));
        let deep = deep.filter(|_| depth.is_some()).map_or(String::new(), |deep| format!(",depth={deep}"));
        let steps = format!("patches:width={across},height={down},overlap={overlap},border={border}{deep} stitch");
        let [made] = &made_of(&frame, &steps)[..] else { panic!("{steps} did not give one frame") };
        prop_assert_eq!(made.spec(), frame.spec());
        prop_assert!(bytes(made) == bytes(&frame));
        prop_assert_eq!(made.metadata(), frame.metadata());
        prop_assert_eq!(made.stamp(), made_of(&frame, "")[0].stamp());
    }
}

#[test]
fn pieces_follow_the_rule_of_fast_and_keep_their_places() {
    let frame = tracked(&noisy(ImageSpec::new(21, 9, DType::U8).with_depth(2), 1));
    // The margins are 1.5 and 0.75 pixels before rounding, so the strides are 8 and 4.
    let pieces = made_of(&frame, "patches:width=12,height=6,overlap=0.125,border=9 flip flip");
    assert_eq!(pieces.len(), 3 * 3 * 2);
    let whole = bytes(&frame);
    for (number, piece) in (0i32..).zip(&pieces) {
        let [left, top, z] = [number % 3 * 8 - 2, number / 3 % 3 * 4 - 1, number / 9];
        let pixel = |at: i32| match (left + at % 12, top + at / 12) {
            (x @ 0..21, y @ 0..9) => whole[((z * 9 + y) * 21 + x) as usize],
            _ => 9,
        };
        assert_eq!((piece.spec().shape(), bytes(piece)), (vec![6, 12], (0..72).map(pixel).collect()));
        assert_eq!((piece.stamp().index(), piece.stamp().part()), (0, number as u32));
        let first = [left, top, z].map(f64::from);
        assert_within(
            &piece.spec().geometry().origin(),
            &frame.spec().geometry().position(first).unwrap(),
            1e-9,
        );
    }
    let flat = tracked(&noise_image(21, 9, 1));
    for (number, piece) in made_of(&flat, "patches:size=9 resize:scale=2").iter().enumerate() {
        let first = [9.0 * number as f64 - 0.25, -0.25, 0.0];
        assert_within(
            &piece.spec().geometry().origin(),
            &flat.spec().geometry().position(first).unwrap(),
            1e-9,
        );
        let [here, there] = [piece.position([0.0; 3], "Reference"), flat.position(first, "Reference")];
        assert_within(&here.unwrap(), &there.unwrap(), 1e-9);
    }
}

#[test]
fn steps_between_give_what_they_give_for_the_whole_frame() {
    let frame = tracked(&noise_image(44, 26, 2));
    for (between, alone) in [
        ("median:5", "median:5"),
        ("colormap:name=turbo", "colormap:name=turbo"),
        ("cast:to=f32 expr:v/4", "cast:to=f32 expr:v/4"),
        ("threshold:min=100", "threshold:min=100"),
        ("resize:scale=0.5,interpolation=area", "resize:scale=0.5,interpolation=area"),
        ("resize:scale=3,interpolation=nearest", "resize:scale=3,interpolation=nearest"),
        ("crop:x=2,y=1,width=12,height=14", ""),
        ("flip invert flip pad:3", "invert"),
        ("spacing:x=2,y=3", "spacing:x=2,y=3"),
        ("calibrate:2,0,0,5,0,3,0,6,0,0,1,0", "calibrate:2,0,0,5,0,3,0,6,0,0,1,0"),
    ] {
        let made = made_of(&frame, &format!("patches:size=16,overlap=0.125 {between} stitch")).remove(0);
        let expected = made_of(&frame, alone).remove(0);
        assert_eq!(made.spec(), expected.spec(), "{between}");
        assert!(bytes(&made) == bytes(&expected), "{between}");
        for (name, matrix) in expected.metadata().transforms() {
            let (_, found) = made.metadata().transforms().find(|(known, _)| *known == name).unwrap();
            assert_within(found.as_flattened(), matrix.as_flattened(), 1e-9);
        }
    }
}

#[test]
fn an_overlay_draws_on_the_frame_that_was_cut() {
    let frame = noise_image(44, 26, 2);
    let made = through(&frame, "patches:size=16,overlap=0.125 median threshold:min=128 stitch overlay");
    let expected = through(&frame, "median threshold:min=128 overlay:image=input");
    assert!(bytes(&made.unwrap()) == bytes(&expected.unwrap()));
}

#[test]
fn pieces_share_the_range_of_their_frame() {
    let ramp = Image::from_vec(32, 1, (0..32).map(|x| 0.01 + (x * x * x) as f32).collect()).unwrap();
    let made = through(&ramp, "patches:size=4 colormap stitch").unwrap();
    assert_eq!(bytes(&made), bytes(&through(&ramp, "colormap").unwrap()));
}

#[test]
fn regions_come_back_and_no_piece_states_a_wrong_one() {
    let millimetres = Scale::new(Unit::Millimetres, 0.5);
    let sector = Region::new([0.0, 0.0], [19.0, 4.0], [millimetres; 2]);
    let trace = [Scale::new(Unit::Seconds, 0.01), Scale::new(Unit::MetresPerSecond, 0.1)];
    let geometry = Geometry::default().with_regions(&[sector, Region::new([0.0, 5.0], [19.0, 9.0], trace)]);
    let frame = noise_image(20, 10, 1).with_geometry(geometry);
    assert_eq!(through(&frame, "patches:8 stitch").unwrap().spec(), frame.spec());
    let piece = *through(&frame, "patches:8").unwrap().spec().geometry();
    assert_eq!((piece.spacing(), piece.regions()), (None, &[][..]));
}

#[test]
fn a_table_has_the_places_of_its_own_piece() {
    let dot = Image::from_vec(16, 1, (0..16).map(|x| u8::from(x == 13)).collect()).unwrap();
    let frames = vec![spaced(&dot, [0.5; 3])];
    let tables = ["", "patches:width=4,height=1"].map(|cut| {
        results::<Measurements>(frames.clone(), &format!("{cut} as-labels region-properties")).unwrap()
    });
    let column = tables[0][0].columns().iter().position(|name| name == "x_mm").unwrap();
    let places = tables.map(|tables| tables.last().unwrap().rows().next().unwrap()[column].clone());
    assert_eq!(places, [Value::Number(6.5), Value::Number(6.5)]);
}

#[test]
fn blending_fades_from_piece_to_piece_and_keeps_what_they_agree_on() {
    let volume = noisy(ImageSpec::new(23, 11, DType::U8).with_depth(7).with_channels(3), 4);
    let made = through(&volume, "patches:size=10,depth=5,overlap=0.3 stitch:blend=true").unwrap();
    assert!(bytes(&made) == bytes(&volume));
    // Each piece holds its own columns' numbers, 0 to 7, and the next piece starts 4 columns on.
    let steps = "patches:width=8,height=1,overlap=0.25 expr:x stitch:blend=true";
    let made = through(&row(&[0f32; 8]), steps).unwrap();
    let share = |x: f64| ((x - 1.5) / 4.0).clamp(0.0, 1.0);
    let expected = (0..8).map(f64::from).map(|x| (1.0 - share(x)) * (x + 2.0) + share(x) * (x - 2.0));
    assert_within(&floats(&made), &Vec::from_iter(expected), 1e-5);
}

#[test]
fn each_piece_has_its_own_earlier_frames() {
    let frames = Vec::from_iter((0..5).map(|seed| noise_image(13, 9, seed)));
    for step in ["frame-difference", "persistence:0.5", "moving-average:3"] {
        let [made, expected] = [format!("patches:6 {step} stitch"), step.into()].map(|steps| {
            Vec::from_iter(results::<Image>(frames.clone(), &steps).unwrap().iter().map(|frame| bytes(frame)))
        });
        assert_eq!(made, expected, "{step}");
    }
}

/// Copies its input through a read-back, as a network on the CPU does, and counts its plans.
struct ByWayOfHost(Arc<AtomicUsize>);

impl Process for ByWayOfHost {
    type Ports = FilterPorts<Image>;

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        self.0.fetch_add(1, Ordering::Relaxed);
        let image = plan.image(ports.input)?;
        plan.declare(ports.output, image.spec())?;
        plan.read_back(ports.output, &[image], |images| {
            Image::new(*images[0].spec(), pixels::<u8>(&images[0]))
        })
    }
}

#[test]
fn a_long_run_plans_once_allocates_little_and_loses_nothing() {
    let run = |frames: u64| {
        let (plans, gpu, mut graph) = (Arc::new(AtomicUsize::new(0)), modest_gpu(), Graph::new());
        let frame = spaced(&noise_image(40, 30, 1), [0.5; 3]);
        let expected = bytes(&frame);
        graph.add(
            Generate::new(move |_| Ok(Some(frame.clone())))
                .length(frames)
                .then(Patches::new(16).overlap(0.125))
                .then(ByWayOfHost(plans.clone()))
                .then(Stitch::default())
                .then(sink(move |frame: Frame<Image>| assert!(bytes(&frame) == expected))),
        );
        graph.set_gpu(gpu.clone()).set_frames_in_flight(2);
        let report = graph.run().unwrap();
        assert_eq!((report.frames, report.dropped), (frames, 0));
        assert!(report.nodes.iter().all(|node| node.dropped.is_empty()));
        let counts =
            ["patches", "stitch"].map(|name| report.node(name).map(|node| (node.frames_in, node.frames_out)));
        assert_eq!(counts, [Some((frames, 12 * frames)), Some((12 * frames, frames))]);
        (plans.load(Ordering::Relaxed), gpu.memory_use().allocations)
    };
    let (plans, allocations) = run(30);
    assert_eq!(plans, 1);
    // A buffer for each piece would make 360, and one for each frame 30 more than the few in flight.
    assert!(allocations < 30, "{allocations} buffers");
}

/// Passes pieces on from the host, but for the first of frame 1 and the last of frame 3.
struct Loser;

impl Process for Loser {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Description::default().on_cpu()
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        *context.metadata_mut() = Metadata::default();
        match (context.stamp().index(), context.stamp().part()) {
            (1, 0) | (3, 2) => Ok(()),
            _ => context.send(ports.output, context.input(ports.input)?.into_data()),
        }
    }
}

fn numbered_rows(frames: u64) -> Generate<Image> {
    Generate::new(|index| Ok(Some(row(&[index as u8; 12])))).length(frames)
}

#[test]
fn a_frame_that_loses_a_piece_is_dropped_and_counted() {
    let (keep, kept) = collector::<Image>();
    let chain = numbered_rows(5).then(Patches::new(4)).then(Loser).then(Stitch::default()).then(keep);
    let report = chain.run().unwrap();
    assert_eq!(Vec::from_iter(values(&kept).iter().map(bytes)), [[0; 12], [2; 12], [4; 12]]);
    assert_eq!((report.produced, report.frames, report.drop_reasons[&DropReason::Skipped]), (5, 3, 2));
    assert_eq!(report.node("stitch").unwrap().dropped[&DropReason::Unmatched], 2);
}

#[test]
fn a_change_while_paused_remakes_every_piece() {
    let mut graph = Graph::new();
    let chain = numbered_rows(9).then(Patches::new(4)).then(Clip::new(0.0, 200.0)).then(Stitch::default());
    let chain = graph.add(chain);
    graph.set_paused(true);
    let mut stream = graph.stream(chain.output).unwrap();
    let handle = stream.handle();
    let mut next = || bytes(&stream.next().unwrap().unwrap());
    handle.seek(7).unwrap();
    assert_eq!(next(), [7; 12]);
    handle.set(chain, "max", 5).unwrap();
    assert_eq!(next(), [5; 12]);
    handle.set(chain, "size", 3).unwrap();
    assert_eq!(next(), [5; 12]);
    assert_mentions(handle.set(chain, "depth", 2), &["volume"]);
    handle.seek(2).unwrap();
    assert_eq!(next(), [2; 12]);
}

#[test]
fn seeks_and_changes_while_playing_never_mix_pieces() {
    let (mut graph, (keep, kept)) = (Graph::new(), collector::<Image>());
    let source = Generate::new(|index| Ok(Some(row(&[100 + index as u8; 40])))).length(50).looping();
    let chain = source.then(Patches::new(4)).then(Clip::new(0.0, 255.0)).then(Stitch::default());
    let chain = graph.add(chain.then(keep));
    let running = graph.start().unwrap();
    let handle = running.handle();
    for turn in 0..30u32 {
        let seen = values(&kept).len();
        match turn % 3 {
            0 => handle.seek(turn.into()).unwrap(),
            1 => handle.set(chain, "max", 90 + 2 * turn).unwrap(),
            _ => handle.set(chain, "size", 3 + turn % 2).unwrap(),
        }
        eventually("another frame comes", || values(&kept).len() > seen);
    }
    handle.stop();
    let report = running.wait().unwrap();
    assert_eq!(report.produced, report.frames + report.dropped);
    for frame in values(&kept).iter().map(bytes) {
        assert!(frame.len() == 40 && frame.iter().all(|value| *value == frame[0] && *value > 0), "{frame:?}");
    }
}

#[test]
fn pieces_may_also_leave_and_two_frames_may_be_cut_alike() {
    let run = |other_overlap: f64| {
        let (mut graph, (keep, pieces), (keep_whole, whole)) =
            (Graph::new(), collector::<Image>(), collector::<Image>());
        let [first, other] = [0.0, other_overlap]
            .map(|overlap| graph.add(numbered_rows(3).then(Patches::new(4).overlap(overlap))));
        let (add, keep) = (graph.add(Add), graph.add(keep));
        let stitch = graph.add(Stitch::default().then(keep_whole));
        graph.connect(first.output, add.lead)?;
        graph.connect(other.output, add.other)?;
        graph.connect(add.output, stitch.input)?;
        graph.connect(add.output, keep.input)?;
        graph.run().map(|_| (values(&pieces), values(&whole)))
    };
    let (pieces, whole) = run(0.0).unwrap();
    assert_eq!(Vec::from_iter(pieces.iter().map(|piece| bytes(piece)[0])), [0, 0, 0, 2, 2, 2, 4, 4, 4]);
    assert_eq!(Vec::from_iter(whole.iter().map(bytes)), [[0; 12], [2; 12], [4; 12]]);
    assert_mentions(run(0.25), &["makes 3", "makes 6", "alike"]);
}

#[test]
fn what_cannot_be_cut_or_joined_is_refused_before_the_run() {
    for (steps, words) in [
        ("gaussian stitch", &["`stitch` joins pieces", "put `patches` before it"][..]),
        ("patches patches:64 stitch stitch", &["`stitch-2`", "`stitch` has joined them"]),
        ("patches flip stitch", &["`stitch.input`", "mirrored"]),
        ("patches:overlap=0.1 crop:x=30 stitch", &["`stitch.input`", "overlap"]),
        ("patches:size=2,overlap=0.3", &["node `patches`", "leaves nothing"]),
        ("patches:depth=8", &["a volume"]),
        ("resize:scale=4 patches:1", &["1728000 pieces", "limit"]),
        ("patches stitch crop:x=360", &["from 0 to 359"]),
    ] {
        let (registry, source) = (Registry::default(), Pipeline::new(SimulatedHeart::new()));
        let pipeline = steps.split(' ').try_fold(source, |pipeline, step| pipeline.step(&registry, step));
        assert_mentions(pipeline.and_then(|pipeline| pipeline.end(sink::<AnyImage>(drop))?.check()), words);
    }
    assert_mentions(through(&noise_image(400, 400, 1), "patches:1"), &["160000 pieces", "too many"]);
}

#[test]
fn the_shell_writes_pieces_and_renders_one_picture_for_each_frame() {
    let folder = tempfile::tempdir().unwrap();
    let whole = noise(20 * 10, 1);
    write_mhd(&folder.path().join("in.mhd"), 20, 10, &whole, "ElementSpacing = 0.5 0.5\nOffset = 3 4\n");
    for output in ["p_#.png", "p_#.mhd", "p.npy"] {
        cineflow(folder.path(), &["run", "in.mhd", "patches:10", "-o", output], 0, &[]);
    }
    let right = Vec::from_iter(whole.chunks(10).skip(1).step_by(2).flatten().copied());
    let [png, mhd] = ["p_1.png", "p_1.mhd"].map(|name| read_all(folder.path().join(name)).0.remove(0));
    assert_eq!([bytes(&png), bytes(&mhd)], [right.clone(), right]);
    assert_eq!(mhd.spec().geometry().origin(), [8.0, 4.0, 0.0]);
    assert_eq!(read_npy::<u8>(&folder.path().join("p.npy")).0, [2, 10, 10]);
    let views = "version = 1\n[nodes.source]\ntype = \"source\"\npath = \"in.mhd\"\n[nodes.patches]\ntype = \"patches\"\nsize = 4\n\
        [nodes.stitch]\ntype = \"stitch\"\n[[views]]\nlayers = [\"patches\"]\n[[views]]\nlayers = [\"stitch\"]\n";
    std::fs::write(folder.path().join("views.toml"), views).unwrap();
    cineflow(folder.path(), &["run", "views.toml", "--render", "--size", "64x32", "-o", "v.npy"], 0, &[]);
    assert_eq!(read_npy::<u8>(&folder.path().join("v.npy")).1.len(), 64 * 32 * 3);
}

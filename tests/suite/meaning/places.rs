//! A marked pixel keeps its place in the world, through all geometry steps and all formats that hold a pose.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Duration;

use cineflow::graph::{NodeInfo, ParameterInfo, ParameterKind};
use cineflow::io::{IgtlAddress, OutputOptions};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use super::*;

const MARK: [f64; 3] = [27.0, 21.0, 9.0];
/// These move content in space, copy the mark, or snap it to whole pixels, as they are meant to.
const NOT_CHOSEN: [&str; 4] = ["keep-place", "border", "space", "nearest"];

/// What gives a frame its place.
#[derive(Clone, Copy, Debug, PartialEq)]
enum World {
    /// It has a spacing, an origin and a direction, and is a volume or not.
    Geometry { is_volume: bool },
    /// It has a pose, as a PLUS sequence with this orientation does.
    Plus(&'static str),
    /// It has the pose of an OpenIGTLink image.
    Link,
}

const WORLDS: [World; 7] = [
    World::Geometry { is_volume: false },
    World::Geometry { is_volume: true },
    World::Plus("MF"),
    World::Plus("UF"),
    World::Plus("MN"),
    World::Plus("FM"),
    World::Link,
];

/// A smooth spot, whose centre survives interpolation.
fn marked(depth: Option<usize>) -> Image {
    let spot = |at: usize| {
        let pixel = [at % 56, at / 56 % 44, if depth.is_some() { at / (56 * 44) } else { 9 }];
        (-(0..3).map(|axis| (pixel[axis] as f64 - MARK[axis]).powi(2)).sum::<f64>() / 6.0).exp() as f32
    };
    let spec = ImageSpec::new(56, 44, DType::F32).with_depth(depth);
    Image::new(spec, (0..spec.pixels()).map(spot).collect()).unwrap()
}

/// The spot's centre, unless an edge has cut it or too few pixels are left of it.
fn centre(image: &Image) -> Option<[f64; 3]> {
    let ([width, height, depth], values) = (image.spec().extent(), numbers(image));
    let (mut sums, mut total, brightest) = ([0.0; 3], 0.0, values.iter().copied().fold(0.0, f64::max));
    let mut lit = [BTreeSet::new(), BTreeSet::new(), BTreeSet::new()];
    for (at, value) in values.into_iter().enumerate().filter(|(_, value)| *value > 0.005 * brightest) {
        let pixel = [at % width, at / width % height, at / (width * height)];
        for (axis, length) in [width, height, depth].into_iter().enumerate().take(image.spec().axes()) {
            if pixel[axis] == 0 || pixel[axis] + 1 == length {
                return None;
            }
            sums[axis] += value * pixel[axis] as f64;
            lit[axis].insert(pixel[axis]);
        }
        total += value;
    }
    (brightest > 0.3 && lit[..image.spec().axes()].iter().all(|lit| lit.len() >= 4))
        .then(|| sums.map(|sum| sum / total))
}

/// PLUS's poses count the pixels of the image once it is turned to the orientation MF.
fn as_marked_far(frame: &Image, pixel: [f64; 3]) -> [f64; 3] {
    let (mut upright, screen) = ([0.0; 3], frame.spec().orientation().direction());
    for axis in 0..2 {
        let along = screen[axis].iter().position(|part| *part != 0.0).unwrap();
        let last = frame.spec().extent()[axis] as f64 - 1.0;
        upright[along] = if screen[axis][along] < 0.0 { last - pixel[axis] } else { pixel[axis] };
    }
    upright
}

impl World {
    /// The frame, and the place of its mark.
    fn frame(self) -> (Frame<Image>, [f64; 3]) {
        let flat = [MARK[0], MARK[1], 0.0];
        let geometry = Geometry::default().with_spacing([0.2, 0.3, 1.0]);
        match self {
            Self::Geometry { is_volume } => {
                let direction = [[0.6, 0.8, 0.0], [-0.64, 0.48, 0.6], [0.48, -0.36, 0.8]];
                let geometry = geometry.with_origin([40.0, -15.0, 7.0]).with_direction(direction);
                let image = marked(is_volume.then_some(19)).with_geometry(geometry);
                (image.into(), mapped(&TILTED, if is_volume { MARK } else { flat }))
            }
            Self::Plus(code) => {
                let (direction, upright) = match code {
                    "MF" => ([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], [27.0, 21.0, 0.0]),
                    "UF" => ([[-1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], [28.0, 21.0, 0.0]),
                    "MN" => ([[1.0, 0.0, 0.0], [0.0, -1.0, 0.0]], [27.0, 22.0, 0.0]),
                    _ => ([[0.0, 1.0, 0.0], [1.0, 0.0, 0.0]], [21.0, 27.0, 0.0]),
                };
                let turned =
                    Geometry::default().with_direction([direction[0], direction[1], [0.0, 0.0, 1.0]]);
                (
                    with_pose(marked(None).with_geometry(turned), "ImageToReference", TILTED),
                    mapped(&TILTED, upright),
                )
            }
            Self::Link => (
                with_pose(marked(None).with_geometry(geometry), "ImageToWorld", TILTED),
                mapped(&TILTED, flat),
            ),
        }
    }

    fn place(self, frame: &Frame<Image>, pixel: [f64; 3]) -> Option<[f64; 3]> {
        match (self, pose(frame, "ImageToWorld")) {
            (Self::Plus(_), _) => {
                Some(mapped(&pose(frame, "ImageToReference")?, as_marked_far(frame, pixel)))
            }
            (_, Some(matrix)) => Some(mapped(&matrix, pixel)),
            _ => frame.spec().geometry().position(pixel),
        }
    }

    fn formats(self) -> &'static [&'static str] {
        match self {
            Self::Geometry { .. } => &["mha", "mhd", "nrrd", "nhdr", "nii", "nii.gz", "igtl"],
            _ => &["mha", "mhd", "igs.mha", "nrrd", "nhdr", "igtl"],
        }
    }
}

/// A value for any parameter, from a number between 0 and 1.
fn setting(parameter: &ParameterInfo, share: f64) -> Option<String> {
    let choices: Vec<_> =
        parameter.choices().iter().filter(|choice| !NOT_CHOSEN.contains(&choice.as_str())).collect();
    let value = match (parameter.kind(), parameter.initial()) {
        _ if NOT_CHOSEN.contains(&parameter.name()) => return None,
        _ if !choices.is_empty() => choices[(share * choices.len() as f64) as usize].clone(),
        (ParameterKind::Flag, _) => (share < 0.5).to_string(),
        (ParameterKind::Whole, _) if ["width", "height"].contains(&parameter.name()) => {
            (36 + (share * 30.0) as u32).to_string()
        }
        (ParameterKind::Whole, _) => ((share * 8.0) as u32).to_string(),
        (ParameterKind::Number, _) => match parameter.unit() {
            Some("degrees") if share < 0.3 => (90 * (share * 10.0) as u32 + 90).to_string(),
            Some("degrees") => (360.0 * share - 180.0).to_string(),
            Some("mm") => (0.15 + 0.2 * share).to_string(),
            _ => (0.7 + share).to_string(),
        },
        (ParameterKind::List, initial @ Value::List(_)) => {
            let nudged = |(at, number): (usize, &str)| {
                (number.parse::<f64>().unwrap() + 0.2 * (share * 40.0 + at as f64).sin()).to_string()
            };
            initial.to_string().split([',', ';']).enumerate().map(nudged).collect::<Vec<_>>().join(",")
        }
        _ => return None,
    };
    Some(format!("{}={value}", parameter.name()))
}

fn step(node: &NodeInfo, shares: &[Option<f64>]) -> String {
    let settings: Vec<_> = node
        .parameters()
        .iter()
        .zip(shares)
        .filter_map(|(parameter, share)| setting(parameter, (*share)?))
        .collect();
    format!("{}:{}", node.name(), settings.join(","))
}

fn stored(frame: &Frame<Image>, format: &str) -> Result<Frame<Image>> {
    if format == "igtl" {
        let source = IgtlSource::open(IgtlAddress::listen(0).timeout(Duration::from_secs(60)))?;
        let sink = IgtlSink::open(IgtlAddress::connect("127.0.0.1", source.port()))?.wait_for_peer();
        let sending = playing(std::slice::from_ref(frame)).end(sink)?.start()?;
        let received = gathered::<Image>(Pipeline::new(source.limit(1)));
        return sending.wait().and(received).map(|mut frames| frames.remove(0));
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("frame.{format}"));
    playing(std::slice::from_ref(frame)).write(&path, &OutputOptions::default())?.run()?;
    let (mut frames, outcome) = read_all(&path);
    outcome.map(|()| frames.remove(0))
}

/// A step, the numbers that its settings are made of, and a format that its result goes through.
type Link = (Index, Vec<Option<f64>>, Option<Index>);

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}

#[test]
fn a_marked_pixel_keeps_its_place_through_all_steps_and_formats() {
    let registry = Registry::default();
    let nodes: Vec<&NodeInfo> =
        registry.nodes().filter(|(theme, _)| *theme == "Geometry").map(|(_, node)| node).collect();
    let covered = RefCell::new(BTreeSet::new());
    let shares = prop::collection::vec(prop::option::weighted(0.45, 0.0..1.0f64), 10);
    let links =
        prop::collection::vec((any::<Index>(), shares, prop::option::weighted(0.6, any::<Index>())), 2..7);
    let check = |(world, links): (World, Vec<Link>)| {
        let (mut frame, expected) = world.frame();
        let mut story = String::new();
        for (node, shares, format) in links {
            let (name, step) =
                (nodes[node.index(nodes.len())].name(), step(nodes[node.index(nodes.len())], &shares));
            // Stating a spacing is meant to move what has no calibration, and a slice must go through the mark.
            let Some(before) = centre(&frame) else { break };
            let step = match name {
                "spacing" if !matches!(world, World::Plus(_)) => continue,
                "slice" if (before[2] - before[2].round()).abs() > 0.01 => continue,
                "slice" => format!("slice:index={}", before[2].round()),
                _ => step,
            };
            // Random settings may not fit the frame, or may cut the mark. The chain then goes on without them.
            let made =
                through_all(&registry, std::slice::from_ref(&frame), &step).map(|mut made| made.remove(0));
            let Some(made) = made.ok().filter(|made| centre(made).is_some()) else { continue };
            let format = format.map(|format| *format.get(world.formats()));
            // A link gives a tilted picture its place as a pose, which NIfTI does not hold.
            let format =
                format.filter(|format| !format.starts_with("nii") || pose(&made, "ImageToWorld").is_none());
            story += &format!(" {step} {}", format.unwrap_or_default());
            frame = format
                .map_or(Ok(made.clone()), |format| stored(&made, format))
                .map_err(|error| TestCaseError::fail(format!("{story}: {error}")))?;
            let pixel = centre(&frame).unwrap();
            let place = |pixel| {
                world.place(&frame, pixel).ok_or_else(|| TestCaseError::fail(format!("{story}: no place")))
            };
            let (here, right, below) = (
                place(pixel)?,
                place([pixel[0] + 1.0, pixel[1], pixel[2]])?,
                place([pixel[0], pixel[1] + 1.0, pixel[2]])?,
            );
            let pixels = distance(here, expected) / distance(here, right).min(distance(here, below));
            prop_assert!(pixels < 0.25, "{:?}{}: the mark is {} pixels off", world, story, pixels);
            covered.borrow_mut().extend([name].into_iter().chain(format));
        }
        Ok(())
    };
    let config = proptest::test_runner::Config { max_shrink_iters: 60, ..seeded(48) };
    TestRunner::new(config).run(&(prop::sample::select(&WORLDS[..]), links), check).unwrap();
    let all =
        nodes.iter().map(|node| node.name()).chain(WORLDS.iter().flat_map(|world| world.formats()).copied());
    let missed: Vec<_> = all.filter(|name| !covered.borrow().contains(name)).collect();
    assert!(missed.is_empty(), "no chain had {missed:?}; run more cases");
}

#[test]
fn a_calibration_fits_the_pixels_whenever_it_is_applied() {
    let shift = [[0.0, -1.0, 0.0, 100.0], [1.0, 0.0, 0.0, 20.0], [0.0, 0.0, 1.0, -5.0], [0.0, 0.0, 0.0, 1.0]];
    let calibrate = format!("calibrate:{}", Value::from(TILTED.as_flattened().to_vec()));
    let expected = mapped(&shift, mapped(&TILTED, [27.0, 21.0, 0.0]));
    let (frame, moves) =
        (with_pose(marked(None), "ProbeToTracker", shift), "crop:x=10,y=5 flip resize:scale=1.5 transpose");
    let from_file = stored(&through(frame.clone(), moves), "mha").unwrap();
    for made in [
        through(frame.clone(), &format!("{calibrate} {moves}")),
        through(frame, &format!("{moves} {calibrate}")),
        through(from_file.clone(), &calibrate),
    ] {
        assert!(distance(made.position(centre(&made).unwrap(), "Tracker").unwrap(), expected) < 0.01);
    }
    // A program that has only the file applies the way back first, and then its calibration.
    let acquired = mapped(&pose(&from_file, "ImageToAcquired").unwrap(), centre(&from_file).unwrap());
    assert!(distance(acquired, [27.0, 21.0, 0.0]) < 0.05);
    // A frame that has no pose yet remembers its way back too.
    let late = through(marked(None), &format!("{moves} {calibrate}"));
    assert!(
        distance(late.position(centre(&late).unwrap(), "Probe").unwrap(), mapped(&TILTED, [27.0, 21.0, 0.0]))
            < 0.01
    );
    assert_eq!(through(marked(None), moves).metadata().iter().count(), 0);
}

#[test]
fn a_pose_that_leads_to_the_image_follows_too() {
    let made = through(with_pose(marked(None), "StylusToImage", TILTED), "crop:x=10,y=5");
    assert_within(&mapped(&pose(&made, "StylusToImage").unwrap(), [0.0; 3]), &[30.0, -20.0, 7.0], 1e-12);
}

#[test]
fn a_turned_picture_stays_turned_on_the_screen_and_can_move_in_space_instead() {
    let placed = marked(None).with_geometry(Geometry::default().with_spacing([0.2, 0.3, 1.0]));
    for steps in ["flip", "transpose", "rotate:angle=180", "rotate:angle=70", "affine:-1,0,55,0,1,0"] {
        let turned = through(placed.clone(), steps);
        assert_eq!(pixels::<f32>(&through(turned.clone(), "orient")), pixels::<f32>(&turned), "{steps}");
        assert_ne!(turned.spec().geometry().direction(), placed.spec().geometry().direction());
        let moved = through(
            placed.clone(),
            &format!("{steps}{}keep-place=false", if steps.contains(':') { ',' } else { ':' }),
        );
        assert_eq!(pixels::<f32>(&moved), pixels::<f32>(&turned));
        let geometry = moved.spec().geometry();
        assert_eq!(
            (geometry.origin(), geometry.direction()),
            ([0.0; 3], placed.spec().geometry().direction())
        );
    }
}

#[test]
fn a_spacing_keeps_the_shape_that_the_pixels_are_known_to_have() {
    let oblong = marked(None).with_geometry(Geometry::default().with_pixel_aspect(2.0));
    assert_eq!(through(oblong, "spacing:0.3").spec().spacing(), Some(vec![0.3, 0.6]));
}

#[test]
fn a_frame_of_a_sequence_that_lacks_its_poses_keeps_its_way_back() {
    let mut metadata = Metadata::default();
    metadata.set_validity(true);
    let cropped =
        stored(&through(Frame::new(marked(None)).with_metadata(metadata), "crop:x=10"), "igs.mha").unwrap();
    assert_eq!(cropped.position([0.0; 3], "Acquired"), Some([10.0, 0.0, 0.0]));
}

#[test]
fn two_inputs_lend_each_other_a_place_unless_they_stand_differently() {
    let blended = |first: &Image, other: &Image| {
        let (mut graph, images) = (Graph::new(), [first.clone(), other.clone()]);
        let [first, other] =
            images.map(|image| graph.add(Generate::new(move |_| Ok(Some(image.clone()))).length(1)));
        let blend = graph.add(Blend::new(0.5));
        graph.connect(first.output, blend.input)?;
        graph.connect(other.output, blend.other)?;
        graph.stream(blend.output)?.next().unwrap()
    };
    let (bare, geometry) = (marked(None), Geometry::default().with_spacing([0.2, 0.3, 1.0]));
    let placed = bare.with_geometry(geometry);
    assert_eq!(blended(&bare, &placed).unwrap().spec().geometry(), &geometry);
    let mirrored =
        bare.with_geometry(geometry.with_direction([[-1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]));
    assert_mentions(blended(&placed, &mirrored), &["blend.other", "different orientations", "`orient`"]);
    // A mask in a PNG has the stored order of the frame that it was made of.
    let (folder, mask) = (tempfile::tempdir().unwrap(), through(mirrored.clone(), "threshold:min=0.5"));
    let path = folder.path().join("mask.png");
    let masking = extended(&Registry::default(), playing(&[mirrored.into()]), "threshold:min=0.5").unwrap();
    masking.write(&path, &OutputOptions::default()).unwrap().run().unwrap();
    assert_eq!(pixels::<u8>(&read_all(&path).0[0]), pixels::<u8>(&mask));
}

//! The types that `f32` cannot hold: every node is right for them, or refuses the frame.

use cineflow::array::Element;

use super::*;

const SIDE: usize = 24;

/// An image of `dtype` with these values, which it holds exactly.
fn typed(spec: ImageSpec, values: impl Iterator<Item = f64>) -> Image {
    match spec.dtype() {
        DType::U32 => Image::new(spec, values.map(|value| value as u32).collect()),
        DType::I32 => Image::new(spec, values.map(|value| value as i32).collect()),
        DType::U64 => Image::new(spec, values.map(|value| value as u64).collect()),
        DType::I64 => Image::new(spec, values.map(|value| value as i64).collect()),
        _ => Image::new(spec, values.collect()),
    }
    .unwrap()
}

/// Three frames of noise from `offset` to 255 above it.
fn noisy(dtype: DType, offset: f64, node: &str) -> Vec<Image> {
    let spec = ImageSpec::new(SIDE, SIDE, dtype).with_geometry(Geometry::default().with_spacing([1.0; 3]));
    let spec = match node {
        "gray" | "channel" | "split-channels" => spec.with_channels(3),
        "slice" | "surface" | "reslice" | "project" | "render-volume" => spec.with_depth(2),
        _ => spec,
    };
    let count = spec.pixels() * spec.channels();
    (0..3)
        .map(|seed| typed(spec, noise(count, seed).into_iter().map(|value| offset + f64::from(value))))
        .collect()
}

/// Every number that the steps give.
fn numbers(frames: Vec<Image>, steps: &str) -> Result<Vec<f64>> {
    let mut numbers = Vec::new();
    if pipeline(Vec::new(), steps)?.sends::<Measurements>() {
        for table in results::<Measurements>(frames, steps)? {
            let number = |cell: &Value| if let Value::Number(number) = cell { Some(*number) } else { None };
            numbers.extend(table.rows().flatten().filter_map(number));
        }
        return Ok(numbers);
    }
    for image in results::<AnyImage>(frames, steps)? {
        numbers.extend(image.array().astype(DType::F64)?.read::<f64>()?.iter());
    }
    Ok(numbers)
}

/// Steps in which the node is the only one that computes, for values from `offset` up.
fn steps_for(node: &str, offset: f64) -> String {
    let own = match node {
        "arithmetic" => "flip arithmetic:difference".into(),
        "blend" | "merge-channels" => format!("flip {node}"),
        "clip" | "threshold" => format!("{node}:min={},max={}", offset + 61.0, offset + 161.0),
        "overlay" => format!("threshold:min={} overlay:image=values", offset + 99.0),
        "pad" => format!("pad:2,border={}", offset + 7.0),
        "patches" => format!("patches:size=16,overlap=0.125,border={}", offset + 7.0),
        "stitch" => "patches:size=16,overlap=0.125 stitch".into(),
        "surface" => "surface mesh-table".into(),
        "values" => "flip".into(),
        "cast" => "cast:to=f64".into(),
        "resize" => "resize:width=17".into(),
        "resample" => "resample:0.7".into(),
        "rotate" => "rotate:30".into(),
        "region-growing" => "region-growing:tolerance=90".into(),
        "track-template" => "track-template:x=8,y=8,width=8,height=8".into(),
        // The frequency zero, in the middle, does depend on the offset.
        "spectrum" => "spectrum:normalize=false crop:width=8".into(),
        "wgsl" => {
            format!("wgsl:file={}/assets/pipelines/posterize.wgsl,levels=4", env!("CARGO_MANIFEST_DIR"))
        }
        _ => node.into(),
    };
    format!("values:min={offset},max={} {own}", offset + 255.0)
}

/// These must not refuse any wide frame.
const NEVER_REFUSED: &str = "arithmetic cast channel clip colormap crop enhance flip frame-difference \
    merge-channels normalize orient otsu overlay pad patches rgb running-max slice split-channels statistics \
    stitch threshold transpose window-level";

/// Each number of each node's result is as without the offset, or that plus the offset, unless the node refuses.
fn check_every_node(dtype: DType, offset: f64) {
    let (registry, mut checked, mut faults) = (Registry::default(), 0, Vec::new());
    // Labels have 32 bits, so `as-labels` clips and says so. `color-flow` needs an acquisition.
    // `fwhm` and `contrast` measure ratios, which an offset changes. `reconstruct` needs poses.
    let takes_images = |name: &&str| {
        registry.takes::<Image>(name)
            && ![
                "as-labels",
                "color-flow",
                "fwhm",
                "contrast",
                "reconstruct",
                "segment",
                "classify",
                "network",
            ]
            .contains(name)
    };
    for node in registry.nodes().map(|(_, node)| node.name()).filter(takes_images) {
        let run = |offset: f64| numbers(noisy(dtype, offset, node), &steps_for(node, offset));
        let may_refuse = !NEVER_REFUSED.split(' ').any(|name| name == node);
        let is_refusal = |error: &Error| {
            may_refuse
                && [&format!("`{node}"), "`cast:to=f32`"].iter().all(|word| error.to_string().contains(word))
        };
        let plain = match run(0.0) {
            Ok(plain) => plain,
            // Small values are refused only for their type, before the run.
            Err(error) if is_refusal(&error) && error.to_string().contains("at most 32 bits") => continue,
            Err(error) => {
                faults.push(format!("{node} refuses small values: {error}"));
                continue;
            }
        };
        checked += 1;
        match run(offset) {
            Ok(moved) => {
                assert_eq!(moved.len(), plain.len(), "{node}");
                // Rounding to f32 at these offsets moves a value by up to 32 or more.
                let is_wrong = |(moved, plain): &(&f64, &f64)| {
                    [0.0, offset].iter().all(|shift| (*moved - shift - *plain).abs() > 1e-3)
                };
                faults.extend(
                    moved.iter().zip(&plain).find(is_wrong).map(|pair| format!("{node} gives {pair:?}")),
                );
            }
            Err(error) if is_refusal(&error) => {}
            Err(error) => faults.push(format!("{node}: {error}")),
        }
    }
    assert!(faults.is_empty() && checked > 45, "{checked} nodes checked: {faults:#?}");
}

#[test]
fn every_node_is_right_or_refuses_for_i32() {
    check_every_node(DType::I32, f64::from(1 << 30));
}

#[test]
fn every_node_is_right_or_refuses_for_f64() {
    check_every_node(DType::F64, 1e9);
}

#[test]
fn every_node_is_right_or_refuses_on_a_device_without_64_bits() {
    let gpu = modest_gpu();
    assert!(!gpu.supports(DType::F64) && !gpu.supports(DType::I64));
    gpu.scope(|| {
        check_every_node(DType::U32, 3e9);
        check_every_node(DType::I64, -1e12);
        check_every_node(DType::F64, -1e9);
    });
}

/// Checks each node on what the steps `before` make of the vessel's echoes, as `f64` and with an offset.
fn check_echoes<K: Kind>(before: &str, kind: fn(Image) -> Result<K>, nodes: &[&str]) {
    let echoes = results::<AnyImage>(vec![row(&[0u8])], before).unwrap().remove(0);
    let values = echoes.array().astype(DType::F64).unwrap();
    for node in nodes {
        let run = |offset: f64| {
            let values = values.read::<f64>()?;
            let frame =
                typed(echoes.spec().with_dtype(DType::F64), values.iter().map(|value| value + offset));
            let source = Generate::new(move |_| kind(frame.clone()).map(Some)).length(4);
            Pipeline::new(source).step(&Registry::default(), node)?.end(sink::<AnyImage>(drop))?.run()
        };
        run(0.0).unwrap();
        assert_mentions(run(1e15), &[&format!("`{}", node.split(':').next().unwrap()), "vary so little"]);
    }
}

#[test]
fn the_ultrasound_nodes_take_wide_echoes_but_not_on_a_large_offset() {
    let channels = |image: Image| ChannelData::new(image.clone(), image.spec().acquisition().unwrap());
    check_echoes("tgc", channels, &["tgc", "demodulate"]);
    check_echoes("demodulate", channels, &["beamform"]);
    let of_beams = [
        "envelope",
        "wall-filter:ensemble=4",
        "wall-filter:ensemble=4,method=svd",
        "doppler:ensemble=4",
        "power-doppler:ensemble=4",
    ];
    check_echoes("demodulate beamform", BeamData::new, &of_beams);
}

#[test]
fn statistics_are_of_the_stored_values() {
    let of = |image: Image, steps: &str| numbers(vec![image], steps).unwrap()[1..].to_vec();
    let swinging = row(&[1e9 - 1.0, 1e9 + 1.0, f64::NAN, 1e9 - 1.0, 1e9 + 1.0]);
    assert_eq!(of(swinging.clone(), "statistics"), [4.0, 1e9, 1.0, 1e9 - 1.0, 1e9 + 1.0]);
    let bright = "threshold:min=1000000000.5 statistics:image=input,mask=threshold,x=2";
    assert_eq!(of(swinging, bright), [1.0, 1e9 + 1.0, 0.0, 1e9 + 1.0, 1e9 + 1.0]);
    assert_eq!(of(row(&[u64::MAX - 6, u64::MAX]), "statistics")[2], 3.0);
    assert_eq!(of(row(&[-1e300, 1e300]), "statistics"), [2.0, 0.0, 1e300, -1e300, 1e300]);
}

#[test]
fn frame_differences_are_of_the_stored_values() {
    let frames = vec![row(&[1 << 30, i32::MAX]), row(&[(1 << 30) + 22, i32::MAX - 1])];
    assert_eq!(numbers(frames.clone(), "frame-difference").unwrap(), [0.0, 0.0, 22.0, 1.0]);
    assert_eq!(numbers(frames, "frame-difference:signed=true").unwrap(), [0.0, 0.0, 22.0, -1.0]);
}

/// Words of every length, among them the ends of each type.
fn words() -> Vec<u64> {
    let random = noise(8 * 128, 5);
    let random = (0..).zip(random.as_chunks().0).map(|(k, bytes)| u64::from_le_bytes(*bytes) >> (k % 64));
    random.flat_map(|word| [word, !word]).chain([0, 1, 2, 1 << 63, u64::MAX >> 1, u64::MAX]).collect()
}

/// The operation's result for every pair of `values`, against `expected`.
fn check_pairs<T: Element + std::fmt::Debug>(
    values: &[T],
    operation: &str,
    is_right: impl Fn(T, T, T) -> bool,
) {
    let side = values.len();
    let across = Image::from_vec(side, side, values.repeat(side)).unwrap();
    let steps = format!("transpose arithmetic:{operation},to={}", T::DTYPE);
    for (index, found) in pixels::<T>(&through(&across, &steps).unwrap()).into_iter().enumerate() {
        let (a, b) = (values[index / side], values[index % side]);
        assert!(is_right(a, b, found), "{operation} of {a:?} and {b:?} gives {found:?}");
    }
}

fn check_integers<T: Element + std::fmt::Debug + Into<i128>>(values: &[T]) {
    type Operation = fn(i128, i128) -> i128;
    let (least, most) = T::DTYPE.integer_range().unwrap();
    let operations: [(&str, Operation); 6] = [
        ("add", |a, b| a + b),
        ("subtract", |a, b| a - b),
        ("multiply", i128::saturating_mul),
        ("difference", |a, b| (a - b).abs()),
        ("min", i128::min),
        ("max", i128::max),
    ];
    for (name, operation) in operations {
        check_pairs(values, name, |a, b, found| {
            operation(a.into(), b.into()).clamp(least, most) == found.into()
        });
    }
    check_pairs(values, "divide", |a, b, found| {
        let [a, b, found]: [i128; 3] = [a, b, found].map(Into::into);
        let slack = if found.abs() >= 1 << 62 { 2 } else { 1 };
        if b == 0 { found == 0 } else { 2 * (found * b - a).abs() <= slack * b.abs() }
    });
}

#[test]
fn arithmetic_of_wide_integers_is_exact_without_device_features() {
    modest_gpu().scope(|| {
        check_integers(&words());
        check_integers(&Vec::from_iter(words().into_iter().map(u64::cast_signed)));
        check_integers(&Vec::from_iter(words().into_iter().map(|word| word as i32)));
    });
}

#[test]
fn arithmetic_of_f64_is_the_hosts_without_device_features() {
    let near_one = words().into_iter().step_by(3).map(|word| 1.0 + word as f64 / 2f64.powi(60));
    let odd = [0.1, -0.1, 1e9 + 1.0, 1e-160, f64::MAX, f64::MIN_POSITIVE, f64::INFINITY, f64::NEG_INFINITY];
    let values = Vec::from_iter(words().into_iter().map(f64::from_bits).chain(near_one).chain(odd));
    type Operation = fn(f64, f64) -> f64;
    let operations: [(&str, Operation); 4] = [
        ("add", |a, b| a + b),
        ("subtract", |a, b| a - b),
        ("multiply", |a, b| a * b),
        ("divide", |a, b| if b == 0.0 { 0.0 } else { a / b }),
    ];
    modest_gpu().scope(|| {
        for (name, operation) in operations {
            check_pairs(&values, name, |a, b, found| {
                found == operation(a, b) || (found.is_nan() && operation(a, b).is_nan())
            });
        }
    });
}

#[test]
fn a_product_of_narrow_integers_has_all_its_digits() {
    let product = through(&row(&[65535u16, 65533]), "flip arithmetic:multiply,to=u32").unwrap();
    assert_eq!(pixels::<u32>(&product), [65535 * 65533; 2]);
}

#[test]
fn ordinary_wide_frames_are_not_refused() {
    let frames = [
        row(&[0.0, 0.25, f64::NAN, 1.0]),
        row(&[0.3; 4]),
        row(&[0.3, 0.1 + 0.2, 0.3, 0.3]),
        row(&[f64::NAN; 4]),
        row(&[293.1, 293.2, 293.15, 293.1]),
        row(&[1e-20, 3e-20, 0.0, 1e-300]),
        row(&[1e20, -3e20, 0.0, 1.0]),
        row(&[0i64; 4]),
        row(&[-(1i64 << 24), 0, 5, 1 << 24]),
    ];
    for frame in frames {
        through(&frame, "rotate:20,border=repeat gaussian").unwrap();
    }
    through(&row(&[i32::MIN, 0, 5, i32::MAX]), "laplacian-of-gaussian").unwrap();
}

#[test]
fn a_refusal_names_the_first_node_the_cause_and_a_mend_that_works() {
    let cases = [
        (row(&[1e9 - 1.0, 1e9 + 1.0]), "vary so little"),
        (row(&[0, (1 << 24) + 1]), "16777216"),
        (row(&[0.0, 1e39]), "3e38"),
        (row(&[0.0, 1e-40]), "3e-36"),
    ];
    for (frame, cause) in cases {
        assert_mentions(
            through(&frame, "flip gaussian box sharpen"),
            &["node `gaussian`", cause, "`normalize`"],
        );
        assert_eq!(pixels::<f32>(&through(&frame, "normalize gaussian:0.01").unwrap()), [0.0, 1.0]);
        through(&frame, "cast:to=f32 gaussian").unwrap();
    }
    let later = [0.0, 0.0, 1e9].map(|offset| row(&[offset, offset + 1.0]));
    assert_mentions(results::<Image>(later.into(), "gaussian"), &["vary so little"]);
}

#[test]
fn a_users_kernel_is_checked_too() {
    struct Doubled {
        is_planned: bool,
    }

    fn doubling(input: Input<Image>) -> Kernel {
        Kernel::pixel("fn pixel(at: vec3i) -> f32 { return 2.0 * sample_image(at); }").bind("image", input)
    }

    impl Process for Doubled {
        type Ports = FilterPorts<Image>;

        fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
            let spec = plan.spec(ports.input)?;
            if self.is_planned { plan.compute(ports.output, spec, doubling(ports.input)) } else { Ok(()) }
        }

        fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
            let doubled = context.compute(ImageSpec::new(2, 1, DType::F64), doubling(ports.input))?;
            context.send(ports.output, doubled)
        }
    }

    for is_planned in [true, false] {
        assert_eq!(pixels::<f64>(&apply(Doubled { is_planned }, row(&[1.0, 2.0])).unwrap()), [2.0, 4.0]);
        assert_mentions(
            apply(Doubled { is_planned }, row(&[1e9, 1e9 + 1.0])),
            &["doubled", "vary so little"],
        );
    }
}

#[test]
fn the_viewer_shows_the_shades_of_values_with_a_large_offset() {
    let folder = tempfile::tempdir().unwrap();
    let [plain, moved] = [0.0, 1e9].map(|offset| {
        let ramp = typed(ImageSpec::new(16, 16, DType::F64), (0..256).map(|k| offset + f64::from(k) / 16.0));
        np::save(folder.path().join("ramp.npy"), ramp.array()).unwrap();
        let name = format!("{offset}.png");
        cineflow(folder.path(), &["run", "ramp.npy", "--render", "--size", "160x160", "-o", &name], 0, &[]);
        let view = image::open(folder.path().join(name)).unwrap().into_luma8();
        // A caption covers the rows below these.
        Vec::from_iter((0..12).map(|row| view.get_pixel(45, 10 * row + 5)[0]))
    });
    assert!(plain.is_sorted() && plain[11] - plain[0] > 160, "{plain:?}");
    assert_eq!(moved, plain);
}

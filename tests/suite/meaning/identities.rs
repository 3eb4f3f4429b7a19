//! A step that changes no pixel changes nothing, wherever it stands in an ultrasound chain.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use super::*;

const GRID: &str = "width=24,height=32";

/// Each chain takes 16 pulses of the simulated vessel.
fn chains() -> [String; 4] {
    let fan = "angle-min=-20,angle-max=20";
    [
        format!("ensemble:16 demodulate beamform:{GRID} power-doppler log-compress colormap"),
        format!(
            "demodulate tgc beamform:{GRID},{fan} envelope gaussian log-compress scan-convert:width=40 dynamic-range"
        ),
        format!("demodulate beamform:{GRID} wall-filter doppler colormap"),
        format!(
            "demodulate beamform:{GRID} spectral-doppler:width=8,height=16 log-compress dynamic-range enhance"
        ),
    ]
}

/// A copy that has only the pixels, as most users' code makes one.
fn rebuilt(image: &Image) -> Result<Image> {
    let (spec, bytes) = (image.spec(), image.array().read_bytes()?);
    let bare = ImageSpec::new(spec.width(), spec.height(), spec.dtype()).with_depth(spec.depth());
    Image::filled(bare.with_channels(spec.channels()), |pixels| {
        pixels.copy_from_slice(&bytes);
        Ok(())
    })
}

/// A user's GPU node that copies any kind of image, and makes its spec from nothing.
struct Copier<K>(std::marker::PhantomData<K>);

impl<K: Kind> Process for Copier<K> {
    type Ports = FilterPorts<K>;

    fn describe(&self) -> Description<Self> {
        Description::new("copier", "Copies.")
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = plan.spec(ports.input)?;
        let bare = ImageSpec::new(spec.width(), spec.height(), spec.dtype()).with_depth(spec.depth());
        let kernel = Kernel::pixel("fn pixel(v: v_float) -> output_float { return v; }");
        plan.compute(ports.output, bare.with_channels(spec.channels()), kernel.bind("v", ports.input))
    }
}

/// Gives a node a name of its own, so that a registry can hold several of its type.
pub(super) struct Named<N>(pub &'static str, pub N);

impl<N: Process> Process for Named<N> {
    type Ports = N::Ports;

    fn describe(&self) -> Description<Self> {
        let description = Description::new(self.0, "A user's node.");
        if self.0.starts_with("host") { description.on_cpu() } else { description }
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        self.1.plan(plan, ports)
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        self.1.process(context, ports)
    }
}

fn with_users_nodes() -> Registry {
    let mut registry = Registry::default();
    registry
        .theme("Users' own")
        .register(|| Copier::<Image>(Default::default()))
        .register(|| Copier::<BeamData>(Default::default()))
        .register(|| Copier::<ChannelData>(Default::default()))
        .register(|| Named("relay", Relay::<Image>::default()))
        .register(|| Named("relay", Relay::<BeamData>::default()))
        .register(|| Named("relay", Relay::<ChannelData>::default()))
        .register(|| Named("array-copy", ArrayFn::new(|frame| Ok(frame + 0))))
        .register(|| Named("host-copy", Map::new(|frame: Frame<Image>| rebuilt(&frame))))
        .register(|| Named("host-copy", Map::new(|frame: Frame<BeamData>| BeamData::new(rebuilt(&frame)?))))
        .register(|| Named("host-pass", Map::new(|frame: Frame<Image>| Ok(frame.into_data()))));
    registry
}

fn same_pixels(a: &Image, b: &Image) -> bool {
    (a.spec().shape(), a.spec().dtype()) == (b.spec().shape(), b.spec().dtype())
        && *a.array().read_bytes().unwrap() == *b.array().read_bytes().unwrap()
}

/// Every registered node that by default leaves a stream of floats as it is, and some steps with settings that do.
fn identities(registry: &Registry, folder: &std::path::Path) -> Vec<String> {
    let noisy = |seed| noise(12 * 8, seed).into_iter().map(|byte| f32::from(byte) - 9.5).collect::<Vec<_>>();
    let frames = [1, 2].map(|seed| Frame::new(Image::from_vec(12, 8, noisy(seed)).unwrap()));
    // Behind another step, a node that also takes the input shows that it is no identity.
    let flipped = through_all(registry, &frames, "flip").unwrap();
    let is_identity = |name: &&str| {
        through_all(registry, &frames, &format!("flip {name}")).is_ok_and(|made| {
            made.len() == 2 && made.iter().zip(&flipped).all(|(made, given)| same_pixels(made, given))
        })
    };
    let mut steps: Vec<String> =
        registry.nodes().map(|(_, node)| node.name()).filter(is_identity).map(String::from).collect();
    for known in ["cast", "expr", "crop", "resize", "values", "copier", "host-copy", "array-copy"] {
        assert!(steps.iter().any(|step| step == known), "{known} is missing from {steps:?}");
    }
    for (name, code) in [
        ("same", "fn pixel(image: image_float) -> output_float { return image; }"),
        ("here", "fn source(at: vec3<i32>) -> vec3<i32> { return at; }"),
    ] {
        let path = folder.join(format!("{name}.wgsl"));
        std::fs::write(&path, code).unwrap();
        steps.push(format!("wgsl:file={}", path.display()));
    }
    steps.extend(
        ["flip:y flip:y", "pad:3 crop:x=3,y=3,width=W,height=H", "moving-average:1"].map(String::from),
    );
    steps
}

fn run(registry: &Registry, steps: &[String]) -> Result<Frame<AnyImage>> {
    let pipeline = extended(registry, Pipeline::new(SimulatedEchoes::vessel().limit(16)), &steps.join(" "))?;
    Ok(gathered(pipeline)?.pop().unwrap())
}

/// Whether two specs are equal, but for the rounding of an origin that has moved there and back.
fn means_the_same(a: &ImageSpec, b: &ImageSpec) -> bool {
    let rounded = |spec: &ImageSpec| {
        let text = format!("{spec:.9?}");
        text.replace("-0.000000000", "0.000000000")
    };
    rounded(a) == rounded(b)
}

#[test]
fn identity_steps_change_nothing_in_any_ultrasound_chain() {
    let (registry, folder) = (with_users_nodes(), tempfile::tempdir().unwrap());
    let identities = identities(&registry, folder.path());
    for chain in chains() {
        let steps: Vec<String> = chain.split(' ').map(String::from).collect();
        // The steps that the kind, type and size at each place allow. The cast of u8 to f32 is no identity.
        let fitting: Vec<Vec<String>> = (0..=steps.len())
            .map(|place| {
                let spec = *run(&registry, &steps[..place]).unwrap().spec();
                let before =
                    extended(&registry, Pipeline::new(SimulatedEchoes::vessel()), &steps[..place].join(" "))
                        .unwrap();
                let is_image = before.sends::<Image>();
                let fits = |step: &&String| match step.as_str() {
                    "copier" | "relay" => true,
                    "host-copy" => !before.sends::<ChannelData>(),
                    "cast" => is_image && spec.dtype() == DType::F32,
                    "gray" | "channel" => is_image && spec.channels() == 1,
                    _ => is_image,
                };
                let sized = |step: &String| {
                    step.replace("=W", &format!("={}", spec.width()))
                        .replace("=H", &format!("={}", spec.height()))
                };
                identities.iter().filter(fits).map(sized).collect()
            })
            .collect();
        let expected = run(&registry, &steps).unwrap();
        let check = |inserted: Vec<Vec<String>>| {
            let mut longer = inserted[0].clone();
            steps
                .iter()
                .zip(&inserted[1..])
                .for_each(|(step, more)| longer.extend([step].into_iter().chain(more).cloned()));
            let made = run(&registry, &longer)
                .map_err(|error| TestCaseError::fail(format!("{longer:?}: {error}")))?;
            prop_assert!(
                means_the_same(made.spec(), expected.spec()),
                "{:?}: {:?}\nand not {:?}",
                longer,
                made.spec(),
                expected.spec()
            );
            // Fused kernels may round otherwise, by one level or one entry of a color table.
            let worst =
                numbers(&made).iter().zip(numbers(&expected)).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
            prop_assert!(worst <= 2.0, "{:?} is off by {}", longer, worst);
            prop_assert_eq!(made.metadata(), expected.metadata());
            Ok(())
        };
        // Chance could miss a step, so all stand together in the first case, at the place that is most often wrong.
        let place =
            steps.iter().position(|step| ["log-compress", "colormap"].contains(&step.as_str())).unwrap();
        check(
            (0..=steps.len()).map(|at| if at == place { fitting[at].clone() } else { Vec::new() }).collect(),
        )
        .unwrap();
        let picks = prop::collection::vec(prop::collection::vec(any::<Index>(), 0..3), steps.len() + 1);
        let config = proptest::test_runner::Config { max_shrink_iters: 30, ..seeded(3) };
        let picked = |(picks, fitting): (&Vec<Index>, &Vec<String>)| {
            picks.iter().map(|pick| pick.get(fitting).clone()).collect()
        };
        TestRunner::new(config)
            .run(&picks, |picks| check(picks.iter().zip(&fitting).map(picked).collect()))
            .unwrap();
    }
}

#[test]
fn power_is_compressed_as_power_behind_any_step_that_keeps_it() {
    let values: Vec<f32> = (1..=64).map(|step| (step * step * step) as f32).collect();
    let power =
        stating(&Image::from_vec(8, 8, values.clone()).unwrap(), |spec| spec.with_quantity(Quantity::Power));
    let decibels: Vec<f64> =
        values.iter().map(|&value| 10.0 * (f64::from(value) / 262_144.0).log10()).collect();
    // The root of a power is an amplitude, whose decibels are the same.
    for steps in [
        "",
        "cast:to=f32",
        "expr:v",
        "expr:v*3",
        "expr:max(v,1e-9)",
        "expr:sqrt(v)",
        "gamma:0.5",
        "expr:sqrt(v) expr:v*v",
    ] {
        let made = through(power.clone(), &format!("{steps} log-compress"));
        let worst = numbers(&made).iter().zip(&decibels).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        assert!(worst < 1e-3, "{steps} is off by {worst} dB");
    }
}

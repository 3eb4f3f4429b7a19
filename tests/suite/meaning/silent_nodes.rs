//! A user's node that says nothing of what it does must not leave a wrong meaning behind.

use cineflow::frame::PixelMap;

use super::identities::Named;
use super::*;

const SIDE: usize = 24;

/// A GPU node that says only how large its result is.
struct Silent {
    kernel: fn() -> Kernel,
    spec: fn(ImageSpec) -> ImageSpec,
}

impl Process for Silent {
    type Ports = FilterPorts<Image>;

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let spec = (self.spec)(plan.spec(ports.input)?);
        plan.compute(ports.output, spec, (self.kernel)().bind("image", ports.input))
    }
}

/// A tracked square frame with pixels of 0.2 by 0.6 mm.
fn tracked() -> Frame<Image> {
    let geometry = Geometry::default().with_spacing([0.2, 0.6, 1.0]).with_origin([3.0, 4.0, 0.0]);
    with_pose(picture(|byte| f32::from(byte) + 1.0).with_geometry(geometry), "ImageToReference", TILTED)
}

fn by<N: Process<Ports = FilterPorts<Image>>>(
    frame: Frame<Image>,
    node: impl Fn() -> N + Send + Sync + 'static,
) -> Frame<Image> {
    let mut registry = Registry::default();
    registry.register(node);
    let name = registry.nodes().last().unwrap().1.name().to_owned();
    through_all(&registry, &[frame], &name).unwrap().remove(0)
}

fn on_host(frame: Frame<Image>, pixel: fn(&[f32], usize, usize) -> f32) -> Frame<Image> {
    let map = move |frame: Frame<Image>| {
        let values = frame.read::<f32>()?;
        Image::from_vec(SIDE, SIDE, (0..SIDE * SIDE).map(|at| pixel(&values, at % SIDE, at / SIDE)).collect())
    };
    by(frame, move || Named("host-code", Map::new(map)))
}

fn on_gpu(frame: Frame<Image>, kernel: fn() -> Kernel, spec: fn(ImageSpec) -> ImageSpec) -> Frame<Image> {
    by(frame, move || Named("silent", Silent { kernel, spec }))
}

#[track_caller]
fn assert_came_from(made: &Frame<Image>, source: [f64; 3]) {
    let (given, pixel) = (tracked(), [2.0, 5.0, 0.0]);
    assert_within(
        &made.spec().geometry().position(pixel).unwrap(),
        &given.spec().geometry().position(source).unwrap(),
        1e-9,
    );
    assert_within(&mapped(&pose(made, "ImageToReference").unwrap(), pixel), &mapped(&TILTED, source), 1e-9);
}

#[track_caller]
fn assert_unplaced(made: &Frame<Image>) {
    assert_eq!((made.spec().spacing(), pose(made, "ImageToReference")), (None, None));
}

#[test]
fn a_mirror_or_a_transposition_is_found_out() {
    let transposed = [
        on_host(tracked(), |values, x, y| values[x * SIDE + y]),
        on_host(tracked(), |values, x, y| 3.0 - 0.5 * values[x * SIDE + y]),
        on_gpu(
            tracked(),
            || Kernel::remap("fn source(at: vec3<i32>) -> vec3<i32> { return at.yxz; }"),
            |spec| spec,
        ),
        by(tracked(), || Named("turn", ArrayFn::new(|frame| Ok(frame.transpose() * 2)))),
    ];
    for made in transposed {
        assert_eq!(made.spec().spacing(), Some(vec![0.6, 0.2]));
        assert_came_from(&made, [5.0, 2.0, 0.0]);
    }
    let mirror =
        || Kernel::pixel("fn pixel(at: vec3<i32>) -> f32 { return sample_image(vec3(23 - at.x, at.yz)); }");
    assert_came_from(&on_gpu(tracked(), mirror, |spec| spec), [21.0, 5.0, 0.0]);
    assert_came_from(&on_host(tracked(), |values, x, y| values[(23 - y) * SIDE + x]), [2.0, 18.0, 0.0]);
}

#[test]
fn a_filter_keeps_the_place() {
    assert_came_from(
        &on_host(tracked(), |values, x, y| values[y * SIDE + x] + values[y * SIDE + x.max(1) - 1]),
        [2.0, 5.0, 0.0],
    );
    assert_came_from(&through(tracked(), "gaussian:3 laplacian-of-gaussian median"), [2.0, 5.0, 0.0]);
}

#[test]
fn pixels_that_went_elsewhere_have_no_place_unless_the_node_says_where() {
    let halve = || Kernel::remap("fn source(at: vec3<i32>) -> vec3<i32> { return 2 * at; }");
    assert_unplaced(&on_gpu(tracked(), halve, |spec| spec.with_size(12, 12)));
    let shift =
        || Kernel::remap("fn source(at: vec3<i32>) -> vec3<i32> { return vec3((at.x + 7) % 24, at.yz); }");
    assert_unplaced(&on_gpu(tracked(), shift, |spec| spec));
    assert_unplaced(&through(tracked(), "spectrum"));
    let stated =
        on_gpu(tracked(), halve, |spec| spec.mapped([12, 12, 1], &PixelMap::grid([0.0; 3], [2.0, 2.0, 1.0])));
    assert_came_from(&stated, [4.0, 10.0, 0.0]);
}

#[test]
fn a_curve_changes_the_quantity() {
    let power = || Frame::new(stating(&tracked(), |spec| spec.with_quantity(Quantity::Power)));
    let quantity = |made: Frame<Image>| made.spec().quantity();
    assert_eq!(quantity(on_host(power(), |values, x, y| values[y * SIDE + x].sqrt())), Quantity::Amplitude);
    assert_eq!(
        quantity(on_host(power(), |values, x, y| values[y * SIDE + x].log10() - 9.0)),
        Quantity::Unknown
    );
    assert_eq!(quantity(on_host(power(), |values, x, y| values[y * SIDE + x] * y as f32)), Quantity::Power);
    let masked =
        |values: &[f32], x, y| Some(values[y * SIDE + x]).filter(|value: &f32| *value > 128.0).unwrap_or(0.0);
    assert_eq!(quantity(on_host(power(), masked)), Quantity::Power);
    let cut = |frame: &Array| frame.slice(array::index![1..]);
    assert_eq!(quantity(by(power(), move || Named("cut", ArrayFn::new(cut)))), Quantity::Power);
    let root_of_cut = move |frame: &Array| Ok(array::sqrt(cut(frame)?));
    assert_eq!(quantity(by(power(), move || Named("cut", ArrayFn::new(root_of_cut)))), Quantity::Amplitude);
    let root = || {
        Kernel::pixel("fn pixel(at: vec3<i32>, image: f32) -> f32 { return sqrt(image) * f32(at.y + 1); }")
    };
    assert_eq!(quantity(on_gpu(power(), root, |spec| spec)), Quantity::Amplitude);
    assert_eq!(quantity(through(power(), "expr:10*log(v)")), Quantity::Unknown);
    for filter in [
        "gaussian",
        "median",
        "bilateral",
        "non-local-means",
        "srad",
        "sharpen",
        "persistence",
        "clip:max=90",
    ] {
        assert_eq!(quantity(through(power(), filter)), Quantity::Power, "{filter}");
    }
    assert_eq!(quantity(through(power(), "expr:log(v) values:quantity=decibels")), Quantity::Decibels);
}

#[test]
fn rescaled_values_lose_their_range() {
    let range = |steps| through(picture(|byte| byte), steps).spec().range();
    assert_eq!(range("cast:to=f32 gaussian expr:255-v"), ValueRange::new(0.0, 255.0));
    assert_eq!([range("cast:to=f32 expr:v*100"), range("expr:code=v/255,to=f32")], [None, None]);
    for code in ["sqrt(v)", "log(1+v)", "v>100"] {
        assert_eq!(
            through(picture(|byte| byte), &format!("cast:to=f32 expr:{code}")).spec().range(),
            None,
            "{code}"
        );
    }
    // This node is not tried beforehand, so the one that needs the range finds it out.
    let to_unit = || Kernel::pixel("fn pixel(image: f32) -> f32 { return image / 255.0; }");
    let mut registry = Registry::default();
    registry.register(move || {
        Named("to-unit", Silent { kernel: to_unit, spec: |spec| spec.with_dtype(DType::F32) })
    });
    let made = through_all(&registry, &[picture(|byte| byte).into()], "to-unit window-level").unwrap();
    assert_eq!(pixels::<u8>(&made[0]), pixels::<u8>(&picture(|byte| byte)));
}

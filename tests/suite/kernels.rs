//! Users' own kernels, and the device under them.

use cineflow::*;

use crate::support::*;

/// Runs a kernel on its input, which is bound as `image`.
struct Custom(Kernel, fn(ImageSpec) -> ImageSpec);

impl Process for Custom {
    type Ports = FilterPorts<Image>;

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        plan.compute(ports.output, self.1(plan.spec(ports.input)?), self.0.clone().bind("image", ports.input))
    }
}

fn custom(kernel: Kernel) -> Custom {
    Custom(kernel, |spec| spec)
}

#[test]
fn a_loop_that_ends_for_every_pixel_ends() {
    // From 0, as past the last pixel, it would run until the driver cuts all loops short.
    let steps = "fn steps(start: u32) -> u32 {
        var count = 0u;
        for (var n = start; n != 1u; count++) { n = select(3u * n + 1u, n / 2u, n % 2u == 0u); }
        return count;
    }";
    let starts: Vec<u32> = (1..=69).collect();
    let expected: Vec<u32> = starts
        .iter()
        .map(|&start| {
            std::iter::successors(Some(start), |n| Some(if n % 2 == 0 { n / 2 } else { 3 * n + 1 }))
                .take_while(|n| *n != 1)
                .count() as u32
        })
        .collect();
    let of_pixels = Kernel::pixel(format!("{steps} fn pixel(image: u32) -> u32 {{ return steps(image); }}"));
    assert_eq!(pixels::<u32>(&apply(custom(of_pixels), row(&starts)).unwrap()), expected);
    let of_elements =
        array::ElementwiseKernel::new("x", "steps(x)").preamble(steps).call(&Array::from(starts));
    assert_eq!(*array::asarray(of_elements).unwrap().read::<u32>().unwrap(), expected);
}

#[test]
fn narrow_pixels_can_be_stored_one_at_a_time_in_any_order() {
    let wgsl = "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
        let v = load_image(id.x);
        store_output(output_pixels - 1 - id.x, vec3(v, v + params.more, LAST));
    }";
    let reverse = || {
        Custom(Kernel::compute(wgsl, [2, 1, 1]).parameter("more", 100u32).constant("LAST", 7u32), |spec| {
            spec.with_channels(3)
        })
    };
    let expected: Vec<u8> =
        noise(77, 1).into_iter().rev().flat_map(|v| [v, v.saturating_add(100), 7]).collect();
    assert_eq!(pixels::<u8>(&apply(reverse(), noise_image(11, 7, 1)).unwrap()), expected);
    let inverted = apply(reverse().then(Expr::new("255 - v")), noise_image(11, 7, 1)).unwrap();
    assert_eq!(pixels::<u8>(&inverted), expected.iter().map(|v| 255 - v).collect::<Vec<_>>());
}

#[test]
fn shader_errors_give_the_node_the_line_and_the_cause() {
    let image = || row(&[1u8]);
    let misspelt = "fn pixel(image: f32) -> f32 {\n    let a = 1.0;\n    return imgae;\n}";
    assert_mentions(apply(custom(Kernel::pixel(misspelt)), image()), &["node `custom`", "line 3", "imgae"]);
    let mistyped = "\nfn pixel(image: f32) -> f32 {\n    return image * load_image(0);\n}";
    assert_mentions(apply(custom(Kernel::pixel(mistyped)), image()), &["node `custom`", "line 3"]);
    assert_mentions(
        apply(custom(Kernel::pixel("fn pixel(gray: f32) -> f32 { return gray; }")), image()),
        &["nothing is bound to `gray`"],
    );
    assert_mentions(
        apply(custom(Kernel::pixel("fn pixel(image: vec3f) -> f32 { return 1.0; }")), image()),
        &["1 channel"],
    );
    assert_mentions(
        apply(custom(Kernel::pixel("").constant("a = 1; const b", 1u32)), image()),
        &["cannot name"],
    );

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("own.wgsl"), misspelt).unwrap();
    let from_file = Kernel::pixel(Wgsl::from_file(folder.path().join("own.wgsl")).unwrap());
    assert_mentions(apply(custom(from_file), image()), &["own.wgsl", "line 3"]);
}

#[test]
fn a_frame_past_the_devices_limit_is_refused_before_the_run() {
    let huge = Custom(Kernel::pixel("fn pixel() -> f32 { return 0.0; }"), |spec| {
        spec.with_size(30_000, 30_000).with_dtype(DType::F32)
    });
    let outcome = modest_gpu().scope(|| apply(huge, row(&[0u8])));
    assert_mentions(outcome, &["`custom`", "3600000000", "this device allows"]);
}

#[test]
fn frames_that_need_more_than_65535_workgroups_are_whole() {
    let indices = Kernel::pixel("fn pixel(at: vec3i) -> u32 { return output_index(at); }");
    let result =
        apply(Custom(indices, |spec| spec.with_size(4100, 4100).with_dtype(DType::U32)), row(&[0u8]))
            .unwrap();
    assert!(result.read::<u32>().unwrap().iter().copied().eq(0..4100 * 4100));
}

/// Halves its input until the first pixel is under 10, looking at it on the way.
struct Iterate;

impl Process for Iterate {
    type Ports = FilterPorts<Image>;

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let mut image = context.input(ports.input)?.into_data();
        assert_mentions(image.read::<u8>(), &["flush"]);
        context.flush()?;
        while image.read::<u8>()?[0] >= 10 {
            image = context.compute(
                *image.spec(),
                Kernel::pixel("fn pixel(v: u32) -> u32 { return v / 2; }").bind("v", &image),
            )?;
            context.flush()?;
        }
        context.send(ports.output, image)
    }
}

#[test]
fn a_node_may_read_back_and_iterate() {
    let result = apply(Expr::new("v + 1").then(Iterate).then(Expr::new("v * 2")), row(&[99u8, 199])).unwrap();
    assert_eq!(pixels::<u8>(&result), [12, 24]);
}

#[test]
fn a_steady_stream_is_right_and_allocates_nothing_with_or_without_staging() {
    for gpu in [Gpu::open("0").unwrap(), modest_gpu()] {
        let mut graph = Graph::new();
        graph.set_gpu(gpu.clone());
        let frames = Generate::new(|index| Ok(Some(noise_image(33, 9, index)))).length(300);
        let colors = graph.add(frames.then(Colormap::named("red-blue").unwrap()));
        let stream = graph.stream(colors.output).unwrap();
        let handle = stream.handle();
        for (index, frame) in stream.enumerate() {
            assert_eq!(pixels::<u8>(&frame.unwrap()), red_blue(&noise(33 * 9, index as u64)));
        }
        // Four buffers for each frame in flight or in hand, and the table: not one for each frame.
        assert!(gpu.memory_use().allocations <= 36, "{:?}", gpu.memory_use());
        assert_eq!((handle.report().submissions, handle.report().dispatches), (300, 300));
    }
}

#[test]
fn one_result_can_be_read_by_the_host_while_another_section_uses_it() {
    let mut graph = Graph::new();
    let doubled = graph.add(numbered_images(50).then(Expr::new("2 * v")));
    let ((direct, directly), (further, furthered)) = (collector::<Image>(), collector::<Image>());
    let passed = Map::new(|frame: Frame<Image>| Ok(frame.into_data()));
    let (direct, further) = (graph.add(direct), graph.add(passed.then(Expr::new("v + 1")).then(further)));
    graph.connect(doubled.output, direct.input).unwrap();
    graph.connect(doubled.output, further.input).unwrap();
    graph.run().unwrap();
    let firsts = |collected| values(collected).iter().map(|image| pixels::<u8>(image)[0]).collect::<Vec<_>>();
    assert_eq!(firsts(&directly), (0..50).map(|i| 2 * i).collect::<Vec<_>>());
    assert_eq!(firsts(&furthered), (0..50).map(|i| 2 * i + 1).collect::<Vec<_>>());
}

#[test]
fn a_change_of_size_is_planned_again() {
    let frames = Generate::new(|index| Ok(Some(noise_image(1 + index as usize / 2, 3, index)))).length(6);
    for (index, image) in
        drain(frames.then(Colormap::named("red-blue").unwrap()).stream().unwrap()).iter().enumerate()
    {
        assert_eq!(pixels::<u8>(image), red_blue(&noise(3 + index / 2 * 3, index as u64)));
    }
}

#[test]
fn any_number_of_parameters_reaches_a_kernel() {
    // These lie on both sides of the 128 or 256 bytes that can travel in a command buffer.
    for gpu in [Gpu::shared().unwrap(), modest_gpu()] {
        for count in [1u32, 28, 29, 60, 61, 200] {
            let terms: Vec<String> =
                (0..count).map(|k| format!("sum += {}u * params.p{k};", k + 1)).collect();
            let kernel = Kernel::pixel(format!(
                "fn pixel() -> u32 {{ var sum = 0u; {} return sum; }}",
                terms.concat()
            ));
            let kernel = kernel.parameters("p", (0..count).map(|k| k * k + 7));
            let made = gpu.scope(|| kernel.run(ImageSpec::new(1, 1, DType::U32))).unwrap();
            assert_eq!(pixels::<u32>(&made), [(0..count).map(|k| (k + 1) * (k * k + 7)).sum::<u32>()]);
        }
    }
}

#[test]
fn tables_of_any_size_and_number_are_read_to_their_ends() {
    // An old software driver gets up to ten of these as uniform buffers, which hold 65,536 bytes.
    for lengths in [vec![1], vec![65_535], vec![65_536], vec![65_537], (30..43).collect()] {
        let terms: Vec<String> = (0..lengths.len())
            .map(|k| format!("load_t{k}(t{k}_pixels - 1u - min(u32(at.x), t{k}_pixels - 1u))"))
            .collect();
        let mut kernel =
            Kernel::pixel(format!("fn pixel(at: vec3i) -> u32 {{ return {}; }}", terms.join(" + ")));
        let mut expected = [0; 21];
        for (k, &length) in lengths.iter().enumerate() {
            let table = noise(length, k as u64);
            kernel = kernel.bind(&format!("t{k}"), &row(&table));
            (0..21).for_each(|x| expected[x] += u32::from(table[(length - 1).saturating_sub(x)]));
        }
        assert_eq!(pixels::<u32>(&kernel.run(ImageSpec::new(21, 1, DType::U32)).unwrap()), expected);
    }
}

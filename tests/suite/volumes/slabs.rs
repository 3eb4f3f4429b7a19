//! Frames and arrays that are larger than a binding. Devices with small bindings stand in for large volumes.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Mutex;

use cineflow::array::{self as np, RawModule, fft};
use cineflow::frame::AnyImage;
use cineflow::interop::wgpu;
use cineflow::nodes::Scatterer;
use cineflow::*;
use proptest::prelude::prop;
use proptest::test_runner::{Config, TestRunner};

use crate::support::*;

/// Every device can bind this much, and no test but the last has more.
const ONE_BINDING: u64 = 128 << 20;
/// So few bindings keep the slabs few, and the kernels quick to compile. A buffer may then have five.
const BINDINGS: u32 = 12;

/// A device like the default one, but with bindings of so many bytes.
fn device(binding_bytes: u64) -> Gpu {
    static DEVICES: Mutex<BTreeMap<u64, Gpu>> = Mutex::new(BTreeMap::new());
    let open = || {
        let instance = wgpu::Instance::default();
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        let wanted = wgpu::Features::IMMEDIATES | wgpu::Features::SHADER_INT64 | wgpu::Features::SHADER_F64;
        let limits = adapter.limits();
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: wgpu::Limits {
                max_storage_buffer_binding_size: binding_bytes,
                max_storage_buffers_per_shader_stage: limits
                    .max_storage_buffers_per_shader_stage
                    .min(BINDINGS),
                ..limits
            },
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        interop::from_wgpu(instance, adapter, device, queue)
    };
    DEVICES.lock().unwrap().entry(binding_bytes).or_insert_with(open).clone()
}

/// What a pipeline sent last: an image's bytes, or a table or a mesh as text.
fn last_result(gpu: &Gpu, source: Pipeline, steps: &str) -> Result<Vec<u8>> {
    fn last<K: Kind>(gpu: &Gpu, pipeline: Pipeline) -> Result<K> {
        let (keep, kept) = collector::<K>();
        let mut graph = pipeline.end(keep)?;
        graph.set_gpu(gpu.clone());
        graph.run()?;
        Ok(values(&kept).pop().expect("it should have had enough frames"))
    }
    let registry = Registry::default();
    let pipeline =
        steps.split_whitespace().try_fold(source, |pipeline, step| pipeline.step(&registry, step))?;
    if pipeline.sends::<Measurements>() {
        return Ok(format!("{:?}", last::<Measurements>(gpu, pipeline)?).into_bytes());
    }
    if pipeline.sends::<Mesh>() {
        let mesh = last::<Mesh>(gpu, pipeline)?;
        return Ok(format!("{:?} {:?}", mesh.vertices(), mesh.triangles()).into_bytes());
    }
    Ok(last::<AnyImage>(gpu, pipeline)?.array().read_bytes()?.to_vec())
}

/// A network and `reconstruct` refuse a size in words of their own, so the error's kind does not tell.
fn is_too_large(error: &Error) -> bool {
    ["this device allows", "this device has room"].iter().any(|words| error.to_string().contains(words))
}

/// Asserts that `work` gives the same in one binding and with the smallest ones, from `bytes` up, that can hold it.
#[track_caller]
fn assert_same_in_slabs(name: &str, mut bytes: u64, work: impl Fn(&Gpu) -> Result<Vec<u8>>) {
    let whole = work(&device(ONE_BINDING)).unwrap_or_else(|error| panic!("{name}: {error}"));
    let found = loop {
        match work(&device(bytes)) {
            Err(error) if is_too_large(&error) && bytes < 4 << 20 => bytes *= 2,
            outcome => break outcome.unwrap_or_else(|error| panic!("{name}: {error}")),
        }
    };
    assert!(found == whole, "{name} differs in slabs of {bytes} bytes");
}

fn playing(frames: &[Image]) -> Pipeline {
    let (frames, count) = (frames.to_vec(), frames.len() as u64);
    Pipeline::new(Generate::new(move |index| Ok(Some(frames[index as usize].clone()))).length(count))
}

fn noise_volume([width, height, depth]: [usize; 3], seed: u64) -> Image {
    let spec = ImageSpec::new(width, height, DType::U8).with_depth(depth).with_shades();
    Image::new(spec, noise(spec.pixels(), seed)).unwrap()
}

#[test]
fn every_step_gives_the_same_in_slabs() {
    // Each source's frames take two of these.
    const SLAB: u64 = 64 << 10;
    let registry = Registry::default();
    let heart = drain(SimulatedHeart::new().limit(4).then(Relay::<Image>::default()).stream().unwrap());
    let volume = [noise_volume([61, 47, 33], 1)];
    let acquisition = Acquisition::new(48, 0.3e-3, 5e6, 20e6).prf(4000.0);
    let wires = [Scatterer::new(0.0, 15.0, 1.0), Scatterer::new(8.0, 22.0, 1.0)];
    for (_, node) in registry.nodes() {
        let steps = node.example().unwrap_or("wgsl:file=assets/pipelines/posterize.wgsl,levels=4");
        let steps = &steps.replace(".onnx", ".onnx,engine=gpu");
        let needs_ensemble = ["doppler", "wall-filter", "ensemble"].iter().any(|name| steps.contains(name));
        let source = || match node.name() {
            _ if registry.takes::<ChannelData>(steps.split([' ', ':']).next().unwrap()) => {
                let echoes = SimulatedEchoes::new(&acquisition, 720, wires).unwrap();
                Pipeline::new(echoes.limit(if needs_ensemble { 32 } else { 1 }))
            }
            "slice" | "reslice" | "project" | "render-volume" | "surface" => playing(&volume),
            _ => playing(&heart),
        };
        assert_same_in_slabs(steps, SLAB, |gpu| last_result(gpu, source(), steps));
    }
}

#[test]
fn random_chains_on_volumes_give_the_same_in_slabs() {
    const STEPS: [&str; 20] = [
        "flip:axis=z",
        "transpose",
        "crop:x=1,y=2,z=1",
        "pad:size=2,border=wrap",
        "resize:scale=1.2",
        "rotate:angle=25",
        "cast:to=u8",
        "cast:to=i16",
        "cast:to=f32",
        "cast:to=f64",
        "invert",
        "normalize",
        "gaussian:0.7",
        "box:3",
        "dilate:3",
        "gradient magnitude",
        "spectrum",
        "persistence",
        "frame-difference",
        "patches:size=16,depth=8 stitch:blend=true",
    ];
    let compared = Cell::new(0);
    let check = |(extent, chain): ([usize; 3], Vec<&str>)| {
        let (frames, steps) = ([noise_volume(extent, 1), noise_volume(extent, 2)], chain.join(" "));
        let work = |gpu: &Gpu| last_result(gpu, playing(&frames), &steps);
        // A step may refuse the type that the one before it gives.
        if work(&device(ONE_BINDING)).is_ok() {
            assert_same_in_slabs(&steps, 4 << 10, work);
            compared.set(compared.get() + 1);
        }
        Ok(())
    };
    let cases = (
        [17..24usize, 17..24usize, 15..19usize],
        prop::collection::vec(prop::sample::select(&STEPS[..]), 2..5),
    );
    TestRunner::new(Config { max_shrink_iters: 20, ..seeded(12) }).run(&cases, check).unwrap();
    assert!(compared.get() >= 8, "only {} chains ran", compared.get());
}

#[test]
fn pixels_of_every_size_cross_the_ends_of_slabs() {
    const SLAB: usize = 1024;
    let one_by_one = "fn thread(t: u32) { store_output(t, load_image(output_pixels - 1u - t)); }";
    let by_position =
        "fn source(at: vec3<i32>) -> vec3<i32> { return vec3(i32(output_width) - 1 - at.x, 0, 0); }";
    for (dtype, channels) in
        [(DType::U8, 1), (DType::U8, 3), (DType::U16, 3), (DType::F32, 3), (DType::U64, 3)]
    {
        let size = channels * dtype.size();
        // The last run of pixels then ends with a slab, reaches into the next, or lies in it.
        for width in [2 * SLAB / size, 2 * SLAB / size + 1] {
            let (spec, bytes) =
                (ImageSpec::new(width, 1, dtype).with_channels(channels), noise(width * size, 3));
            let image = Image::filled(spec, |all| {
                all.copy_from_slice(&bytes);
                Ok(())
            });
            let (image, reversed) = (image.unwrap(), bytes.rchunks(size).collect::<Vec<_>>().concat());
            for kernel in [Kernel::threads(one_by_one, width), Kernel::remap(by_position)] {
                let made = device(SLAB as u64).scope(|| kernel.bind("image", &image).run(spec)).unwrap();
                assert!(*made.array().read_bytes().unwrap() == reversed[..], "{spec}");
            }
        }
    }
}

#[test]
fn atomics_reach_every_slab_however_they_are_spelled() {
    const WORDS: usize = 1200;
    let text = "fn thread(t: u32) {
        let word = &cf_output[i32(t * 7u % output_pixels)];
        var old = atomicLoad(word);
        loop {
            let swap = atomicCompareExchangeWeak(word, old, old + 2u);
            if swap.exchanged { break; }
            old = swap.old_value;
        }
        switch t % 2u {
            case 0u: { atomicSub(word, 1u); }
            default: { if atomicAdd(word, 0xffffffffu) == 0u { atomicMax(word, 1000000u); } }
        }
        atomicAdd(&cf_output[1199], 1u);
    }";
    let start = Image::from_vec(WORDS, 1, (0..WORDS as u32).collect()).unwrap();
    let made = device(1024).scope(|| Kernel::threads(text, 3 * WORDS).updating(&start).run(*start.spec()));
    let mut expected: Vec<u32> = (3..3 + WORDS as u32).collect();
    expected[1199] += 3 * WORDS as u32;
    assert_eq!(pixels::<u32>(&made.unwrap()), expected);
}

#[test]
fn array_functions_give_the_same_in_slabs() {
    let cine =
        Array::from_vec(noise(12 * 30 * 41, 5).into_iter().map(f32::from).collect(), &[12, 30, 41]).unwrap();
    let functions: [fn(&Array) -> Result<Array>; 12] = [
        |a| np::asarray(np::sqrt(a) * 2.0 + a.slice(np::index![..;-1])?),
        |a| np::sum(a, ..),
        |a| np::mean(a, 0),
        |a| np::argmax(a, 1),
        |a| np::cumsum(a, 1),
        |a| np::sort(a.reshape(&[-1]), 0),
        |a| np::matmul(a.reshape(&[360, 41]), a.reshape(&[41, 360])?.slice(np::index![.., ..50])?),
        |a| np::take(a, [11, 0, 7, 7], 0),
        |a| np::concatenate([a, a], 2),
        |a| fft::fftn(a, &[0, 1, 2][..]),
        |a| fft::rfftn(a, &[1][..]),
        |a| a.astype(DType::F64),
    ];
    for (number, function) in functions.iter().enumerate() {
        let work = |gpu: &Gpu| gpu.scope(|| Ok(function(&cine)?.read_bytes()?.to_vec()));
        assert_same_in_slabs(&format!("function {number}"), 32 << 10, work);
    }
}

#[test]
fn fusion_stops_where_the_slabs_would_be_too_many() {
    // Each takes three slabs, so a kernel can read two.
    let terms: Vec<Vec<u32>> =
        (0..5).map(|seed| noise(672, seed).into_iter().map(u32::from).collect()).collect();
    let expected: Vec<u32> = (0..672).map(|at| terms.iter().map(|term| term[at]).sum()).collect();
    device(1024).scope(|| {
        let arrays: Vec<Array> = terms.iter().cloned().map(Array::from).collect();
        let sum = np::asarray(&arrays[0] + &arrays[1] + &arrays[2] + &arrays[3] + &arrays[4]).unwrap();
        assert_eq!(*sum.read::<u32>().unwrap(), expected);
    });
}

#[test]
fn fused_nodes_part_where_the_slabs_would_be_too_many() {
    // Three frames and the result would take twelve slabs, and any two of them nine.
    let frames = [1, 2, 3].map(|seed| noise_image(96, 28, seed));
    let steps = "frame-difference:lag=1 frame-difference:input=input,lag=2 blend:other=frame-difference";
    let [whole, found] =
        [ONE_BINDING, 1024].map(|bytes| last_result(&device(bytes), playing(&frames), steps).unwrap());
    assert_eq!(found, whole);
}

#[test]
fn a_result_that_is_fused_away_takes_no_slabs() {
    // The products would take three slabs each, of the seven that a kernel may have.
    let line = Array::from((0..27u32).collect::<Vec<_>>());
    let expected = |factor: u32| (0..27).flat_map(|a| (0..27).map(move |b| a * b * factor)).sum::<u32>();
    let gpu = gpu_with(wgpu::Limits { max_storage_buffer_binding_size: 1024, ..Default::default() });
    gpu.scope(|| {
        let column = line.reshape(&[27, 1]).unwrap();
        let sum = np::sum(&column * &line + &column * &line * 2u32, ..).unwrap();
        assert_eq!(sum.astype(DType::U32).unwrap().read::<u32>().unwrap()[0], expected(3));
    });
}

#[test]
fn a_raw_module_works_in_slabs_or_says_why_not() {
    let module = RawModule::new(
        "struct Pair { first: f32, rest: array<f32, 3> }
         struct Counted { count: u32, values: array<f32> }
         @group(0) @binding(3) var<storage, read_write> pairs: array<Pair>;
         @group(0) @binding(0) var<storage, read_write> counted: Counted;
         @compute @workgroup_size(64) fn mark(@builtin(global_invocation_id) id: vec3<u32>) {
             if id.x < arrayLength(&pairs) { pairs[id.x].rest[id.x % 3u] = pairs[id.x].first + f32(arrayLength(&pairs)); }
         }
         @compute @workgroup_size(1) fn count() { counted.count = 1u; }",
    )
    .unwrap();
    let mut expected: Vec<f32> = (0..4 * 150).map(|number| number as f32).collect();
    let mut values = Array::from(expected.clone());
    (0..150).for_each(|pair| expected[4 * pair + 1 + pair % 3] = (4 * pair + 150) as f32);
    device(1024).scope(|| {
        module.kernel("mark").bind_mut("pairs", &mut values).dispatch([3, 1, 1]).unwrap();
        assert_eq!(*values.read::<f32>().unwrap(), expected);
        let refused = module.kernel("count").bind_mut("counted", &mut values).dispatch([1, 1, 1]);
        assert_mentions(refused, &["`counted`", "1024 bytes of one binding", "`array<T>`"]);
    });
}

#[test]
fn what_slabs_cannot_hold_is_refused_with_its_size() {
    let gpu = device(1024);
    let (too_large, largest) = ([noise_image(100, 50, 1)], [noise_image(128, 39, 1)]);
    assert_mentions(
        last_result(&gpu, playing(&too_large), "invert"),
        &["`invert`", "is 5000", "allows 4992"],
    );
    assert!(last_result(&gpu, playing(&largest), "invert").is_ok());
    let of_two = last_result(&gpu, playing(&[largest.clone(), largest].concat()), "frame-difference");
    assert_mentions(of_two, &["`frame-difference`", "inputs and result", "is 15360"]);
}

#[test]
fn the_available_memory_heeds_the_host_and_the_limit() {
    let gpu = modest_gpu();
    assert_eq!(gpu.available_bytes(300 << 20).unwrap(), 300 << 20);
    if gpu.adapter().is_software() {
        assert!((300 << 20..1 << 46).contains(&gpu.available_bytes(u64::MAX).unwrap()));
    }
    gpu.set_memory_limit(1 << 20);
    let kept = gpu.scope(|| {
        Kernel::pixel("fn pixel() -> u32 { return 1u; }").run(ImageSpec::new(384, 1000, DType::U8))
    });
    gpu.wait().unwrap();
    assert_eq!(gpu.available_bytes(u64::MAX).unwrap(), (1 << 20) - 384_000);
    drop(kept.unwrap());
    assert_eq!(gpu.available_bytes(u64::MAX).unwrap(), 1 << 20);
}

#[test]
fn a_volume_over_the_software_drivers_binding_is_flipped() {
    let (slice, depth) = (512 * 512, 513);
    let (mut bytes, first) = (Vec::with_capacity(slice * depth), noise(slice + depth, 1));
    (0..depth).for_each(|z| bytes.extend_from_slice(&first[z..z + slice]));
    let volume = Image::new(ImageSpec::new(512, 512, DType::U8).with_depth(depth), bytes).unwrap();
    let flipped = last_result(&Gpu::shared().unwrap(), playing(&[volume]), "flip:axis=z").unwrap();
    assert_eq!(flipped.len(), slice * depth);
    assert!(flipped.rchunks(slice).enumerate().all(|(z, found)| *found == first[z..z + slice]));
}

#[test]
fn a_stream_of_huge_frames_keeps_their_buffers_until_it_ends() {
    const RESULT_BYTES: u64 = 520 << 20;
    let limits = wgpu::Limits { max_storage_buffers_per_shader_stage: 16, ..Default::default() };
    let (gpu, mut graph) = (gpu_with(wgpu::Limits { max_buffer_size: 1 << 30, ..limits }), Graph::new());
    let frame = Image::from_vec(16384, 8320, vec![0u8; RESULT_BYTES as usize / 4]).unwrap();
    let wide =
        graph.add(Generate::new(move |_| Ok(Some(frame.clone()))).length(3).then(Cast::to(DType::F32)));
    graph.set_gpu(gpu.clone());
    graph.set_paused(true);
    let mut stream = graph.stream_on_device(wide.output).unwrap();
    for _ in 0..2 {
        stream.handle().step();
        stream.next().unwrap().unwrap();
    }
    eventually("the first result's buffer waits for the third", || {
        gpu.memory_use().idle_bytes >= RESULT_BYTES
    });
    drop(stream);
    assert!(gpu.memory_use().idle_bytes < RESULT_BYTES);
}

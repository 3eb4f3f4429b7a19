//! Checks that bytes reach the device and come back, and that work runs whole and in order.

use super::Check;
use super::compare::{array, expect, expect_exactly, values, whole_noise};
use super::nodes::playing;
use crate::array::{self as np, HostArray, RawModule, index};
use crate::cli::sinks::results;
use crate::{Array, ArrayFn, DType, Error, Generate, Gpu, Graph, Image, Registry, Result};

/// Each invocation adds its count of rounds to its element, in a way that no compiler can shorten.
const COUNTING: &str = "
    @group(0) @binding(0) var<storage, read_write> counts: array<u32>;
    @group(0) @binding(1) var<uniform> rounds: u32;
    @compute @workgroup_size(8, 8) fn count(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
        var state = id.x | 1u;
        var count = 0u;
        for (var round = 0u; round < rounds; round++) {
            state = state * state + 2u;
            count += state & 1u;
        }
        counts[(id.z * groups.y * 8u + id.y) * groups.x * 8u + id.x] += count;
    }";

pub(super) fn checks() -> Vec<Check> {
    vec![
        Check::new("round trips of 1 byte to 3 MB", round_trips),
        Check::new("host arrays", host_arrays),
        Check::new("buffers over one binding work in slabs", super::slabs::check),
        Check::new("200 small frames in groups", || stream(200, [16, 5])),
        Check::new("24 large frames in flight", || stream(24, [331, 203])),
        Check::new("a heavy kernel runs each workgroup once", || count([24, 11, 3], 2000)),
        Check::new("a long loop runs in full or is refused", long_loop),
        Check::new("a kernel reports an index outside its axis", bad_index),
        #[cfg(feature = "window")]
        Check::new("the viewer draws exact pixels", viewer),
    ]
}

fn round_trips() -> Result<()> {
    [1, 3, 385, 65_537, 3_000_001].into_iter().try_for_each(|length| {
        let bytes: Vec<u8> =
            whole_noise(length, 256, length as u64).into_iter().map(|byte| byte as u8).collect();
        let reversed = Array::from(bytes.clone()).slice(index![..;-1])?.copy()?;
        expect_exactly(reversed, &bytes.into_iter().rev().map(f64::from).collect::<Vec<_>>())
    })
}

/// The same memory goes back and forth, so that a stale cache on either side shows.
fn host_arrays() -> Result<()> {
    let (mut input, mut output) =
        (HostArray::zeros(&[1001], DType::I32)?, HostArray::zeros(&[1001], DType::I32)?);
    (1..4).try_for_each(|turn| {
        input.map_write::<i32>()?.fill_with(|place| turn * place as i32);
        output.set(&[], &*input + 7)?;
        let found: Vec<f64> = output.map_read::<i32>()?.iter().copied().map(f64::from).collect();
        expect(&found, &(0..1001).map(|place| f64::from(turn * place + 7)).collect::<Vec<_>>(), |_| 0.0)
    })
}

/// Every frame differs, so that one which keeps a buffer's older pixels shows.
fn stream(frames: u64, [width, height]: [usize; 2]) -> Result<()> {
    let pixels: Vec<Vec<f64>> = (0..frames).map(|frame| whole_noise(width * height, 256, frame)).collect();
    let image =
        |pixels: &Vec<f64>| Image::from_vec(width, height, pixels.iter().map(|&value| value as u8).collect());
    let source = playing(pixels.iter().map(image).collect::<Result<_>>()?);
    let inverted = results::<Image>(source.step(&Registry::default(), "invert")?, &Gpu::current()?)?;
    let found = inverted.iter().map(|image| values(image.array())).collect::<Result<Vec<_>>>()?;
    expect(&found.concat(), &pixels.concat().iter().map(|value| 255.0 - value).collect::<Vec<_>>(), |_| 0.0)
}

/// The report travels from one invocation, through an atomic word, to the submission's receipt.
fn bad_index() -> Result<()> {
    let looked_up = |last: i16| {
        let indices = Image::from_vec(999, 1, [vec![1; 998], vec![last]].concat())?;
        let lookup = ArrayFn::new(|frame| np::take([5u8, 7], frame, 0));
        let mut graph = Graph::new();
        graph.set_gpu(Gpu::current()?);
        let source = graph.add(Generate::new(move |_| Ok(Some(indices.clone()))).length(1));
        let lookup = graph.add(lookup);
        graph.connect(source.output, lookup.input)?;
        graph.stream(lookup.output)?.map(|frame| values(frame?.array())).collect::<Result<Vec<_>>>()
    };
    match looked_up(2) {
        Err(error) if matches!(error.cause(), Error::Index { .. }) => {}
        Err(error) => return Err(error),
        Ok(_) => return Err(Error::invalid("the index passed without a report")),
    }
    expect(&looked_up(-1)?.concat(), &[7.0; 999], |_| 0.0)
}

fn count(workgroups: [u32; 3], rounds: u32) -> Result<()> {
    let length = 64 * workgroups.iter().product::<u32>() as usize;
    let mut counts = array(&vec![1.0; length], &[length], DType::U32)?;
    let module = RawModule::new(COUNTING)?;
    module
        .kernel("count")
        .bind_mut("counts", &mut counts)
        .parameter("rounds", rounds)
        .dispatch(workgroups)?;
    expect_exactly(np::asarray(counts), &vec![f64::from(rounds + 1); length])
}

fn long_loop() -> Result<()> {
    match count([1; 3], 70_000) {
        Err(Error::LoopsCutShort { .. }) if Gpu::current()?.adapter().may_cut_loops() => Ok(()),
        outcome => outcome,
    }
}

#[cfg(feature = "window")]
fn viewer() -> Result<()> {
    const SIDE: usize = 64;
    let gray = whole_noise(SIDE * SIDE, 256, 1);
    let frame = Image::from_array(array(&gray, &[SIDE, SIDE], DType::U8))?;
    let views = playing(vec![frame]).render(crate::Viewer::new().size(SIDE as u32, SIDE as u32))?;
    let drawn = results::<Image>(views, &Gpu::current()?)?;
    let found = drawn.iter().map(|image| values(image.array())).collect::<Result<Vec<_>>>()?;
    expect(&found.concat(), &gray.iter().flat_map(|&value| [value; 3]).collect::<Vec<_>>(), |_| 0.0)
}

//! Inputs, references and checks that several tests share.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use cineflow::array::Element;
use cineflow::*;
use proptest::test_runner::{Config, RngSeed};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// A device with WebGPU's default limits that, like a discrete GPU, cannot map kernels' buffers.
pub fn modest_gpu() -> Gpu {
    gpu_with(Default::default())
}

pub fn gpu_with(required_limits: interop::wgpu::Limits) -> Gpu {
    let instance = interop::wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let descriptor = interop::wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    interop::from_wgpu(instance, adapter, device, queue)
}

/// The folder of public recordings.
pub fn data() -> std::path::PathBuf {
    std::path::absolute(std::env::var_os("CINEFLOW_DATA").expect("set CINEFLOW_DATA to the data folder"))
        .unwrap()
}

pub fn noise(count: usize, seed: u64) -> Vec<u8> {
    let mut state = seed;
    let next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 56) as u8
    };
    std::iter::repeat_with(next).take(count).collect()
}

pub fn noise_image(width: usize, height: usize, seed: u64) -> Image {
    Image::from_vec(width, height, noise(width * height, seed)).unwrap()
}

pub fn row<T: Element>(values: &[T]) -> Image {
    Image::from_vec(values.len(), 1, values.to_vec()).unwrap()
}

pub fn pixels<T: Element>(image: &Image) -> Vec<T> {
    image.read().unwrap().to_vec()
}

pub fn red_blue(gray: &[u8]) -> Vec<u8> {
    gray.iter().flat_map(|&i| if i > 128 { [i, 0, 0] } else { [0, 0, i] }).collect()
}

#[track_caller]
pub fn assert_within(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    let error = |index: &usize| (actual[*index] - expected[*index]).abs();
    let worst = (0..actual.len()).max_by(|a, b| error(a).total_cmp(&error(b))).unwrap();
    let adapter = Gpu::shared().unwrap().adapter().to_string();
    assert!(
        error(&worst) <= tolerance,
        "on {adapter}, element {worst} is {}, not {}",
        actual[worst],
        expected[worst]
    );
}

#[track_caller]
pub fn assert_mentions<T>(outcome: Result<T>, words: &[&str]) {
    let message = outcome.err().expect("it should have failed").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "`{message}` lacks one of {words:?}");
}

/// A recording whose frames are their own numbers.
pub fn counter(frames: u64) -> Generate<u64> {
    Generate::new(|index| Ok(Some(index))).length(frames)
}

/// A recording of one-pixel images that hold their own numbers.
pub fn numbered_images(frames: u64) -> Generate<Image> {
    Generate::new(|index| Ok(Some(row(&[index as u8])))).length(frames)
}

pub type Collected<K> = Arc<Mutex<Vec<Frame<K>>>>;

pub fn collector<K: Kind>() -> (ForEach<K>, Collected<K>) {
    let collected = Collected::default();
    let frames = Arc::clone(&collected);
    (sink(move |frame| frames.lock().unwrap().push(frame)), collected)
}

pub fn sink<K: Kind>(mut take: impl FnMut(Frame<K>) + Send + 'static) -> ForEach<K> {
    ForEach::new(move |frame| {
        take(frame);
        Ok(())
    })
}

pub fn values<K: Clone>(collected: &Collected<K>) -> Vec<K> {
    collected.lock().unwrap().iter().map(|frame| frame.data().clone()).collect()
}

pub fn drain<K: Kind>(stream: Stream<K>) -> Vec<K> {
    stream.map(|frame| frame.unwrap().into_data()).collect()
}

/// The frames of an input, and the error that ended it, if one did.
pub fn read_all(input: impl AsRef<Path>) -> (Vec<Frame<Image>>, Result<()>) {
    let (keep, frames) = collector();
    let outcome = FileStreamer::open(input).and_then(|source| source.then(keep).run()).map(drop);
    (frames.lock().unwrap().clone(), outcome)
}

/// Fails, where a hang would only block.
#[track_caller]
pub fn eventually(what: &str, mut is_true: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !is_true() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(1));
    }
}

pub fn write_mhd(path: &Path, width: usize, height: usize, pixels: &[u8], extra: &str) {
    let raw = path.with_extension("raw");
    let name = raw.file_name().unwrap().to_str().unwrap();
    let header = format!(
        "NDims = 2\nDimSize = {width} {height}\n{extra}ElementType = MET_UCHAR\nElementDataFile = {name}\n"
    );
    std::fs::write(path, header).unwrap();
    std::fs::write(raw, pixels).unwrap();
}

/// Through the `npyz` crate.
pub fn read_npy<T: npyz::Deserialize>(path: &Path) -> (Vec<u64>, Vec<T>) {
    let file = npyz::NpyFile::new(std::io::BufReader::new(std::fs::File::open(path).unwrap())).unwrap();
    (file.shape().to_vec(), file.into_vec().unwrap())
}

pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cineflow"));
    command.current_dir(folder).args(arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

#[track_caller]
pub fn assert_exit(output: std::process::Output, status: i32, words: &[&str]) -> String {
    let (out, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert_eq!(output.status.code(), Some(status), "{errors}");
    assert!(words.iter().all(|word| errors.contains(word)), "`{errors}` lacks one of {words:?}");
    out.into()
}

#[track_caller]
pub fn cineflow(folder: &Path, arguments: &[&str], status: i32, words: &[&str]) -> String {
    assert_exit(command(folder, arguments).output().unwrap(), status, words)
}

ports! {
    pub struct JoinPorts<K, O> {
        lead: Input<K>,
        other: OptionalInput<K>,
        output: Output<O>,
    }
}

/// Sends its lead's number, followed by the other's if there is one.
pub struct Pair;

impl Process for Pair {
    type Ports = JoinPorts<u64, Vec<u64>>;

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let inputs = [Some(ports.lead), context.present(ports.other)].into_iter().flatten();
        let numbers = inputs.map(|input| Ok(*context.input(input)?)).collect::<Result<_>>()?;
        context.send(ports.output, numbers)
    }
}

/// Adds two images on the GPU; without the second, copies the first.
pub struct Add;

impl Process for Add {
    type Ports = JoinPorts<Image, Image>;

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let kernel = match plan.present(ports.other) {
            Some(other) => {
                Kernel::pixel("fn pixel(a: a_float, b: b_float) -> output_float { return a + b; }")
                    .bind("b", other)
            }
            None => Kernel::pixel("fn pixel(a: a_float) -> output_float { return a; }"),
        };
        plan.compute(ports.output, plan.spec(ports.lead)?, kernel.bind("a", ports.lead))
    }
}

/// A sink that wants to see a sum grow.
pub struct Watcher<K>(pub std::sync::mpsc::Sender<Frame<K>>);

impl<K: Kind> Process for Watcher<K> {
    type Ports = SinkPorts<K>;

    fn describe(&self) -> Description<Self> {
        Description::default().watches()
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        self.0.send(context.input(ports.input)?).map_err(|_| Error::Ended)
    }
}

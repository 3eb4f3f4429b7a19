//! Messages written from the protocol's text, and ways to put them through a link with no race.

use std::net::Shutdown;

use super::*;

pub type Matrix = [[f64; 4]; 4];

pub fn shift(x: f64) -> Matrix {
    [[1.0, 0.0, 0.0, x], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]]
}

pub fn floats(numbers: &[f64]) -> Vec<u8> {
    numbers.iter().flat_map(|&number| (number as f32).to_be_bytes()).collect()
}

pub fn columns(matrix: Matrix) -> Vec<u8> {
    floats(&Vec::from_iter((0..12).map(|cell| matrix[cell % 3][cell / 3])))
}

pub fn padded(name: &str, bytes: usize) -> Vec<u8> {
    name.bytes().chain(std::iter::repeat(0)).take(bytes).collect()
}

/// With `fields`, it has the header of version 3.
pub fn message(kind: &str, device: &str, time: f64, content: &[u8], fields: &[(&str, &str)]) -> Vec<u8> {
    let (mut body, short) = (content.to_vec(), |number: usize| (number as u16).to_be_bytes());
    if !fields.is_empty() {
        let texts: String = fields.iter().flat_map(|&(key, value)| [key, value]).collect();
        let sizes = [12, 2 + 8 * fields.len(), 0, texts.len(), 0, 0];
        let index = fields.iter().flat_map(|(key, value)| [key.len(), 3, 0, value.len()]);
        body.splice(..0, sizes.into_iter().flat_map(short));
        body.extend([fields.len()].into_iter().chain(index).flat_map(short).chain(texts.bytes()));
    }
    let stamp = (time as u64) << 32 | (time.fract() * 2f64.powi(32)) as u64;
    let numbers = [stamp, body.len() as u64, crc::Crc::<u64>::new(&crc::CRC_64_ECMA_182).checksum(&body)];
    let version = vec![0, 1 + u8::from(!fields.is_empty())];
    [version, padded(kind, 12), padded(device, 20), numbers.map(u64::to_be_bytes).concat(), body].concat()
}

/// An RAS image of 3 by 3 pixels, whose middle has this pose.
pub fn posed_image(device: &str, time: f64, middle: Matrix) -> Vec<u8> {
    let size = [0, 3, 0, 3, 0, 1];
    let content = [&[0, 1, 1, 3, 2, 1][..], &size, &columns(middle), &[0; 6], &size, &[7; 9]].concat();
    message("IMAGE", device, time, &content, &[])
}

pub fn image(time: f64) -> Vec<u8> {
    posed_image("Image", time, shift(0.0))
}

pub fn transform(device: &str, time: f64, x: f64) -> Vec<u8> {
    message("TRANSFORM", device, time, &columns(shift(x)), &[])
}

pub fn string(device: &str, time: f64, text: &str) -> Vec<u8> {
    message("STRING", device, time, &[&[0, 3, 0, text.len() as u8], text.as_bytes()].concat(), &[])
}

/// A source that would wait an hour for a pose, so that only messages and the connection's end release a frame.
pub fn patient(options: &str) -> (IgtlSource, TcpStream) {
    let source =
        IgtlSource::open(format!("igtl://:0?timeout=60&wait=3600&{options}").parse().unwrap()).unwrap();
    let peer = TcpStream::connect(("127.0.0.1", source.port())).unwrap();
    (source.buffered(), peer)
}

/// Such a source, whose peer has sent these bytes and hung up.
pub fn fed(options: &str, bytes: &[u8]) -> IgtlSource {
    let (source, mut peer) = patient(options);
    peer.write_all(bytes).unwrap();
    peer.shutdown(Shutdown::Write).unwrap();
    assert_eq!(peer.read(&mut [0]).unwrap(), 0);
    source
}

pub fn received(options: &str, bytes: &[u8], count: u64) -> Vec<Frame<Image>> {
    let (keep, kept) = collector::<Image>();
    fed(options, bytes).limit(count).then(keep).run().unwrap();
    let frames = kept.lock().unwrap().clone();
    assert_eq!(frames.len() as u64, count);
    frames
}

/// The bytes that a sink sends for these frames after these steps.
pub fn sent(options: &str, frames: &[Frame<Image>], steps: &[&str]) -> Vec<u8> {
    let sink = IgtlSink::open(format!("igtl://:0?{options}").parse().unwrap()).unwrap().wait_for_peer();
    let (mut tap, mut bytes) = (TcpStream::connect(("127.0.0.1", sink.port())).unwrap(), Vec::new());
    let (registry, start) = (pipeline::Registry::default(), pipeline::Pipeline::new(source(frames)));
    let pipeline = steps.iter().fold(start, |pipeline, step| pipeline.step(&registry, step).unwrap());
    let running = pipeline.end(sink).unwrap().start().unwrap();
    tap.read_to_end(&mut bytes).unwrap();
    drop(tap);
    running.wait().unwrap();
    bytes
}

fn codec(arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let mut command = Command::new(crate::numpy::interpreter());
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/formats/igtl/codec.py")).args(arguments);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    output.stdout
}

pub fn packed_by_pyigtl(messages: &str) -> Vec<u8> {
    codec(&[messages], &[])
}

pub fn read_by_pyigtl(bytes: &[u8]) -> Vec<Value> {
    serde_json::from_slice(&codec(&[], bytes)).unwrap()
}

pub fn pose_named(frame: &Frame<Image>, name: &str) -> Option<Matrix> {
    frame.metadata().transforms().find(|(own, _)| *own == name).map(|(_, matrix)| matrix)
}

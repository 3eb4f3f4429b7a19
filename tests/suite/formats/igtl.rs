//! OpenIGTLink on loopback, with pyigtl and with ourselves.

mod pairing;
mod place;
mod wire;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use cineflow::io::IgtlAddress;

use super::*;

/// Killed when it is dropped.
struct Peer(Child);

impl Peer {
    fn start(action: &str, is_server: bool, port: u16, number: u64) -> Self {
        let mut command = Command::new(crate::numpy::interpreter());
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/formats/igtl_peer.py"));
        command.args([
            action,
            if is_server { "server" } else { "client" },
            &port.to_string(),
            &number.to_string(),
        ]);
        Self(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// A client's is for a server that starts later, on a port that was free a moment ago.
fn address(listens: bool) -> IgtlAddress {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    if listens { IgtlAddress::listen(0) } else { IgtlAddress::connect("127.0.0.1", port) }
        .timeout(Duration::from_secs(60))
}

fn tracked(index: u64, side: usize) -> Frame<Image> {
    let mut metadata = Metadata::default();
    metadata.insert_transform(
        "Tool",
        [[1.0, 0.0, 0.0, index as f64], [0.0, 1.0, 0.0, 0.1], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]],
    );
    metadata.insert("StateString", format!("frame {index}"));
    let image =
        Image::from_vec(side, 2, (0..2 * side).map(|at| (at as u64 + index) as i16).collect()).unwrap();
    let geometry = Geometry::default().with_spacing([0.25, 0.3, 1.0]).with_origin([5.0, 6.0, 0.0]);
    Frame::new(image.with_geometry(geometry))
        .with_time(Duration::new(1_700_000_000 + index, 250_000_001))
        .with_metadata(metadata)
}

#[test]
fn frames_come_from_pyigtl_also_after_it_is_killed_and_restarted() {
    for listens in [false, true] {
        let source = IgtlSource::open(address(listens)).unwrap().buffered();
        let (port, mut graph) = (source.port(), Graph::new());
        let source = graph.add(source);
        let mut stream = graph.stream(source.output).unwrap().map(Result::unwrap);
        for first in [1000, 2000] {
            let _peer = Peer::start("send", !listens, port, first);
            let new = stream.by_ref().filter(|frame| u64::from(pixels::<u16>(frame)[0]) >= first);
            for (frame, index) in new.take(3).zip(first..) {
                assert_eq!(pixels::<u16>(&frame), (index as u16..).take(12).collect::<Vec<_>>());
                assert_eq!((frame.spec().shape(), spacing(&frame)), (vec![3, 4], [0.2, 0.3, 1.0]));
                assert_within(&seconds(std::slice::from_ref(&frame)), &[index as f64 + 0.25], 1e-6);
                let poses: Vec<_> = frame
                    .metadata()
                    .transforms()
                    .map(|(name, pose)| (name, pose.map(|row| row[3])))
                    .collect();
                assert_eq!(poses, [("ProbeToTracker", [index as f64, 2.0, 3.0, 1.0])]);
                assert_eq!(frame.metadata().get("StateString"), Some(&*format!("frame {index}")));
            }
        }
    }
}

#[test]
fn frames_reach_pyigtl_also_after_it_is_killed_and_restarted() {
    for (listens, version) in [(false, 3), (true, 1)] {
        let sink = IgtlSink::open(address(listens).version(version)).unwrap().keep_field("StateString");
        let mut graph = Graph::new();
        let (port, (pusher, frames), sink) = (sink.port(), graph.pusher::<Image>(), graph.add(sink));
        graph.connect(frames, sink.input).unwrap();
        let running = graph.start().unwrap();
        std::thread::spawn(move || {
            (0..3000)
                .take_while(|&index| pusher.push(tracked(index, 3)).is_ok())
                .for_each(|_| std::thread::sleep(Duration::from_millis(20)))
        });
        for _ in 0..2 {
            let mut peer = Peer::start("receive", !listens, port, 0);
            let lines = BufReader::new(peer.0.stdout.take().unwrap()).lines();
            let mut seen = lines.filter_map(|line| serde_json::from_str::<Value>(&line.unwrap()).ok());
            let mut next = |device: &str| {
                let message = seen.find(|message| message["device"] == device).unwrap();
                (message["time"].as_f64().unwrap() as u64 - 1_700_000_000, message)
            };
            let ((i, image), (tool_index, tool), (state_index, state)) =
                (next("Image"), next("Tool"), next("State"));
            assert_eq!(image["pixels"], json!([[[i, i + 1, i + 2], [i + 3, i + 4, i + 5]]]));
            let matrix: [[f64; 4]; 4] = serde_json::from_value(image["matrix"].clone()).unwrap();
            assert_within(&matrix.as_flattened()[..8], &[-0.25, 0.0, 0.0, -5.0, 0.0, -0.3, 0.0, -6.0], 1e-5);
            assert_eq!(image["metadata"]["ToolTransformStatus"] == "OK", version == 3);
            assert_eq!(
                (&tool["matrix"][0][3], &state["text"]),
                (&json!(0.0 - tool_index as f64), &json!(format!("frame {state_index}")))
            );
        }
        running.handle().stop();
        running.wait().unwrap();
    }
}

#[test]
fn a_recorded_stream_replays_with_the_same_frames_and_times() {
    let (folder, given): (_, Vec<_>) =
        (tempfile::tempdir().unwrap(), (0..40).map(|index| tracked(index, 50)).collect());
    let sink = IgtlSink::open(address(true)).unwrap().wait_for_peer().keep_field("StateString");
    let input = format!("igtl://localhost:{}?timeout=60", sink.port());
    let serving = source(&given).then(sink).start().unwrap();
    cineflow(
        folder.path(),
        &["run", &input, "--frames", "40", "--keep-field", "StateString", "-o", "a.igs.nrrd"],
        0,
        &[],
    );
    serving.wait().unwrap();
    let facts = |frame: &Frame<Image>| {
        let fields =
            ["ToolTransform", "StateString"].map(|name| frame.metadata().get(name).map(String::from));
        (*frame.spec(), pixels::<i16>(frame), frame.stamp().time(), fields)
    };
    assert_eq!(
        frames(folder.path().join("a.igs.nrrd")).iter().map(facts).collect::<Vec<_>>(),
        given.iter().map(facts).collect::<Vec<_>>()
    );
}

#[test]
fn a_client_that_never_reads_holds_nobody_back() {
    let sink = IgtlSink::open(address(true)).unwrap().wait_for_peer();
    let _stalled = TcpStream::connect(("127.0.0.1", sink.port())).unwrap();
    let receiver =
        IgtlSource::open(IgtlAddress::connect("127.0.0.1", sink.port()).timeout(Duration::from_secs(60)))
            .unwrap();
    let (big, mut graph) = (Image::from_vec(1024, 1024, vec![0u8; 1 << 20]).unwrap(), Graph::new());
    let sending = Generate::new(move |_| Ok(Some(big.clone()))).fps(200.0).then(sink).start().unwrap();
    let receiver = graph.add(receiver.limit(80).buffered());
    assert_eq!(drain(graph.stream(receiver.output).unwrap()).len(), 80);
    eventually("drops", || {
        sending.handle().report().nodes.iter().any(|node| node.dropped.contains_key(&DropReason::Replaced))
    });
    sending.handle().stop();
    sending.wait().unwrap();
}

#[test]
fn damaged_messages_are_counted_and_oversized_ones_end_the_connection() {
    let (sink, mut whole) = (IgtlSink::open(address(true)).unwrap().wait_for_peer(), Vec::new());
    let mut tap = TcpStream::connect(("127.0.0.1", sink.port())).unwrap();
    source(&[Frame::new(row(&[1u8, 2]))]).then(sink).run().unwrap();
    tap.read_to_end(&mut whole).unwrap();
    let (mut flipped, mut huge) = (whole.clone(), whole.clone());
    *flipped.last_mut().unwrap() ^= 1;
    huge[43] = 1;

    let (receiver, (keep, kept)) = (IgtlSource::open(address(true)).unwrap(), collector::<Image>());
    let connect = {
        let port = receiver.port();
        move || TcpStream::connect(("127.0.0.1", port)).unwrap()
    };
    let running = receiver.limit(1).buffered().then(keep).start().unwrap();
    let mut refused = connect();
    refused.write_all(&huge).unwrap();
    assert!(matches!(refused.read(&mut [0]), Ok(0) | Err(_)));
    connect().write_all(&[flipped, whole].concat()).unwrap();
    let report = running.wait().unwrap();
    assert_eq!(
        (report.frames, report.drop_reasons[&DropReason::Damaged], pixels::<u8>(&values(&kept)[0])),
        (1, 2, vec![1, 2])
    );
}

#[test]
fn a_client_fails_if_its_server_starts_with_another_protocol_or_too_large_a_message() {
    let mut huge = [0; 58];
    huge[..7].copy_from_slice(b"\0\x01IMAGE");
    huge[43] = 1;
    for (header, cause) in [(huge, "512 MiB"), ([b'<'; 58], "check the port")] {
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("igtl://{}", server.local_addr().unwrap());
        let receiver = IgtlSource::open(address.parse().unwrap()).unwrap();
        server.accept().unwrap().0.write_all(&header).unwrap();
        assert_mentions(receiver.then(collector::<Image>().0).run(), &[&address, cause]);
    }
}

#[test]
fn a_server_is_on_loopback_unless_told_otherwise() {
    let parsed = |text: &str| text.parse::<IgtlAddress>();
    assert_eq!(parsed("igtl://:5").unwrap(), IgtlAddress::listen_on("127.0.0.1", 5));
    assert_eq!(
        parsed("IGTL://[::1]/?listen&version=3").unwrap(),
        IgtlAddress::listen_on("::1", 18944).version(3)
    );
    assert_mentions(parsed("igtl://host:99999"), &["igtl://HOST:PORT"]);
    assert_mentions(parsed("igtl://:5?devise=a"), &["did you mean `device`"]);
    assert_eq!(
        parsed("igtl://:5?space=Tracker&wait=2&max-age=inf").unwrap(),
        IgtlAddress::listen(5).space("Tracker").wait(Duration::from_secs(2)).max_age(Duration::MAX)
    );
    assert_mentions(parsed("igtl://:5?wait=-1"), &["a number of seconds"]);
    cineflow(
        ".".as_ref(),
        &["run", "igtl://:0?timeout=0.1", "-o", "null"],
        1,
        &["igtl://127.0.0.1:", "nothing"],
    );
}

#[test]
fn a_turning_probe_keeps_its_spacing_and_pose_and_a_hidden_marker_is_missing() {
    let receiver = IgtlSource::open(address(true)).unwrap().buffered().limit(4);
    let sender = IgtlSink::open(IgtlAddress::connect("127.0.0.1", receiver.port())).unwrap().wait_for_peer();
    let pose = |index: u64| {
        let (sin, cos) = (0.3 + index as f64).sin_cos();
        [
            [0.2 * cos, -0.3 * sin, 0.0, 90.0],
            [0.2 * sin, 0.3 * cos, 0.0, 50.0],
            [0.0, 0.0, 1.0, 20.0],
            [0.0, 0.0, 0.0, 1.0],
        ]
    };
    let frame = |index: u64| {
        let mut metadata = Metadata::default();
        metadata.insert_transform("ImageToWorld", pose(index));
        (index != 2).then(|| metadata.insert_transform("Tool", pose(0)));
        let image = noise_image(8, 6, index).with_geometry(Geometry::default().with_spacing([0.2, 0.3, 1.0]));
        Frame::new(image).with_metadata(metadata).with_time(Duration::from_secs(1 + index))
    };
    let mut graph = Graph::new();
    let receiver = graph.add(receiver);
    let stream = graph.stream(receiver.output).unwrap();
    source(&[0, 1, 2, 3].map(frame)).then(sender).run().unwrap();
    let received: Vec<_> = stream.map(Result::unwrap).collect();
    let statuses: Vec<_> =
        received.iter().map(|frame| frame.metadata().get("ToolTransformStatus").unwrap()).collect();
    assert_eq!(statuses, ["OK", "OK", "MISSING", "OK"]);
    for (frame, index) in received.iter().zip(0..) {
        assert_eq!(spacing(frame), [0.2, 0.3, 1.0]);
        let own = frame.metadata().transforms().find(|(name, _)| *name == "ImageToWorld").unwrap().1;
        assert_within(own.as_flattened(), pose(index).as_flattened(), 1e-4);
    }
}

#[test]
fn a_peer_that_keeps_asking_gets_every_frame_and_then_the_end() {
    let sink = IgtlSink::open(address(true)).unwrap().wait_for_peer();
    let mut peer = TcpStream::connect(("127.0.0.1", sink.port())).unwrap();
    let frames: Vec<_> = (0..30).map(|index| Frame::new(noise_image(300, 200, index))).collect();
    let (running, mut received) = (source(&frames).then(sink).start().unwrap(), 0);
    loop {
        // A socket that was closed would answer this with a reset, and drop what it has yet to send.
        peer.write_all(&[0; 58]).unwrap();
        match peer.read(&mut [0; 20_000]).unwrap() {
            0 => break,
            bytes => received += bytes,
        }
    }
    drop(peer);
    running.wait().unwrap();
    // A message's header, an image's, and the pixels.
    assert_eq!(received, 30 * (58 + 72 + 300 * 200));
}

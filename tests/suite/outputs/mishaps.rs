//! What befalls a run from outside: a full disk, a signal, and an input that changes.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use cineflow::io::IgtlAddress;

use super::*;
use crate::display::Process;

const FORMATS: [&str; 9] = ["npy", "mha", "mhd", "nrrd", "nii", "nii.gz", "dcm", "gif", "mp4"];

/// Starts a shell's `script`, in which `$0` is the program.
fn shell(folder: &Path, script: &str) -> Child {
    let mut shell = Command::new("sh");
    shell.current_dir(folder).args(["-c", script, env!("CARGO_BIN_EXE_cineflow")]);
    shell.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn a_limit_on_a_files_size_leaves_the_old_file_and_the_frames_that_fit() {
    let folder = tempfile::tempdir().unwrap();
    write_sweep(&folder.path().join("in.mha"), [64, 64], 0..100);
    for format in FORMATS {
        let output = format!("out.{format}");
        std::fs::write(folder.path().join(&output), "old").unwrap();
        // The shell counts blocks of 512 bytes, so 25 frames would fit without a header.
        let run = shell(folder.path(), &format!("ulimit -f 200; exec \"$0\" run in.mha -o {output}"));
        assert_exit(run.wait_with_output().unwrap(), 1, &[&output, "out.partial"]);
        assert_eq!(std::fs::read(folder.path().join(&output)).unwrap(), b"old", "{format}");
        let part = names(folder.path())
            .into_iter()
            .find(|name| name.starts_with("out.partial") && name.ends_with(format));
        let kept = gray_frames(&folder.path().join(part.unwrap()));
        assert!(kept.len() >= 17, "{format} kept {}", kept.len());
        assert!(
            format == "mp4" || (0..).zip(kept).all(|(seed, frame)| frame == noise(64 * 64, seed)),
            "{format}"
        );
    }
}

#[test]
fn a_recording_that_is_killed_opens_up_to_its_last_second() {
    for format in FORMATS.into_iter().chain(["igs.mha"]) {
        let (folder, output) = (tempfile::tempdir().unwrap(), format!("out.{format}"));
        std::fs::write(folder.path().join(&output), "old").unwrap();
        let server = IgtlSink::open(IgtlAddress::listen(0)).unwrap().wait_for_peer();
        let (address, mut graph) = (format!("igtl://127.0.0.1:{}", server.port()), Graph::new());
        let ((scanner, frames), server) = (graph.pusher::<Image>(), graph.add(server));
        graph.connect(frames, server.input).unwrap();
        let _running = graph.start().unwrap();
        let mut arguments = vec!["run", &address, "-o", &output];
        arguments.extend((format == "igs.mha").then_some("--compress"));
        let program = Process(command(folder.path(), &arguments).spawn().unwrap());
        for seed in 0..40 {
            scanner
                .push(
                    Frame::new(noise_image(32, 32, seed)).with_time(Duration::from_millis(1000 + 50 * seed)),
                )
                .unwrap();
        }
        // No further frame comes to push these to the disk. Video lacks its last fragment.
        let part = || {
            names(folder.path())
                .into_iter()
                .find(|name| name.contains("unfinished") && !name.ends_with("raw"))
        };
        let count = || {
            part()
                .and_then(|name| FileStreamer::open(folder.path().join(name)).ok())
                .map(|part| part.frame_count())
        };
        eventually(format, || count() >= Some(if format == "mp4" { 20 } else { 40 }));
        drop(program);
        assert_eq!(std::fs::read(folder.path().join(&output)).unwrap(), b"old", "{format}");
        let kept = gray_frames(&folder.path().join(part().unwrap()));
        assert!(
            format == "mp4" || kept == Vec::from_iter((0..40).map(|seed| noise(32 * 32, seed))),
            "{format}"
        );
    }
}

/// Plays the heart into `out.npy`, and once it writes sends the signal twice, as `timeout` does.
fn signaled(launcher: &str, signal: &str, more: &str) -> (tempfile::TempDir, std::process::Output) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("out.npy"), "old").unwrap();
    let program = shell(
        folder.path(),
        &format!("exec {launcher} \"$0\" run simulated:heart --fps 20 {more} -o out.npy"),
    );
    let has_two_frames = |file: std::fs::Metadata| file.len() > 2 * 300 * 360;
    eventually("it writes", || folder.path().join("out.unfinished.npy").metadata().is_ok_and(has_two_frames));
    let kill = Command::new("sh").args(["-c", &format!("kill -{signal} {0} {0}", program.id())]).status();
    assert!(kill.unwrap().success());
    let output = program.wait_with_output().unwrap();
    (folder, output)
}

#[test]
fn a_request_to_end_fails_a_run_that_has_an_end_and_finishes_one_that_has_none() {
    let frames = |folder: &tempfile::TempDir, name: &str| read_npy::<u8>(&folder.path().join(name)).0[0];
    // No stream of the program is a terminal, and `env` undoes any `nohup` around the tests.
    for signal in ["INT", "TERM", "HUP"] {
        let (folder, output) = signaled("env --default-signal", signal, "--loop --frames 600");
        assert_exit(output, 1, &["before its last frame", "out.partial.npy"]);
        assert_eq!(std::fs::read(folder.path().join("out.npy")).unwrap(), b"old");
        assert!((1..600).contains(&frames(&folder, "out.partial.npy")));

        let (folder, output) = signaled("env --default-signal", signal, "--loop");
        assert_exit(output, 0, &[]);
        assert!(frames(&folder, "out.npy") > 0 && names(folder.path()) == ["out.npy"]);
    }
    let (folder, output) = signaled("nohup", "HUP", "--loop --frames 40");
    assert_exit(output, 0, &[]);
    assert_eq!(frames(&folder, "out.npy"), 40);
}

#[test]
fn an_interrupted_recording_has_the_frames_that_were_waiting() {
    let folder = tempfile::tempdir().unwrap();
    let server = IgtlSink::open(IgtlAddress::listen(0)).unwrap().wait_for_peer();
    let link = IgtlSource::open(IgtlAddress::connect("127.0.0.1", server.port())).unwrap().buffered();
    // The server ends when its peer has read all, and then nothing has reached the graph yet.
    numbered_images(40).then(server).run().unwrap();
    let slow = Map::new(|frame: Frame<Image>| {
        std::thread::sleep(Duration::from_millis(10));
        Ok(frame.into_data())
    });
    let running =
        link.then(slow).then(FileWriter::create(folder.path().join("a.npy")).unwrap()).start().unwrap();
    running.handle().interrupt();
    running.wait().unwrap();
    assert_eq!(read_npy::<u8>(&folder.path().join("a.npy")).1, Vec::from_iter(0..40));
}

#[test]
fn a_program_that_stops_a_recording_early_replaces_no_older_file() {
    let folder = tempfile::tempdir().unwrap();
    let record = || {
        let writer = FileWriter::create(folder.path().join("a.npy")).unwrap();
        let running = numbered_images(10_000).fps(100.0).then(writer).start().unwrap();
        eventually("some frames", || running.handle().report().frames > 1);
        running.handle().stop();
        running.wait()
    };
    record().unwrap();
    let first = contents(folder.path());
    assert_mentions(record(), &["a.npy", "earlier run's", "a.partial.npy"]);
    assert_mentions(record(), &["a.partial-2.npy"]);
    assert_eq!(names(folder.path()), ["a.npy", "a.partial-2.npy", "a.partial.npy"]);
    assert_eq!(contents(folder.path())["a.npy"], first["a.npy"]);
}

#[cfg(unix)]
#[test]
fn a_private_file_that_is_replaced_stays_private() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    for name in ["out.npy", "out.nrrd", "out.mp4"] {
        let path = folder.path().join(name);
        std::fs::write(&path, "old").unwrap();
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600)).unwrap();
        cineflow(folder.path(), &["run", "simulated:heart", "--frames", "2", "-o", name], 0, &[]);
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600, "{name}");
    }
}

#[test]
fn a_file_that_changes_while_it_is_read_ends_the_run_with_its_name() {
    let cut: fn(&Path) =
        |path| std::fs::File::options().write(true).open(path).unwrap().set_len(9999).unwrap();
    let overwrite: fn(&Path) =
        |path| std::fs::write(path, vec![7; path.metadata().unwrap().len() as usize + 1]).unwrap();
    for format in ["npy", "mha", "nrrd", "nii", "nii.gz", "dcm"] {
        for change in [cut, overwrite] {
            let folder = tempfile::tempdir().unwrap();
            let (path, frame) =
                (folder.path().join(format!("in.{format}")), |index| noise_image(300, 200, index));
            Generate::new(move |index| Ok(Some(frame(index))))
                .length(40)
                .then(FileWriter::create(&path).unwrap())
                .run()
                .unwrap();
            let mut frames = FileStreamer::open(&path)
                .unwrap()
                .pace(Pace::Unpaced)
                .then(Flip::x())
                .then(Flip::x())
                .stream()
                .unwrap();
            frames.next().unwrap().unwrap();
            change(&path);
            let mut rest: Vec<_> = frames.collect();
            assert_mentions(rest.pop().unwrap(), &[&format!("in.{format}")]);
            for (index, read) in (1..).zip(rest) {
                assert!(
                    pixels::<u8>(&read.unwrap()) == pixels::<u8>(&frame(index)),
                    "{format}: frame {index} is wrong"
                );
            }
        }
    }
}

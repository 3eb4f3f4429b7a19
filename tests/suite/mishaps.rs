//! What befalls a run from outside: a full disk, a signal, and an input that changes.

use std::path::Path;
use std::process::{Command, Stdio};

use cineflow::*;

use crate::display::Process;
use crate::support::*;

const FORMATS: [&str; 9] = ["npy", "mha", "mhd", "nrrd", "nii", "nii.gz", "dcm", "gif", "mp4"];

fn names(folder: &Path) -> Vec<String> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn a_full_disk_is_an_error_that_leaves_the_old_file_and_nothing_broken() {
    for format in FORMATS {
        let (folder, output) = (tempfile::tempdir().unwrap(), format!("out.{format}"));
        std::fs::write(folder.path().join(&output), "old").unwrap();
        // A limit on a file's size fails a write halfway, as a full disk does, and needs no root.
        let script = format!("trap '' XFSZ; ulimit -f 100; exec \"$0\" run simulated:heart -o {output}");
        let mut shell = Command::new("sh");
        shell.current_dir(&folder).args(["-c", &script, env!("CARGO_BIN_EXE_cineflow")]);
        assert_exit(shell.output().unwrap(), 1, &[&format!("out.{}", &format[..1])]);
        assert_eq!(std::fs::read(folder.path().join(&output)).unwrap(), b"old", "{format}");
        for name in names(folder.path()).into_iter().filter(|name| *name != output && !name.ends_with("raw"))
        {
            assert!(name.contains("partial"), "{name} is left");
            cineflow(folder.path(), &["run", &name, "-o", "null"], 0, &[]);
        }
    }
}

#[test]
fn a_kill_while_writing_leaves_the_old_file() {
    for format in FORMATS {
        let (folder, output) = (tempfile::tempdir().unwrap(), format!("out.{format}"));
        std::fs::write(folder.path().join(&output), "old").unwrap();
        let arguments = ["run", "simulated:heart", "--loop", "--fps", "200", "-o", &output];
        let program = Process(command(folder.path(), &arguments).spawn().unwrap());
        eventually("it writes", || names(folder.path()).len() > 1);
        drop(program);
        assert_eq!(std::fs::read(folder.path().join(&output)).unwrap(), b"old", "{format}");
        assert!(names(folder.path()).iter().all(|name| *name == output || name.starts_with(".cineflow-")));
    }
}

/// Plays the heart into `out.npy`, and once it writes sends the signal twice, as `timeout` does.
fn signaled(launcher: &str, signal: &str, more: &str) -> (tempfile::TempDir, std::process::Output) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("out.npy"), "old").unwrap();
    let script = format!("exec {launcher} \"$0\" run simulated:heart --fps 20 {more} -o out.npy");
    let mut shell = Command::new("sh");
    shell.current_dir(&folder).args(["-c", &script, env!("CARGO_BIN_EXE_cineflow")]);
    let program = shell.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("it writes", || names(folder.path()).len() > 1);
    let kill = Command::new("sh").args(["-c", &format!("kill -{signal} {0} {0}", program.id())]).status();
    assert!(kill.unwrap().success());
    let output = program.wait_with_output().unwrap();
    (folder, output)
}

#[test]
fn a_request_to_end_fails_a_run_that_has_an_end_and_finishes_one_that_has_none() {
    let frames = |folder: &tempfile::TempDir, name: &str| read_npy::<u8>(&folder.path().join(name)).0[0];
    let (folder, output) = signaled("", "TERM", "--loop --frames 600");
    assert_exit(output, 1, &["before its last frame"]);
    assert_eq!(std::fs::read(folder.path().join("out.npy")).unwrap(), b"old");
    assert!((1..600).contains(&frames(&folder, "out.partial.npy")));

    let (folder, output) = signaled("", "TERM", "--loop");
    assert_exit(output, 0, &[]);
    assert!(frames(&folder, "out.npy") > 0);

    let (folder, output) = signaled("nohup", "HUP", "--loop --frames 40");
    assert_exit(output, 0, &[]);
    assert_eq!(frames(&folder, "out.npy"), 40);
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

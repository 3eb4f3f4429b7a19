//! Each write of each format fails in turn, through `faulty_disk.c`.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use super::*;

const SIZE: [usize; 2] = [32, 18];
const FRAMES: u64 = 4;

static FAULTY_DISK: LazyLock<PathBuf> = LazyLock::new(|| {
    let library =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("faulty_disk-{}.so", std::process::id()));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/outputs/faulty_disk.c");
    let built = Command::new("cc")
        .args(["-Wall", "-Werror", "-shared", "-fPIC", source, "-o"])
        .arg(&library)
        .status();
    assert!(built.unwrap().success());
    library
});

/// One kind of output: the arguments after the input, which end with its name.
struct Case<'a> {
    arguments: Vec<&'a str>,
    scratch: tempfile::TempDir,
    /// What a run without a fault gives, frame by frame.
    whole: Vec<Vec<u8>>,
    old: BTreeMap<String, Vec<u8>>,
}

impl<'a> Case<'a> {
    fn new(arguments: &'a str) -> Self {
        let (arguments, scratch) = (arguments.split(' ').collect(), tempfile::tempdir().unwrap());
        let mut this = Self { arguments, scratch, whole: Vec::new(), old: BTreeMap::new() };
        write_sweep(&this.scratch.path().join("new.mha"), SIZE, 0..FRAMES);
        // The old output is longer, so that a mix of the two would show.
        write_sweep(&this.scratch.path().join("old.mha"), SIZE, 50..56);
        assert_exit(this.command("../new.mha").output().unwrap(), 0, &[]);
        this.whole = this.read(this.name());
        assert_eq!(this.whole.len() as u64, FRAMES);
        if !this.is_table() && !this.is_video() {
            assert_eq!(this.whole, Vec::from_iter((0..FRAMES).map(|seed| noise(SIZE[0] * SIZE[1], seed))));
        }
        assert_exit(this.command("../old.mha").output().unwrap(), 0, &[]);
        this.old = contents(&this.folder());
        this
    }

    fn name(&self) -> &str {
        self.arguments.last().unwrap()
    }

    fn is_table(&self) -> bool {
        self.arguments[0] == "statistics"
    }

    fn is_video(&self) -> bool {
        self.name().ends_with("mp4")
    }

    fn folder(&self) -> PathBuf {
        self.scratch.path().canonicalize().unwrap().join("out")
    }

    fn command(&self, input: &str) -> Command {
        std::fs::create_dir_all(self.folder()).unwrap();
        command(
            &self.folder(),
            &[&["run", input, "--report", "../report.json"], &self.arguments[..]].concat(),
        )
    }

    /// The frames or the rows.
    #[track_caller]
    fn read(&self, name: &str) -> Vec<Vec<u8>> {
        let path = self.folder().join(name);
        if !self.is_table() {
            return gray_frames(&path);
        }
        let text = std::fs::read_to_string(path).unwrap();
        text.split_inclusive('\n').filter(|line| !line.starts_with("frame,")).map(Vec::from).collect()
    }

    /// Runs over the old output. Gives the exit status and the messages, unless the run was over before call `at`.
    fn run_with_fault(&self, kind: &str, at: u64) -> Option<(Option<i32>, String)> {
        std::fs::remove_dir_all(self.folder()).unwrap();
        let (mut command, state) = (self.command("../new.mha"), self.scratch.path().join("state"));
        self.old.iter().for_each(|(name, bytes)| std::fs::write(self.folder().join(name), bytes).unwrap());
        std::fs::write(&state, [0; 16]).unwrap();
        command
            .env("LD_PRELOAD", &*FAULTY_DISK)
            .env("FAULT_FOLDER", self.folder())
            .env("FAULT_STATE", &state);
        command.env("FAULT_KIND", kind).env("FAULT_AT", at.to_string());
        let output = command.env("FAULT_SHARE", (noise(1, at)[0] % 100).to_string()).output().unwrap();
        let calls = u64::from_ne_bytes(std::fs::read(&state).unwrap()[..8].try_into().unwrap());
        (calls >= at).then(|| (output.status.code(), String::from_utf8_lossy(&output.stderr).into()))
    }

    /// What the failed run left, if that is anything that a user would open.
    fn part(&self) -> Option<String> {
        let is_main = |name: &String| !["raw", "raw.gz"].iter().any(|ending| name.ends_with(ending));
        let left = names(&self.folder())
            .into_iter()
            .filter(|name| !self.old.contains_key(name) && !name.starts_with('.'));
        let parts: Vec<String> = left.filter(is_main).collect();
        assert!(parts.len() <= 1, "{parts:?}");
        assert!(
            parts.iter().all(|name| name.contains(".partial") || name.contains(".unfinished")),
            "{parts:?}"
        );
        parts.into_iter().next()
    }

    fn check(&self, kind: &str) {
        let (mut at, mut has_kept_frames) = (0, false);
        while let Some((status, messages)) = self.run_with_fault(kind, at + 1) {
            at += 1;
            println!("{}: {kind} at call {at} leaves {:?}: {messages}", self.name(), names(&self.folder()));
            if status == Some(0) {
                assert!(self.read(self.name()) == self.whole);
                assert_eq!(self.part(), None);
                continue;
            }
            let now = contents(&self.folder());
            assert!(
                self.old.iter().all(|(name, bytes)| now.get(name) == Some(bytes)),
                "the old output changed"
            );
            let part = self.part();
            if status.is_none() {
                // Until the first frame is written there is nothing to open, and a row may be cut anywhere.
                let opens =
                    |name: &String| self.is_table() || !read_all(self.folder().join(name)).0.is_empty();
                assert!(part.as_ref().is_some_and(opens) || !has_kept_frames);
                has_kept_frames = part.as_ref().is_some_and(opens);
                if has_kept_frames && !self.is_table() && !self.name().ends_with("gif") {
                    assert!(self.whole.starts_with(&self.read(&part.unwrap())));
                }
                continue;
            }
            assert_eq!(status, Some(1));
            assert!(!now.keys().any(|name| name.contains(".cineflow-")), "a hidden file is left");
            let kept = part.as_ref().map_or(Vec::new(), |name| self.read(name));
            assert!(self.whole.starts_with(&kept) && part.iter().all(|name| messages.contains(name)));
            let report: serde_json::Value =
                serde_json::from_slice(&std::fs::read(self.scratch.path().join("report.json")).unwrap())
                    .unwrap();
            // An encoder of video holds some frames back.
            assert!(self.is_video() || report["frames"] == kept.len(), "{} of {report} are kept", kept.len());
            has_kept_frames |= !kept.is_empty();
        }
        assert!(at >= FRAMES && has_kept_frames, "{}: {kind} had {at} calls", self.name());
    }
}

fn check_all(cases: &[&str]) {
    for case in cases.iter().map(|arguments| Case::new(arguments)) {
        ["full", "error", "kill"].into_iter().for_each(|kind| case.check(kind));
    }
}

#[test]
fn of_metaimage_leaves_the_old_file_and_a_part_that_opens() {
    check_all(&["-o a.igs.mha", "--compress -o a.mha", "-o a.mhd", "--compress -o a.mhd"]);
}

#[test]
fn of_nrrd_nifti_and_dicom_leaves_the_old_file_and_a_part_that_opens() {
    check_all(&["-o a.nrrd", "--compress -o a.nrrd", "-o a.nhdr", "-o a.nii", "-o a.nii.gz", "-o a.dcm"]);
}

#[test]
fn of_arrays_and_tables_leaves_the_old_file_and_a_part_that_opens() {
    check_all(&["-o a.npy", "statistics -o a.csv", "statistics -o a.jsonl"]);
}

#[test]
fn of_video_leaves_the_old_file_and_a_part_that_opens() {
    check_all(&["-o a.gif", "-o a.mp4"]);
}

#[test]
fn of_numbered_files_leaves_the_old_ones_and_a_part_that_opens() {
    check_all(&["-o a_#.png", "-o a_#.mhd", "-o a_#.npy", "-o a_#.dcm"]);
}

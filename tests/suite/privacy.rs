//! Nothing about a person leaves unless it is asked for. `planted.py` puts a marker in every field of each
//! input format.

use std::path::Path;

use cineflow::io::IgtlAddress;
use cineflow::*;

use crate::numpy::NumPy;
use crate::support::*;

/// Every marker has one of these, followed by a number of its own.
const MARKS: [&str; 2] = ["ZZYZX", "1937"];

fn markers(bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes).to_uppercase();
    // A random UID or a measured time may have the same four digits, but they start no number there.
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.');
    words
        .filter(|word| word.contains(MARKS[0]) || (word.starts_with(MARKS[1]) && word.len() == 8))
        .map(String::from)
        .collect()
}

fn markers_in(folder: &Path) -> Vec<String> {
    let found = |path: std::path::PathBuf| {
        if path.is_dir() { markers_in(&path) } else { markers(&std::fs::read(path).unwrap()) }
    };
    folder.read_dir().unwrap().flat_map(|entry| found(entry.unwrap().path())).collect()
}

fn planted() -> NumPy {
    let mut numpy = NumPy::start();
    numpy.run(&format!("use({:?})", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/planted.py")));
    numpy.run("plant_all()");
    numpy
}

/// Runs the command in `folder`, and gives the markers in all that it prints.
#[track_caller]
fn printed(folder: &Path, arguments: &[&str]) -> Vec<String> {
    let output = command(folder, arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    markers(&[output.stdout, output.stderr].concat())
}

#[test]
fn no_marker_in_any_field_reaches_an_output_a_report_a_trace_or_a_message() {
    let numpy = planted();
    for name in
        ["a.dcm", "a.mha", "a.igs.mha", "a.nrrd", "a.nii", "a.png", "a.jpg", "a.tif", "a.mp4", "rf.npy"]
    {
        let (input, folder) = (numpy.path(name), tempfile::tempdir().unwrap());
        let (input, is_raw) = (input.to_str().unwrap(), name == "rf.npy");
        let with_markers = if is_raw { input.replace("npy", "json") } else { input.into() };
        assert!(markers(&std::fs::read(with_markers).unwrap()).len() >= 4, "{name} has too few markers");
        let mut found =
            [printed(folder.path(), &["info", input]), printed(folder.path(), &["info", input, "--json"])]
                .concat();
        let pictures = ["o.dcm", "o.mp4", "o.gif", "o_#.png"].into_iter().filter(|_| !is_raw);
        for output in ["o.npy", "o.mha", "o.igs.mha", "o.nrrd", "o.nhdr", "o.nii", "o_#.mhd"]
            .into_iter()
            .chain(pictures)
        {
            let (report, trace) =
                (format!("{}.report", output.replace('#', "")), format!("{}.trace", output.replace('#', "")));
            found.extend(printed(
                folder.path(),
                &["run", input, "-o", output, "--report", &report, "--trace", &trace],
            ));
        }
        let steps = if is_raw { "demodulate" } else { "statistics" };
        found.extend(printed(folder.path(), &["batch", steps, input, "-o", "batch"]));
        found.extend(markers_in(folder.path()));
        assert_eq!(found, [""; 0], "of {name}");
    }
}

#[test]
fn fields_are_kept_when_they_are_asked_for() {
    let numpy = planted();
    let kept = |arguments: &str| {
        printed(
            &numpy.path(""),
            &Vec::from_iter(["run", "-o", "kept.nrrd"].into_iter().chain(arguments.split(' '))),
        );
        markers(&std::fs::read(numpy.path("kept.nrrd")).unwrap()).len()
    };
    assert!(kept("a.dcm --keep-patient-fields") > 1000 && kept("a.mha --keep-patient-fields") > 10);
    assert_eq!(
        [kept("a.mha --keep-field NHSNumber"), kept("a.dcm --frames 1 --keep-field PatientID")],
        [1, 1]
    );
    cineflow(&numpy.path(""), &["run", "a.mha", "-o", "plain.mha"], 0, &["left out", "--keep-field"]);
}

#[test]
fn a_flag_for_text_in_the_pixels_stays_and_is_told() {
    let mut numpy = planted();
    assert!(cineflow(&numpy.path(""), &["info", "a.dcm"], 0, &[]).contains("who the patient is"));
    for arguments in ["-o b.dcm", "-o b.mha", "--frames 1 -o b.nrrd", "-o b_#.mhd"] {
        let arguments = Vec::from_iter(["run", "a.dcm"].into_iter().chain(arguments.split(' ')));
        cineflow(&numpy.path(""), &arguments, 0, &["who the patient is", "crop"]);
        assert_eq!(
            read_all(numpy.path(arguments.last().unwrap())).0[0].metadata().get("BurnedInAnnotation"),
            Some("YES")
        );
    }
    numpy.same(array::asarray(true), "np.array(pydicom.dcmread('b.dcm').BurnedInAnnotation == 'YES')");
}

#[test]
fn a_flag_on_any_input_of_a_node_reaches_its_result() {
    let flagged = |flag: &'static str| {
        let mut metadata = Metadata::default();
        metadata.insert("BurnedInAnnotation", flag);
        Generate::frames(move |_| Ok(Some(Frame::new(row(&[1u8])).with_metadata(metadata.clone())))).length(1)
    };
    let mut graph = Graph::new();
    let (clean, named, sum) = (graph.add(flagged("NO")), graph.add(flagged("YES")), graph.add(Add));
    graph.connect(clean.output, sum.lead).unwrap();
    graph.connect(named.output, sum.other).unwrap();
    let frame = graph.stream(sum.output).unwrap().next().unwrap().unwrap();
    assert_eq!(frame.metadata().get("BurnedInAnnotation"), Some("YES"));
}

#[test]
fn text_from_a_link_is_recorded_and_passed_on_only_when_it_is_asked_for() {
    let frame = |_| {
        let mut metadata = Metadata::default();
        metadata.insert_transform("Probe", [[2.5; 4]; 4]);
        for (name, value) in [
            ("PatientNameString", "ZZYZX1"),
            ("ZZYZX2String", "x"),
            ("Number", "19370003"),
            ("ImageStatus", "ZZYZX4"),
        ] {
            metadata.insert(name, value);
        }
        Ok(Some(Frame::new(row(&[1u8])).with_metadata(metadata)))
    };
    let record = |sender: fn(IgtlSink) -> IgtlSink, arguments: &[&str]| {
        let (folder, address) = (tempfile::tempdir().unwrap(), IgtlAddress::listen(0).version(3));
        let server = sender(IgtlSink::open(address).unwrap().wait_for_peer());
        let input = format!("igtl://127.0.0.1:{}", server.port());
        let _running = Generate::frames(frame).fps(100.0).then(server).start().unwrap();
        let found = printed(folder.path(), &[&["run", &input, "--frames", "12"], arguments].concat());
        let written = std::fs::read(folder.path().join(arguments.last().unwrap())).unwrap();
        assert!(String::from_utf8_lossy(&written).contains("2.5"), "the pose is lost");
        let mut found = [found, markers(&written)].concat();
        found.dedup();
        found
    };
    for output in ["a.csv", "a.jsonl", "a.igs.mha"] {
        assert_eq!(record(IgtlSink::keep_patient_fields, &["-o", output]), [""; 0]);
        assert_eq!(
            record(IgtlSink::keep_patient_fields, &["--keep-field", "PatientNameString", "-o", output]),
            ["ZZYZX1"]
        );
        assert_eq!(record(|sink| sink, &["--keep-patient-fields", "-o", output]), [""; 0]);
    }
}

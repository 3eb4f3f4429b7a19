//! Sources, sinks, formats and kinds that a program adds, in the shell and in pipeline files.
//!
//! The format is that of `examples/file_format.rs`, which runs as a command of its own.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use cineflow::frame::Waveform;
use cineflow::io::{Encoder, Format, OutputFile, OutputOptions};
use cineflow::pipeline::{Conversions, SourceOptions};
use cineflow::*;
use tempfile::TempDir;

use crate::support::*;

const PIXELS: usize = 7 * 5;

#[track_caller]
fn example(folder: &TempDir, arguments: &str, status: i32, words: &[&str]) -> String {
    // `cargo test` builds the examples, unless it is told to run only some targets.
    let program = Path::new(env!("CARGO_BIN_EXE_cineflow")).with_file_name("examples/file_format");
    assert!(program.exists(), "run `cargo build --examples` first");
    let output = Command::new(program).current_dir(folder).args(arguments.split(' ')).output();
    assert_exit(output.unwrap(), status, words)
}

/// A `.cin8` file of 7x5 frames, each with its time.
fn cin8(frames: impl IntoIterator<Item = (f64, Vec<u8>)>) -> Vec<u8> {
    let frames: Vec<Vec<u8>> =
        frames.into_iter().map(|(time, pixels)| [&time.to_le_bytes()[..], &pixels].concat()).collect();
    [*b"CIN8", 7u32.to_le_bytes(), 5u32.to_le_bytes(), (frames.len() as u32).to_le_bytes()]
        .concat()
        .into_iter()
        .chain(frames.concat())
        .collect()
}

fn frame(index: u64) -> (f64, Vec<u8>) {
    (index as f64 / 4.0, noise(PIXELS, index))
}

fn inverted((time, pixels): (f64, Vec<u8>)) -> (f64, Vec<u8>) {
    (time, pixels.into_iter().map(|value| 255 - value).collect())
}

/// Holds three frames as `in.cin8`.
fn recording() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    put(&folder, "in.cin8", cin8((0..3).map(frame)));
    folder
}

fn put(folder: &TempDir, name: &str, content: impl AsRef<[u8]>) {
    std::fs::write(folder.path().join(name), content).unwrap();
}

#[track_caller]
fn bytes(folder: &TempDir, name: &str) -> Vec<u8> {
    std::fs::read(folder.path().join(name)).unwrap()
}

#[track_caller]
fn text(folder: &TempDir, name: &str) -> String {
    String::from_utf8(bytes(folder, name)).unwrap()
}

#[test]
fn a_users_format_is_read_written_described_and_listed() {
    let folder = recording();
    example(&folder, "run in.cin8 invert -o out.CIN8", 0, &[]);
    assert_eq!(bytes(&folder, "out.CIN8"), cin8((0..3).map(frame).map(inverted)));
    example(&folder, "run in.cin8 --loop --frames 5 -o out.npy", 0, &[]);
    let looped: Vec<u8> = [0, 1, 2, 0, 1].into_iter().flat_map(|index| frame(index).1).collect();
    assert_eq!(read_npy::<u8>(&folder.path().join("out.npy")), (vec![5, 5, 7], looped));
    assert!(example(&folder, "info in.cin8", 0, &[]).contains("frames   3"));
    assert!(example(&folder, "check in.cin8 gaussian", 0, &[]).contains("ready"));
    assert!(example(&folder, "nodes", 0, &[]).contains("reads .cin8; writes .cin8"));
    example(&folder, "run in.cin8 -o out.cine", 2, &[".cin8"]);
    example(&folder, "run in.cin8 -o out.cin8 --compress", 2, &["does not apply"]);
    cineflow(folder.path(), &["info", "in.cin8"], 1, &["cannot be read"]);
}

#[test]
fn a_users_format_gets_numbered_files_and_folders() {
    let folder = recording();
    example(&folder, "run in.cin8 -o frames/f_##.cin8", 0, &[]);
    assert_eq!(bytes(&folder, "frames/f_02.cin8"), cin8([frame(2)]));
    for input in ["frames/f_#.cin8", "frames"] {
        example(&folder, &format!("run {input} -o again.cin8"), 0, &[]);
        assert_eq!(bytes(&folder, "again.cin8"), bytes(&folder, "in.cin8"));
    }
    example(&folder, "run in.cin8 --frames 2 -o frames/f_##.cin8", 0, &[]);
    assert_eq!(folder.path().join("frames").read_dir().unwrap().count(), 2);
}

#[test]
fn a_users_format_is_written_as_a_transaction() {
    let folder = recording();
    example(&folder, "run in.cin8 invert -o in.cin8", 2, &["overwrite this input"]);
    example(&folder, "run in.cin8 -o out.cin8 --report out.cin8", 2, &["a file of its own"]);
    put(&folder, "out.cin8", "older");
    for index in [0, 1, 3] {
        put(&folder, &format!("f_{index}.cin8"), cin8([frame(index)]));
    }
    example(&folder, "run f_#.cin8 -o out.cin8", 1, &["f_2.cin8", "missing"]);
    assert_eq!(bytes(&folder, "out.partial.cin8"), cin8((0..2).map(frame)));
    example(&folder, "run in.cin8 rgb -o out.cin8", 1, &["add `gray`"]);
    assert_eq!(text(&folder, "out.cin8"), "older");
    for (content, word) in [(cin8([]), "no frames"), (cin8([frame(0)])[..30].to_vec(), "shorter")] {
        put(&folder, "bad.cin8", content);
        example(&folder, "info bad.cin8", 1, &["bad.cin8", word]);
    }
}

#[test]
fn a_users_format_works_in_a_pipeline_file_a_batch_and_a_view() {
    let folder = recording();
    let nodes = "version = 1
        nodes.frames = { type = 'source', path = 'in.cin8' }
        nodes.dark = { type = 'invert' }";
    put(&folder, "p.toml", nodes);
    example(&folder, "run p.toml --frames 1 --render --size 70x50 -o view.png", 0, &[]);
    let view = image::open(folder.path().join("view.png")).unwrap().into_luma8();
    let middles: Vec<f64> =
        (0..35).map(|at| view.get_pixel(at % 7 * 10 + 5, at / 7 * 10 + 5).0[0].into()).collect();
    // The view's pixel lies a twentieth of the image's from the middle, and so may get that much of two neighbors.
    assert_within(&middles, &inverted(frame(0)).1.into_iter().map(f64::from).collect::<Vec<_>>(), 26.0);

    let batch = "batch p.toml in.cin8 -o results --format cin8";
    example(&folder, batch, 0, &["1 done"]);
    example(&folder, batch, 0, &["1 skipped"]);
    put(&folder, "in.cin8", cin8((4..6).map(frame)));
    example(&folder, batch, 0, &["1 done"]);
    assert_eq!(bytes(&folder, "results/in.cin8"), cin8((4..6).map(frame).map(inverted)));
    assert!(text(&folder, "results/manifest.jsonl").contains("\"input\":\"in.cin8\""));

    put(
        &folder,
        "p.toml",
        format!("{nodes}\nnodes.copy = {{ type = 'sink', path = 'copy.cin8', input = 'frames' }}"),
    );
    assert!(example(&folder, "check p.toml", 0, &[]).contains("copy.cin8"));
    assert!(!folder.path().join("copy.cin8").exists());
    example(&folder, "run p.toml -o out.cin8", 0, &[]);
    assert_eq!(bytes(&folder, "copy.cin8"), bytes(&folder, "in.cin8"));
    assert_eq!(bytes(&folder, "out.cin8"), bytes(&folder, "results/in.cin8"));
    example(&folder, batch, 2, &["copy.cin8", "remove it for a batch"]);
}

/// Sends three rows of two pixels, `level + index` and `spot[0]`, with a patient's name.
struct Ramp {
    level: u32,
    spot: [f64; 2],
    index: u64,
}

impl Source for Ramp {
    type Kind = Image;

    fn describe(&self) -> Description<Self> {
        Description::new("ramp", "Counts up.")
            .parameter(Parameter::new("level", "The first value.", |ramp: &mut Self| &mut ramp.level))
            .parameter(Parameter::new("spot", "A place.", |ramp: &mut Self| &mut ramp.spot))
    }

    fn playback(&self) -> Playback {
        Playback::default().length(3)
    }

    fn next(&mut self, _: &SourceContext) -> Result<Option<Frame<Image>>> {
        let mut metadata = Metadata::default();
        metadata.insert("PatientName", "Doe");
        metadata.insert("Gain", "7");
        self.index += 1;
        let pixels = [self.level as u8 + self.index as u8 - 1, self.spot[0] as u8];
        Ok((self.index <= 3).then(|| Frame::new(row(&pixels)).with_metadata(metadata)))
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        self.index = index;
        Ok(())
    }
}

/// A kind of the program's own: the value of a frame's first pixel.
#[derive(Clone)]
struct Level(u8);

impl Kind for Level {}

struct FirstPixel;

impl Process for FirstPixel {
    type Ports = FilterPorts<Image, Level>;

    fn describe(&self) -> Description<Self> {
        Description::default().on_cpu()
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let level = Level(context.input(ports.input)?.read::<u8>()?[0]);
        context.send(ports.output, level)
    }
}

ports! {
    struct BothPorts {
        input: Input<Image>,
        output: Output<Image>,
        table: Output<Measurements>,
    }
}

/// Passes its image on, and lists its pixels in one cell.
struct Both;

impl Process for Both {
    type Ports = BothPorts;

    fn describe(&self) -> Description<Self> {
        Description::default().on_cpu()
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let (image, mut table) = (context.input(ports.input)?.into_data(), Measurements::new(["pixels"]));
        table.push([pixels::<u8>(&image).into_iter().map(u32::from).collect::<Vec<_>>().into()])?;
        context.send(ports.table, table)?;
        context.send(ports.output, image)
    }
}

fn fields_line<K>(frame: &Frame<K>) -> String {
    frame.metadata().iter().map(|(name, value)| format!("{name}={value};")).collect::<String>() + "\n"
}

/// Writes all the metadata that it sees.
struct Fields;

impl Encoder for Fields {
    type Kind = Image;

    fn encode(&mut self, frame: &Frame<Image>, bytes: &mut Vec<u8>) -> Result<()> {
        bytes.extend(fields_line(frame).bytes());
        Ok(())
    }

    fn trailer(&self, frames: u64) -> Vec<u8> {
        format!("{frames} frames").into()
    }
}

/// Writes the same as [`Fields`], as a sink of its own.
struct Log {
    file: OutputFile,
    prefix: String,
}

impl Log {
    fn create(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { file: OutputFile::create(path)?, prefix: String::new() })
    }
}

impl Process for Log {
    type Ports = SinkPorts<Image>;

    fn describe(&self) -> Description<Self> {
        let prefix = Parameter::new("prefix", "Starts each line.", |log: &mut Self| &mut log.prefix);
        Description::default().parameter(prefix).writes(vec![self.file.path().into()])
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let line = self.prefix.clone() + &fields_line(&context.input(ports.input)?);
        self.file.append(context, line.as_bytes())
    }

    fn finish(&mut self, has_failed: bool) -> Result<()> {
        self.file.finish(&[], has_failed)
    }
}

/// Keeps each frame's first pixel times a factor, and its metadata.
struct Tally {
    factor: f64,
    seen: Arc<Mutex<Vec<(f64, String)>>>,
}

impl Process for Tally {
    type Ports = SinkPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Description::default().parameter(Parameter::new("factor", "", |tally: &mut Self| &mut tally.factor))
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let frame = context.input(ports.input)?;
        self.seen
            .lock()
            .unwrap()
            .push((f64::from(frame.read::<u8>()?[0]) * self.factor, fields_line(&frame)));
        Ok(())
    }
}

ports! {
    struct CountPorts {
        input: Input<Image>,
        samples: Input<Waveform>,
        output: Output<Measurements>,
    }
}

/// Counts the samples that come with each frame.
struct Count;

impl Process for Count {
    type Ports = CountPorts;

    fn describe(&self) -> Description<Self> {
        Description::default().on_cpu()
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        let mut table = Measurements::new(["samples"]);
        table.push([(context.input(ports.samples)?.len() as u32).into()])?;
        context.send(ports.output, table)
    }
}

fn registry() -> Registry {
    let levels = Conversions::new()
        .picture(|level: &Frame<Level>| Image::from_vec(2, 2, vec![level.0; 4]))
        .table(|level| {
            let mut table = Measurements::new(["level"]);
            table.push([u32::from(level.0).into()]).map(|()| table)
        });
    let mut registry = Registry::default();
    registry
        .register(|| FirstPixel)
        .register(|| Both)
        .register(|| Count)
        .register_source(|| Ramp { level: 0, spot: [0.0; 2], index: 0 })
        .register_source_scheme("dial", "Counts from the number in its address.", |address, _| {
            Ok(Ramp { level: address.place().parse().map_err(Error::other)?, spot: [0.0; 2], index: 0 })
        })
        .register_sink_scheme("log", "Writes metadata.", |address, _| Log::create(address.place()))
        .register_format(Format::new("fields", ["fields"]).encoder(|_| Fields))
        .register_format(Format::new("log", ["log"]).writer(|path, _| Log::create(path)))
        .register_kind(levels);
    registry
}

/// Runs a command in this process, and gives its exit status. `~` stands for the folder.
fn shell(registry: &Registry, folder: &TempDir, arguments: &str) -> u8 {
    let arguments = arguments.split(' ').map(|word| word.replace('~', folder.path().to_str().unwrap()));
    cli::main_with(["cineflow".to_string()].into_iter().chain(arguments), registry)
}

#[track_caller]
fn npy_of(folder: &TempDir, arguments: &str) -> Vec<u8> {
    assert_eq!(shell(&registry(), folder, &format!("run {arguments} -o ~/out.npy")), 0, "{arguments}");
    read_npy(&folder.path().join("out.npy")).1
}

/// The cells of a column of the CSV file that the command writes.
#[track_caller]
fn column_of(folder: &TempDir, arguments: &str, column: &str) -> Vec<String> {
    assert_eq!(shell(&registry(), folder, &format!("run {arguments} -o ~/out.csv")), 0, "{arguments}");
    let mut table = csv::Reader::from_path(folder.path().join("out.csv")).unwrap();
    let headers = table.headers().unwrap().clone();
    let index = headers.iter().position(|name| name == column).unwrap_or_else(|| panic!("{headers:?}"));
    table.records().map(|record| record.unwrap()[index].into()).collect()
}

fn built(text: &str) -> Result<Pipeline> {
    PipelineFile::from_text("p.toml", &format!("version = 1\n{text}"))
        .build(&registry(), &SourceOptions::default())
}

#[test]
fn a_users_source_takes_its_parameters_and_the_common_flags() {
    let (folder, registry) = (recording(), registry());
    assert_eq!(npy_of(&folder, "ramp:"), [0, 0, 1, 0, 2, 0]);
    assert_eq!(npy_of(&folder, "ramp:10,spot=4,5 --loop --frames 4"), [10, 4, 11, 4, 12, 4, 10, 4]);
    assert_eq!(npy_of(&folder, "dial:20?spot=6,7 --frames 1"), [20, 6]);
    for (arguments, status) in
        [("info ramp:", 0), ("check ramp: invert", 0), ("nodes dial", 0), ("check ramp:lvl=1", 2)]
    {
        assert_eq!(shell(&registry, &folder, arguments), status, "{arguments}");
    }
    let open = |input| Pipeline::open_with(&registry, input, &SourceOptions::default());
    assert_mentions(open("dial:1?levl=2"), &["did you mean `level`"]);
    assert_mentions(open("ramp"), &["write `ramp:`"]);
    assert_mentions(open("simulated:hart"), &["did you mean `simulated:heart`"]);
    assert!(registry.help("simulated:heart").unwrap().contains("gain (default"));
    assert!(registry.help("ramp").unwrap().contains("level (default: 0)"));
    assert!(["ramp: ", "dial: ", "log: ", "Level "].iter().all(|name| registry.overview().contains(name)));
}

#[test]
fn a_source_has_its_parameters_as_keys_and_is_saved_with_typed_values() {
    let folder = recording();
    for source in [
        "type = 'ramp', level = 5",
        "type = 'source', path = 'ramp:9', level = 5",
        "type = 'source', path = 'dial:5'",
    ] {
        put(
            &folder,
            "p.toml",
            format!("version = 1\nvariables.x = 3\nnodes.a = {{ {source}, spot = ['${{x}}', 4.5] }}"),
        );
        assert_eq!(npy_of(&folder, "~/p.toml --frames 2"), [5, 3, 6, 3]);
    }
    assert_mentions(built("[nodes.a]\ntype = 'rmap'"), &["line 3", "did you mean `ramp`"]);
    assert_mentions(built("[nodes.a]\ntype = 'ramp'\nspot = [1, 2, 3]"), &["line 4", "`spot`"]);

    let pipeline = Pipeline::open_with(&registry(), "ramp:8,spot=1,2.5", &SourceOptions::default());
    pipeline
        .unwrap()
        .step(&registry(), "convolve:0,0,0;0,2,0;0,0,0")
        .unwrap()
        .save(folder.path().join("saved.toml"))
        .unwrap();
    let saved = text(&folder, "saved.toml");
    for line in ["input = \"ramp:\"", "level = 8", "spot = [1, 2.5]", "= [[0, 0, 0], [0, 2, 0], [0, 0, 0]]"] {
        assert!(saved.contains(line), "{saved}");
    }
    assert_eq!(
        npy_of(&folder, "~/saved.toml"),
        npy_of(&folder, "ramp:8,spot=1,2.5 convolve:0,0,0;0,2,0;0,0,0")
    );
    let dialed = Pipeline::open_with(&registry(), "dial:5?spot=1,2", &SourceOptions::default()).unwrap();
    dialed.save(folder.path().join("dialed.toml")).unwrap();
    assert!(
        ["input = \"dial:5\"", "spot = [1, 2]"]
            .iter()
            .all(|line| text(&folder, "dialed.toml").contains(line))
    );
    // A batch's recordings replace the source, with its parameters.
    write_mhd(&folder.path().join("f.mhd"), 2, 1, &[3, 4], "");
    assert_eq!(shell(&registry(), &folder, "batch ~/saved.toml ~/f.mhd -o ~/results"), 0);
}

/// Sends the bytes of a file as one row, and its rate after them.
#[derive(Default)]
struct Dump {
    path: std::path::PathBuf,
    fps: u32,
}

impl Source for Dump {
    type Kind = Image;

    fn describe(&self) -> Description<Self> {
        Description::default()
            .parameter(Parameter::new("path", "", |dump: &mut Self| &mut dump.path))
            .parameter(Parameter::new("fps", "", |dump: &mut Self| &mut dump.fps))
    }

    fn next(&mut self, _: &SourceContext) -> Result<Option<Frame<Image>>> {
        Ok(Some(row(&[std::fs::read(&self.path)?, vec![self.fps as u8]].concat()).into()))
    }
}

#[test]
fn a_sources_parameter_may_have_the_name_of_a_common_key() {
    let (folder, mut registry) = (recording(), registry());
    registry.register_source(Dump::default);
    put(&folder, "two.bin", [8, 9]);
    let input = format!("dump:{},fps=40", folder.path().join("two.bin").display());
    let pipeline = Pipeline::open_with(&registry, input, &SourceOptions::default()).unwrap();
    pipeline.save(folder.path().join("p.toml")).unwrap();
    assert!(text(&folder, "p.toml").contains("type = \"dump\"\npath = \"./two.bin\"\nfps = 40"));
    assert_eq!(shell(&registry, &folder, "run ~/p.toml --frames 1 -o ~/out.npy"), 0);
    assert_eq!(read_npy::<u8>(&folder.path().join("out.npy")).1, [8, 9, 40]);
}

#[test]
fn a_users_writer_or_sink_sees_no_patient_fields_unless_they_are_asked_for() {
    let (folder, registry) = (recording(), registry());
    for (output, name, end) in
        [("~/a.fields", "a.fields", "1 frames"), ("~/a.log", "a.log", ""), ("log:~/a.txt", "a.txt", "")]
    {
        for (flags, line) in [
            ("", "Gain=7;\n"),
            (" --keep-field PatientName", "Gain=7;PatientName=Doe;\n"),
            (" --keep-patient-fields", "Gain=7;PatientName=Doe;\n"),
        ] {
            assert_eq!(shell(&registry, &folder, &format!("run ramp: --frames 1 -o {output}{flags}")), 0);
            assert_eq!(text(&folder, name), format!("{line}{end}"), "{output}{flags}");
        }
    }
}

#[test]
fn a_users_sink_takes_parameters_in_the_shell_and_in_a_file() {
    let (folder, mut registry, seen) = (recording(), registry(), Arc::new(Mutex::new(Vec::new())));
    let shared = seen.clone();
    registry.register_sink(move || Tally { factor: 1.0, seen: shared.clone() });
    let taken = || std::mem::take(&mut *seen.lock().unwrap());
    assert_eq!(shell(&registry, &folder, "run ramp:4 --frames 2 -o tally:0.5"), 0);
    assert_eq!(taken(), [(2.0, "Gain=7;\n".into()), (2.5, "Gain=7;\n".into())]);

    let nodes = format!(
        "version = 1
        nodes.a = {{ type = 'ramp', level = 4 }}
        nodes.seen = {{ type = 'tally', factor = 3 }}
        nodes.dark = {{ type = 'invert' }}
        nodes.noted = {{ type = 'sink', path = 'log:{}/a.txt?prefix=>' }}",
        folder.path().display()
    );
    put(&folder, "p.toml", nodes);
    assert_eq!(shell(&registry, &folder, "run ~/p.toml --frames 1 -o ~/out.npy"), 0);
    assert_eq!((taken(), text(&folder, "a.txt")), (vec![(12.0, "Gain=7;\n".into())], ">Gain=7;\n".into()));
    assert_eq!(read_npy::<u8>(&folder.path().join("out.npy")).1, [251, 255]);
    assert_eq!(shell(&registry, &folder, "run ramp: -o log:~/b.txt --report ~/b.txt"), 2);
}

#[test]
fn a_users_kind_is_written_and_shown_through_its_conversions() {
    let folder = recording();
    assert_eq!(column_of(&folder, "ramp:100 first-pixel", "level"), ["100", "101", "102"]);
    assert_eq!(npy_of(&folder, "ramp:100 first-pixel --frames 1"), [100; 4]);
    let view = "--frames 1 --render --size 16x16";
    assert_eq!(npy_of(&folder, &format!("ramp:100 first-pixel {view}")), [100; 16 * 16 * 3]);
    let nodes = "version = 1\nviews = [{ layers = ['b'] }]\nnodes.a = { type = 'ramp', level = 90 }\nnodes.b.type = 'first-pixel'";
    put(&folder, "p.toml", nodes);
    assert_eq!(npy_of(&folder, &format!("~/p.toml {view}")), [90; 16 * 16 * 3]);
    assert_eq!(shell(&registry(), &folder, "check ~/p.toml"), 0);
    write_mhd(&folder.path().join("f.mhd"), 2, 1, &[33, 4], "");
    assert_eq!(shell(&registry(), &folder, "batch first-pixel ~/f.mhd -o ~/results --format csv"), 0);
    assert_eq!(text(&folder, "results/f.csv"), "frame,time_s,level\n0,,33\n");

    let mut without = Registry::default();
    without.register(|| FirstPixel);
    let levels = || Pipeline::new(numbered_images(1)).step(&without, "first-pixel").unwrap();
    assert_mentions(levels().write("a.npy", &OutputOptions::default()), &["Level", "register_kind"]);
    assert_mentions(levels().render(Viewer::new()), &["Level", "register_kind"]);
    assert_eq!(levels().discard().unwrap().run().unwrap().frames, 1);
}

#[test]
fn an_output_gets_the_image_or_the_table_of_a_node_that_gives_both() {
    let folder = recording();
    assert_eq!(npy_of(&folder, "ramp:1,spot=234,0 both --frames 1"), [1, 234]);
    assert_eq!(npy_of(&folder, "ramp:1,spot=234,0 both invert --frames 1"), [254, 21]);
    // A spreadsheet could read the list as the number 1,234, so it is marked as text.
    assert_eq!(column_of(&folder, "ramp:1,spot=234,0 both --frames 1", "pixels"), ["'1,234"]);
    assert_eq!(column_of(&folder, "ramp:1 both invert --frames 1 --from both.table", "pixels"), ["'1,0"]);
    assert_eq!(shell(&registry(), &folder, "run ramp:1 both --frames 1 -o ~/out.jsonl"), 0);
    assert!(text(&folder, "out.jsonl").contains("\"pixels\":[1,0]"));
    assert_eq!(shell(&registry(), &folder, "run ramp: both --from both.table -o ~/table.npy"), 2);
    assert_eq!(shell(&registry(), &folder, "run ramp: both --from both.table -o log:~/table.txt"), 2);
}

#[test]
fn a_sources_waveform_goes_to_a_table_and_joins_a_node_by_span() {
    let folder = recording();
    let numbers = |cells: Vec<String>| cells.iter().map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>();
    let times = numbers(column_of(&folder, "simulated:heart invert --from source.ecg", "sample_time_s"));
    // One beat is 36 frames of 25 ms, and the ECG has 500 samples a second.
    assert_within(&times, &(0..450).map(|sample| f64::from(sample) / 500.0).collect::<Vec<_>>(), 1e-9);
    let nodes = "version = 1
        nodes.heart = { type = 'source', path = 'simulated:heart', gain = 3 }
        nodes.ecg = { type = 'sink', path = 'ecg.csv', input = 'heart.ecg' }
        nodes.count = { type = 'count', samples = 'heart.ecg', samples-join = 'span', input = 'heart' }";
    put(&folder, "p.toml", nodes);
    for arguments in ["~/p.toml", "simulated:heart?gain=3 count"] {
        let counts = numbers(column_of(&folder, arguments, "samples"));
        assert_eq!((counts.len(), counts.iter().sum::<f64>()), (36, 450.0));
    }
    assert_eq!(text(&folder, "ecg.csv").lines().count(), 1 + 450);
    assert_mentions(
        built(&nodes.replace("version = 1", "").replace("'span'", "'spam'")),
        &["`samples-join`", "hold"],
    );
}

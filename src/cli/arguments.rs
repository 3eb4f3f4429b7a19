//! The commands and their flags.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::io::Selection;

/// Streams images through GPU kernels into a window or a file.
#[derive(Parser)]
#[command(name = "cineflow", version, after_help = "`cineflow INPUT` is short for `cineflow run INPUT`.")]
pub(super) enum Command {
    /// Play a recording through a row of steps, or run a pipeline file.
    #[command(
        after_help = "Example:\n  cineflow run 'heart/US-2D_#.mhd' gaussian:sigma=1 colormap:name=viridis --loop"
    )]
    Run(Run),
    /// Run one pipeline over many recordings. A second run skips those that are finished.
    #[command(after_help = "Example:\n  cineflow batch 'gray median:5' archive/*.dcm -o smooth")]
    Batch(Archive),
    /// Describe a recording or an ONNX model, or list the studies, series and clips of a DICOM export.
    Info(Info),
    /// Print what `run` would do, with its fused groups, as a Mermaid flowchart.
    Graph(Drawing),
    /// Check a pipeline without running it.
    Check(Described),
    /// Turn one of FAST's pipeline files into TOML.
    Convert(Conversion),
    /// Print a script that completes these commands in a shell.
    Completions {
        /// The shell.
        shell: clap_complete::Shell,
    },
    /// List the GPUs, best first.
    Devices,
    /// Check that a GPU gives right results, for every node, the array functions and the transfers.
    Selftest(Selftest),
    /// List the steps, sources, sinks and formats, or describe one.
    Nodes {
        /// The step, source or sink to describe.
        name: Option<String>,
    },
    /// Play a simulated heart, or a vessel's channel data if the first step takes that. With no display,
    /// write pictures.
    #[command(
        after_help = "Without steps, a small network outlines the left ventricle. It knows only the simulation."
    )]
    Demo(Demo),
    /// Measure a device: its copy bandwidth, and the share of it that nodes, arrays and transforms reach.
    #[command(after_help = "Without a command, it runs them all.")]
    Bench(Bench),
}

#[derive(Args)]
pub(super) struct Bench {
    #[command(subcommand)]
    pub only: Option<Benchmark>,
    /// A number or part of a name from `cineflow devices`.
    #[arg(long, value_name = "NAME", global = true)]
    pub device: Option<String>,
    /// Print each result as a line of JSON.
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub(super) enum Benchmark {
    /// Measure how fast the device copies its own memory.
    Copy,
    /// Time each node on simulated frames.
    Nodes(NodeCases),
    /// Time a formula, sums and a scan of a large array.
    Arrays,
    /// Time complex Fourier transforms, and give their error.
    Fft(FftCases),
}

#[derive(Args)]
pub(super) struct Selftest {
    /// Run only these: transfers, nodes, arrays, fft, or the checks with this in their names.
    #[arg(value_name = "CHECK")]
    pub checks: Vec<String>,
    /// A number or part of a name from `cineflow devices`.
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,
    /// Print JSON, with every check's result.
    #[arg(long)]
    pub json: bool,
}

#[derive(Args, Default)]
pub(super) struct NodeCases {
    /// A node's name, for its example; or steps in one argument, of which the last is timed.
    #[arg(value_name = "STEPS")]
    pub steps: Vec<String>,
    /// The frames' size, in place of 640x480.
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    pub size: Option<[u32; 2]>,
}

#[derive(Args, Default)]
pub(super) struct FftCases {
    /// One shape, such as 4x1024x1024, in place of the usual cases.
    #[arg(long)]
    pub shape: Option<String>,
    /// The axes of --shape to transform, such as 1,2. Without it, all.
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true, requires = "shape")]
    pub axes: Vec<isize>,
    /// Use double precision.
    #[arg(long)]
    pub double: bool,
}

#[derive(Args)]
pub(super) struct Input {
    /// A file, a folder, a DICOMDIR, a pattern in which # stands for the frame number, igtl://HOST:PORT,
    /// camera:DEVICE, simulated:heart, another source that `cineflow nodes` lists, or a pipeline file
    /// (.toml, .fpl).
    pub input: PathBuf,
    /// Take each slice of a volume as a frame.
    #[arg(long)]
    pub slices: bool,
    /// Take the frames as the slices of a volume.
    #[arg(long, conflicts_with = "slices")]
    pub volume: bool,
    #[command(flatten)]
    pub choice: Choice,
}

#[derive(Args, Default)]
pub(super) struct Choice {
    /// Take this series of a DICOM export, counted from 1 as `cineflow info` lists them.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub series: Option<u32>,
    /// Take the array of this name from a file that has several, such as HDF5 or MATLAB.
    #[arg(long, value_name = "NAME")]
    pub dataset: Option<String>,
}

impl Choice {
    pub fn selection(&self) -> Selection {
        Selection { series: self.series, dataset: self.dataset.clone(), is_quiet: false }
    }
}

#[derive(Args)]
#[command(mut_arg("input", |input| input.help("As for `run`, but not a pipeline file; or an ONNX model")))]
pub(super) struct Info {
    #[command(flatten)]
    pub input: Input,
    /// Print JSON, with each frame's time and transforms.
    #[arg(long)]
    pub json: bool,
    /// Print all metadata, with names and dates, and the paths that have those in them.
    #[arg(long)]
    pub keep_patient_fields: bool,
}

#[derive(Args)]
pub(super) struct Described {
    #[command(flatten)]
    pub input: Input,
    /// name, or name:key=value,key=value. `cineflow nodes` lists them.
    #[arg(value_name = "STEP")]
    pub steps: Vec<String>,
    /// Give a pipeline file's variable a value. FAST's --NAME VALUE works too.
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = variable)]
    pub variables: Vec<(String, String)>,
    /// Show or write this output in place of the last, such as source.ecg.
    #[arg(long, value_name = "NODE[.PORT]")]
    pub from: Option<String>,
    /// Send this lead of a stored ECG in place of the first.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub lead: Option<u32>,
}

#[derive(Args)]
pub(super) struct Run {
    #[command(flatten)]
    pub described: Described,
    /// Start again at the end.
    #[arg(long = "loop")]
    pub is_looping: bool,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
pub(super) struct Archive {
    /// A pipeline file, whose first source each recording replaces; or steps, in one argument. Double quotes
    /// hold a step with spaces together.
    pub pipeline: PathBuf,
    /// Each is one recording: a file, a folder of frames, or a pattern. A DICOM export gives one for each clip.
    #[arg(value_name = "INPUT", required_unless_present = "list")]
    pub inputs: Vec<PathBuf>,
    /// The folder for the results and manifest.jsonl.
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// A text file with a further input on each line.
    #[arg(long, value_name = "FILE")]
    pub list: Option<PathBuf>,
    /// npy (the default), mha, nrrd, nii, nii.gz, dcm, mp4 or gif; for measurements csv (the default) or jsonl;
    /// for meshes stl (the default) or ply.
    #[arg(long)]
    pub format: Option<String>,
    /// Take each slice of a volume as a frame.
    #[arg(long)]
    pub slices: bool,
    /// Take each recording's frames as the slices of a volume.
    #[arg(long, conflicts_with = "slices")]
    pub volume: bool,
    #[command(flatten)]
    pub choice: Choice,
    /// Give the results neutral names. DIR.key.jsonl, beside the folder, says which is which.
    #[arg(long)]
    pub anonymous: bool,
    /// The frames per second at which the recordings were acquired, in place of any times that they have.
    #[arg(long, value_name = "N")]
    pub rate: Option<f64>,
    /// How many recordings are worked on at once.
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=64))]
    pub jobs: u8,
    /// Give a pipeline file's variable a value.
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = variable)]
    pub variables: Vec<(String, String)>,
    /// A number or part of a name from `cineflow devices`.
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,
}

#[derive(Args)]
pub(super) struct Conversion {
    /// One of FAST's pipeline files.
    pub file: PathBuf,
    /// The TOML file to write, in place of printing it.
    #[arg(short, long)]
    pub output: Option<PathBuf>,
    /// Give a variable a value.
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = variable)]
    pub variables: Vec<(String, String)>,
}

#[derive(Args)]
pub(super) struct Demo {
    /// Steps to use in place of the network and colormap:name=red-blue.
    #[arg(value_name = "STEP")]
    pub steps: Vec<String>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Args)]
pub(super) struct Drawing {
    #[command(flatten)]
    pub described: Described,
    /// Print Graphviz's DOT language.
    #[arg(long)]
    pub dot: bool,
}

#[derive(Args, Clone)]
pub(super) struct Options {
    /// Write .npy, .png, .mha, .mhd, .nrrd, .nhdr, .nii, .nii.gz, .dcm, .uff, .mp4 or .gif, meshes as .stl or .ply,
    /// or measurements as .csv or .jsonl, and open no window. With # in the name, one file for each frame. igtl://HOST:PORT
    /// sends frames, and igtl://:PORT serves them. `null` reads frames back and discards them, and `-`
    /// prints measurements. `cineflow nodes` lists all formats and sinks.
    #[arg(short, long)]
    pub output: Option<PathBuf>,
    /// Write the views as the viewer draws them, in place of the frames.
    #[arg(long, requires = "output")]
    pub render: bool,
    /// Open a window without controls, or print measurements.
    #[arg(long, conflicts_with = "output")]
    pub plain: bool,
    /// The size of the window, or of what --render writes.
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Compress MetaImage and NRRD.
    #[arg(long, requires = "output")]
    pub compress: bool,
    /// Copy all metadata to the output, with names and dates.
    #[arg(long, requires = "output")]
    pub keep_patient_fields: bool,
    /// Copy this metadata to the output too. An OpenIGTLink STRING from NAME is NAMEString.
    #[arg(long, value_name = "NAME", requires = "output")]
    pub keep_field: Vec<String>,
    /// The frames per second at which the input was acquired, in place of any times that it has. It does not
    /// slow the run.
    #[arg(long, value_name = "N")]
    pub rate: Option<f64>,
    /// Play at this many frames per second. Without it, a window plays at the recording's rate and -o is unpaced.
    #[arg(long, value_name = "N")]
    pub fps: Option<f64>,
    /// End after this many frames.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    /// A number or part of a name from `cineflow devices`.
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,
    /// Write counts, rates, latency and each node's time as JSON.
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Write a timeline in Chrome's trace format.
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Give each node its own kernel.
    #[arg(long)]
    pub no_fusion: bool,
}

pub(super) fn variable(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("write NAME=VALUE")
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (16..=8192).contains(side));
    text.split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]))
        .ok_or("write WIDTHxHEIGHT, each from 16 to 8192")
}

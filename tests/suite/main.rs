//! Tests of the public API and the command line. One binary, so that wgpu is linked once.

mod arrays;
mod colormap;
mod command_line;
#[cfg(target_os = "linux")]
mod display;
mod embedding;
mod extensions;
#[cfg(feature = "hdf5")]
mod fast_uff;
mod faults;
mod fft;
mod files;
mod formats;
mod fusion;
mod groups;
#[cfg(target_os = "linux")]
mod hardware;
mod imports;
mod joins;
mod kernels;
mod long_texts;
mod meaning;
mod metaimage;
mod networks;
mod nodes;
mod numpy;
#[cfg(target_os = "linux")]
mod outputs;
mod pipelines;
mod privacy;
mod random_graphs;
mod real_data;
mod released;
mod shaped_ports;
mod sources;
mod state;
mod steering;
mod stills;
mod support;
mod tensors;
mod time;
mod typed;
mod ultrasound;
#[cfg(target_os = "linux")]
mod viewer;
mod volumes;
#[cfg(target_os = "linux")]
mod window;
mod wiring;

//! A file format of your own. This program is the `cineflow` command, which also reads and writes `.cin8`.
//!
//! ```sh
//! cargo run --release --example file_format -- run simulated:heart -o heart.cin8
//! cargo run --release --example file_format -- run heart.cin8 colormap:viridis --loop
//! ```
//!
//! A file starts with `CIN8`, and then the width, the height and the number of frames, each a little-endian u32.
//! Each frame is its time in seconds, as an f64 that is NaN if it is unknown, and then a byte for each pixel.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use cineflow::io::{Encoder, Format, Recording};
use cineflow::{DType, Error, Frame, Image, ImageSpec, Registry, Result};

const MARK: &[u8; 4] = b"CIN8";
const HEADER_BYTES: usize = 16;
const TIME_BYTES: usize = 8;

struct Reader {
    path: PathBuf,
    file: File,
    spec: ImageSpec,
    frames: u64,
}

fn open(path: &Path) -> Result<Box<dyn Recording>> {
    let (mut file, mut header) = (File::open(path).map_err(Error::reading(path))?, [[0; 4]; 4]);
    if file.read_exact(header.as_flattened_mut()).is_err() || header[0] != *MARK {
        return Err(Error::file(path, "this does not start as a .cin8 file does; check its name"));
    }
    let [_, width, height, frames] = header.map(|number| u64::from(u32::from_le_bytes(number)));
    // A damaged header must not make the reader allocate more than the file holds.
    let stated = u128::from(frames) * u128::from(width * height + TIME_BYTES as u64) + HEADER_BYTES as u128;
    if stated > file.metadata().map_err(Error::reading(path))?.len().into() {
        return Err(Error::file(path, "this is shorter than its header says; restore it"));
    }
    let spec = ImageSpec::new(width as usize, height as usize, DType::U8);
    Ok(Box::new(Reader { path: path.into(), file, spec, frames }))
}

impl Recording for Reader {
    fn frames(&self) -> u64 {
        self.frames
    }

    fn spec(&self) -> ImageSpec {
        self.spec
    }

    fn read(&mut self, index: u64) -> Result<Frame<Image>> {
        let (mut time, mut pixels) = ([0; TIME_BYTES], vec![0u8; self.spec.pixels()]);
        let start = HEADER_BYTES as u64 + index * (TIME_BYTES + pixels.len()) as u64;
        self.file
            .seek(SeekFrom::Start(start))
            .and_then(|_| self.file.read_exact(&mut time))
            .and_then(|()| self.file.read_exact(&mut pixels))
            .map_err(Error::reading(&self.path))?;
        let frame = Frame::new(Image::new(self.spec, pixels)?);
        Ok(match Duration::try_from_secs_f64(f64::from_le_bytes(time)) {
            Ok(time) => frame.with_time(time),
            Err(_) => frame,
        })
    }
}

#[derive(Default)]
struct Writer {
    /// The width and the height of the first frame.
    size: Option<[usize; 2]>,
}

impl Encoder for Writer {
    type Kind = Image;

    fn encode(&mut self, frame: &Frame<Image>, bytes: &mut Vec<u8>) -> Result<()> {
        let (spec, stamp) = (frame.spec(), frame.stamp());
        let [width, height] = *self.size.get_or_insert([spec.width(), spec.height()]);
        if spec.dtype() != DType::U8 || spec.shape() != [height, width] {
            return Err(Error::shape(format!(
                ".cin8 holds gray u8 frames of one size, not {spec}; add `gray`, `window-level` or `resize`"
            )));
        }
        bytes.extend(if stamp.is_timed() { stamp.time().as_secs_f64() } else { f64::NAN }.to_le_bytes());
        bytes.extend_from_slice(&frame.read::<u8>()?);
        Ok(())
    }

    fn header(&self, frames: u64) -> Vec<u8> {
        let [width, height] = self.size.unwrap_or_default().map(|side| (side as u32).to_le_bytes());
        [*MARK, width, height, (frames as u32).to_le_bytes()].concat()
    }
}

fn main() -> ExitCode {
    let mut registry = Registry::default();
    registry.register_format(Format::new("Cine8", ["cin8"]).reader(open).encoder(|_| Writer::default()));
    cineflow::cli::main_with(std::env::args_os(), &registry).into()
}

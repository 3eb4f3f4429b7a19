//! Plays volumes one slice at a time.

use super::meaning::named_quantity;
use super::recording::Recording;
use crate::frame::{Frame, Image, ImageSpec, Movement, PixelMap};
use crate::{Error, Result};

pub(super) struct Slices {
    volumes: Box<dyn Recording>,
    depth: usize,
    /// The last volume, of a recording that cannot read less.
    held: Option<(u64, Frame<Image>)>,
}

/// The spec of a volume's first slice. A part of channel data is no longer such.
pub(super) fn first_slice(volume: &ImageSpec) -> ImageSpec {
    volume.with_depth(None).with_quantity(named_quantity(volume))
}

impl Slices {
    pub fn of(volumes: Box<dyn Recording>) -> Box<dyn Recording> {
        match volumes.spec().depth() {
            Some(depth @ 1..) => Box::new(Self { volumes, depth, held: None }),
            _ => volumes,
        }
    }

    fn cut(&mut self, index: u64, z: usize) -> Result<Frame<Image>> {
        let held = self.held.take().filter(|(held, _)| *held == index);
        let volume = held.map_or_else(|| self.volumes.read(index), |(_, volume)| Ok(volume))?;
        let volume = &self.held.insert((index, volume)).1;
        if volume.spec().depth() != Some(self.depth) {
            return Err(Error::shape(format!(
                "volume {index} is {}, but the first has {} slices; play it by itself",
                volume.spec(),
                self.depth
            )));
        }
        let slice = Image::filled(first_slice(volume.spec()), |bytes| {
            bytes.copy_from_slice(&volume.array().read_bytes()?[z * bytes.len()..][..bytes.len()]);
            Ok(())
        });
        Ok(volume.carrying(slice?))
    }
}

impl Recording for Slices {
    fn frames(&self) -> u64 {
        self.volumes.frames().saturating_mul(self.depth as u64)
    }

    fn spec(&self) -> ImageSpec {
        first_slice(&self.volumes.spec())
    }

    fn read(&mut self, index: u64) -> Result<Frame<Image>> {
        let (volume, z) = (index / self.depth as u64, (index % self.depth as u64) as usize);
        let slice = self.volumes.read_slice(volume, z).unwrap_or_else(|| self.cut(volume, z))?;
        let (map, spec) = (PixelMap::grid([0.0, 0.0, z as f64], [1.0; 3]), slice.spec());
        let (placed, mut metadata) = (spec.mapped(spec.extent(), &map), slice.metadata().clone());
        Movement::between(&spec.with_depth(self.depth), &placed, map).apply(&mut metadata);
        // A volume's time is not its slices'.
        Ok(Frame::new(slice.viewed(placed)).with_metadata(metadata))
    }

    fn gap_error(&self) -> Option<Error> {
        self.volumes.gap_error()
    }

    fn check(&mut self) -> Result<()> {
        self.volumes.check()
    }
}

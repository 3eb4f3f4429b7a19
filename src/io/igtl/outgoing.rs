//! Turns a frame into the picture and the fields that are sent for it.

use super::image::Picture;
use super::meaning::Meaning;
use super::world::{self, IMAGE, OWN_POSE, WORLD};
use crate::frame::{Movement, Orientation, PixelMap, Reindex};
use crate::io::plus;
use crate::{Frame, Geometry, Image, Metadata, Result};

/// The spaces to send an image in, the best first.
const USUAL_SPACES: [&str; 5] = [WORLD, "Ras", "RAS", "Reference", "Tracker"];

/// The picture and the metadata, both in the coordinates of the wire. The user may have chosen the `space`.
pub(super) fn prepare(
    image: &Image,
    metadata: &Metadata,
    space: Option<&str>,
) -> Result<(Picture, Metadata)> {
    let frame = as_sent(image, metadata.clone())?;
    let (geometry, mut metadata) = (frame.spec().geometry(), frame.metadata().clone());
    let is_ras = space != Some(WORLD);
    let space = space.or_else(|| usual_space(frame.metadata()));
    let tracked = space.and_then(|space| frame.pose(space)).map(|pose| match space {
        Some(WORLD) => pose,
        // PLUS sends the numbers of a tracker's space as RAS, and those of its tools go with them.
        _ => world::turned(pose),
    });
    let pose = match (tracked, space, geometry.spacing()) {
        (Some(pose), ..) => pose,
        (None, None, Some(spacing)) => world::composed(geometry.direction(), spacing, geometry.origin()),
        (None, None, None) if image.spec().extent()[2] > 1 => {
            world::composed(image.spec().orientation().direction(), [1.0; 3], [0.0; 3])
        }
        (None, _, spacing) => {
            world::composed(Geometry::default().direction(), spacing.unwrap_or([1.0; 3]), [0.0; 3])
        }
    };
    if space.is_some() {
        metadata.set_pose(OWN_POSE, tracked);
    }
    if is_ras {
        world::turn_poses(&mut metadata);
    }
    Meaning::of(image.spec(), space.is_none()).write(&mut metadata);
    let (pose, is_to_scale) = (if is_ras { world::turned(pose) } else { pose }, geometry.spacing().is_some());
    Ok((Picture { pixels: frame.into_data(), pose, is_ras, is_to_scale }, metadata))
}

/// The frame as peers expect it: a 2D image is upright, and poses count the pixels as they are sent.
fn as_sent(image: &Image, mut metadata: Metadata) -> Result<Frame<Image>> {
    metadata.remove(|name| name == plus::ORIENTATION);
    let spec = image.spec();
    // The protocol cannot tell a volume of one slice from a 2D image.
    let image = if spec.depth() == Some(1) { image.viewed(spec.with_depth(None)) } else { image.clone() };
    let upright = Reindex::upright(image.spec());
    let (sent, map) = match image.spec().axes() == 2 && upright.map() != PixelMap::IDENTITY {
        true => (upright.on_host(&image)?, upright.map()),
        false => (image, PixelMap::IDENTITY),
    };
    let sent = sent.viewed(sent.spec().with_orientation(Orientation::UPRIGHT));
    if metadata.poses().any(|pose| world::touches(&pose, IMAGE)) {
        Movement::between(spec, sent.spec(), map).apply(&mut metadata);
    }
    Ok(Frame::new(sent).with_metadata(metadata))
}

/// One of the usual spaces that poses lead to from the image, or else the farthest.
///
/// Poses that are not valid count too, so that a hidden marker does not change the space.
fn usual_space(metadata: &Metadata) -> Option<&str> {
    // These spaces count pixels, as PLUS's `CroppedImage` does.
    let is_of_pixels = |space: &str| space == "Acquired" || space.ends_with(IMAGE);
    let mut links: Vec<_> = metadata.poses().filter_map(|pose| pose.spaces()).collect();
    let (mut reached, mut next) = (vec![IMAGE], 0);
    while let Some(&here) = reached.get(next) {
        reached.extend(links.extract_if(.., |(from, _)| *from == here).map(|(_, to)| to));
        next += 1;
    }
    let usual = USUAL_SPACES.into_iter().find(|space| reached.contains(space));
    usual.or(reached.into_iter().rfind(|space| !is_of_pixels(space)))
}

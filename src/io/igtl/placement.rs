//! Gives a received image its geometry and its pose, in our coordinates.
//!
//! A change of geometry makes the graph plan again. So the pose of an image that moves goes only into the
//! metadata, and never turns the picture.

use super::Matrix;
use super::image::Picture;
use super::meaning::Meaning;
use super::pairing::Paired;
use super::world::{self, IMAGE, OWN_POSE, WORLD};
use crate::frame::{Movement, Orientation, PixelMap};
use crate::{Frame, Geometry, Image, ImageSpec, Metadata};

/// An ending of a device's name that is one of these names a space, even if no pose uses it.
const PLUS_SPACES: [&str; 4] = ["Reference", "Tracker", "Ras", "RAS"];

/// What the images so far say about the next.
#[derive(Default)]
pub struct Placement {
    /// The sender's name for the space of its images, if the user has given it.
    space: Option<String>,
    last: Option<Last>,
    has_moved: bool,
    has_had_pose: bool,
}

#[derive(Clone, Copy)]
struct Last {
    spec: ImageSpec,
    pose: Matrix,
}

impl Placement {
    pub(super) fn new(space: Option<String>) -> Self {
        Self { space, ..Self::default() }
    }

    pub fn frame(&mut self, paired: Paired) -> Frame<Image> {
        let Paired { device, time, mut picture, mut metadata } = paired;
        let meaning = Meaning::take(&mut metadata);
        if picture.is_ras {
            picture.pose = world::turned(picture.pose);
            world::turn_poses(&mut metadata);
        }
        let spec = self.placed(&picture, &meaning).with_quantity(meaning.quantity).with_range(meaning.range);
        // On the wire, poses count the pixels as they are sent. Ours count those of the upright image.
        if metadata.poses().any(|pose| pose.name != OWN_POSE && world::touches(&pose, IMAGE)) {
            let as_sent = spec.with_orientation(Orientation::UPRIGHT);
            Movement::between(&as_sent, &spec, PixelMap::IDENTITY).apply(&mut metadata);
        }
        self.add_own_pose(&picture, &mut metadata);
        // PLUS names its images by their space, as in `Image_Reference`.
        let is_space = |name: &&str| {
            PLUS_SPACES.contains(name) || metadata.poses().any(|pose| world::touches(&pose, name))
        };
        let named = device.rsplit_once('_').map(|(_, ending)| ending).filter(is_space);
        if let Some(space) = self.space.as_deref().or(named) {
            tie_to_world(space, picture.is_ras, &mut metadata);
        }
        let frame = Frame::new(picture.pixels.viewed(spec)).with_metadata(metadata);
        match time {
            Some(time) => frame.with_time(time),
            None => frame,
        }
    }

    /// The picture's spec, with its geometry and orientation.
    fn placed(&mut self, picture: &Picture, meaning: &Meaning) -> ImageSpec {
        let (spec, pose, is_aligned) = (*picture.pixels.spec(), picture.pose, picture.is_aligned());
        let last = self.last.filter(|last| last.spec.extent() == spec.extent());
        let is_as_large =
            last.is_some_and(|last| world::agree(&world::steps(&last.pose), &world::steps(&pose)));
        self.has_moved |= is_as_large && last.is_some_and(|last| last.pose != pose);
        // The length of a vector of floats jitters as it turns.
        let rounded =
            |step: f64| format!("{step:.*e}", if is_aligned { 8 } else { 4 }).parse().unwrap_or(step);
        let spacing = match last.map(|last| last.spec.geometry().spacing()) {
            Some(kept) if is_as_large && self.has_moved => kept,
            // A pose that is missing says nothing of the spacing.
            Some(kept) if self.has_had_pose && !picture.is_to_scale && is_bare(picture) => kept,
            _ => picture.is_to_scale.then(|| world::steps(&pose).map(rounded)),
        };
        let mut geometry = Geometry::default().with_spacing(spacing.unwrap_or_default());
        let (direction, is_volume) = (world::direction(&pose), spec.axes() == 3);
        // A tilted slice is most likely a tracked probe's first.
        let is_still =
            !self.has_moved && is_usable(&pose) && (is_aligned || is_volume || meaning.is_untracked);
        // PLUS sends upright pictures as RAS, whatever their pose. A mirrored one in LPS is meant as in a file.
        let is_shown_by_direction = is_still && (is_volume || !picture.is_ras);
        if is_still && (picture.is_to_scale || is_shown_by_direction) {
            geometry = geometry.with_direction(direction).with_origin(world::column(&pose, 3));
        }
        let orientation = match (meaning.orientation.filter(|_| is_volume), last) {
            (Some(stated), _) => stated,
            (None, Some(last)) if self.has_moved => last.spec.orientation(),
            _ if is_shown_by_direction && (is_volume || !meaning.is_untracked) => {
                Orientation::nearest(direction, spec.axes())
            }
            _ => Orientation::UPRIGHT,
        };
        self.last.insert(Last { spec: spec.with_geometry(geometry).with_orientation(orientation), pose }).spec
    }

    fn add_own_pose(&mut self, picture: &Picture, metadata: &mut Metadata) {
        let stated = metadata.poses().find(|pose| pose.name == OWN_POSE).map(|pose| pose.matrix);
        // Such a matrix is what a sender gives an image that has no pose.
        let is_bare = is_bare(picture);
        if stated == Some(None) || (is_bare && (stated.is_some() || !self.has_had_pose)) {
            return;
        }
        let is_valid = is_usable(&picture.pose) && (!is_bare || picture.is_to_scale);
        metadata.set_pose(OWN_POSE, is_valid.then_some(picture.pose));
        self.has_had_pose |= !is_bare;
    }
}

fn is_usable(pose: &Matrix) -> bool {
    world::steps(pose).iter().all(|step| step.is_normal())
        && world::column(pose, 3).iter().all(|part| part.is_finite())
}

/// Whether the pose tells no place: it is unusable, or neither moves nor tilts the image.
fn is_bare(picture: &Picture) -> bool {
    let is_straight = match picture.is_to_scale {
        true => world::direction(&picture.pose) == Geometry::default().direction(),
        false => picture.is_aligned(),
    };
    !is_usable(&picture.pose) || (is_straight && world::column(&picture.pose, 3) == [0.0; 3])
}

/// Says that the sender's `space` is the world, so that poses chain from its tools to the image.
fn tie_to_world(space: &str, is_ras: bool, metadata: &mut Metadata) {
    let has = |name: &str| metadata.poses().any(|pose| pose.name == name);
    if [IMAGE, WORLD].contains(&space) || !has(OWN_POSE) {
        return;
    }
    // PLUS sends an image with some matrix even while a marker that the matrix needs is hidden.
    let is_lost = metadata.poses().filter(|pose| pose.matrix.is_none()).filter_map(|pose| pose.spaces()).any(
        |(from, to)| {
            let is_needed = to == space || (to == "Tracker" && space != "Probe");
            is_needed && [IMAGE, "Probe", space].contains(&from)
        },
    );
    let tie = format!("{space}To{WORLD}");
    if !has(&tie) {
        metadata
            .insert_transform(&tie, if is_ras { world::turned(world::IDENTITY) } else { world::IDENTITY });
    }
    if is_lost {
        metadata.set_pose(OWN_POSE, None);
    }
}

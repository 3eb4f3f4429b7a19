//! Finds the chain of poses from a frame's pixels to the space of the volume.

use std::collections::{BTreeSet, VecDeque};

use crate::Metadata;
use crate::frame::PixelMap;
use crate::nodes::toolkit::vectors::{cross, length};

const IMAGE: &str = "Image";
const ACQUIRED: &str = "Acquired";
/// The space of OpenIGTLink's images, whose pose counts pixels as they are stored.
const WORLD: &str = "World";
/// The spaces that a volume lies in unless the user names one, the best first.
const USUAL_SPACES: [&str; 3] = ["Reference", "Tracker", WORLD];
/// The upright pixels as they arrive, and as they were acquired. No pose's name has a blank.
const OWN_PIXELS: &str = "own pixels";
const ACQUIRED_PIXELS: &str = "acquired pixels";

/// A pose between two spaces. It has no map if it is not valid.
#[derive(Clone, PartialEq)]
pub struct Link {
    pub from: String,
    pub to: String,
    pub map: Option<PixelMap>,
}

impl Link {
    pub fn joins_same_spaces(&self, other: &Self) -> bool {
        other.touches(&self.from) && other.touches(&self.to)
    }

    fn touches(&self, space: &str) -> bool {
        self.from.eq_ignore_ascii_case(space) || self.to.eq_ignore_ascii_case(space)
    }

    fn is(&self, from: &str, to: &str) -> bool {
        self.from == from && self.to == to
    }
}

/// The map of a matrix, unless that has a perspective or is not finite.
pub fn affine([x, y, z, last]: [[f64; 4]; 4]) -> Option<PixelMap> {
    let is_affine = last.iter().zip([0.0, 0.0, 0.0, 1.0]).all(|(given, usual)| (given - usual).abs() < 1e-6);
    let is_finite = [x, y, z].as_flattened().iter().all(|number| number.is_finite());
    (is_affine && is_finite).then(|| PixelMap::new([x, y, z]))
}

pub fn square(map: &PixelMap) -> [[f64; 4]; 4] {
    let [x, y, z] = map.rows();
    [x, y, z, [0.0, 0.0, 0.0, 1.0]]
}

/// The normal of the plane that a map lays the pixels in. Its length is the area of a pixel there.
fn normal(map: &PixelMap) -> [f64; 3] {
    let [[a, d, ..], [b, e, ..], [c, f, ..]] = map.rows();
    cross([a, b, c], [d, e, f])
}

/// Whether a map leaves the pixels an area, and does not lay them along a line.
fn spans_a_plane(map: &PixelMap) -> bool {
    let [across, down] = [0, 1].map(|axis| length(map.rows().map(|row| row[axis])));
    length(normal(map)) > 1e-3 * across * down
}

/// The inverse of a map within the pixels' plane. Some calibrations have no third axis.
fn inverse_in_plane(map: &PixelMap) -> Option<PixelMap> {
    map.inverse().or_else(|| {
        let (mut rows, normal) = (map.rows(), normal(map));
        rows.iter_mut().zip(normal).for_each(|(row, part)| row[2] = part);
        PixelMap::new(rows).inverse()
    })
}

/// What becomes of a pose of the pixels, if a step has made `after` of the same pose `before` in another frame.
fn moved_alike(own: Option<PixelMap>, before: Option<PixelMap>, after: &Link) -> Option<PixelMap> {
    Some(match after.from == IMAGE {
        true => own?.then(&inverse_in_plane(&before?)?).then(&after.map?),
        false => after.map?.then(&before?.inverse()?).then(&own?),
    })
}

/// The poses of one frame.
pub struct Poses(Vec<Link>);

impl Poses {
    /// The poses of a frame as its source sends it.
    pub fn listed(metadata: &Metadata) -> Self {
        let links = metadata.poses().filter_map(|pose| {
            let (from, to) = pose.spaces()?;
            Some(Link { from: from.into(), to: to.into(), map: pose.matrix.and_then(affine) })
        });
        Self(links.collect())
    }

    /// The poses of a frame that has arrived, with the way back to its pixels as they were acquired.
    pub fn arrived(metadata: &Metadata) -> Self {
        let mut metadata = metadata.clone();
        metadata.calibrate(ACQUIRED, square(&PixelMap::IDENTITY));
        Self::listed(&metadata)
    }

    /// The map from the frame's pixels to those that were acquired, unless a step has lost it.
    pub fn way_back(&self) -> Option<PixelMap> {
        self.0.iter().find(|link| link.is(IMAGE, ACQUIRED))?.map
    }

    /// Lists the poses for a message.
    pub fn names(&self) -> String {
        let own = self.0.iter().filter(|link| !link.is(IMAGE, ACQUIRED));
        let names: Vec<String> = own.map(|link| format!("{}To{}", link.from, link.to)).collect();
        names.join(", ")
    }

    fn like(&self, link: &Link) -> Option<&Link> {
        self.0.iter().find(|own| own.is(&link.from, &link.to))
    }

    /// What will arrive of these poses of a source's frame, if the steps on the way do to them what they did to
    /// those of the frame that was `sent` and has `arrived`.
    pub fn foreseen(mut self, sent: &Self, arrived: &Self) -> Self {
        for after in &arrived.0 {
            let position = self.0.iter().position(|own| own.is(&after.from, &after.to));
            match (sent.like(after).map(|before| before.map), position) {
                (None, None) => self.0.push(after.clone()),
                (Some(before), Some(position)) if before != after.map => {
                    let own = &mut self.0[position].map;
                    *own = moved_alike(*own, before, after);
                }
                _ => {}
            }
        }
        self
    }
}

/// The spaces that the user has named, and the poses between them that never change.
#[derive(Clone, PartialEq)]
pub struct Spaces {
    /// The name of the pixels as they were acquired.
    pub image: String,
    pub reference: Option<String>,
    pub fixed: Vec<Link>,
}

impl Default for Spaces {
    fn default() -> Self {
        Self { image: IMAGE.into(), reference: None, fixed: Vec::new() }
    }
}

/// The space that a volume lies in.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Space {
    /// It is lower for a better choice.
    rank: usize,
    pub name: String,
}

/// A link in one direction.
struct Step {
    from: String,
    to: String,
    map: Option<PixelMap>,
    /// It is one of the frame's own, so it may differ from frame to frame.
    is_tracked: bool,
}

/// The map along the shortest chain to `space` that has a tracked step, if there is such a chain.
fn follow(steps: &[Step], space: &str, takes_invalid: bool) -> Option<Option<PixelMap>> {
    let mut reached = BTreeSet::from([OWN_PIXELS]);
    let mut open = VecDeque::from([(OWN_PIXELS, Some(PixelMap::IDENTITY), false)]);
    while let Some((here, so_far, is_tracked)) = open.pop_front() {
        if here.eq_ignore_ascii_case(space) {
            return is_tracked.then_some(so_far);
        }
        for step in steps.iter().filter(|step| step.from == here && (takes_invalid || step.map.is_some())) {
            if reached.insert(&step.to) {
                let map = step.map.zip(so_far).map(|(step, so_far)| step.then(&so_far));
                open.push_back((&step.to, map, is_tracked || step.is_tracked));
            }
        }
    }
    None
}

impl Spaces {
    /// The best space that a frame's poses lead to, whether they are valid or not.
    pub fn choose(&self, poses: &Poses) -> Option<Space> {
        let is_reached = |name: &str| self.steps_to(name, poses, &PixelMap::IDENTITY).is_some();
        if let Some(name) = &self.reference {
            return is_reached(name).then(|| Space { rank: 0, name: name.clone() });
        }
        if let Some(rank) = USUAL_SPACES.into_iter().position(is_reached) {
            return Some(Space { rank, name: USUAL_SPACES[rank].into() });
        }
        // Any other space is taken if all chains end there.
        let links = || poses.0.iter().chain(&self.fixed);
        let is_end =
            |name: &&str| *name != ACQUIRED && links().all(|link| !link.from.eq_ignore_ascii_case(name));
        let ends: BTreeSet<&str> = links().map(|link| link.to.as_str()).filter(is_end).collect();
        match ends.into_iter().filter(|name| is_reached(name)).collect::<Vec<_>>()[..] {
            [name] => Some(Space { rank: USUAL_SPACES.len(), name: name.into() }),
            _ => None,
        }
    }

    /// The map from a frame's upright pixels to millimetres in `space`, if a valid chain leads there.
    ///
    /// `to_stored` takes the upright pixels to those that are stored.
    pub fn pose(&self, poses: &Poses, to_stored: &PixelMap, space: &Space) -> Option<PixelMap> {
        let steps = self.steps_to(&space.name, poses, to_stored)?;
        follow(&steps, &space.name, false)?.filter(spans_a_plane)
    }

    /// The fixed poses that a frame has too, and so overrules.
    pub fn overruled<'a>(&'a self, poses: &'a Poses) -> impl Iterator<Item = &'a Link> {
        self.fixed.iter().filter(|fixed| poses.0.iter().any(|own| own.joins_same_spaces(fixed)))
    }

    /// The steps among which a chain leads to `space`. A fixed calibration outranks the frame's own poses of its
    /// pixels, which a sender may have made with another.
    fn steps_to(&self, space: &str, poses: &Poses, to_stored: &PixelMap) -> Option<Vec<Step>> {
        let is_calibrated = self.fixed.iter().any(|link| link.touches(&self.image));
        let attempts = [false, true].into_iter().filter(|takes_all| *takes_all || is_calibrated);
        attempts
            .map(|takes_all| self.steps(poses, to_stored, takes_all))
            .find(|steps| follow(steps, space, true).is_some())
    }

    fn steps(&self, poses: &Poses, to_stored: &PixelMap, takes_all: bool) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut add = |from: &str, to: &str, map: Option<PixelMap>, is_tracked: bool| {
            let (from, to) = (from.to_ascii_lowercase(), to.to_ascii_lowercase());
            let backward = map.and_then(|map| map.inverse());
            steps.push(Step { from: from.clone(), to: to.clone(), map, is_tracked });
            steps.push(Step { from: to, to: from, map: backward, is_tracked });
        };
        let of_fixed = |name: &'_ str| match name.eq_ignore_ascii_case(&self.image) {
            true => ACQUIRED_PIXELS.to_owned(),
            false => name.to_owned(),
        };
        // The graph rewrites the poses of `Image` as pixels move, and those of no other space.
        let of_frame = |name: &'_ str| match name == IMAGE && self.image.eq_ignore_ascii_case(IMAGE) {
            true => OWN_PIXELS.to_owned(),
            false => of_fixed(name),
        };
        add(OWN_PIXELS, ACQUIRED_PIXELS, poses.way_back(), false);
        for link in poses.0.iter().filter(|link| !link.is(IMAGE, ACQUIRED)) {
            let overrules = self.fixed.iter().any(|fixed| fixed.joins_same_spaces(link));
            match link.is(IMAGE, WORLD) {
                is_world if !takes_all && !overrules && (is_world || link.touches(&self.image)) => {}
                true => add(OWN_PIXELS, WORLD, link.map.map(|map| map.then(to_stored)), true),
                false => add(&of_frame(&link.from), &of_frame(&link.to), link.map, true),
            }
        }
        for link in self.fixed.iter().filter(|fixed| !poses.0.iter().any(|own| own.joins_same_spaces(fixed)))
        {
            add(&of_fixed(&link.from), &of_fixed(&link.to), link.map, false);
        }
        steps
    }
}

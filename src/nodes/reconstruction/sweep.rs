//! What becomes of each frame of a sweep, and what is kept of them all.

use std::collections::HashSet;

use super::grid::{Bounds, Grid};
use super::insertion;
use super::poses::{Poses, Space};
use super::settings::{Fill, Settings};
use super::stencil::Stencil;
use super::values::Values;
use super::volume::Volume;
use crate::frame::{PixelMap, Reindex};
use crate::graph::Preview;
use crate::{Context, Error, Frame, Image, ImageSpec, Kernel, Metadata, Result};

/// A live link's first frames may come before its tracker's first poses. Up to so many, a better space is taken.
const FRAMES_TO_SETTLE: u64 = 30;
const BURNED_IN: &str = "BurnedInAnnotation";

/// What the node knows as a frame arrives.
pub struct Job<'a> {
    pub settings: &'a Settings,
    /// The recording, unless the frames are live.
    pub preview: Option<&'a Preview>,
    pub are_labels: bool,
}

/// Tells the user each thing once.
#[derive(Default)]
pub struct Notices(HashSet<String>);

impl Notices {
    pub fn tell(&mut self, message: String, to: impl FnOnce(&str)) {
        if !self.0.contains(&message) {
            to(&format!("`reconstruct`: {message}"));
            self.0.insert(message);
        }
    }
}

/// How many frames met each fate.
#[derive(Default)]
struct Counts {
    inserted: u64,
    invalid_images: u64,
    invalid_poses: u64,
    outside: u64,
}

#[derive(Default)]
pub struct Sweep {
    space: Option<Space>,
    stencil: Option<Stencil>,
    volume: Option<Volume>,
    /// The places and parts of the recording's frames that have come, so that a loop adds none twice.
    seen: HashSet<(u64, u32)>,
    counts: Counts,
    first_pose: Option<PixelMap>,
    has_moved: bool,
    /// The names of the poses of the latest frame that led to no space.
    stray_poses: String,
    latest_spec: Option<ImageSpec>,
    /// The volume's metadata.
    pub fields: Metadata,
    /// The map from the latest frame's stored pixels to millimetres, if that frame is valid.
    pub latest_pose: Option<PixelMap>,
}

/// Whether a field tells of one frame, or of how frames are stored, and so not of a volume.
fn is_of_frame(name: &str) -> bool {
    let endings = [
        "Transform",
        "Status",
        "Timestamp",
        "FrameNumber",
        "UltrasoundImageOrientation",
        "UltrasoundImageType",
    ];
    endings.iter().any(|ending| name.ends_with(ending))
}

fn no_chain(settings: &Settings, poses: &str) -> String {
    if poses.is_empty() {
        return "the frames have no poses; give tracked ones, or stack a file's parallel slices with `--volume`".into();
    }
    let (image, space) = (&settings.spaces.image, settings.spaces.reference.as_deref());
    let space = space.map_or("a fixed space".into(), |name| format!("`{name}`"));
    format!(
        "no chain of poses leads from `{image}` to {space}, as the frames have {poses}; give the probe's calibration \
         with `config=` or the step `calibrate`, or name the space with `reference=`"
    )
}

impl Sweep {
    /// Adds a frame to the volume, or has it counted as skipped.
    pub fn take(
        &mut self,
        context: &mut Context,
        frame: &Frame<Image>,
        job: &Job,
        notices: &mut Notices,
    ) -> Result<()> {
        let (settings, stamp) = (job.settings, context.stamp());
        let (poses, upright) = (Poses::arrived(frame.metadata()), Reindex::upright(frame.spec()));
        self.choose_space(context, &poses, job, notices)?;
        let pose = self.space.as_ref().and_then(|space| settings.spaces.pose(&poses, &upright.map(), space));
        let placed = pose.zip(poses.way_back()).filter(|_| frame.is_valid());
        self.latest_pose =
            placed.zip(upright.map().inverse()).map(|((pose, _), to_upright)| pose.then(&to_upright));
        let place = job.preview.map_or(stamp.index(), |preview| stamp.index() % preview.frames());
        let is_new = job.preview.is_none() || self.seen.insert((place, stamp.part()));
        let Some((pose, way_back)) = placed else {
            let count = if frame.is_valid() {
                &mut self.counts.invalid_poses
            } else {
                &mut self.counts.invalid_images
            };
            *count += u64::from(is_new);
            context.skip();
            return Ok(());
        };
        if !place.is_multiple_of(settings.frame_step.into()) {
            context.skip();
        } else if is_new && !self.insert(context, frame, &poses, [pose, way_back], job, notices)? {
            self.counts.outside += 1;
            context.skip();
        }
        Ok(())
    }

    fn choose_space(
        &mut self,
        context: &Context,
        poses: &Poses,
        job: &Job,
        notices: &mut Notices,
    ) -> Result<()> {
        let spaces = &job.settings.spaces;
        let ahead = job.preview.map_or(&[][..], Preview::metadata);
        if self.space.is_some() && (!ahead.is_empty() || self.counts.inserted > FRAMES_TO_SETTLE) {
            return Ok(());
        }
        let foreseen = foreseen(context, poses, job).filter_map(|poses| spaces.choose(&poses));
        match foreseen.chain(spaces.choose(poses)).min() {
            Some(space) if self.space.as_ref().is_none_or(|chosen| space < *chosen) => {
                // What was inserted in another space counts as having had no pose in this one.
                self.counts.invalid_poses += std::mem::take(&mut self.counts.inserted);
                (self.space, self.volume, self.first_pose) = (Some(space), None, None);
                for link in spaces.overruled(poses) {
                    let message = format!(
                        "the frames have their own `{}To{}`, so the configuration's is not used",
                        link.from, link.to
                    );
                    notices.tell(message, |message| context.notice(message));
                }
            }
            None if !ahead.is_empty() => return Err(Error::invalid(no_chain(job.settings, &poses.names()))),
            None if self.space.is_none() => {
                self.stray_poses = poses.names();
                if job.preview.is_none() {
                    let message =
                        format!("frames are skipped while {}", no_chain(job.settings, &self.stray_poses));
                    notices.tell(message, |message| context.notice(message));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Gives false if the frame lies outside all that the volume can hold.
    fn insert(
        &mut self,
        context: &mut Context,
        frame: &Frame<Image>,
        poses: &Poses,
        [pose, way_back]: [PixelMap; 2],
        job: &Job,
        notices: &mut Notices,
    ) -> Result<bool> {
        let (settings, upright) = (job.settings, Reindex::upright(frame.spec()));
        let size = [upright.extent[0], upright.extent[1]];
        let stencil = self.stencil.take().filter(|stencil| stencil.suits(size, way_back));
        let stencil =
            &*self.stencil.insert(stencil.map_or_else(|| Stencil::new(settings, size, way_back), Ok)?);
        let values = Values {
            dtype: frame.spec().dtype(),
            are_labels: job.are_labels,
            is_like_plus: settings.is_like_plus,
        };
        let bounds = Bounds::of_rectangle(stencil.rectangle, &pose);
        let stated = settings.stated_box.filter(|stated| !stated.is_only_for_live || job.preview.is_none());
        let volume = match &mut self.volume {
            Some(volume) if volume.values != values => {
                let problem =
                    format!("the frames have changed from {} to {}", volume.values.dtype, values.dtype);
                return Err(Error::invalid(format!("{problem}; put `cast` before it")));
            }
            Some(volume) => volume,
            empty => {
                let pose_of =
                    |poses: Poses| settings.spaces.pose(&poses, &upright.map(), self.space.as_ref()?);
                let all = foreseen(context, poses, job).filter_map(pose_of);
                let grid = match (
                    stated,
                    all.map(|pose| Bounds::of_rectangle(stencil.rectangle, &pose)).reduce(Bounds::joined),
                ) {
                    (Some(stated), _) => Grid::stated(&stated, settings.spacing),
                    (None, Some(all)) => Grid::fitted(all.joined(bounds), settings),
                    (None, None) => Grid::around(bounds, settings.spacing),
                };
                frame
                    .metadata()
                    .iter()
                    .filter(|(name, _)| !is_of_frame(name))
                    .for_each(|(name, value)| self.fields.insert(name, value));
                empty.insert(Volume::empty(context, grid, values)?)
            }
        };
        match if stated.is_none() { volume.make_room(context, bounds) } else { Ok(()) } {
            // An error would cost the user a sweep that cannot be had again.
            Err(error) if job.preview.is_none() && matches!(error.cause(), Error::TooLarge { .. }) => {
                if self.counts.outside == 0 {
                    let message = format!("frames that lie too far from the others are skipped, as {error}");
                    notices.tell(message, |message| context.notice(message));
                }
                let fits_alone = || Grid::around(bounds, settings.spacing).check_room(values.dtype.size());
                if self.has_moved || fits_alone().is_err() {
                    return Ok(false);
                }
                // A tracker's first pose may be the wild one, and one slice is little to lose.
                self.counts.outside += std::mem::take(&mut self.counts.inserted);
                (self.volume, self.first_pose) = (None, None);
                return self.insert(context, frame, poses, [pose, way_back], job, notices);
            }
            outcome => outcome?,
        }
        let image = match upright.map() == PixelMap::IDENTITY {
            true => frame.data().clone(),
            false => context.compute(upright.spec(frame.spec()), Kernel::reindex(&upright, frame.data()))?,
        };
        let to_voxels = volume.grid.locator().then(&pose);
        self.latest_spec = Some(*frame.spec());
        let Some(kernel) =
            insertion::kernel(&image, &to_voxels, volume.grid.extent(), stencil, settings, values)?
        else {
            return Ok(false);
        };
        context.update(&mut volume.sums, kernel)?;
        self.counts.inserted += 1;
        self.has_moved |= *self.first_pose.get_or_insert(pose) != pose;
        self.note_warnings(frame.metadata());
        Ok(true)
    }

    /// A volume has the warnings of each frame that went into it.
    fn note_warnings(&mut self, metadata: &Metadata) {
        if metadata.is_lossy() {
            self.fields.set_lossy();
        }
        if metadata.get(BURNED_IN).is_some_and(|flag| flag.eq_ignore_ascii_case("YES")) {
            self.fields.insert(BURNED_IN, "YES");
        }
    }

    /// The volume so far, once a frame has been placed.
    pub fn image(&self, context: &mut Context, fills: &[Fill], is_final: bool) -> Result<Option<Image>> {
        let both = self.volume.as_ref().zip(self.latest_spec.as_ref());
        both.map(|(volume, frame)| volume.image(context, frame, fills, is_final)).transpose()
    }

    /// What the user should know of the whole sweep. It fails if no frame went into the volume.
    pub fn remarks(&self, settings: &Settings) -> Result<Vec<String>> {
        let Counts { inserted, invalid_images, invalid_poses, outside } = self.counts;
        let Some(Space { name: space, .. }) = &self.space else {
            return Err(Error::invalid(no_chain(settings, &self.stray_poses)));
        };
        let causes = [
            (invalid_images, "had an invalid image".to_owned()),
            (invalid_poses, format!("had no valid pose in `{space}`")),
            (outside, "lay outside the volume".to_owned()),
        ];
        let causes =
            causes.iter().filter(|(count, _)| *count > 0).map(|(count, cause)| format!("{count} {cause}"));
        let (causes, skipped) =
            (causes.collect::<Vec<_>>().join(", "), invalid_images + invalid_poses + outside);
        if inserted == 0 {
            let mend = if outside > 0 {
                "correct its box"
            } else {
                "check the tracking, or name another space with `reference=`"
            };
            return Err(Error::invalid(format!("no frame went into the volume: {causes}; {mend}")));
        }
        let remarks = [
            (skipped > 0)
                .then(|| format!("{skipped} of {} frames were skipped: {causes}", inserted + skipped)),
            (inserted > 1 && !self.has_moved)
                .then(|| format!("the frames never moved in `{space}`, so the volume is one slice")),
        ];
        Ok(remarks.into_iter().flatten().collect())
    }
}

/// The poses that the recording's valid frames will arrive with, judging by those of the current frame.
fn foreseen<'a>(
    context: &Context,
    arrived: &'a Poses,
    job: &Job<'a>,
) -> impl Iterator<Item = Poses> + use<'a> {
    let all = job.preview.map_or(&[][..], Preview::metadata);
    let sent = context
        .stamp()
        .index()
        .checked_rem(all.len() as u64)
        .map(|place| Poses::listed(&all[place as usize]));
    let valid = all.iter().filter(|metadata| metadata.validity() != Some(false));
    valid.filter_map(move |metadata| Some(Poses::listed(metadata).foreseen(sent.as_ref()?, arrived)))
}

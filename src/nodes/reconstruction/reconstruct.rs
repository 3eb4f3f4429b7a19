//! The node, and how its parameters overrule a configuration.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::config;
use super::poses::square;
use super::settings::*;
use super::sweep::{Job, Notices, Sweep};
use crate::graph::Preview;
use crate::nodes::toolkit::{also_for_labels, checks};
use crate::{
    Context, Description, Error, FilterPorts, Gpu, Image, Labels, Metadata, Plan, Process, Result, Value,
    node,
};

/// The field of a watched volume that has the pose of the latest frame.
const FRAME_POSE: &str = "InsertedFramePose";
/// A software driver fills a voxel's hole in about a quarter of this time.
const REST_PER_VOXEL: Duration = Duration::from_nanos(400);
/// While a link's frames are waiting, they are inserted for so long before the volume is shown again.
const MAX_CATCH_UP: Duration = Duration::from_secs(1);

node! {
    /// Inserts tracked frames into one volume, each at its pose.
    ///
    /// The volume lies along the axes of the reference space, and has the frames' type. A recording's poses give its
    /// box. A live volume has a stated box, or grows. Frames with an invalid image or pose are skipped and counted.
    /// A window and a live link see the volume grow; all else gets only the final one. Labels vote for each voxel.
    ///
    /// A parameter that is set overrules the configuration. Without either, the spacing is 0.5 mm, each voxel is the
    /// mean of the pixels nearest to it, and sticks fill the holes. The clip rectangle and the fan count the upright
    /// pixels as they were acquired, before any `crop` or `resize`.
    ///
    /// ```
    /// use cineflow::{Node, Reconstruct, SimulatedSweep};
    ///
    /// let volumes = SimulatedSweep::new().limit(9).then(Reconstruct::new(1.0)).stream()?;
    /// assert_eq!(volumes.count(), 1);
    /// # Ok::<(), cineflow::Error>(())
    /// ```
    #[step("reconstruct", example = "calibrate:matrix=0.2,0,0,0,0,0.16,0,0,0,0.12,0.2,0 reconstruct:spacing=0.5,fill=off")]
    pub struct Reconstruct {
        /// The size of a voxel: one number, or three for x, y and z.
        pub spacing: Vec<f64> => unit("mm").range(SPACINGS[0], SPACINGS[1]),
        /// PLUS's XML configuration, with the fixed transforms and the settings of its `VolumeReconstruction`.
        config: PathBuf => with_companions(config::companions),
        /// The space that the volume lies in; else the first of `Reference`, `Tracker` and `World` that the poses lead to.
        reference: String,
        /// The x, y and z of the first voxel of a stated box.
        pub origin: Vec<f64> => unit("mm"),
        /// The width, height and depth of a stated box.
        pub size: Vec<f64> => unit("voxels").range(1.0, 32768.0),
        /// Which voxels a pixel goes into.
        pub interpolation: Insertion,
        /// What a voxel makes of its pixels.
        pub compounding: VoxelCompounding,
        /// How the voxels that no pixel went into are filled.
        pub fill: HoleFilling,
        /// The greatest length of a stick, else 9; or the side of a cube, else 5 and at most 21.
        pub fill_size: u32 => unit("voxels").range(3.0, MAX_STICK_LENGTH.into()),
        /// The standard deviation of a Gaussian filling; else 1.
        pub fill_sigma: f64 => unit("voxels").range(0.1, 20.0),
        /// More than this share of a cube must be known for its hole to be filled; else 0.1.
        pub fill_share: f64 => range(0.0, 1.0),
        /// The x, y, width and height of the rectangle that is used.
        pub clip: Vec<f64> => unit("pixels"),
        /// The angles of the fan's left and right edge, from straight down. Without them there is no fan.
        pub fan_angles: Vec<f64> => unit("degrees").range(-90.0, 90.0),
        /// The x and y of the point where the fan's edges meet.
        pub fan_origin: Vec<f64> => unit("pixels"),
        /// The fan's inner and outer radius.
        pub fan_radii: Vec<f64> => unit("pixels"),
        /// Pixels under this value are left out.
        pub min: f64,
        /// Whether to round after each pixel as PLUS does, which darkens a mean by a few levels. Else only with `config`.
        pub like_plus: bool,
        /// Also sends the volume so far, to every sink, after each run of so many frames. A window then gets no others.
        pub every: u32 => range(1.0, 1e6),
    }
    private {
        /// The configuration as it was last read.
        loaded: Option<Loaded>,
        recipe: Recipe,
        preview: Option<Preview>,
        are_labels: bool,
        /// The settings have changed since the sweep's first frame.
        is_outdated: bool,
        frames_taken: u64,
        sweep: Sweep,
        shown: Option<Shown>,
        /// Since then, each frame has had a newer one waiting, and no volume has been shown.
        behind_since: Option<Instant>,
        notices: Notices,
    }
}

also_for_labels!(Reconstruct);

/// An interim volume that is sent again for a while, so that filling holes does not cost a live sweep its frames.
struct Shown {
    volume: Image,
    until: Instant,
}

struct Loaded {
    path: PathBuf,
    modified: Option<SystemTime>,
    recipe: Recipe,
}

/// The numbers of the parameter `name`, if it is set. `expected` says what they are.
fn listed<const N: usize>(
    name: &str,
    numbers: &Option<Vec<f64>>,
    expected: &str,
) -> Result<Option<[f64; N]>> {
    let refuse = |numbers: Vec<f64>| Error::parameter(name, Value::from(numbers), expected);
    numbers.clone().map(|numbers| numbers.try_into().map_err(refuse)).transpose()
}

impl Reconstruct {
    /// Reconstructs with voxels of so many millimetres.
    pub fn new(spacing: f64) -> Self {
        Self::default().spacing(vec![spacing])
    }

    /// Reconstructs as PLUS's XML configuration says.
    pub fn from_config(path: impl AsRef<Path>) -> Self {
        Self::default().config(path.as_ref().into())
    }

    /// Names the space that the volume lies in, such as `Tracker`.
    pub fn in_space(self, name: &str) -> Self {
        self.reference(name.into())
    }

    /// The matrix from the stored pixels of the latest frame to the millimetres of a volume with this metadata.
    ///
    /// Only a volume that is [watched](crate::Description::watches) has it, and only if that frame is valid.
    pub fn frame_pose(metadata: &Metadata) -> Option<[[f64; 4]; 4]> {
        let words = metadata.get(FRAME_POSE)?.split_whitespace();
        let numbers: Vec<f64> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
        numbers.as_chunks().0.try_into().ok()
    }

    /// The configuration's recipe. A live link has the node planned for each frame, so it is read only when it changes.
    fn configured(&mut self) -> Result<Recipe> {
        let Some(path) = &self.config else { return Ok(Recipe::default()) };
        let modified = std::fs::metadata(path).and_then(|file| file.modified()).ok();
        let is_current =
            |loaded: &&Loaded| loaded.path == *path && (modified.is_none() || loaded.modified == modified);
        if let Some(loaded) = self.loaded.as_ref().filter(is_current) {
            return Ok(loaded.recipe.clone());
        }
        let recipe = config::read(path)?;
        Ok(self.loaded.insert(Loaded { path: path.clone(), modified, recipe }).recipe.clone())
    }

    fn overrule(&self, settings: &mut Settings) -> Result<()> {
        let spacing =
            self.spacing.clone().map(|steps| if steps.len() == 1 { steps.repeat(3) } else { steps });
        settings.spacing = listed("spacing", &spacing, "one number, or three")?.unwrap_or(settings.spacing);
        let origin = listed("origin", &self.origin, "three numbers: x, y and z")?;
        match (origin, listed::<3>("size", &self.size, "three numbers: width, height and depth")?) {
            (Some(origin), Some(size)) => {
                let size = size.map(f64::round);
                settings.stated_box =
                    Some(StatedBox { origin, first: [0.0; 3], size, is_only_for_live: false });
            }
            (None, None) => {}
            _ => {
                return Err(Error::invalid(
                    "a stated box has an `origin` and a `size`; give both, or neither",
                ));
            }
        }
        if let Some([x, y, width, height]) =
            listed("clip", &self.clip, "four numbers: x, y, width and height")?
        {
            settings.clip = Some([[x, y], [x + width - 1.0, y + height - 1.0]]);
        }
        let fan = &mut settings.fan;
        fan.angles =
            listed("fan-angles", &self.fan_angles, "two numbers: left and right")?.unwrap_or(fan.angles);
        fan.origin = listed("fan-origin", &self.fan_origin, "two numbers: x and y")?.unwrap_or(fan.origin);
        fan.radii =
            listed("fan-radii", &self.fan_radii, "two numbers: inner and outer")?.unwrap_or(fan.radii);
        if fan.angles == [0.0; 2] && (self.fan_origin.is_some() || self.fan_radii.is_some()) {
            return Err(Error::invalid("the fan has no angles; give `fan-angles`, such as `-45,45`"));
        }
        if let Some(compounding) = self.compounding {
            (settings.compounding, settings.importance) = (compounding, None);
        }
        settings.spaces.reference = self.reference.clone().or(settings.spaces.reference.take());
        settings.insertion = self.interpolation.unwrap_or(settings.insertion);
        settings.least_value = self.min.or(settings.least_value);
        settings.is_like_plus = self.like_plus.unwrap_or(settings.is_like_plus);
        Ok(())
    }

    fn overrule_fills(&self, fills: &mut Vec<Fill>) -> Result<()> {
        if let Some(method) = self.fill {
            *fills = Vec::from_iter((method != HoleFilling::Off).then(|| Fill::usual(method)));
        }
        for fill in fills {
            fill.size = self.fill_size.unwrap_or(fill.size);
            fill.sigma = self.fill_sigma.unwrap_or(fill.sigma);
            fill.known_share = self.fill_share.unwrap_or(fill.known_share);
            if fill.size > fill.max_size() {
                return Err(Error::parameter(
                    "fill-size",
                    fill.size,
                    format!("at most {} for a cube", fill.max_size()),
                ));
            }
        }
        Ok(())
    }

    /// Names the settings that do not apply to these frames.
    fn idle_settings(&self, settings: &Settings) -> impl Iterator<Item = String> + use<> {
        let has_box = settings.stated_box.is_some_and(|stated| stated.is_only_for_live);
        let is_foreseen = self.preview.as_ref().is_some_and(|preview| !preview.metadata().is_empty());
        let notes = [
            (
                has_box && self.preview.is_some(),
                "a recording's poses give its box, as in PLUS, so `OutputOrigin` and `OutputExtent` have no effect; \
                 state one with `origin=` and `size=`",
            ),
            (
                settings.fits_depth && !is_foreseen,
                "`RecomputeOutputSpacing` has no effect, as the poses are not known beforehand",
            ),
            (
                self.are_labels && settings.least_value.is_some(),
                "`min` and `PixelRejectionThreshold` have no effect on labels",
            ),
        ];
        notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into())
    }

    fn volume(&mut self, context: &mut Context, is_final: bool) -> Result<Option<Image>> {
        let may_lag = context.is_interim() && !context.is_repeat() && self.preview.is_none();
        if let Some(shown) = self.shown.as_ref().filter(|shown| may_lag && Instant::now() < shown.until) {
            return Ok(Some(shown.volume.clone()));
        }
        let volume = self.sweep.image(context, &self.recipe.fills, is_final)?;
        let is_slow = !self.recipe.fills.is_empty() && Gpu::current()?.adapter().is_software();
        self.shown = volume.clone().filter(|_| may_lag && is_slow).map(|volume| Shown {
            until: Instant::now() + REST_PER_VOXEL.mul_f64(volume.spec().pixels() as f64),
            volume,
        });
        Ok(volume)
    }

    fn send_volume(
        &mut self,
        context: &mut Context,
        ports: FilterPorts<Image>,
        is_final: bool,
    ) -> Result<()> {
        let Some(volume) = self.volume(context, is_final)? else { return Ok(()) };
        let mut fields = self.sweep.fields.clone();
        if let Some(pose) = self.sweep.latest_pose.filter(|_| context.is_watched()) {
            fields.insert(
                FRAME_POSE,
                Vec::from_iter(square(&pose).as_flattened().iter().map(f64::to_string)).join(" "),
            );
        }
        *context.metadata_mut() = fields;
        context.send(ports.output, volume)
    }
}

impl Process for Reconstruct {
    type Ports = FilterPorts<Image>;

    fn describe(&self) -> Description<Self> {
        Self::description().sums_up()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let mut recipe = self.configured()?;
        self.overrule(&mut recipe.settings)?;
        self.overrule_fills(&mut recipe.fills)?;
        checks::one_channel(plan, ports.input)?;
        if plan.spec(ports.input)?.extent()[2] > 1 {
            return Err(plan.mismatch(ports.input, "2D frames (play a volume with `--slices`)"));
        }
        (self.preview, self.are_labels) = (plan.preview(ports.input), plan.carries::<Labels>(ports.input));
        if self.are_labels {
            checks::narrow(plan, ports.input)?;
        }
        for note in recipe.notes.iter().cloned().chain(self.idle_settings(&recipe.settings)) {
            self.notices.tell(note, |message| plan.notice(message));
        }
        self.is_outdated |= self.frames_taken > 0 && recipe.settings != self.recipe.settings;
        self.recipe = recipe;
        Ok(())
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        // A change while paused may be in a step before, so all frames may have changed.
        if (self.is_outdated || context.is_repeat()) && context.replay() {
            return Ok(());
        }
        if self.is_outdated {
            context.notice("`reconstruct`: its settings have changed, so the volume starts afresh");
            self.reset();
        } else if context.is_repeat() {
            return if self.every.is_some() { self.send_volume(context, ports, false) } else { Ok(()) };
        }
        let job = Job {
            settings: &self.recipe.settings,
            preview: self.preview.as_ref(),
            are_labels: self.are_labels,
        };
        let frame = context.input(ports.input)?;
        self.behind_since =
            frame.metadata().is_overdue().then(|| self.behind_since.unwrap_or_else(Instant::now));
        self.sweep.take(context, &frame, &job, &mut self.notices)?;
        self.frames_taken += 1;
        if self.every.is_some_and(|every| self.frames_taken.is_multiple_of(every.into())) {
            self.send_volume(context, ports, false)?;
        }
        Ok(())
    }

    fn sum_up(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        if context.is_interim() {
            self.behind_since.take_if(|since| context.is_repeat() || since.elapsed() > MAX_CATCH_UP);
            let is_due = self.every.is_none() && self.behind_since.is_none();
            return if is_due { self.send_volume(context, ports, false) } else { Ok(()) };
        }
        for remark in self.sweep.remarks(&self.recipe.settings)? {
            self.notices.tell(remark, |message| context.notice(message));
        }
        self.send_volume(context, ports, true)
    }

    fn reset(&mut self) {
        (self.sweep, self.shown, self.frames_taken, self.is_outdated) = Default::default();
    }

    fn finish(&mut self, _: bool) -> Result<()> {
        self.reset();
        Ok(())
    }
}

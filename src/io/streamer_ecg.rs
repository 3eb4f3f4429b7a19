//! The source that plays a file's frames together with its stored ECG.

use std::time::Duration;

use super::FileStreamer;
use super::recording::UNTIMED_STEP;
use crate::frame::{Frame, Image, ImageSpec, Samples, Waveform};
use crate::graph::{MultiSource, Playback, Source, SourceContext};
use crate::{Description, Error, Output, Parameter, Result};

crate::ports! {
    /// The outputs of a [`FileStreamerWithEcg`].
    pub struct EcgPorts {
        /// The frames.
        output: Output<Image>,
        /// The ECG, on the frames' clock.
        ecg: Output<Waveform>,
    }
}

/// A [`FileStreamer`] that also sends the ECG that is stored with the frames.
///
/// If the ECG turns out to be damaged, a note says so and the frames play on.
///
/// ```no_run
/// let mut graph = cineflow::Graph::new();
/// let clip = graph.add(cineflow::FileStreamer::open("echo.dcm")?.with_ecg()?);
/// for block in graph.stream(clip.ecg)? {
///     println!("{:?}", block?.values());
/// }
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct FileStreamerWithEcg {
    frames: FileStreamer,
    lead: u32,
    /// The number and the time of the frame that was read last.
    previous: Option<(u64, Duration)>,
    has_told_of_damage: bool,
}

impl FileStreamer {
    /// Adds a second output with the stored ECG. It fails if [`FileStreamer::ecg_leads`] is 0.
    pub fn with_ecg(self) -> Result<FileStreamerWithEcg> {
        if self.ecg_leads() == 0 {
            return Err(Error::file(
                &self.files()[0],
                "this has no ECG that can be read; play the frames alone",
            ));
        }
        Ok(FileStreamerWithEcg { frames: self, lead: 1, previous: None, has_told_of_damage: false })
    }
}

impl FileStreamerWithEcg {
    /// Sends this lead in place of the first. They count from 1, in the file's order.
    pub fn lead(self, lead: u32) -> Self {
        Self { lead, ..self }
    }

    /// When a loop starts again after the last `frame`, which has this `index`.
    fn seam(&self, index: u64, frame: &Frame<Image>) -> Duration {
        let Some(time) = frame.stamp().known_time() else {
            return UNTIMED_STEP.saturating_mul(u32::try_from(index + 1).unwrap_or(u32::MAX));
        };
        let read = self.previous.filter(|(previous, _)| previous + 1 == index).map(|(_, time)| time);
        let before = read.or_else(|| self.frames.fields(index.checked_sub(1)?)?.stamp().known_time());
        time.saturating_add(before.map_or(UNTIMED_STEP, |before| time.saturating_sub(before)))
    }

    fn samples(&mut self, index: u64, frame: &Frame<Image>) -> Result<Waveform> {
        let mut block = self.frames.read_ecg(self.lead.saturating_sub(1) as usize, index)?;
        // An ECG that outlasts the frames would overlap that of the next round.
        if self.frames.playback().is_looping && index + 1 == self.frames.frame_count() {
            return Ok(block.take_until(self.seam(index, frame).saturating_sub(Duration::from_nanos(1))));
        }
        Ok(block)
    }
}

impl MultiSource for FileStreamerWithEcg {
    type Kind = Image;
    type Ports = EcgPorts;

    fn describe(&self) -> Description<Self> {
        let description = self.frames.describe().nested(|outer: &mut Self| &mut outer.frames);
        let lead =
            Parameter::new("lead", "Which of the ECG's leads is sent", |node: &mut Self| &mut node.lead);
        match self.frames.ecg_leads() {
            1 => description,
            leads => description.parameter(lead.range(1.0, leads as f64)),
        }
    }

    fn playback(&self) -> Playback {
        self.frames.playback()
    }

    fn configure(&mut self) -> Result<()> {
        match self.frames.ecg_leads() {
            leads if (1..=leads).contains(&(self.lead as usize)) => Ok(()),
            leads => Err(Error::parameter("lead", self.lead, format!("a whole number from 1 to {leads}"))),
        }
    }

    fn spec(&self) -> Option<ImageSpec> {
        self.frames.spec()
    }

    fn preview(&self, index: u64) -> Option<crate::Metadata> {
        self.frames.preview(index)
    }

    fn next(&mut self, context: &SourceContext, ports: EcgPorts) -> Result<Option<Frame<Image>>> {
        let index = self.frames.position();
        let Some(frame) = self.frames.next(context)? else { return Ok(None) };
        if context.is_connected(ports.ecg) {
            match self.samples(index, &frame) {
                Ok(block) if block.is_empty() => {}
                Ok(block) => context.send(ports.ecg, block)?,
                Err(_) if std::mem::replace(&mut self.has_told_of_damage, true) => {}
                Err(error) => crate::notice(format_args!("the ECG of frame {index} is left out: {error}")),
            }
        }
        self.previous = frame.stamp().known_time().map(|time| (index, time));
        Ok(Some(frame))
    }

    fn seek(&mut self, index: u64) -> Result<()> {
        self.frames.seek(index)
    }
}

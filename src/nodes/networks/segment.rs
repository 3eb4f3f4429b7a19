use std::sync::Arc;

use super::labeling::Labeling;
use super::loaded::{Predicted, predict};
use super::score_axes::ScoreAxes;
use super::{Activation, network_node};
use crate::frame::{PixelMap, ValueRange};
use crate::{
    DType, Description, Error, Image, ImageSpec, Input, Labels, Output, Plan, Process, Result, ports,
};

const MAX_CLASSES: usize = 4096;
/// An image has no more channels.
const MAX_CHANNELS: usize = 4;

ports! {
    /// The ports of [`Segment`].
    #[non_exhaustive]
    pub struct SegmentPorts {
        /// The frames.
        input: Input<Image>,
        /// The labels, at the frame's size.
        labels: Output<Labels>,
        /// The scores, at the model's size: a channel for each of up to four classes, or else a slice for each.
        scores: Output<Image>,
    }
}

network_node! {
    /// Labels each pixel with an ONNX model.
    ///
    /// A pixel gets the best class from 1 up whose score is over `threshold` and at least that of class 0, or else
    /// 0. Of equal scores, the later class wins. One score gives 1 where it is over `threshold`, and a model that
    /// gives integers or ends in `ArgMax` gives the labels themselves. They have the frame's size and place. `docs/networks.md` says how
    /// frames are fed.
    ///
    /// ```
    /// use cineflow::{Segment, nodes::Activation};
    ///
    /// let of_raw_scores = Segment::new("unet.onnx").activation(Activation::Softmax);
    /// ```
    #[step("segment", example = "segment:model=assets/models/ventricle.onnx")]
    pub struct Segment {
        /// The score that a class must pass.
        pub threshold: f64 = 0.5,
        /// What is applied to the scores first.
        pub activation: Activation = Activation::None,
        /// The classes that are left out. The others are numbered anew.
        pub ignore: Vec<f64>,
        /// The model's output that has the scores; else its first.
        pub output: String,
    }
}

impl Segment {
    /// The classes that get labels, among so many.
    fn classes(&self, count: usize) -> Result<Vec<u32>> {
        let ignored = self.ignore.as_deref().unwrap_or_default();
        let kept = Vec::from_iter((0..count as u32).filter(|class| !ignored.contains(&f64::from(*class))));
        let is_class = |class: &f64| class.fract() == 0.0 && (0.0..count as f64).contains(class);
        if kept.is_empty() || !ignored.iter().all(is_class) {
            let expected = format!("some of the classes from 0 to {}, but not all", count - 1);
            return Err(Error::parameter("ignore", crate::Value::from(ignored.to_vec()), expected));
        }
        Ok(kept)
    }
}

/// `grid` is the spec of one class's scores.
fn spec_of_scores(grid: ImageSpec, classes: usize) -> ImageSpec {
    match classes {
        ..=MAX_CHANNELS => grid.with_channels(classes),
        _ => grid.unplaced().with_depth(classes * grid.extent()[2]),
    }
}

impl Process for Segment {
    type Ports = SegmentPorts;

    fn describe(&self) -> Description<Self> {
        Self::description()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        let (frame, session) =
            (plan.spec(ports.input)?, self.loaded.session(self.model.as_deref(), self.engine)?);
        let Predicted { fed, prediction, is_of_probabilities, is_of_classes } =
            predict(plan, ports.input, &session, &self.feeding(), self.output.as_deref())?;
        let axes =
            ScoreAxes::of(prediction.shape(), &fed, frame.axes()).filter(|axes| axes.classes <= MAX_CLASSES);
        let axes = axes.ok_or_else(|| {
            let problem = format!(
                "its output has the shape {:?}, which is not up to {MAX_CLASSES} scores for each pixel; name another with `output`, or use `classify` or `network`",
                prediction.shape()
            );
            Error::file(session.model().path(), problem)
        })?;
        let is_decided = (is_of_classes || !prediction.dtype().is_float()) && axes.classes == 1;
        if is_decided && (self.activation != Activation::None || self.ignore.is_some()) {
            let problem = "it gives labels and no scores; leave out `activation` and `ignore`";
            return Err(Error::file(session.model().path(), problem));
        }
        self.activation.check(axes.classes)?;
        let mut account = fed.account.clone();
        if axes.extent[..2] != fed.extent[..2] {
            account += &format!(
                " Its output of {}x{} is taken to cover all of that.",
                axes.extent[0], axes.extent[1]
            );
        }
        account += if is_decided { "" } else { self.activation.advice(is_of_probabilities) };
        self.loaded.tell(plan, prediction.engine(), &account);

        let fits_bytes = if is_decided { prediction.dtype().size() == 1 } else { axes.classes <= 256 };
        let placed = frame.mapped(frame.extent(), &PixelMap::IDENTITY).with_channels(1);
        let are_shares = is_of_probabilities || self.activation != Activation::None;
        let grid = axes.placed(&fed, &frame).with_dtype(DType::F32).with_new_values();
        let scores =
            spec_of_scores(grid.with_range(ValueRange::new(0.0, 1.0).filter(|_| are_shares)), axes.classes);
        let labeling = Arc::new(Labeling {
            activation: self.activation,
            threshold: self.threshold as f32,
            classes: self.classes(axes.classes)?,
            is_decided,
            nearest: [0, 1, 2].map(|axis| axes.nearest(&fed, &frame, axis)),
            spec: placed.with_dtype(if fits_bytes { DType::U8 } else { DType::U16 }).with_new_values(),
            axes,
        });
        if plan.is_connected(ports.scores) {
            let labeling = labeling.clone();
            prediction.send(plan, ports.scores, scores, move |output| {
                let by_class = labeling.scores(output)?;
                Ok(if labeling.axes.classes <= MAX_CHANNELS { by_class.transpose() } else { by_class })
            })?;
        }
        if let Some(output) = prediction.array() {
            let labels = labeling.on_device(plan, output)?;
            return plan.send(ports.labels, labels);
        }
        plan.declare(ports.labels, labeling.spec)?;
        prediction.read_back(plan, ports.labels, move |output| labeling.on_host(output))
    }
}

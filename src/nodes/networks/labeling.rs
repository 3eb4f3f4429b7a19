//! Gives each pixel of a frame the label that a model's scores say, on the device or on the host.

use super::Activation;
use super::score_axes::ScoreAxes;
use crate::array::Element;
use crate::graph::Temporary;
use crate::nodes::wgsl;
use crate::{Array, DType, Image, ImageSpec, Kernel, Labels, Plan, Result};

/// With more classes, their loop is not written out.
const MAX_UNROLLED_CLASSES: usize = 8;

pub(super) struct Labeling {
    pub axes: ScoreAxes,
    pub activation: Activation,
    pub threshold: f32,
    /// The class of each label.
    pub classes: Vec<u32>,
    /// The model gives the labels themselves, and no scores.
    pub is_decided: bool,
    /// For x, y and z, the place in the scores of each of the frame's pixels.
    pub nearest: [Vec<u32>; 3],
    /// The labels' spec, which has the frame's size.
    pub spec: ImageSpec,
}

impl Labeling {
    /// The scores after their activation, with a row for each class.
    pub fn scores(&self, output: &Array) -> Result<Array> {
        self.activation.of_array(self.axes.by_class(&output.astype(DType::F32)?)?)
    }

    pub fn on_device(&self, plan: &mut Plan, output: &Array) -> Result<Temporary> {
        let [width, height, depth] = self.axes.extent;
        let rows = ImageSpec::new(width * height * depth, self.axes.classes, DType::F32);
        let scores = plan.temporary_array(rows, self.scores(output)?)?;
        let kernel = Kernel::pixel(wgsl!("networks/label.wgsl"))
            .count("LABELS", self.classes.len())
            .flag("IS_DECIDED", self.is_decided)
            .parameter("threshold", self.threshold)
            .bind("scores", scores)
            .bind("classes", &Array::from(self.classes.clone()));
        let kernel = if self.classes.len() <= MAX_UNROLLED_CLASSES { kernel.unrolled() } else { kernel };
        let labels =
            plan.temporary(ImageSpec::new(width, height, self.spec.dtype()).with_depth(depth), kernel)?;
        let nearest = Array::from(self.nearest.concat());
        let kernel = Kernel::pixel(wgsl!("networks/to_frame.wgsl")).bind("nearest", &nearest);
        plan.temporary(self.spec, kernel.bind_stored("labels", labels))
    }

    /// ONNX Runtime leaves its results on the host, and a way over the device would take longer than this.
    pub fn on_host(&self, output: &Array) -> Result<Labels> {
        let output = output.astype(DType::F32)?;
        let (view, values) = (self.axes.by_class(&output)?, output.read::<f32>()?);
        let [class_step, place_step] = [0, 1].map(|axis| view.strides()[axis] as usize);
        let (values, mut scores) = (&values[view.offset()..], vec![0.0; self.axes.classes]);
        let label = |place: usize| {
            scores
                .iter_mut()
                .enumerate()
                .for_each(|(class, score)| *score = values[class * class_step + place * place_step]);
            self.activation.apply(&mut scores);
            self.label(&scores)
        };
        let labels = Vec::from_iter((0..view.shape()[1]).map(label));
        Labels::new(match self.spec.dtype() {
            DType::U8 => self.to_frame(&labels, |label| label as u8)?,
            _ => self.to_frame(&labels, |label| label)?,
        })
    }

    /// This is the rule of `label.wgsl`.
    fn label(&self, scores: &[f32]) -> u16 {
        let first = scores[self.classes[0] as usize];
        if self.classes.len() == 1 {
            return if self.is_decided { first as u16 } else { (first > self.threshold).into() };
        }
        let (mut best, mut label) = (first, 0);
        for (other, &class) in (1..).zip(&self.classes[1..]) {
            let score = scores[class as usize];
            if score > self.threshold && score >= best {
                (best, label) = (score, other);
            }
        }
        label
    }

    fn to_frame<T: Element + Default>(&self, labels: &[u16], narrow: impl Fn(u16) -> T) -> Result<Image> {
        let ([width, height, _], [columns, rows, slices]) = (self.axes.extent, &self.nearest);
        let mut pixels = Vec::with_capacity(self.spec.pixels());
        for (&slice, &row) in slices.iter().flat_map(|slice| rows.iter().map(move |row| (slice, row))) {
            let start = (slice as usize * height + row as usize) * width;
            let line = if (row as usize) < height { &labels[start..start + width] } else { &[] };
            pixels.extend(
                columns
                    .iter()
                    .map(|&column| line.get(column as usize).copied().map_or(T::default(), &narrow)),
            );
        }
        Image::new(self.spec, pixels)
    }
}

//! Turns a model's raw scores into probabilities, on the device or on the host.

use crate::array::{self as np, asarray, keepdims};
use crate::{Array, Error, Result, choices};

choices! {
    /// What is applied to the scores of a model that ends without it.
    pub enum Activation {
        /// Nothing.
        None,
        /// The softmax, for classes that exclude each other.
        Softmax,
        /// The sigmoid, for one class or for several that do not exclude each other.
        Sigmoid,
    }
}

impl Activation {
    /// Refuses the softmax of one class, which is always 1.
    pub(super) fn check(self, classes: usize) -> Result<()> {
        if classes == 1 && self == Self::Softmax {
            return Err(Error::parameter(
                "activation",
                "softmax",
                "`sigmoid`, as the model has only one score",
            ));
        }
        Ok(())
    }

    /// The first axis of the `scores` is the classes.
    pub(super) fn of_array(self, scores: Array) -> Result<Array> {
        match self {
            Self::None => Ok(scores),
            Self::Sigmoid => asarray(np::divide(1, np::exp(np::negative(scores)) + 1)),
            Self::Softmax => {
                let powers = asarray(np::exp(&scores - np::max(&scores, keepdims(0))))?;
                asarray(&powers / np::sum(&powers, keepdims(0)))
            }
        }
    }

    /// Changes the scores of one pixel or frame.
    pub(super) fn apply(self, scores: &mut [f32]) {
        match self {
            Self::None => {}
            Self::Sigmoid => scores.iter_mut().for_each(|score| *score = 1.0 / (1.0 + (-*score).exp())),
            Self::Softmax => {
                let peak = scores.iter().copied().fold(f32::MIN, f32::max);
                scores.iter_mut().for_each(|score| *score = (*score - peak).exp());
                let total: f32 = scores.iter().sum();
                scores.iter_mut().for_each(|score| *score /= total);
            }
        }
    }

    /// A sentence for the user if the scores may be raw, and else nothing.
    pub(super) fn advice(self, is_of_probabilities: bool) -> &'static str {
        match (self, is_of_probabilities) {
            (Self::None, false) => {
                " The model ends in no softmax or sigmoid; if its scores are raw, add `activation=softmax` or `activation=sigmoid`."
            }
            (Self::Softmax | Self::Sigmoid, true) => {
                " Its scores are probabilities already, so `activation` changes them twice."
            }
            _ => "",
        }
    }
}

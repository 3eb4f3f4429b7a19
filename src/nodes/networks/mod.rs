//! Nodes that run an ONNX model.

mod activation;
mod classify;
mod feeding;
mod input_axes;
mod labeling;
mod loaded;
mod network;
mod passing;
mod picture_axes;
mod score_axes;
mod segment;

pub use activation::Activation;
pub use classify::Classify;
pub use feeding::Fit;
pub use input_axes::TensorLayout;
pub use network::{Network, TypedNetwork};
pub use segment::{Segment, SegmentPorts};

/// Declares a node as `node!` does, with the parameters that name a model and say how it is fed.
macro_rules! network_node {
    ($(#[doc = $doc:literal])+ #[step($step:literal, example = $example:literal)] pub struct $name:ident { $($own:tt)* } $(private { $($kept:tt)* })?) => {
        $crate::node! {
            $(#[doc = $doc])+
            #[step($step, example = $example)]
            pub struct $name {
                /// The ONNX file.
                model: std::path::PathBuf => with_companions(super::loaded::external_files),
                $($own)*
                /// What runs the model: our own kernels (`gpu`) or ONNX Runtime (`cpu`). With `auto` it is ours, except on a software driver that has the other beside it.
                pub engine: $crate::network::Engine = $crate::network::Engine::Auto,
                /// What values are multiplied by; else integers become 0 to 1 by their type, and floats stay.
                pub scale: f64,
                /// What is then subtracted: one number, or one for each channel.
                pub mean: Vec<f64>,
                /// What the result is divided by: one number, or one for each channel.
                pub std: Vec<f64>,
                /// The width, height and depth for a model that leaves them open; else the frame's.
                pub size: Vec<f64>,
                /// How a frame of other proportions is brought to that size.
                pub fit: super::Fit = super::Fit::Stretch,
                /// Where the model has its channels. With `auto`, its shape says.
                pub layout: super::TensorLayout = super::TensorLayout::Auto,
                /// How many of the latest frames the model takes, as channels or along an axis of their own.
                pub frames: u32 => range(1.0, 256.0),
            }
            private {
                loaded: super::loaded::Loaded,
                $($($kept)*)?
            }
        }

        impl $name {
            /// Runs the model in this file, which is read when the graph needs it.
            pub fn new(model: impl Into<std::path::PathBuf>) -> Self {
                Self::default().model(model.into())
            }

            /// Runs a model that has been read already.
            pub fn of(model: &$crate::network::Model) -> Self {
                Self { loaded: super::loaded::Loaded::of(model), ..Self::default() }
            }

            fn feeding(&self) -> super::feeding::Feeding {
                super::feeding::Feeding {
                    scale: self.scale,
                    mean: self.mean.clone().unwrap_or_default(),
                    std: self.std.clone().unwrap_or_default(),
                    size: self.size.clone().unwrap_or_default(),
                    fit: self.fit,
                    layout: self.layout,
                    frames: self.frames.map(|frames| frames as usize),
                }
            }
        }
    };
}

use network_node;

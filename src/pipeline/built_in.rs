//! The nodes that every registry starts with, by theme.

use super::Registry;
use crate::nodes::*;

/// `+ labels` and `+ beams` mark a node that also works on those kinds.
macro_rules! register {
    ($registry:ident: $($theme:literal => [$($node:ident $(+ $labels:ident)?),+ $(,)?],)+) => {$(
        $registry.theme($theme);
        $(
            $($registry.register(|| $node::default().$labels());)?
            $registry.register($node::default);
        )+
    )+};
}

pub(super) fn register(registry: &mut Registry) {
    register! { registry:
        "Intensity" => [
            Cast, Clip, WindowLevel, Normalize, Invert, Gamma, Enhance, Equalize, Clahe, Expr, Arithmetic, Blend,
        ],
        "Color" => [Colormap, Gray, Rgb, Channel, SplitChannels, MergeChannels],
        "Geometry" => [
            Crop + labels, Pad + labels, Resize + labels, Spacing + labels, Resample + labels, Flip + labels,
            Transpose + labels, Rotate + labels, Affine + labels, Orient + labels, Slice + labels,
        ],
        "Filters" => [
            Gaussian, BoxBlur, Median + labels, Bilateral, NonLocalMeans, SpeckleDiffusion, Sharpen, Convolve,
            Gradient, LaplacianOfGaussian,
        ],
        "Frequency" => [Spectrum, FrequencyFilter, Hilbert],
        "Time" => [MovingAverage, Persistence, FrameDifference, RunningMax + labels, MMode],
        "Segmentation" => [
            Threshold, Otsu, AsLabels, Erode + labels, Dilate + labels, Opening + labels, Closing + labels,
            ConnectedComponents, RegionGrowing, Overlay,
        ],
        "Motion" => [BlockMatching, VectorMedian, Magnitude, VectorColor, TrackTemplate],
        "Ultrasound" => [
            Demodulate, Tgc + beams, Ensemble, Beamform, Envelope, LogCompress, DynamicRange, ScanConvert,
        ],
        "Doppler" => [WallFilter, Doppler, PowerDoppler, SpectralDoppler, ColorFlow],
        "Measurements" => [Statistics, RegionProperties],
        "Your own" => [CustomKernel],
    }
}

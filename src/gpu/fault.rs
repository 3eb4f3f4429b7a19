//! What a kernel can report to the host while it runs.
//!
//! A report goes into the device's status, and reaches the host with the submission's receipt. So nothing
//! waits for it. `cf_report` of `shaders/gpu/guard.wgsl` writes it.

use crate::Error;

/// The low bits of a report, which hold the number of the kernel. The next three hold the fault, and the
/// rest its precedence.
pub(super) const KERNEL_BITS: u32 = 24;

/// The faults, by the numbers that kernels use for them. A submission reports only its greatest.
///
/// Each spoils the submission's results, and all that is made from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    /// An index that depends on the frame was outside its axis.
    IndexOutside = 1,
    /// An integer total did not fit in the 32 bits of a device that has no wider integers.
    Overflow = 2,
    /// A frame's values vary by less than `f32` resolves at their size.
    TooFine = 3,
    /// A frame has integers that `f32` would round, and the result is a wide integer too.
    TooManyDigits = 4,
    /// A frame's values are too large or too small for `f32`.
    TooFar = 5,
    /// The driver ended a kernel's loops early.
    CutLoops = 7,
}

impl Fault {
    /// Reads a report as a fault and the number of its kernel. Zero is no report.
    pub fn of_report(report: u32) -> Option<(Self, u32)> {
        let mut all = [
            Self::IndexOutside,
            Self::Overflow,
            Self::TooFine,
            Self::TooManyDigits,
            Self::TooFar,
            Self::CutLoops,
        ]
        .into_iter();
        let fault = all.find(|&fault| fault as u32 == (report >> KERNEL_BITS) % 8)?;
        Some((fault, report % (1 << KERNEL_BITS)))
    }
}

/// The node and frame that a dispatch is for. Its fault is noticed only while later frames are at work.
#[derive(Clone)]
pub(crate) struct Origin {
    pub node: String,
    pub frame: Option<u64>,
}

/// A fault, with the node and frame that had it if they are known.
#[derive(Clone)]
pub(super) struct Report {
    pub fault: Fault,
    pub origin: Option<Origin>,
}

impl Report {
    /// `origins` are those of all the submission's runs of the kernel. If it ran for several frames, the
    /// report cannot tell which had the fault, and so names none.
    pub fn new(fault: Fault, mut origins: impl Iterator<Item = Origin>) -> Self {
        let origin = origins.next().map(|first| match origins.all(|other| other.frame == first.frame) {
            true => first,
            false => Origin { frame: None, ..first },
        });
        Self { fault, origin }
    }

    /// Describes the fault, on a device that has this `driver`.
    pub fn error(&self, driver: String) -> Error {
        let error = match self.fault {
            Fault::IndexOutside => Error::index(
                "an index that depends on the frame is outside its axis; keep the indices within it, \
                 for example with `clip`",
            ),
            Fault::Overflow => Error::numerical(
                "a sum or product of integers does not fit in 32 bits, and this device has no wider integers; \
                 convert the array to f32 with `astype`, or use another device",
            ),
            Fault::TooFine => Error::numerical(
                "it computes in f32, which cannot resolve values that vary so little for their size; put \
                 `normalize` or `window-level:to=f32` before it to remove the offset, or `cast:to=f32` to accept the loss",
            ),
            Fault::TooManyDigits => Error::numerical(
                "it computes in f32, which rounds integers beyond 16777216; put `normalize` or \
                 `window-level:to=f32` before it to rescale them, or `cast:to=f32` to accept the rounding",
            ),
            Fault::TooFar => Error::numerical(
                "it computes in f32, which needs the greatest value's size to be from 3e-36 to 3e38; put \
                 `normalize` before it to rescale the values, or `cast:to=f32` to accept the loss",
            ),
            Fault::CutLoops => Error::LoopsCutShort { driver },
        };
        self.origin.iter().fold(error, |error, origin| error.in_node(&origin.node, origin.frame))
    }
}

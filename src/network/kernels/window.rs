//! How a convolution's or a pooling's window moves along one axis.

use crate::Kernel;

#[derive(Clone, Copy)]
pub(in crate::network) struct Window {
    /// The input's length.
    pub length: usize,
    /// The output's length.
    pub count: usize,
    /// How many taps the window has.
    pub size: usize,
    pub stride: usize,
    pub dilation: usize,
    /// The padding before the input. For a transposed convolution, it is what is cut off the result's start.
    pub before: isize,
    pub after: isize,
}

impl Window {
    const NONE: Self = Self { length: 1, count: 1, size: 1, stride: 1, dilation: 1, before: 0, after: 0 };

    /// How far the window reaches, from its first tap to its last.
    pub fn reach(&self) -> usize {
        (self.size - 1) * self.dilation + 1
    }

    /// The windows of z, y and x, for a tensor that may have only the last of those axes.
    pub(super) fn of_three_axes(windows: &[Self]) -> [Self; 3] {
        let missing = 3 - windows.len();
        std::array::from_fn(|axis| axis.checked_sub(missing).map_or(Self::NONE, |axis| windows[axis]))
    }

    /// Gives a kernel the windows of z, y and x. Lengths are parameters, so that layers share their code.
    pub(super) fn describe(windows: &[Self; 3], kernel: Kernel) -> Kernel {
        windows.iter().zip(["z", "y", "x"]).fold(kernel, |kernel, (window, axis)| {
            let capital = axis.to_uppercase();
            kernel
                .count(&format!("SIZE_{capital}"), window.size)
                .count(&format!("STRIDE_{capital}"), window.stride)
                .count(&format!("DILATION_{capital}"), window.dilation)
                .size(&format!("length_{axis}"), window.length)
                .size(&format!("count_{axis}"), window.count)
                .parameter(&format!("before_{axis}"), window.before as i32)
        })
    }
}

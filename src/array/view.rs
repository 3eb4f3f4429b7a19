//! Where an array's elements lie among those that are stored.

/// The element at a position is number `offset + Σ position[k] * strides[k]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct View {
    pub shape: Vec<usize>,
    pub strides: Vec<isize>,
    pub offset: usize,
}

impl View {
    /// The view of this shape in C order, from the first element on.
    pub fn packed(shape: &[usize]) -> Self {
        let mut strides = vec![1isize; shape.len()];
        for axis in (1..shape.len()).rev() {
            strides[axis - 1] = strides[axis].wrapping_mul(shape[axis].max(1) as isize);
        }
        Self { shape: shape.to_vec(), strides, offset: 0 }
    }

    pub fn from_axes(axes: impl IntoIterator<Item = (usize, isize)>, offset: usize) -> Self {
        let (shape, strides) = axes.into_iter().unzip();
        Self { shape, strides, offset }
    }

    /// The number of elements. It saturates, so that an impossible shape gets as far as the check that names it.
    pub fn size(&self) -> usize {
        self.shape.iter().fold(1, |size, &length| length.saturating_mul(size))
    }

    /// Each axis's length and stride.
    pub fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> + ExactSizeIterator {
        self.shape.iter().copied().zip(self.strides.iter().copied())
    }

    /// The fewest axes that visit the same elements in the same order.
    pub fn merged_axes(&self) -> Vec<(usize, isize)> {
        let mut merged: Vec<(usize, isize)> = Vec::new();
        for (length, stride) in self.axes().filter(|(length, _)| *length != 1) {
            match merged.last_mut() {
                Some(outer) if Some(outer.1) == stride.checked_mul(length as isize) => {
                    *outer = (outer.0 * length, stride)
                }
                _ => merged.push((length, stride)),
            }
        }
        merged
    }

    pub fn is_contiguous(&self) -> bool {
        self.size() == 0 || matches!(self.merged_axes()[..], [] | [(_, 1)])
    }

    /// Whether its element `i` in C order is stored element `i`.
    pub fn is_identity(&self) -> bool {
        self.offset == 0 && self.is_contiguous()
    }

    /// Whether all its elements are one stored element.
    pub fn is_uniform(&self) -> bool {
        self.size() > 0 && self.axes().all(|(length, stride)| length == 1 || stride == 0)
    }

    /// Whether its elements are certainly all different stored elements.
    pub fn is_one_to_one(&self) -> bool {
        let mut axes = self.merged_axes();
        axes.sort_by_key(|(_, stride)| stride.unsigned_abs());
        let spanned = |span: usize, (length, stride): &(usize, isize)| {
            (stride.unsigned_abs() > span).then(|| span + stride.unsigned_abs() * (length - 1))
        };
        self.size() == 0 || axes.iter().try_fold(0, spanned).is_some()
    }

    /// Moves the start `steps` along `axis`.
    pub fn advance(&mut self, axis: usize, steps: usize) {
        self.offset = self.offset.wrapping_add_signed(self.strides[axis].wrapping_mul(steps as isize));
    }

    /// The same elements in the same order under `shape`, unless no strides can give that.
    pub fn reshaped(&self, shape: &[usize]) -> Option<Self> {
        let mut view = Self::packed(shape);
        if self.size() == 0 {
            return Some(view);
        }
        let mut runs = self.merged_axes();
        let (mut left, mut stride) = (1, 1);
        for (axis, &length) in shape.iter().enumerate().rev() {
            if left == 1 && length > 1 {
                (left, stride) = runs.pop()?;
            }
            if left % length != 0 {
                return None;
            }
            view.strides[axis] = stride;
            (left, stride) = (left / length, stride.wrapping_mul(length as isize));
        }
        Some(Self { offset: self.offset, ..view })
    }

    pub fn broadcast(&self, shape: &[usize]) -> Option<Self> {
        let added = shape.len().checked_sub(self.shape.len())?;
        let mut strides = vec![0; added];
        for ((length, stride), &wanted) in self.axes().zip(&shape[added..]) {
            strides.push(if length == wanted { stride } else { (length == 1).then_some(0)? });
        }
        Some(Self { shape: shape.to_vec(), strides, offset: self.offset })
    }

    /// The number of each stored element that it visits, in C order.
    pub fn positions(&self) -> impl Iterator<Item = usize> + use<> {
        let (axes, mut position) = (self.merged_axes(), self.offset);
        let mut counters = vec![0; axes.len()];
        (0..self.size()).map(move |_| {
            let current = position;
            for (counter, &(length, stride)) in counters.iter_mut().zip(&axes).rev() {
                *counter += 1;
                position = position.wrapping_add_signed(stride);
                if *counter < length {
                    break;
                }
                *counter = 0;
                position = position.wrapping_add_signed(-stride * length as isize);
            }
            current
        })
    }
}

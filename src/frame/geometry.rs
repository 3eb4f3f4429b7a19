//! Where an image's pixels lie in space.

use super::carry::{Lineage, Unseen};
use super::{Fan, Orientation, PixelMap, Region, Scan, Unit, region};

/// An image's spacing, origin and direction, in millimetres, x first.
///
/// The centre of pixel `(x, y, z)` lies at `origin + x·spacing[0]·direction[0] + …`, where x runs to the
/// patient's left, y to the back and z to the head. A 2D image ignores the third spacing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometry {
    spacing: Option<[f64; 3]>,
    origin: [f64; 3],
    direction: [[f64; 3]; 3],
    scan: Scan,
    regions: &'static [Region],
    /// A pixel's height over its width, as stated for pixels of unknown size.
    aspect: Option<f64>,
    /// It is set if the image is not shown as its direction says.
    pub(super) orientation: Option<Orientation>,
    pub(super) lineage: Unseen<Lineage>,
}

impl Default for Geometry {
    /// Unknown spacing, at the origin, along the axes.
    fn default() -> Self {
        Self {
            spacing: None,
            origin: [0.0; 3],
            direction: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
            scan: Scan::Unstated,
            regions: &[],
            aspect: None,
            orientation: None,
            lineage: Unseen(Lineage::New),
        }
    }
}

/// The length of a vector.
pub(crate) fn length([x, y, z]: [f64; 3]) -> f64 {
    x.hypot(y).hypot(z)
}

/// The dot product of two vectors.
pub(crate) fn dot([x, y, z]: [f64; 3], [a, b, c]: [f64; 3]) -> f64 {
    x * a + y * b + z * c
}

/// The shape of the pixels that `map` makes of pixels of this shape, unless it leaves their plane.
fn mapped_aspect(aspect: f64, map: &PixelMap) -> Option<f64> {
    let [x, y, z] = map.rows();
    let [width, height] = [0, 1].map(|axis| x[axis].hypot(aspect * y[axis]));
    Some(height / width).filter(|aspect| z[..2] == [0.0; 2] && aspect.is_normal())
}

impl Geometry {
    /// The third axis of a plane with these two.
    pub(crate) fn normal([a, b, c]: [f64; 3], [d, e, f]: [f64; 3]) -> [f64; 3] {
        [b * f - c * e, c * d - a * f, a * e - b * d]
    }

    /// The distance between pixel centres along each axis, if it is known.
    pub fn spacing(&self) -> Option<[f64; 3]> {
        self.spacing
    }

    /// A pixel's height over its width, if that is known.
    ///
    /// It follows from the spacing. Without one, a file or the regions may still tell the shape.
    pub fn pixel_aspect(&self) -> Option<f64> {
        let by_spacing = self.spacing.map(|[x, y, _]| y / x);
        by_spacing.or(self.aspect).or_else(|| region::shared_aspect(self.regions))
    }

    /// The position of the first pixel's centre.
    pub fn origin(&self) -> [f64; 3] {
        self.origin
    }

    /// The unit vector along each of the image's axes.
    pub fn direction(&self) -> [[f64; 3]; 3] {
        self.direction
    }

    /// How the pixels relate to the beams of an ultrasound scan.
    pub fn scan(&self) -> Scan {
        self.scan
    }

    /// The parts of the frame that have scales of their own. Most frames have none.
    pub fn regions(&self) -> &'static [Region] {
        self.regions
    }

    /// The spacing that holds for all of a rectangle, which is given by its first and last pixel.
    ///
    /// There is none if it reaches into regions of two scales, or into one of time or velocity.
    pub fn spacing_within(&self, first: [f64; 2], last: [f64; 2]) -> Option<[f64; 3]> {
        let holds_it = |region: &&Region| region.contains(first) && region.contains(last);
        // Of regions that lie on each other, the smallest is on top.
        let area =
            |region: &&Region| (0..2).map(|axis| region.last[axis] - region.first[axis]).product::<f64>();
        let holders = self.regions.iter().filter(holds_it).filter(|region| region.spacing().is_some());
        if let Some([x, y]) = holders.min_by(|a, b| area(a).total_cmp(&area(b))).and_then(Region::spacing) {
            return Some([x, y, self.spacing.map_or(1.0, |[.., z]| z)]);
        }
        let touches = |region: &Region| {
            (0..2).all(|axis| first[axis] <= region.last[axis] && region.first[axis] <= last[axis])
        };
        self.spacing
            .filter(|_| !self.regions.iter().any(|region| region.spacing().is_none() && touches(region)))
    }

    /// The spacing along x and y, unless a part of the frame has another scale down its rows, as a spectrum
    /// has. It is what a format without regions may state.
    pub(crate) fn spacing_throughout(&self) -> Option<[f64; 2]> {
        let lies_on_picture =
            |region: &Region| region.spacing().is_some() || region.scales[1].unit == Unit::None;
        self.spacing.filter(|_| self.regions.iter().all(lies_on_picture)).map(|[x, y, _]| [x, y])
    }

    /// The area of a pixel, or with three `axes` the volume of a voxel, as a share of the product of its
    /// spacings. It is 1 unless the axes are sheared.
    pub fn squareness(&self, axes: usize) -> f64 {
        let [x, y, z] = self.direction;
        let normal = Self::normal(x, y);
        let share = if axes < 3 {
            length(normal)
        } else {
            (0..3).map(|world| normal[world] * z[world]).sum::<f64>().abs()
        };
        // A header's rounded direction does not make the axes sheared.
        if (1e-9..0.9999).contains(&share) { share } else { 1.0 }
    }

    /// Says how the pixels relate to the beams of an ultrasound scan.
    #[must_use]
    pub fn with_scan(self, scan: Scan) -> Self {
        Self { scan, ..self }
    }

    /// Sets the spacing of the whole frame, in place of any regions. One that is not positive and finite
    /// makes it unknown.
    #[must_use]
    pub fn with_spacing(self, spacing: [f64; 3]) -> Self {
        let is_real = spacing.iter().all(|step| step.is_finite() && *step > 0.0);
        let aspect = self.aspect.filter(|_| !is_real);
        Self { spacing: is_real.then_some(spacing), regions: &[], aspect, ..self }
    }

    /// Sets a pixel's height over its width, which counts while the spacing is unknown. One that is not
    /// positive and finite makes it unknown.
    #[must_use]
    pub fn with_pixel_aspect(self, aspect: f64) -> Self {
        Self { aspect: (aspect.is_normal() && aspect > 0.0).then_some(aspect), ..self }
    }

    /// Sets the regions. Unless there are none, the spacing becomes that of the regions with lengths along
    /// both axes if those agree, and otherwise unknown.
    #[must_use]
    pub fn with_regions(self, regions: &[Region]) -> Self {
        let z = self.spacing.map_or(1.0, |[.., z]| z);
        let shared = region::shared_spacing(regions).map(|[x, y]| [x, y, z]);
        let spacing = if regions.is_empty() { self.spacing } else { shared };
        Self { spacing, regions: region::interned(regions), ..self }
    }

    /// Sets the origin.
    #[must_use]
    pub fn with_origin(self, origin: [f64; 3]) -> Self {
        Self { origin, ..self }
    }

    /// Sets the direction, and with it how the image is shown.
    #[must_use]
    pub fn with_direction(self, direction: [[f64; 3]; 3]) -> Self {
        Self { direction, orientation: None, ..self }
    }

    /// Where a position in pixels lies, if the spacing is known.
    pub fn position(&self, pixel: [f64; 3]) -> Option<[f64; 3]> {
        let offset = self.offset(pixel)?;
        Some(std::array::from_fn(|world| self.origin[world] + offset[world]))
    }

    /// The vector in millimetres that spans so many pixels, if the spacing is known.
    pub fn offset(&self, pixels: [f64; 3]) -> Option<[f64; 3]> {
        let spacing = self.spacing?;
        let along = |world: usize, axis: usize| pixels[axis] * spacing[axis] * self.direction[axis][world];
        Some(std::array::from_fn(|world| (0..3).map(|axis| along(world, axis)).sum::<f64>()))
    }

    /// The geometry of a grid whose first pixel is at `first` of this one, and whose pixels are
    /// `steps` of these apart. With unknown spacing the origin cannot follow, and stays.
    pub fn regridded(self, first: [f64; 3], steps: [f64; 3]) -> Self {
        self.mapped(&PixelMap::grid(first, steps))
    }

    /// The geometry of an image whose axes are these of this one.
    pub fn permuted(self, axes: [usize; 3]) -> Self {
        self.mapped(&PixelMap::permuting(axes))
    }

    /// The geometry of an image whose pixels come from where `map` says.
    pub(super) fn mapped(self, map: &PixelMap) -> Self {
        let first = map.source_of([0.0; 3]);
        let axes = [0, 1, 2].map(|axis| self.mapped_axis(map, axis));
        let scan = match (self.scan, map.along(0), map.along(1)) {
            (Scan::Fan(fan), Some((0, x)), Some((1, y))) => Scan::Fan(Fan {
                first: fan.at([first[0], first[1]]),
                steps: [fan.steps[0] * x, fan.steps[1] * y],
                ..fan
            }),
            (Scan::Fan(_), ..) => Scan::Unstated,
            (other, ..) => other,
        };
        let regions: Option<Vec<_>> = self.regions.iter().map(|region| region.mapped(map)).collect();
        // Regions cannot lie askew. Without them, a spacing stays only if it held for them all.
        let is_whole = regions.is_some() || self.regions.iter().all(|region| region.spacing().is_some());
        let spacing = axes.map(|(step, _)| step);
        Self {
            spacing: self
                .spacing
                .and(Some(spacing))
                .filter(|_| is_whole && spacing.iter().all(|step| step.is_normal())),
            origin: self.position(first).unwrap_or(self.origin),
            direction: axes.map(|(_, direction)| direction),
            scan,
            regions: region::interned(&regions.unwrap_or_default()),
            aspect: self.aspect.and_then(|aspect| mapped_aspect(aspect, map)),
            orientation: self.orientation.map(|old| map.along_axes().map_or(old, |axes| old.following(axes))),
            lineage: Unseen(self.lineage.0.then(map)),
        }
    }

    /// The spacing and the direction of one axis of such an image.
    fn mapped_axis(&self, map: &PixelMap, axis: usize) -> (f64, [f64; 3]) {
        let spacing = self.spacing.unwrap_or([1.0; 3]);
        if let Some((old, step)) = map.along(axis) {
            return (spacing[old] * step.abs(), self.direction[old].map(|part| part * step.signum() + 0.0));
        }
        match self.offset(map.rows().map(|row| row[axis])).filter(|step| length(*step).is_normal()) {
            Some(step) => {
                // A turn leaves the spacing as it was, but for rounding.
                let is_kept = (length(step) / spacing[axis] - 1.0).abs() < 1e-12;
                (
                    if is_kept { spacing[axis] } else { length(step) },
                    step.map(|part| part / length(step) + 0.0),
                )
            }
            None => (0.0, self.direction[axis]),
        }
    }

    /// Cuts the regions to a frame of this width and height. Those that are left decide the spacing.
    pub(super) fn cut_to(self, size: [usize; 2]) -> Self {
        let left: Vec<Region> = self.regions.iter().filter_map(|region| region.within(size)).collect();
        match left == self.regions {
            true => self,
            false => self.with_regions(&left),
        }
    }
}

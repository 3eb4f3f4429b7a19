//! The fields that travel with a frame: its poses, its validity and free text.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::piece::Piece;
use super::pose::{IDENTITY, IMAGE_TO_ACQUIRED, Matrix, Pose};

/// DICOM's flag for pixels that show who the patient is.
pub(crate) const BURNED_IN: &str = "BurnedInAnnotation";
/// DICOM's flag for pixels that have been through lossy compression.
const LOSSY: &str = "LossyImageCompression";
/// PLUS's field that says whether the scanner delivered the frame.
const IMAGE_STATUS: &str = "ImageStatus";
pub(crate) const PLUS_ORIENTATION: &str = "UltrasoundImageOrientation";
/// The millimetres between the rows of an M-mode.
const ROW_SPACING: &str = "RowSpacing";

/// Fields that a source attaches to a frame. Nodes pass them on; clones share them.
///
/// Poses and validity are stored under the names that PLUS gives them, and have methods of their own.
#[derive(Clone, Debug, Default)]
pub struct Metadata {
    fields: Option<Arc<BTreeMap<String, String>>>,
    /// The pose `ImageToAcquired` of a frame that has no other. It becomes a field when the frame gets one.
    unlisted_way_back: Option<Arc<Option<Matrix>>>,
    /// Only a piece of a frame has this.
    pub(crate) piece: Option<Arc<Piece>>,
    /// The frame is made of a sum that is still growing, so only the sinks that watch get it.
    pub(crate) is_interim: bool,
    pub(crate) is_overdue: bool,
}

impl PartialEq for Metadata {
    fn eq(&self, other: &Self) -> bool {
        self.fields == other.fields
    }
}

impl Eq for Metadata {}

fn is_ok(status: Option<&str>) -> bool {
    status.is_none_or(|status| status.eq_ignore_ascii_case("OK"))
}

impl Metadata {
    /// The value of a field.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.fields.as_ref()?.get(name).map(String::as_str)
    }

    /// Adds or replaces a field.
    pub fn insert(&mut self, name: impl Into<String>, value: impl Into<String>) {
        let name = name.into();
        if let Some(way_back) = self.unlisted_way_back.take_if(|_| name.ends_with("Transform")) {
            self.set_pose(IMAGE_TO_ACQUIRED, *way_back);
        }
        Arc::make_mut(self.fields.get_or_insert_default()).insert(name, value.into());
    }

    /// Every name and value, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.fields
            .iter()
            .flat_map(|fields| fields.iter())
            .map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Every pose, valid or not.
    ///
    /// As in PLUS, each is a field `NAMETransform` of 16 numbers, row by row. It is valid unless
    /// `NAMETransformStatus` says something other than `OK`.
    pub fn poses(&self) -> impl Iterator<Item = Pose<'_>> {
        self.iter().filter_map(|(field, text)| {
            let name = field.strip_suffix("Transform")?;
            let numbers: Vec<f64> =
                text.split_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?;
            let matrix: Matrix = numbers.as_chunks().0.try_into().ok().filter(|_| numbers.len() == 16)?;
            Some(Pose { name, matrix: is_ok(self.get(&format!("{field}Status"))).then_some(matrix) })
        })
    }

    /// The names and matrices of the valid [poses](Metadata::poses), such as `ProbeToTracker`.
    pub fn transforms(&self) -> impl Iterator<Item = (&str, [[f64; 4]; 4])> {
        self.poses().filter_map(|pose| Some((pose.name, pose.matrix?)))
    }

    /// Adds or replaces a valid pose.
    pub fn insert_transform(&mut self, name: &str, matrix: [[f64; 4]; 4]) {
        self.set_pose(name, Some(matrix));
    }

    /// Adds or replaces a pose, which without a matrix is not valid.
    pub(crate) fn set_pose(&mut self, name: &str, matrix: Option<Matrix>) {
        let written = matrix.unwrap_or(IDENTITY);
        let numbers: Vec<String> = written.as_flattened().iter().map(f64::to_string).collect();
        self.insert(format!("{name}Transform"), numbers.join(" "));
        self.insert(format!("{name}TransformStatus"), if matrix.is_some() { "OK" } else { "INVALID" });
    }

    pub(crate) fn has_poses(&self) -> bool {
        self.iter().any(|(name, _)| name.ends_with("Transform"))
    }

    /// The map to the pixels as they were acquired, unless a step has lost it.
    pub(super) fn way_back(&self) -> Option<Matrix> {
        let listed = self.poses().find(|pose| pose.name == IMAGE_TO_ACQUIRED).map(|pose| pose.matrix);
        listed.or(self.unlisted_way_back.as_deref().copied()).unwrap_or(Some(IDENTITY))
    }

    pub(super) fn set_way_back(&mut self, way_back: Option<Matrix>) {
        // A frame of a PLUS sequence may lack the poses that the others have.
        if self.has_poses() || self.validity().is_some() || self.get(PLUS_ORIENTATION).is_some() {
            self.set_pose(IMAGE_TO_ACQUIRED, way_back);
        } else {
            self.unlisted_way_back = Some(Arc::new(way_back));
        }
    }

    pub(super) fn forget_way_back(&mut self) {
        self.unlisted_way_back = None;
        self.remove(|name| name.starts_with(IMAGE_TO_ACQUIRED));
    }

    /// Removes the fields whose names are unwanted. Clones go on sharing if there is none.
    pub(crate) fn remove(&mut self, is_unwanted: impl Fn(&str) -> bool) {
        if let Some(fields) =
            self.fields.as_mut().filter(|fields| fields.keys().any(|name| is_unwanted(name)))
        {
            Arc::make_mut(fields).retain(|name, _| !is_unwanted(name));
        }
        self.fields.take_if(|fields| fields.is_empty());
    }

    /// Fits the field `RowSpacing` to rows that are now `step` of the old ones apart, if they are still rows.
    pub(super) fn respace_rows(&mut self, step: Option<f64>) {
        let Some(old) = self.get(ROW_SPACING).and_then(|text| text.parse::<f64>().ok()) else { return };
        match step {
            Some(step) => self.insert(ROW_SPACING, (old * step.abs()).to_string()),
            None => self.remove(|name| name == ROW_SPACING),
        }
    }

    /// Whether the source vouches for the pixels, if it says so either way. PLUS keeps the frames that a
    /// scanner failed to deliver, and marks them.
    pub fn validity(&self) -> Option<bool> {
        self.get(IMAGE_STATUS).map(|status| is_ok(Some(status)))
    }

    /// Says whether the pixels are valid.
    pub fn set_validity(&mut self, is_valid: bool) {
        self.insert(IMAGE_STATUS, if is_valid { "OK" } else { "INVALID" });
    }

    /// Whether the least value of a gray image is white, as DICOM can say.
    pub fn is_inverted(&self) -> bool {
        self.get("PhotometricInterpretation") == Some("MONOCHROME1")
    }

    /// Whether the pixels have been through lossy compression.
    pub fn is_lossy(&self) -> bool {
        self.get(LOSSY) == Some("01")
    }

    /// Says that the pixels have been through lossy compression.
    pub fn set_lossy(&mut self) {
        self.insert(LOSSY, "01");
    }

    /// Whether a live link had a newer frame waiting when it sent this one, so that showing this one is of little use.
    pub fn is_overdue(&self) -> bool {
        self.is_overdue
    }

    pub(crate) fn has_burned_in_text(&self) -> bool {
        self.get(BURNED_IN).is_some_and(|flag| flag.eq_ignore_ascii_case("YES"))
    }

    /// Takes over the warnings of another frame whose pixels go into this one's.
    pub(crate) fn inherit_warnings(&mut self, other: &Self) {
        self.is_interim |= other.is_interim;
        if other.has_burned_in_text() {
            self.insert(BURNED_IN, "YES");
        }
        if other.is_lossy() {
            self.set_lossy();
        }
        if let Some(is_valid) = other.validity().filter(|is_valid| !is_valid || self.validity().is_none()) {
            self.set_validity(is_valid);
        }
    }
}

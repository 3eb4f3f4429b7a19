//! Named text that travels with a frame.

use std::collections::BTreeMap;
use std::sync::Arc;

/// DICOM's flag for pixels that show who the patient is.
pub(crate) const BURNED_IN: &str = "BurnedInAnnotation";

/// Fields that a source attaches to a frame. Nodes pass them on; clones share them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Metadata(Option<Arc<BTreeMap<String, String>>>);

impl Metadata {
    /// The value of a field.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.as_ref()?.get(name).map(String::as_str)
    }

    /// Adds or replaces a field.
    pub fn insert(&mut self, name: impl Into<String>, value: impl Into<String>) {
        Arc::make_mut(self.0.get_or_insert_default()).insert(name.into(), value.into());
    }

    /// The valid poses, such as `ProbeToTracker`, as matrices in millimetres.
    ///
    /// As in PLUS, each is a field `NAMETransform` of 16 numbers, row by row. It is valid unless
    /// `NAMETransformStatus` says something other than `OK`.
    pub fn transforms(&self) -> impl Iterator<Item = (&str, [[f64; 4]; 4])> {
        self.iter().filter_map(|(field, text)| {
            let name = field.strip_suffix("Transform")?;
            let numbers: Vec<f64> =
                text.split_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?;
            let is_valid =
                self.get(&format!("{field}Status")).is_none_or(|status| status.eq_ignore_ascii_case("OK"));
            Some((name, numbers.as_chunks().0.try_into().ok().filter(|_| is_valid && numbers.len() == 16)?))
        })
    }

    /// Adds or replaces one of the [`Metadata::transforms`].
    pub fn insert_transform(&mut self, name: &str, matrix: [[f64; 4]; 4]) {
        let numbers: Vec<String> = matrix.as_flattened().iter().map(f64::to_string).collect();
        self.insert(format!("{name}Transform"), numbers.join(" "));
        self.insert(format!("{name}TransformStatus"), "OK");
    }

    pub(crate) fn has_burned_in_text(&self) -> bool {
        self.get(BURNED_IN).is_some_and(|flag| flag.eq_ignore_ascii_case("YES"))
    }

    /// Every name and value, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().flat_map(|fields| fields.iter()).map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

//! What the user asks of an output, whatever its format.

/// How an output is written. By default it is not compressed, and gets no metadata that could identify a person.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct OutputOptions {
    is_compressed: bool,
    pub(super) keeps_patient_fields: bool,
    pub(super) kept_fields: Vec<String>,
}

impl OutputOptions {
    /// Compresses the output without loss, if its format can.
    pub fn compressed(self) -> Self {
        Self { is_compressed: true, ..self }
    }

    /// Writes all metadata and free text. Otherwise only what `docs/outputs.md` lists is written.
    pub fn keep_patient_fields(self) -> Self {
        Self { keeps_patient_fields: true, ..self }
    }

    /// Also writes the metadata of this name.
    pub fn keep_field(mut self, name: impl Into<String>) -> Self {
        self.kept_fields.push(name.into());
        self
    }

    /// Whether the user has asked for compression.
    pub fn is_compressed(&self) -> bool {
        self.is_compressed
    }
}

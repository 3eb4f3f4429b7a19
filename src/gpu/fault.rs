//! What a kernel can report to the host while it runs.

/// The node and frame that a dispatch is for. Its fault is noticed only while later frames are at work.
#[derive(Clone)]
pub(crate) struct Origin {
    pub node: String,
    pub frame: Option<u64>,
}

//! Tells the user of values that a node's result type could not hold.

use std::sync::atomic::Ordering;

use super::Executor;

impl Executor {
    /// Reads what the kernels of finished submissions have noted. Each node tells of it once.
    pub(super) fn tell_of_saturation(&mut self) {
        let notes = self.gpu.notes.swap(0, Ordering::Relaxed);
        for member in self.members.iter_mut().filter(|member| notes & member.id.note() != 0) {
            if let Some(range) = member.planned.as_ref().and_then(|planned| planned.clips_to) {
                member.tell_of_clipping(range);
            } else if let Some(dtype) = member.planned.as_ref().and_then(|planned| planned.saturates_at)
                && !std::mem::replace(&mut member.has_told_of_clipping, true)
            {
                let fate = match dtype.integer_range() {
                    Some((least, most)) => format!("are clipped to its range of {least} to {most}"),
                    None => "become infinite".into(),
                };
                crate::notice(format_args!(
                    "node `{}`: some values do not fit in {dtype}, and {fate}; to keep them, choose a wider type with `to=` or a `cast` before it",
                    member.name
                ));
            }
        }
    }
}

//! Checks that images which a node pairs pixel by pixel stand the same way.

use super::Member;
use crate::frame::Reindex;
use crate::graph::node::Arrival;
use crate::{Error, Result};

impl Member {
    /// Refuses inputs whose places show that their pixels do not match. Where a place is unknown, as that of a
    /// mask from an array or a PNG is, they may match, so the user is told once.
    pub(super) fn check_orientations(&mut self, arrivals: &[Arrival]) -> Result<()> {
        let mut images = arrivals.iter().zip(&self.feeds).filter_map(|both| match both {
            (Arrival::Image(spec), Some(feed)) if !self.outputs.is_empty() => Some((spec, &feed.input)),
            _ => None,
        });
        let Some((first, name)) = images.next() else { return Ok(()) };
        let differs = |other| Reindex::upright(other) != Reindex::upright(first);
        let Some((other, other_name)) =
            images.find(|(other, _)| other.extent() == first.extent() && differs(other))
        else {
            return Ok(());
        };
        let problem = format!("`{name}` and `{other_name}` are stored in different orientations");
        if first.spacing().is_some() && other.spacing().is_some() {
            return Err(Error::invalid(format!("{problem}; put `orient` before both")));
        }
        if !std::mem::replace(&mut self.has_told_of_orientations, true) {
            crate::notice(format_args!(
                "{problem}, and are paired as stored; if one was made of the picture as it is shown, put `orient` before both"
            ));
        }
        Ok(())
    }
}

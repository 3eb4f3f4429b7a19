//! Gives the images that a node's own code sends the meaning that it did not state.

use super::Member;
use crate::Result;
use crate::frame::{
    Evidence, Extremes, Frame, Growth, Image, ImageSpec, Meaning, Metadata, Movement, Payload, Picture,
    PixelMap, Ported, Whence,
};
use crate::graph::node::leading;

/// A stream whose first frames tell nothing is not looked at beyond so many.
const MAX_LOOKS: u32 = 16;

/// What an output's results have shown, for as long as the specs stay the same.
#[derive(Clone)]
pub(in crate::graph::run) struct Finding {
    specs: [ImageSpec; 2],
    evidence: Evidence,
    looks_left: u32,
}

impl Finding {
    /// Compares a result with the frame that it was made from.
    fn look(&mut self, given: &Image, result: &Image, meaning: &Meaning) -> Result<()> {
        let matters = meaning.assumes_place || meaning.assumes_quantity || meaning.assumes_range;
        if self.looks_left == 0 || !matters {
            return Ok(());
        }
        let (before, after) = (Picture::of(given)?, Picture::of(result)?);
        let whence = Whence::of(&before, &after);
        self.looks_left = if whence == Whence::Untold { self.looks_left - 1 } else { 0 };
        let map = match whence {
            Whence::Elsewhere(map) => Some(map),
            _ => (given.spec().extent() == result.spec().extent()).then_some(PixelMap::IDENTITY),
        };
        self.evidence = Evidence {
            whence: Some(whence).filter(|whence| *whence != Whence::Unclear),
            growth: map.map(|map| Growth::within(&before, &after, &map)),
            extremes: match meaning.assumes_range {
                true => Some([Extremes::of(given)?, Extremes::of(result)?]),
                false => None,
            },
        };
        Ok(())
    }
}

impl Member {
    /// The frame that an output sends, from the value and the metadata that the node's code left.
    ///
    /// `header` is what that metadata was at the start, and `given` the image of the leading input. The results
    /// of a node that works on the host are looked at; others would have to be waited for.
    pub fn result(
        &mut self,
        (output, data): (usize, Payload),
        metadata: &Metadata,
        header: &Frame<()>,
        given: Option<&Image>,
        is_on_host: bool,
    ) -> Result<Frame<Payload>> {
        let input = self.planned.as_ref().and_then(|planned| leading(&planned.arrivals, &self.feeds));
        let (Payload::Image(image), Some(given), Some((_, input))) = (&data, given, input) else {
            return Ok(header.carrying(data).with_metadata(metadata.clone()));
        };
        let declared = self.planned.as_ref().and_then(|planned| planned.meaning(output));
        let mut meaning = match declared.filter(|declared| declared.spec.layout() == image.spec().layout()) {
            Some(declared) if image.spec().states_nothing() => *declared,
            _ => Meaning::new(input, Ported { spec: *image.spec(), kind: self.output_kinds[output] }),
        };
        let specs = [input.spec, meaning.spec];
        self.findings.resize(self.output_kinds.len(), None);
        self.findings[output].take_if(|finding| finding.specs != specs);
        let fresh = Finding { specs, evidence: Evidence::default(), looks_left: MAX_LOOKS };
        let finding = self.findings[output].get_or_insert(fresh);
        if is_on_host {
            finding.look(given, image, &meaning)?;
        }
        finding.evidence.correct(&input.spec, &mut meaning);
        let mut moved = metadata.clone();
        if meaning.movement != Movement::None {
            meaning.movement.apply(&mut moved);
            // A pose that the node set itself is of the new pixels already.
            let own = metadata.poses().filter(|pose| !header.metadata.poses().any(|old| old == *pose));
            own.for_each(|pose| moved.set_pose(pose.name, pose.matrix));
        }
        let is_as_sent = image.spec().is_inherited() && *image.spec() == meaning.spec;
        let image = if is_as_sent { image.clone() } else { image.viewed(meaning.spec) };
        Ok(header.carrying(Payload::Image(image)).with_metadata(moved))
    }
}

//! What a node keeps for the pieces of a frame.

use std::collections::HashMap;

use super::{Member, Memory, Phase};
use crate::frame::{Frame, Metadata, Tiling};
use crate::graph::NodeInfo;
use crate::{Error, Result};

/// What earlier frames left for one piece.
#[derive(Default)]
struct Shelved {
    memory: Memory,
    age_of_invalid: Option<usize>,
}

#[derive(Default)]
pub(in crate::graph::run) struct Pieces {
    /// The piece that the member's memory belongs to.
    current: Option<(Tiling, usize)>,
    /// The memories of the other pieces, by their numbers.
    shelf: HashMap<usize, Shelved>,
    /// For a node that joins pieces, how many of this frame's have come, and their warnings.
    joined: usize,
    warnings: Metadata,
}

impl Member {
    /// Has a node that joins pieces planned again if they were cut or moved otherwise than it knows.
    pub fn note_course(&mut self, header: &Frame<()>) {
        let course = header.metadata.piece.as_ref().map(|piece| &piece.course);
        if self.planned.as_ref().is_none_or(|planned| planned.mosaic.is_some())
            && self.seen.course.as_ref() != course
        {
            self.seen.course = course.cloned();
            self.planned.iter_mut().for_each(|planned| planned.is_outdated = true);
        }
    }

    /// How many pieces its plan cuts a frame into, if it cuts any.
    pub fn cuts(&self) -> Option<usize> {
        Some(self.planned.as_ref()?.cut.as_ref()?.tiling.count())
    }

    /// How many pieces its plan joins into a frame, if it joins any.
    pub fn joins(&self) -> Option<usize> {
        Some(self.planned.as_ref()?.mosaic.as_ref()?.count())
    }

    /// Checks that it cuts or joins pieces just if its description says so, by which it was given its stage.
    pub fn check_role(&self, info: &NodeInfo) -> Result<()> {
        if (self.cuts().is_some(), self.joins().is_some()) != (info.cuts_pieces, info.joins_pieces) {
            return Err(Error::contract(
                "its plan and its description disagree; `Plan::cut` goes with `cuts_pieces`, and `Plan::join` with `joins_pieces`",
            ));
        }
        Ok(())
    }

    /// Whether it keeps a memory for each of several pieces.
    pub fn remembers_pieces(&self) -> bool {
        self.pieces.current.is_some()
    }

    /// Takes out the memory of the piece with this header, so that each piece meets its own earlier frames.
    pub fn turn_to_piece(&mut self, header: &Frame<()>) {
        let Some(piece) =
            header.metadata.piece.as_ref().filter(|_| self.remembers() && self.joins().is_none())
        else {
            return;
        };
        let next = (piece.course.cut.tiling, piece.number);
        match self.pieces.current.replace(next) {
            Some((tiling, _)) if tiling != next.0 => {
                self.forget();
                self.pieces.current = Some(next);
            }
            Some((_, number)) if number != piece.number => {
                let Shelved { memory, age_of_invalid } =
                    self.pieces.shelf.remove(&piece.number).unwrap_or_default();
                let shelved = Shelved {
                    memory: std::mem::replace(&mut self.memory, memory),
                    age_of_invalid: std::mem::replace(&mut self.age_of_invalid, age_of_invalid),
                };
                self.pieces.shelf.insert(number, shelved);
                // The plan may have changed while that memory lay aside.
                self.has_new_plan = true;
            }
            _ => {}
        }
    }

    /// Forgets all earlier frames.
    pub fn forget(&mut self) {
        self.memory.clear();
        (self.age_of_invalid, self.pieces, self.owed) = Default::default();
    }

    /// The phase of a node that joins `count` pieces, for one more. The header gains the warnings of those before.
    pub fn join_piece(&mut self, count: usize, header: &mut Frame<()>) -> Result<Phase> {
        if !self.fit_memory() && self.pieces.joined > 0 {
            return Err(Error::invalid("the pieces of one frame differ in size or type; make them alike"));
        }
        self.pieces.joined += 1;
        self.pieces.warnings.inherit_warnings(&header.metadata);
        header.metadata.inherit_warnings(&self.pieces.warnings);
        let mut phase = self.phase(Some(header.stamp.index));
        phase.is_gathering = self.pieces.joined < count;
        Ok(phase)
    }

    /// Ends the frame for a node that joins pieces, and says whether it got some but not all.
    pub fn end_joining(&mut self) -> bool {
        let Some(count) = self.joins() else { return false };
        let is_partial = (1..count).contains(&self.pieces.joined);
        self.forget();
        is_partial
    }
}

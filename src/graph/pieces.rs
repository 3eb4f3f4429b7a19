//! Finds the nodes that work on a frame's pieces between cutting and joining. They share one stage.
//!
//! That stage takes and sends whole frames, so no seek, drop or change of a parameter can fall between two pieces.

use std::collections::HashSet;

use super::PortId;
use super::connection::{Edge, Join};
use super::entry::{Entry, input_name};
use crate::{Error, Result};

/// Gives a connection from each node that joins pieces back to each node that cut them. With those, all the nodes
/// between form one loop.
pub(super) fn closing_edges(entries: &[Entry], edges: &[Edge]) -> Result<Vec<Edge>> {
    let mut closing = Vec::new();
    for joiner in entries.iter().filter(|entry| entry.info.joins_pieces) {
        let from = PortId { node: joiner.ports.node, index: 0 };
        let (mut waiting, mut met, known) = (vec![from.node], HashSet::new(), closing.len());
        let mut earlier_joiner = None;
        while let Some(node) = waiting.pop() {
            for edge in edges.iter().filter(|edge| edge.to.node == node && met.insert(edge.from.node)) {
                match &entries[edge.from.node.index] {
                    sender if sender.info.cuts_pieces => closing.push(Edge { from, to: edge.from, ..*edge }),
                    sender if sender.info.joins_pieces => earlier_joiner = Some(&sender.name),
                    _ => waiting.push(edge.from.node),
                }
            }
        }
        if closing.len() == known {
            let problem = match earlier_joiner {
                Some(earlier) => {
                    format!("`{earlier}` has joined them already; cut a frame once, and join it once")
                }
                None => "nothing cuts its frames; put `patches` before it".into(),
            };
            return Err(Error::wiring(format!("`{}` joins pieces, but {problem}", joiner.name)));
        }
    }
    Ok(closing)
}

/// Checks the connections among the nodes of such a stage.
pub(super) fn check(entries: &[Entry], inner: &[Edge]) -> Result<()> {
    for edge in inner {
        let [sender, taker] = [edge.from, edge.to].map(|port| &entries[port.node.index].info);
        let problem = if edge.is_delayed {
            "cannot be delayed; keep earlier frames with `Plan::state`, which has one for each piece"
        } else if edge.join != Join::Exact || edge.is_latest_only == Some(true) {
            "must be lossless and joined exactly"
        } else if sender.joins_pieces || taker.cuts_pieces {
            "cannot take what is made of those same pieces; cut the frame a second time for it"
        } else if taker.emits_many {
            "must not belong to a node that emits many frames"
        } else if taker.sums_up {
            "must not belong to a node that sums a stream up; join the pieces before that node"
        } else {
            continue;
        };
        let input = input_name(entries, edge.to);
        return Err(Error::wiring(format!(
            "`{input}` lies between cutting and joining pieces, so it {problem}"
        )));
    }
    Ok(())
}

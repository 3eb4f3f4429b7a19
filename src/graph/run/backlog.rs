//! Holds what a source has sent on one side output, until that output's own thread passes it on.
//!
//! The source never waits here in the middle of a frame. If it did, a join that holds a side value
//! and waits for the frame would keep that very frame from being sent.

use std::collections::VecDeque;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, bounded};
use parking_lot::{Condvar, Mutex};

use super::control::{Activity, Control};
use super::ledger::DropReason;
use super::packet::{Body, Packet};
use super::queue::{Outlet, broadcast};
use crate::Result;
use crate::frame::{SampleRules, check_waiting};
use crate::graph::{Playback, PortId};

/// With more than this waiting, a recording waits between frames. A live source instead appends blocks of
/// samples to each other, and drops the oldest values of any other kind.
const FULL_BYTES: usize = 1 << 20;

pub(super) struct Backlog {
    control: Arc<Control>,
    node: usize,
    playback: Playback,
    pub samples: Option<&'static SampleRules>,
    waiting: Mutex<Waiting>,
    has_room: Condvar,
    waker: Sender<()>,
    woken: Receiver<()>,
}

#[derive(Default)]
struct Waiting {
    packets: VecDeque<Packet>,
    bytes: usize,
    /// How many of the packets hold a value.
    values: usize,
    next_part: u32,
    /// The newest frame that was let into the graph, and the newest whose side values have all left.
    admitted: Option<u64>,
    passed: Option<u64>,
    is_closed: bool,
}

impl Waiting {
    fn push(&mut self, packet: Packet) {
        self.bytes += packet.weight();
        self.values += usize::from(packet.frame().is_some());
        self.packets.push_back(packet);
    }

    fn remove(&mut self, take: impl FnOnce(&mut VecDeque<Packet>) -> Option<Packet>) -> Option<Packet> {
        let packet = take(&mut self.packets)?;
        self.bytes -= packet.weight();
        self.values -= usize::from(packet.frame().is_some());
        Some(packet)
    }
}

impl Backlog {
    pub fn new(control: &Arc<Control>, port: PortId, playback: Playback) -> Arc<Self> {
        let (waker, woken) = bounded(1);
        control.add_waker(waker.clone());
        Arc::new(Self {
            control: control.clone(),
            node: port.node.index,
            playback,
            samples: control.entries[port.node.index].ports.outputs[port.index].kind.samples,
            waiting: Mutex::default(),
            has_room: Condvar::new(),
            waker,
            woken,
        })
    }

    /// Adds a packet, and numbers it as the next part of its frame.
    pub fn push(&self, mut packet: Packet) -> Result<()> {
        let mut waiting = self.waiting.lock();
        if waiting.is_closed {
            return Ok(());
        }
        packet.stamp.part = waiting.next_part;
        waiting.next_part = if packet.is_last_part { 0 } else { waiting.next_part.saturating_add(1) };
        if let Body::Frame(frame) = &mut packet.body {
            frame.stamp = packet.stamp;
        }
        if self.playback.is_live && waiting.bytes > FULL_BYTES && !matches!(packet.body, Body::End) {
            self.make_room(&mut waiting, &mut packet)?;
        }
        check_waiting(waiting.bytes.saturating_add(packet.weight()))?;
        waiting.push(packet);
        drop(waiting);
        self.wake();
        Ok(())
    }

    fn make_room(&self, waiting: &mut Waiting, packet: &mut Packet) -> Result<()> {
        // The new packet shows as well as this marker does that the earlier frame's values are over.
        waiting.remove(|packets| packets.pop_back_if(|last| matches!(last.body, Body::Skip)));
        match self.samples {
            _ if packet.frame().is_none() => {}
            Some(rules) => {
                if let Some(last) =
                    waiting.remove(|packets| packets.pop_back_if(|last| last.frame().is_some()))
                {
                    packet.prepend(last, rules)?;
                }
            }
            None => {
                while waiting.bytes > FULL_BYTES
                    && waiting.values > 0
                    && let Some(oldest) = waiting.remove(VecDeque::pop_front)
                {
                    self.control.discard(&oldest, self.node, DropReason::Replaced);
                }
            }
        }
        Ok(())
    }

    /// Notes that a frame is entering the graph, so that its side values follow even during a pause.
    pub fn admit(&self, index: u64) {
        self.waiting.lock().admitted = Some(index);
        self.wake();
    }

    /// Blocks while the backlog is full and still holds values of frames other than `index`.
    pub fn wait_for_room(&self, index: u64) {
        self.has_room.wait_while(&mut self.waiting.lock(), |waiting| {
            waiting.bytes > FULL_BYTES
                && waiting.packets.front().is_some_and(|first| first.stamp.index != index)
        });
    }

    /// Lets the thread end once it has passed on all that waits.
    pub fn close(&self) {
        self.waiting.lock().is_closed = true;
        self.wake();
    }

    /// Passes packets on until the backlog is closed and empty, or the run stops.
    pub fn forward(&self, outlets: &[Outlet]) {
        let control = &self.control;
        while !control.stop.is_raised() {
            let is_held_back = self.is_held_back();
            let mut waiting = self.waiting.lock();
            let may_send = !is_held_back || waiting.passed < waiting.admitted;
            let Some(mut packet) = waiting.remove(|packets| packets.pop_front_if(|_| may_send)) else {
                if waiting.is_closed && waiting.packets.is_empty() {
                    break;
                }
                drop(waiting);
                let _ = self.woken.recv();
                continue;
            };
            waiting.passed = waiting.passed.max(packet.passed_index());
            drop(waiting);
            self.has_room.notify_all();
            if !self.playback.is_seekable() && !matches!(packet.body, Body::End) {
                // A seek in another source does not outdate what a scanner sent.
                packet.set_epoch(control.epoch());
            }
            broadcast(outlets, packet);
            control.set_activity(self.node, Activity::Idle);
        }
        *self.waiting.lock() = Waiting { is_closed: true, ..Waiting::default() };
        self.has_room.notify_all();
    }

    /// A recording's values get here only when their frame's turn has come, so nothing holds them back.
    fn is_held_back(&self) -> bool {
        let state = self.control.state();
        (state.is_paused || state.is_held) && !self.playback.is_seekable() && !self.control.halt.is_raised()
    }

    fn wake(&self) {
        let _ = self.waker.try_send(());
    }
}

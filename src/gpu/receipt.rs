//! Proves that a submission ran.
//!
//! When Metal's watchdog kills work, wgpu reports it as finished, and pooled buffers keep an older
//! frame. So a submission ends by stamping a small buffer, which the host compares with what it
//! expects. Metal gets each pass, and each run of copies between passes, as a command buffer that can
//! fail alone, so on hardware each of those ends with a stamp of its own.

use wgpu::{Buffer, BufferUsages, CommandEncoder};

use super::fault::Fault;
use super::fixtures::Fixtures;
use crate::{Error, Result};

/// A receipt starts with a copy of the device's status: its count of passes, a kernel's report, and the notes.
const PASSES: usize = 0;
const REPORT: usize = 1;
const NOTES: usize = 2;
const FIRST_STAMP: usize = 3;

pub(super) struct Receipt {
    pub buffer: Buffer,
    /// What the buffer will hold if all the work so far runs.
    expected: Vec<u32>,
    /// The word that the next stamp goes to.
    next: usize,
}

/// What a receipt says of its submission.
pub(super) enum Proof {
    Ran,
    /// It ran, but the kernel with this number reported a fault.
    Faulted(Fault, u32),
    Killed,
}

impl Receipt {
    pub fn new(device: &wgpu::Device, stamps: usize) -> Self {
        let words = (FIRST_STAMP + stamps).next_power_of_two();
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("cineflow receipt"),
            size: offset(words),
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self { buffer, expected: vec![0; words], next: FIRST_STAMP }
    }

    pub fn has_room_for(&self, stamps: usize) -> bool {
        FIRST_STAMP + stamps <= self.expected.len()
    }

    /// Records a copy that flips one word, so what an earlier use left cannot pass for it.
    pub fn stamp(&mut self, encoder: &mut CommandEncoder, fixtures: &Fixtures) {
        self.expected[self.next] ^= 1;
        let digit = offset(self.expected[self.next] as usize);
        encoder.copy_buffer_to_buffer(&fixtures.digits, digit, &self.buffer, offset(self.next), offset(1));
        self.next += 1;
    }

    /// Records a copy of the device's status, which should have counted so many `passes` by then.
    pub fn take_status(&mut self, encoder: &mut CommandEncoder, fixtures: &Fixtures, passes: u32) {
        self.expected[PASSES] = passes;
        encoder.copy_buffer_to_buffer(&fixtures.status, 0, &self.buffer, 0, offset(FIRST_STAMP));
    }

    /// Records that the next submission starts with no kernel's report or note.
    pub fn clear_report(encoder: &mut CommandEncoder, fixtures: &Fixtures) {
        encoder.clear_buffer(&fixtures.status, offset(REPORT), Some(offset(FIRST_STAMP - REPORT)));
    }

    /// Reads the mapped buffer, and leaves the receipt ready for another submission. It also gives the notes.
    pub fn read(&mut self) -> Result<(Proof, u32)> {
        let found: Vec<u32> =
            bytemuck::pod_collect_to_vec(&self.buffer.get_mapped_range(..).map_err(Error::device)?);
        self.buffer.unmap();
        self.next = FIRST_STAMP;
        let is_whole =
            found[PASSES] == self.expected[PASSES] && found[FIRST_STAMP..] == self.expected[FIRST_STAMP..];
        let proof = match Fault::of_report(found[REPORT]) {
            _ if !is_whole => Proof::Killed,
            None => Proof::Ran,
            Some((fault, kernel)) => Proof::Faulted(fault, kernel),
        };
        Ok((proof, found[NOTES]))
    }
}

fn offset(words: usize) -> u64 {
    (words * size_of::<u32>()) as u64
}

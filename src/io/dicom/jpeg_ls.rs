//! A decoder for JPEG-LS (ITU-T T.87), lossless and near-lossless, in all three interleave modes.
//!
//! The crates for it need a C++ build or take only gray. Names in comments are the standard's.

use super::jpeg_segments::{RESTART_INTERVAL, START_OF_SCAN, next_segment};
use super::{Problem, damaged};
use crate::frame::ImageSpec;

const PRESETS: u8 = 0xf8;
const COLOR_TRANSFORM: u8 = 0xe8;
/// J: the bits of a run's length, as runs get longer.
const RUN_ORDERS: [u32; 32] =
    [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 9, 10, 11, 12, 13, 14, 15];
const REGULAR_CONTEXTS: usize = 365;

/// The samples, with their channels interleaved. `ids` are the frame's components.
pub(super) fn decode(
    mut encoded: &[u8],
    spec: &ImageSpec,
    bits: u8,
    ids: &[u8],
) -> Result<Vec<u16>, Problem> {
    let broken = || damaged("a JPEG-LS frame is truncated or damaged");
    let unsupported =
        |what: &str| format!("JPEG-LS with {what} is not supported; export the file uncompressed");
    if ids.len() != spec.channels() || !(2..=16).contains(&bits) {
        return Err(broken());
    }
    let (mut samples, mut presets, mut missing) = (vec![0; spec.pixels() * ids.len()], [0; 5], ids.len());
    while missing > 0 {
        match next_segment(&mut encoded).ok_or_else(broken)? {
            (PRESETS, [1, values @ ..]) => presets
                .iter_mut()
                .zip(values.as_chunks().0)
                .for_each(|(preset, word)| *preset = u16::from_be_bytes(*word).into()),
            (PRESETS, [2 | 3, ..]) => return Err(unsupported("a mapping table")),
            (RESTART_INTERVAL, interval) if interval.iter().any(|byte| *byte != 0) => {
                return Err(unsupported("restart markers"));
            }
            (COLOR_TRANSFORM, [b'm', b'r', b'f', b'x', 1..=255]) => {
                return Err(unsupported("HP's color transform"));
            }
            (START_OF_SCAN, [_, selectors @ .., near, interleave, 0]) => {
                let channels =
                    selectors.chunks(2).map(|selector| ids.iter().position(|id| *id == selector[0]));
                let channels: Vec<usize> = channels
                    .collect::<Option<_>>()
                    .filter(|all: &Vec<_>| !all.is_empty())
                    .ok_or_else(broken)?;
                missing = missing.checked_sub(channels.len()).ok_or_else(broken)?;
                let mut scan = Scan::new(encoded, bits, (*near).into(), presets).ok_or_else(broken)?;
                scan.decode(spec, &channels, *interleave == 2, &mut samples).ok_or_else(broken)?;
                encoded = scan.bits.rest;
            }
            (START_OF_SCAN, _) => return Err(unsupported("a point transform")),
            _ => {}
        }
    }
    Ok(samples)
}

struct Bits<'a> {
    rest: &'a [u8],
    /// The low `count` bits are yet to be taken.
    held: u64,
    count: u32,
    is_after_ff: bool,
}

impl Bits<'_> {
    /// `None` at a marker or the end. A byte after 0xff has only seven bits.
    fn take(&mut self, bits: u32) -> Option<i32> {
        while self.count < bits {
            let (&byte, rest) =
                self.rest.split_first().filter(|(byte, _)| !self.is_after_ff || **byte < 128)?;
            let width = 8 - u32::from(self.is_after_ff);
            (self.held, self.count) = (self.held << width | u64::from(byte), self.count + width);
            (self.rest, self.is_after_ff) = (rest, byte == 0xff);
        }
        self.count -= bits;
        Some((self.held >> self.count & ((1 << bits) - 1)) as i32)
    }
}

#[derive(Clone, Copy)]
struct Context {
    /// A: the sum of the errors' sizes.
    size: i64,
    /// B, the sum of the errors; after a run, Nn, how many were negative.
    bias: i32,
    /// C.
    correction: i32,
    /// N.
    count: i32,
}

impl Context {
    fn golomb_order(&self, extra: i32) -> u32 {
        (0..20).find(|order| i64::from(self.count) << order >= self.size + i64::from(extra)).unwrap_or(20)
    }

    fn advance(&mut self, reset: i32) {
        if self.count == reset {
            (self.size, self.bias, self.count) = (self.size >> 1, self.bias >> 1, self.count >> 1);
        }
        self.count += 1;
    }
}

struct Scan<'a> {
    bits: Bits<'a>,
    /// The regular ones, and then the two for samples that end a run.
    contexts: Vec<Context>,
    most: i32,
    near: i32,
    thresholds: [i32; 3],
    reset: i32,
    range: i32,
    limit: i32,
}

impl<'a> Scan<'a> {
    /// `presets` are MAXVAL, T1, T2, T3 and RESET, or 0 for the default.
    fn new(encoded: &'a [u8], bits: u8, near: i32, presets: [i32; 5]) -> Option<Self> {
        let preset = |index: usize, default: i32| if presets[index] == 0 { default } else { presets[index] };
        let most = preset(0, (1 << bits) - 1);
        let mut least = near + 1;
        let thresholds =
            [(1, 3, 2), (2, 7, 3), (3, 21, 4)].map(|(index, basic, floor): (usize, i32, i32)| {
                let scaled = match most {
                    128.. => (most.min(4095) + 128) / 256 * (basic - floor) + floor,
                    _ => basic / (256 / (most + 1)),
                };
                let default = (scaled + (2 * index as i32 + 1) * near).max(floor);
                least = if (least..=most).contains(&default) { default } else { least };
                preset(index, least)
            });
        let (range, depth) = ((most + 2 * near) / (2 * near + 1) + 1, (most.ilog2() as i32 + 1).max(2));
        let context = Context { size: ((range + 32) / 64).max(2).into(), bias: 0, correction: 0, count: 1 };
        (near <= most / 2 && preset(4, 64) >= 3).then(|| Self {
            bits: Bits { rest: encoded, held: 0, count: 0, is_after_ff: false },
            contexts: vec![context; REGULAR_CONTEXTS + 2],
            most,
            near,
            thresholds,
            reset: preset(4, 64),
            range,
            limit: 2 * (depth + depth.max(8)),
        })
    }

    fn decode(
        &mut self,
        spec: &ImageSpec,
        channels: &[usize],
        is_by_sample: bool,
        samples: &mut [u16],
    ) -> Option<()> {
        let groups: Vec<&[usize]> = channels.chunks(if is_by_sample { channels.len() } else { 1 }).collect();
        // For each group, the line above and this one, with a pixel more at each end, and its run index.
        let line = vec![0; (spec.width() + 2) * groups[0].len()];
        let mut states = vec![(line.clone(), line, 0); groups.len()];
        for row in samples.chunks_mut(spec.width() * spec.channels()) {
            for (group, (above, line, run_index)) in groups.iter().zip(&mut states) {
                std::mem::swap(above, line);
                self.line(above, line, group.len(), run_index)?;
                for (pixel, values) in row.chunks_mut(spec.channels()).zip(line.chunks(group.len()).skip(1)) {
                    group.iter().zip(values).for_each(|(&channel, &value)| pixel[channel] = value as u16);
                }
            }
        }
        Some(())
    }

    /// A pixel is `step` samples.
    fn line(
        &mut self,
        above: &mut [i32],
        line: &mut [i32],
        step: usize,
        run_index: &mut usize,
    ) -> Option<()> {
        let (mut at, end) = (step, line.len() - step);
        above.copy_within(end - step..end, end);
        line[..step].copy_from_slice(&above[step..2 * step]);
        while at < end {
            let mut contexts = [0; 4];
            for (context, i) in contexts.iter_mut().zip(at..at + step) {
                let gradients = [
                    above[i + step] - above[i],
                    above[i] - above[i - step],
                    above[i - step] - line[i - step],
                ];
                *context =
                    gradients.iter().fold(0, |context, &gradient| 9 * context + self.quantized(gradient));
            }
            if contexts != [0; 4] {
                for (context, i) in contexts.into_iter().zip(at..at + step) {
                    let (a, b, c) = (line[i - step], above[i], above[i - step]);
                    line[i] = self.regular(context, (a + b - c).clamp(a.min(b), a.max(b)))?;
                }
                at += step;
                continue;
            }
            let run = self.run_length((end - at) / step, run_index)? * step;
            (at..at + run).for_each(|i| line[i] = line[i - step]);
            at += run;
            if at < end {
                for i in at..at + step {
                    line[i] = self.after_run(line[i - step], above[i], step == 1, RUN_ORDERS[*run_index])?;
                }
                (at, *run_index) = (at + step, run_index.saturating_sub(1));
            }
        }
        Some(())
    }

    fn quantized(&self, gradient: i32) -> i32 {
        let steps = self.thresholds.iter().filter(|&&threshold| gradient.abs() >= threshold).count();
        if gradient.abs() <= self.near { 0 } else { gradient.signum() * (1 + steps as i32) }
    }

    fn golomb(&mut self, order: u32, limit: i32) -> Option<i32> {
        let escaped_bits = (self.range - 1).max(1).ilog2() + 1;
        for zeros in 0..limit {
            if self.bits.take(1)? == 1 {
                return Some(match zeros < limit - escaped_bits as i32 - 1 {
                    true => zeros << order | self.bits.take(order)?,
                    false => self.bits.take(escaped_bits)? + 1,
                })
                .filter(|code| *code <= 2 * self.range);
            }
        }
        None
    }

    fn reconstructed(&self, prediction: i32, error: i32) -> i32 {
        let (value, span) = (prediction + error * (2 * self.near + 1), self.range * (2 * self.near + 1));
        let wrapped = match value {
            _ if value < -self.near => value + span,
            _ if value > self.most + self.near => value - span,
            _ => value,
        };
        wrapped.clamp(0, self.most)
    }

    fn regular(&mut self, signed_context: i32, prediction: i32) -> Option<i32> {
        let (sign, index) = (if signed_context < 0 { -1 } else { 1 }, signed_context.unsigned_abs() as usize);
        let mut context = self.contexts[index];
        let (prediction, order) =
            ((prediction + sign * context.correction).clamp(0, self.most), context.golomb_order(0));
        let code = self.golomb(order, self.limit)?;
        let is_inverted =
            (code & 1 == 1) != (order == 0 && self.near == 0 && 2 * context.bias <= -context.count);
        let error = if is_inverted { -(code >> 1) - 1 } else { code >> 1 };
        context.bias += error * (2 * self.near + 1);
        context.size += i64::from(error.abs());
        context.advance(self.reset);
        if context.bias <= -context.count {
            (context.bias, context.correction) =
                ((context.bias + context.count).max(1 - context.count), (context.correction - 1).max(-128));
        } else if context.bias > 0 {
            (context.bias, context.correction) =
                ((context.bias - context.count).min(0), (context.correction + 1).min(127));
        }
        self.contexts[index] = context;
        Some(self.reconstructed(prediction, sign * error))
    }

    fn run_length(&mut self, room: usize, run_index: &mut usize) -> Option<usize> {
        let mut length = 0;
        while self.bits.take(1)? == 1 {
            length += 1 << RUN_ORDERS[*run_index];
            *run_index = (*run_index + usize::from(length <= room)).min(RUN_ORDERS.len() - 1);
            if length >= room {
                return Some(room);
            }
        }
        Some(length + self.bits.take(RUN_ORDERS[*run_index])? as usize).filter(|length| *length <= room)
    }

    fn after_run(&mut self, left: i32, above: i32, is_alone: bool, run_order: u32) -> Option<i32> {
        // RItype.
        let is_flat = is_alone && (left - above).abs() <= self.near;
        let (kind, index) = (i32::from(is_flat), REGULAR_CONTEXTS + usize::from(is_flat));
        let mut context = self.contexts[index];
        let order = context.golomb_order(kind * (context.count >> 1));
        let code = self.golomb(order, self.limit - run_order as i32 - 1)?;
        let is_negative = ((code + kind) & 1 == 1) == (order != 0 || 2 * context.bias >= context.count);
        let error = (code + kind + 1) / 2 * if is_negative { -1 } else { 1 };
        context.bias += i32::from(error < 0);
        context.size += i64::from((code + 1 - kind) >> 1);
        context.advance(self.reset);
        self.contexts[index] = context;
        Some(match is_flat {
            true => self.reconstructed(left, error),
            false => self.reconstructed(above, if left > above { -error } else { error }),
        })
    }
}

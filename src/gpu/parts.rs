//! Submits recorded commands: as one submission if they are quick, and else as several short ones.

use std::time::Duration;

use super::fixtures::ALL_LOTS;
use super::pieces::PIECE;
use super::submission::Cargo;
use super::{Dispatch, Gpu, Submission, Timer};
use crate::Result;

pub(super) enum Command {
    /// A copy that fills the whole of `to`.
    Copy {
        from: wgpu::Buffer,
        to: wgpu::Buffer,
    },
    Dispatch(Dispatch),
}

impl Command {
    pub fn as_dispatch(&self) -> Option<&Dispatch> {
        match self {
            Self::Copy { .. } => None,
            Self::Dispatch(dispatch) => Some(dispatch),
        }
    }
}

/// Gives the last submission, which takes the `cargo`, and waits for each one before it.
/// The `timer` measures each dispatch.
pub(super) fn submit(
    gpu: &Gpu,
    mut commands: &[Command],
    mut cargo: Cargo,
    mut timer: Option<&mut Timer>,
) -> Result<Submission> {
    loop {
        let count = count_quick(gpu, commands);
        let (earlier, rest) = match commands {
            [Command::Dispatch(heavy), rest @ ..] if count == 0 => {
                (submit_pieces(gpu, heavy, &cargo, timer.as_deref_mut())?, rest)
            }
            _ if count == commands.len() => return submit_together(gpu, commands, cargo, timer),
            _ => {
                let (quick, rest) = commands.split_at(count);
                let submission = submit_together(gpu, quick, cargo.for_part(), timer.as_deref_mut())?;
                submission.wait_for_end()?;
                (Some(submission), rest)
            }
        };
        cargo.sources.extend(earlier.iter().filter_map(Submission::as_source));
        commands = rest;
    }
}

/// Counts how many of the first commands fit in one submission.
fn count_quick(gpu: &Gpu, commands: &[Command]) -> usize {
    let mut total = Duration::ZERO;
    let fits = |command: &&Command| {
        let time = command.as_dispatch().map_or(Some(Duration::ZERO), |dispatch| dispatch.time_if_whole(gpu));
        total = total.saturating_add(time.unwrap_or(Duration::MAX));
        total <= PIECE
    };
    commands.iter().take_while(fits).count()
}

fn submit_together(
    gpu: &Gpu,
    commands: &[Command],
    mut cargo: Cargo,
    mut timer: Option<&mut Timer>,
) -> Result<Submission> {
    commands.iter().filter_map(Command::as_dispatch).for_each(|dispatch| cargo.add(dispatch));
    // Dispatches share a pass, unless each needs the timestamps of a pass of its own.
    let share_passes = timer.is_none();
    let are_dispatches = |a: &Command, b: &Command| a.as_dispatch().and(b.as_dispatch()).is_some();
    gpu.submit_with(cargo, |encoder| {
        for run in commands.chunk_by(|a, b| share_passes && are_dispatches(a, b)) {
            if let [Command::Copy { from, to }] = run {
                encoder.raw().copy_buffer_to_buffer(from, 0, to, 0, to.size());
            } else {
                let timestamps = timer.as_mut().and_then(|timer| timer.next_pass());
                encoder.pass(run.iter().filter_map(Command::as_dispatch), ALL_LOTS, timestamps);
            }
        }
    })
}

/// Runs the pieces in turn, and gives the one that went wrong, if one did.
fn submit_pieces(
    gpu: &Gpu,
    dispatch: &Dispatch,
    whole: &Cargo,
    timer: Option<&mut Timer>,
) -> Result<Option<Submission>> {
    let (mut wrong, mut total) = (None, Duration::ZERO);
    dispatch.run_in_pieces(|lots| {
        let mut cargo = whole.for_part();
        cargo.add(dispatch);
        let piece = gpu.submit_with(cargo, |encoder| encoder.pass([dispatch], lots, None))?;
        let time = piece.measure()?;
        total += time;
        wrong = piece.is_known_to_be_wrong().then_some(piece);
        Ok(wrong.is_none().then_some(time))
    })?;
    timer.into_iter().for_each(|timer| timer.add_measured(total));
    Ok(wrong)
}

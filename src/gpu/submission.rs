//! Submits work, and keeps track of it until its receipt has been read.
//!
//! Receipts are read in order, so a result is trusted only when all the work before it ran too.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

use super::encoder::Encoder;
use super::fault::Report;
use super::pieces::OVERLONG;
use super::receipt::{Proof, Receipt};
use super::{Dispatch, Gpu, Origin, Pipeline, Pooled};
use crate::Result;

/// Why a device counts as lost when a receipt lacks a stamp.
const KILLED: &str = "the system dropped work that it had been given, as a watchdog does with a long kernel";

/// Work that the GPU has been given.
#[derive(Clone)]
pub(crate) struct Submission {
    gpu: Gpu,
    outcome: Arc<Outcome>,
}

/// What became of a submission.
pub(super) struct Outcome {
    number: u64,
    submitted: Instant,
    index: wgpu::SubmissionIndex,
    /// Whether the receipt could be mapped. This is set when wgpu counts the work as finished.
    is_mapped: OnceLock<bool>,
    /// The fault of the results, if they have one. This is set when the receipt has been read.
    verdict: OnceLock<Option<Report>>,
    pipelines: Vec<Arc<Pipeline>>,
}

/// What goes with a submission until it is finished.
#[derive(Default)]
pub(super) struct Cargo {
    /// The kernel of each dispatch.
    pipelines: Vec<Arc<Pipeline>>,
    /// The origin of each dispatch that may report a fault, by the number that it would report.
    origins: Vec<(u32, Origin)>,
    /// The submissions that made its inputs.
    pub sources: Vec<Arc<Outcome>>,
    /// The buffers that stay out of the pool meanwhile.
    pub held: Vec<Arc<Pooled>>,
    /// The word that gains the bits which its kernels note.
    pub notes: Option<Arc<AtomicU32>>,
}

impl Cargo {
    /// The cargo of a part of the same work that is submitted ahead.
    pub fn for_part(&self) -> Self {
        Self { notes: self.notes.clone(), ..Self::default() }
    }

    pub fn add(&mut self, dispatch: &Dispatch) {
        self.pipelines.push(dispatch.pipeline.clone());
        self.origins.extend(dispatch.pipeline.traits.reports_as.zip(dispatch.origin.clone()));
    }
}

#[derive(Default)]
pub(super) struct Submissions {
    /// This is locked from encoding to submitting, so that numbers and counts follow the queue's order.
    tally: Mutex<Tally>,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
pub(crate) struct Tally {
    submissions: u64,
    passes: u32,
}

#[derive(Default)]
struct Ledger {
    /// The submissions whose receipts have not been read, oldest first.
    unread: VecDeque<(Arc<Outcome>, Receipt, Cargo)>,
    spare_receipts: Vec<Receipt>,
}

impl Submission {
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Waits for the submission, and fails unless its results can be trusted.
    pub fn wait(&self) -> Result<()> {
        self.wait_for_end()?;
        self.outcome.fault().map_or(Ok(()), |report| Err(report.error(self.gpu.adapter().driver())))
    }

    /// Waits for the submission, and fails only if the device did.
    pub(super) fn wait_for_end(&self) -> Result<()> {
        self.gpu.wait_for_number(self.outcome.number)
    }

    /// Waits for the submission, and gives the time that it took after the work before it.
    pub(super) fn measure(&self) -> Result<Duration> {
        let is_next = self.gpu.read_receipts()?.is_none_or(|oldest| oldest.number >= self.outcome.number);
        self.gpu.wait_for_number(self.outcome.number - 1)?;
        let started = if is_next { self.outcome.submitted } else { Instant::now() };
        self.wait_for_end().map(|()| started.elapsed())
    }

    /// Waits if the device has fallen far behind callers who never read a result.
    pub(super) fn pace(&self) -> Result<()> {
        self.gpu.wait_at_thread_end();
        let overdue = self.gpu.0.work.lock().enqueue(self.outcome.number);
        overdue.map_or(Ok(()), |number| self.gpu.wait_for_number(number))
    }

    /// Whether its receipt has been read, so that a wait for it would end at once.
    pub fn is_finished(&self) -> bool {
        self.outcome.verdict.get().is_some()
    }

    pub(super) fn is_known_to_be_wrong(&self) -> bool {
        self.outcome.fault().is_some()
    }

    /// Gives its outcome, for [`Cargo::sources`], unless that is known to be good.
    pub(super) fn as_source(&self) -> Option<Arc<Outcome>> {
        (!matches!(self.outcome.verdict.get(), Some(None))).then(|| self.outcome.clone())
    }
}

impl Outcome {
    fn fault(&self) -> Option<Report> {
        self.verdict.get().cloned().flatten()
    }
}

impl Gpu {
    /// Waits until all submitted work is done, also what an application has put on the queue itself.
    pub fn wait(&self) -> Result<()> {
        let (latest, is_idle) = (self.hold_queue().submissions, Arc::new(OnceLock::new()));
        let told = is_idle.clone();
        self.0.queue.on_submitted_work_done(move || _ = told.set(()));
        self.wait_for_number(latest)?;
        self.poll_until(None, || is_idle.get().is_some())
    }

    /// Keeps other threads from submitting, for as long as the guard lives.
    pub(crate) fn hold_queue(&self) -> MutexGuard<'_, Tally> {
        self.0.submissions.tally.lock()
    }

    /// Submits the copies and drawing that `encode` records.
    pub(crate) fn submit(&self, encode: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<Submission> {
        self.submit_with(Cargo::default(), |encoder| encode(encoder.raw()))
    }

    pub(super) fn submit_with(
        &self,
        mut cargo: Cargo,
        encode: impl FnOnce(&mut Encoder),
    ) -> Result<Submission> {
        let (fixtures, ledger) = (self.fixtures()?, &self.0.submissions.ledger);
        let mut tally = self.hold_queue();
        // At most, each dispatch follows a run of copies, and another run ends it all.
        let stamps = cargo.pipelines.len() + 1;
        let spare = {
            let spares = &mut ledger.lock().spare_receipts;
            spares.iter().rposition(|spare| spare.has_room_for(stamps)).map(|found| spares.swap_remove(found))
        };
        let (outcome, receipt, passes) = self.guarded(|| {
            let receipt = spare.unwrap_or_else(|| Receipt::new(&self.0.device, stamps));
            let mut encoder = Encoder::new(self, fixtures, receipt, tally.passes);
            encode(&mut encoder);
            let (commands, receipt, passes) = encoder.finish();
            let outcome = Arc::new(Outcome {
                number: tally.submissions + 1,
                submitted: Instant::now(),
                index: self.0.queue.submit([commands]),
                is_mapped: OnceLock::new(),
                verdict: OnceLock::new(),
                pipelines: std::mem::take(&mut cargo.pipelines),
            });
            let told = outcome.clone();
            receipt
                .buffer
                .map_async(wgpu::MapMode::Read, .., move |mapped| _ = told.is_mapped.set(mapped.is_ok()));
            (outcome, receipt, passes)
        })?;
        *tally = Tally { submissions: outcome.number, passes };
        ledger.lock().unread.push_back((outcome.clone(), receipt, cargo));
        drop(tally);
        self.0.work.lock().activity.submissions += 1;
        self.read_receipts()?;
        Ok(Submission { gpu: self.clone(), outcome })
    }

    /// Waits until the receipts up to this one have been read.
    fn wait_for_number(&self, number: u64) -> Result<()> {
        while let Some(oldest) = self.read_receipts()?.filter(|oldest| oldest.number <= number) {
            let started = Instant::now();
            self.poll_until(Some(&oldest.index), || oldest.is_mapped.get().is_some())?;
            if started.elapsed() > OVERLONG {
                oldest.pipelines.iter().for_each(|pipeline| pipeline.costs.clear());
            }
        }
        Ok(())
    }

    /// Reads the receipts of finished work, and gives the oldest submission that is not finished.
    fn read_receipts(&self) -> Result<Option<Arc<Outcome>>> {
        let mut ledger = self.0.submissions.ledger.lock();
        self.check()?;
        while let Some((outcome, mut receipt, cargo)) =
            ledger.unread.pop_front_if(|(outcome, ..)| outcome.is_mapped.get().is_some())
        {
            let proof = self.guarded(|| receipt.read()).flatten().map(|(proof, notes)| {
                cargo.notes.iter().for_each(|word| _ = word.fetch_or(notes, Ordering::Relaxed));
                proof
            });
            let fault = match proof {
                Ok(Proof::Ran) => None,
                Ok(Proof::Faulted(fault, kernel)) => {
                    let runs = cargo.origins.into_iter().filter(|(number, _)| *number == kernel);
                    Some(Report::new(fault, runs.map(|(_, origin)| origin)))
                }
                // Any buffer may now hold anything, so nothing on this device can be trusted again.
                Ok(Proof::Killed) => return Err(self.lose(KILLED)),
                Err(error) => return Err(self.lose(&error.to_string())),
            };
            outcome.verdict.get_or_init(|| cargo.sources.iter().find_map(|source| source.fault()).or(fault));
            ledger.spare_receipts.push(receipt);
        }
        Ok(ledger.unread.front().map(|(outcome, ..)| outcome.clone()))
    }
}

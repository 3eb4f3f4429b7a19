//! Records transfers and dispatches, then submits them together.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use super::parts::{self, Command};
use super::storage::Resident;
use super::submission::Cargo;
use super::{
    Dispatch, Gpu, Label, Mapping, Origin, Pipeline, Pooled, Role, Storage, Submission, Timer, Workload,
};
use crate::{Error, Result};

/// Work that waits for one submission.
pub(crate) struct Recorder {
    gpu: Gpu,
    /// The node or operation that is being recorded.
    label: Label,
    /// The copies that bring bytes from the host. They run first, so that they do not part the passes.
    uploads: Vec<Command>,
    commands: Vec<Command>,
    /// How many of the commands have been passed over by [`Recorder::name_next_dispatch`].
    named: usize,
    /// The cargo's buffers stay out of the pool until they are submitted, or if mappable until the GPU has finished.
    cargo: Cargo,
    /// The buffers that will hold each storage once the commands have run.
    filled: Vec<(Arc<Storage>, Arc<Pooled>)>,
}

impl Recorder {
    pub fn new(gpu: &Gpu) -> Self {
        let (uploads, commands, filled) = Default::default();
        Self {
            gpu: gpu.clone(),
            label: "a single kernel".into(),
            uploads,
            commands,
            named: 0,
            cargo: Cargo::default(),
            filled,
        }
    }

    /// A recorder whose kernels' notes are added to `notes` once its first submission has finished.
    pub fn noting_in(gpu: &Gpu, notes: &Arc<AtomicU32>) -> Self {
        let mut recorder = Self::new(gpu);
        recorder.cargo.notes = Some(notes.clone());
        recorder
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn label(&self) -> &Label {
        &self.label
    }

    /// Names the dispatches that are recorded from now on, and the buffers that are created for them.
    pub fn set_label(&mut self, label: Label) {
        self.label = label;
    }

    /// Gives storage for a kernel to fill.
    pub fn allocate(&mut self, bytes: usize, role: Role) -> Result<Arc<Storage>> {
        let pooled = self.gpu.borrow_for(&self.label, bytes, role)?;
        Ok(self.will_fill(bytes, pooled))
    }

    /// Gives new storage that starts as a copy of `original`, for a kernel to change.
    pub fn duplicate(&mut self, original: &Arc<Storage>, role: Role) -> Result<Arc<Storage>> {
        let source = self.bindable(original)?;
        let copy = self.copy(source, original.len(), role)?;
        Ok(self.will_fill(original.len(), copy))
    }

    /// Gives new storage in the buffer of `spent`, which nothing may use after this submission.
    pub fn take_over(&mut self, spent: &Arc<Storage>) -> Result<Arc<Storage>> {
        self.take_over_part(spent, spent.len())
    }

    /// Like [`Recorder::take_over`], for storage of so many `bytes`. The buffer must have room for them.
    pub fn take_over_part(&mut self, spent: &Arc<Storage>, bytes: usize) -> Result<Arc<Storage>> {
        let pooled = self.bindable(spent)?;
        Ok(self.will_fill(bytes, pooled))
    }

    fn will_fill(&mut self, bytes: usize, pooled: Arc<Pooled>) -> Arc<Storage> {
        let storage = Storage::pending(bytes);
        self.filled.push((storage.clone(), pooled));
        storage
    }

    /// Gives the buffer through which a kernel reaches `storage`, and uploads the bytes if need be.
    pub fn bindable(&mut self, storage: &Arc<Storage>) -> Result<Arc<Pooled>> {
        let resident = storage.copies.lock().bindable.clone().filter(|resident| resident.gpu.is(&self.gpu));
        if let Some(Resident { pooled, source, .. }) = resident {
            self.cargo.sources.extend(source.iter().filter_map(Submission::as_source));
            return Ok(pooled);
        }
        if let Some(pooled) = self.filling(storage).next() {
            return Ok(pooled.clone());
        }
        let bytes = storage.read()?;
        let mut pooled = self.gpu.borrow_for(&self.label, bytes.len(), Role::Upload)?;
        Mapping::for_writing(&self.gpu, &pooled)?.write(0, bytes);
        if !self.gpu.0.unified {
            pooled = self.copy(pooled, bytes.len(), Role::Device)?;
            self.uploads.extend(self.commands.pop());
        }
        self.filled.push((storage.clone(), pooled.clone()));
        Ok(pooled)
    }

    /// Sends `storage` toward the host with this submission, unless it is there or on its way.
    pub fn download(&mut self, storage: &Arc<Storage>) -> Result<()> {
        let is_coming = storage.copies.lock().mappable.is_some()
            || self.filling(storage).any(|pooled| pooled.role == Role::Download);
        if !storage.is_on_host() && !is_coming {
            let source = self.bindable(storage)?;
            let copy = self.copy(source, storage.len(), Role::Download)?;
            self.filled.push((storage.clone(), copy));
        }
        Ok(())
    }

    pub fn dispatch(
        &mut self,
        pipeline: &Arc<Pipeline>,
        buffers: Vec<Arc<Pooled>>,
        immediates: &Arc<[u32]>,
        workgroups: [u32; 3],
        workload: Workload,
    ) -> Result<()> {
        let group = self.gpu.bind_group_of(&self.label, &pipeline.layout, &pipeline.slabs, &buffers)?;
        self.push_dispatch(pipeline, group, immediates.clone(), workgroups, workload);
        self.cargo.held.extend(buffers);
        Ok(())
    }

    /// This is [`Recorder::dispatch`], but without immediates, and it shows the kernel only so many bytes of each buffer.
    pub fn dispatch_exact(
        &mut self,
        pipeline: &Arc<Pipeline>,
        buffers: Vec<(Arc<Pooled>, usize)>,
        workgroups: [u32; 3],
        workload: Workload,
    ) -> Result<()> {
        // wgpu binds whole words, and at least one.
        let parts: Vec<_> = buffers
            .iter()
            .map(|(pooled, bytes)| (&pooled.buffer, bytes.next_multiple_of(4).max(4) as u64))
            .collect();
        let group = self.gpu.create_bind_group(&self.label, &pipeline.layout, &pipeline.slabs, &parts)?;
        self.push_dispatch(pipeline, group, Arc::default(), workgroups, workload);
        self.cargo.held.extend(buffers.into_iter().map(|(pooled, _)| pooled));
        Ok(())
    }

    /// Gives the earliest unnamed dispatch its origin, for an error that it may cause.
    pub fn name_next_dispatch(&mut self, origin: impl FnOnce() -> Origin) {
        while let Some(command) = self.commands.get_mut(self.named) {
            self.named += 1;
            if let Command::Dispatch(dispatch) = command {
                dispatch.origin = dispatch.pipeline.traits.reports_as.map(|_| origin());
                return;
            }
        }
    }

    /// Submits what was recorded, if anything was.
    pub fn submit(&mut self) -> Result<Option<Submission>> {
        self.submit_timed(None)
    }

    /// Submits, then waits if the device has fallen far behind callers who never read a result.
    pub fn submit_paced(&mut self) -> Result<()> {
        self.submit()?.iter().try_for_each(Submission::pace)
    }

    /// Submits what was recorded. The `timer` measures each dispatch.
    pub fn submit_timed(&mut self, timer: Option<&mut Timer>) -> Result<Option<Submission>> {
        let Self { gpu, uploads: mut commands, commands: later, mut cargo, filled, .. } =
            std::mem::replace(self, Self::new(&self.gpu));
        commands.extend(later);
        let mut submission = None;
        if !commands.is_empty() {
            cargo.held.extend(filled.iter().map(|(_, pooled)| pooled.clone()));
            let _until_submitted: Vec<_> =
                cargo.held.extract_if(.., |held| held.role == Role::Device).collect();
            submission = Some(parts::submit(&gpu, &commands, cargo, timer)?);
            gpu.0.work.lock().activity.dispatches +=
                commands.iter().filter_map(Command::as_dispatch).count() as u64;
        }
        for (storage, pooled) in filled {
            let mut copies = storage.copies.lock();
            match (pooled.role, &submission) {
                (Role::Download, Some(submission)) => {
                    copies.mappable.get_or_insert((submission.clone(), pooled));
                }
                (Role::Download, None) => {}
                (Role::Device | Role::Upload | Role::Shared, _) => {
                    // What was only uploaded stays good, whatever the kernels did.
                    let source = submission.clone().filter(|_| !storage.is_on_host());
                    copies.bindable = Some(Resident { gpu: gpu.clone(), pooled, source });
                }
            }
        }
        Ok(submission)
    }

    fn push_dispatch(
        &mut self,
        pipeline: &Arc<Pipeline>,
        group: wgpu::BindGroup,
        immediates: Arc<[u32]>,
        workgroups: [u32; 3],
        workload: Workload,
    ) {
        let (label, pipeline) = (self.label.clone(), pipeline.clone());
        self.commands.push(Command::Dispatch(Dispatch {
            label,
            pipeline,
            group,
            immediates,
            workgroups,
            workload,
            origin: None,
        }));
    }

    fn filling(&self, storage: &Arc<Storage>) -> impl Iterator<Item = &Arc<Pooled>> {
        self.filled.iter().filter(move |(filled, _)| Arc::ptr_eq(filled, storage)).map(|(_, pooled)| pooled)
    }

    fn copy(&mut self, from: Arc<Pooled>, bytes: usize, role: Role) -> Result<Arc<Pooled>> {
        let to = self.gpu.borrow_for(&self.label, bytes, role)?;
        self.commands.push(Command::Copy { from: from.buffer.clone(), to: to.buffer.clone() });
        self.cargo.held.push(from);
        Ok(to)
    }
}

// Reading is here because it records a transfer, and an upload may in turn have to read.
impl Storage {
    /// Gives the bytes, after waiting for the GPU if it has yet to produce them.
    pub fn read(self: &Arc<Self>) -> Result<&[u8]> {
        if !self.is_on_host() {
            self.download()?;
        }
        let bytes = self.host.get().and_then(|host| host.bytes().get(..self.len()));
        bytes.ok_or_else(|| {
            Error::contract(
                "these pixels are not computed yet; call `Context::flush` before using them outside a kernel",
            )
        })
    }

    fn download(self: &Arc<Self>) -> Result<()> {
        let owner = self.copies.lock().bindable.as_ref().map(|resident| resident.gpu.clone());
        if let Some(gpu) = owner {
            let mut recorder = Recorder::new(&gpu);
            recorder.set_label("a read-back".into());
            recorder.download(self)?;
            recorder.submit()?;
        }
        // Held throughout, so that a second reader waits for the first to map the buffer.
        let copies = self.copies.lock();
        if let Some((submission, pooled)) = copies.mappable.as_ref().filter(|_| !self.is_on_host()) {
            submission.wait()?;
            let mapping = Mapping::for_reading(submission.gpu(), pooled)?;
            self.host.get_or_init(|| Box::new(mapping));
        }
        Ok(())
    }
}

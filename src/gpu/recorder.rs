//! Records transfers and dispatches, then submits them as one command buffer.

use std::sync::Arc;

use super::{Gpu, Mapping, Pipeline, Pooled, Role, Storage, Timer};
use crate::Result;

enum Command {
    Copy { from: Arc<Pooled>, to: Arc<Pooled> },
    Dispatch { pipeline: Arc<Pipeline>, group: wgpu::BindGroup, workgroups: [u32; 3] },
}

impl Command {
    fn is_dispatch(&self) -> bool {
        matches!(self, Self::Dispatch { .. })
    }
}

/// Work that waits for one submission.
pub(crate) struct Recorder {
    gpu: Gpu,
    commands: Vec<Command>,
    /// Kept out of the pool until they are submitted, or if mappable until the GPU has finished.
    used: Vec<Arc<Pooled>>,
    /// The buffers that will hold each storage once the commands have run.
    filled: Vec<(Arc<Storage>, Arc<Pooled>)>,
}

/// Work that the GPU has been given.
#[derive(Clone)]
pub(crate) struct Submission {
    gpu: Gpu,
    index: wgpu::SubmissionIndex,
}

impl Submission {
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn wait(&self) -> Result<()> {
        // No timeout: wgpu panics if one expires just as another thread retires the same work.
        self.gpu.poll(wgpu::PollType::Wait { submission_index: Some(self.index.clone()), timeout: None })
    }
}

impl Recorder {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), commands: Vec::new(), used: Vec::new(), filled: Vec::new() }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Storage for a kernel to fill.
    pub fn allocate(&mut self, bytes: usize, role: Role) -> Result<Arc<Storage>> {
        let pooled = self.gpu.borrow_buffer(bytes, role)?;
        Ok(self.will_fill(bytes, pooled))
    }

    /// New storage that starts as a copy of `original`, for a kernel to change.
    pub fn duplicate(&mut self, original: &Arc<Storage>, role: Role) -> Result<Arc<Storage>> {
        let source = self.bindable(original)?;
        let copy = self.copy(source, original.len(), role)?;
        Ok(self.will_fill(original.len(), copy))
    }

    /// New storage in the buffer of `spent`, which nothing may use after this submission.
    pub fn take_over(&mut self, spent: &Arc<Storage>) -> Result<Arc<Storage>> {
        let pooled = self.bindable(spent)?;
        Ok(self.will_fill(spent.len(), pooled))
    }

    fn will_fill(&mut self, bytes: usize, pooled: Arc<Pooled>) -> Arc<Storage> {
        let storage = Storage::pending(bytes);
        self.filled.push((storage.clone(), pooled));
        storage
    }

    /// The buffer through which a kernel reaches `storage`, uploading it if need be.
    pub fn bindable(&mut self, storage: &Arc<Storage>) -> Result<Arc<Pooled>> {
        let resident = storage.copies.lock().bindable.clone().filter(|(gpu, _)| gpu.is(&self.gpu));
        if let Some(pooled) =
            resident.map(|(_, pooled)| pooled).or_else(|| self.filling(storage).next().cloned())
        {
            return Ok(pooled);
        }
        let bytes = storage.read()?;
        let mut pooled = self.gpu.borrow_buffer(bytes.len(), Role::Upload)?;
        Mapping::for_writing(&self.gpu, &pooled)?.write(0, bytes);
        if !self.gpu.0.unified {
            pooled = self.copy(pooled, bytes.len(), Role::Device)?;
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
        workgroups: [u32; 3],
    ) -> Result<()> {
        let group = self.gpu.bind_group(&pipeline.layout, &pipeline.bindings, &buffers)?;
        self.commands.push(Command::Dispatch { pipeline: pipeline.clone(), group, workgroups });
        self.used.extend(buffers);
        Ok(())
    }

    /// Like [`Recorder::dispatch`], showing the kernel only so many bytes of each buffer.
    pub fn dispatch_exact(
        &mut self,
        pipeline: &Arc<Pipeline>,
        buffers: Vec<(Arc<Pooled>, usize)>,
        workgroups: [u32; 3],
    ) -> Result<()> {
        // wgpu binds whole words, and at least one.
        let parts =
            buffers.iter().map(|(pooled, bytes)| (&pooled.buffer, bytes.next_multiple_of(4).max(4) as u64));
        let group = self.gpu.create_bind_group(&pipeline.layout, &pipeline.bindings, parts)?;
        self.commands.push(Command::Dispatch { pipeline: pipeline.clone(), group, workgroups });
        self.used.extend(buffers.into_iter().map(|(pooled, _)| pooled));
        Ok(())
    }

    /// Submits what was recorded, if anything was.
    pub fn submit(&mut self) -> Result<Option<Submission>> {
        self.submit_timed(None)
    }

    /// Submits, then waits if the device has fallen far behind callers who never read a result.
    pub fn submit_paced(&mut self) -> Result<()> {
        let Some(Submission { gpu, index }) = self.submit()? else { return Ok(()) };
        let overdue = gpu.0.work.lock().enqueue(index);
        overdue.map_or(Ok(()), |index| Submission { gpu, index }.wait())
    }

    /// Like [`Recorder::submit`]; the `timer` measures each dispatch.
    pub fn submit_timed(&mut self, timer: Option<&mut Timer>) -> Result<Option<Submission>> {
        let Self { gpu, commands, mut used, filled } = std::mem::replace(self, Self::new(&self.gpu));
        let mut submission = None;
        if !commands.is_empty() {
            let index = gpu.guarded(|| {
                let encoded = encode(&gpu, &commands, timer);
                let _shared = gpu.0.queue_gate.read();
                gpu.0.queue.submit([encoded])
            })?;
            used.extend(filled.iter().map(|(_, pooled)| pooled.clone()));
            used.retain(|pooled| pooled.role != Role::Device);
            gpu.0.queue.on_submitted_work_done(move || drop(used));
            let activity = &mut gpu.0.work.lock().activity;
            activity.submissions += 1;
            activity.dispatches += commands.iter().filter(|command| command.is_dispatch()).count() as u64;
            submission = Some(Submission { gpu: gpu.clone(), index });
        }
        for (storage, pooled) in filled {
            let mut copies = storage.copies.lock();
            match (pooled.role, &submission) {
                (Role::Download, Some(submission)) => {
                    copies.mappable.get_or_insert((submission.clone(), pooled));
                }
                (Role::Download, None) => {}
                (Role::Device | Role::Upload | Role::Shared, _) => {
                    copies.bindable = Some((gpu.clone(), pooled))
                }
            }
        }
        Ok(submission)
    }

    fn filling(&self, storage: &Arc<Storage>) -> impl Iterator<Item = &Arc<Pooled>> {
        self.filled.iter().filter(move |(filled, _)| Arc::ptr_eq(filled, storage)).map(|(_, pooled)| pooled)
    }

    fn copy(&mut self, from: Arc<Pooled>, bytes: usize, role: Role) -> Result<Arc<Pooled>> {
        let to = self.gpu.borrow_buffer(bytes, role)?;
        self.used.push(from.clone());
        self.commands.push(Command::Copy { from, to: to.clone() });
        Ok(to)
    }
}

fn encode(gpu: &Gpu, commands: &[Command], mut timer: Option<&mut Timer>) -> wgpu::CommandBuffer {
    let mut encoder = gpu.0.device.create_command_encoder(&Default::default());

    // Dispatches share a pass, unless each needs the timestamps of a pass of its own.
    let share_passes = timer.is_none();
    for run in commands.chunk_by(|a, b| share_passes && a.is_dispatch() && b.is_dispatch()) {
        if let [Command::Copy { from, to }] = run {
            encoder.copy_buffer_to_buffer(&from.buffer, 0, &to.buffer, 0, to.buffer.size());
            continue;
        }
        let timestamp_writes = timer.as_mut().and_then(|timer| timer.next_pass());
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        for command in run {
            if let Command::Dispatch { pipeline, group, workgroups: [x, y, z] } = command {
                pass.set_pipeline(&pipeline.pipeline);
                pass.set_bind_group(0, group, &[]);
                pass.dispatch_workgroups(*x, *y, *z);
            }
        }
    }
    encoder.finish()
}

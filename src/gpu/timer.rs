//! Measures the dispatches of one submission with the device's own clock.

use std::time::Duration;

use wgpu::BufferUsages;

use super::{Gpu, Submission};
use crate::{Error, Result};

/// Dispatches past this many in one submission go unmeasured.
const MAX_DISPATCHES: u32 = 256;

pub(crate) struct Timer {
    gpu: Gpu,
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    /// How many timestamps were written since the last reading. Each dispatch has two.
    written: u32,
    /// The position and the time of each dispatch that ran in pieces, which the host timed.
    measured: Vec<(usize, Duration)>,
}

impl Timer {
    /// Gives `None` if the device has no timestamps.
    pub fn new(gpu: &Gpu) -> Result<Option<Self>> {
        let device = &gpu.0.device;
        let count = 2 * MAX_DISPATCHES;
        let buffer = |label, usage| {
            let size = u64::from(count * wgpu::QUERY_SIZE);
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(label),
                size,
                usage,
                mapped_at_creation: false,
            })
        };
        gpu.guarded(|| {
            device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
                gpu: gpu.clone(),
                queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                    label: Some("cineflow timestamps"),
                    ty: wgpu::QueryType::Timestamp,
                    count,
                }),
                resolved: buffer(
                    "cineflow timestamps, resolved",
                    BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
                ),
                readable: buffer(
                    "cineflow timestamps, read back",
                    BufferUsages::MAP_READ | BufferUsages::COPY_DST,
                ),
                written: 0,
                measured: Vec::new(),
            })
        })
    }

    pub(super) fn next_pass(&mut self) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let start = Some(self.written).filter(|&written| written < 2 * MAX_DISPATCHES)?;
        self.written += 2;
        Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(start),
            end_of_pass_write_index: Some(start + 1),
        })
    }

    /// Takes the time of the next dispatch from the host.
    pub(super) fn add_measured(&mut self, time: Duration) {
        self.measured.push((self.written as usize / 2 + self.measured.len(), time));
    }

    /// Copies the timestamps toward the host. The timed work must have finished, or some drivers give zeros.
    pub fn resolve(&self) -> Result<Submission> {
        self.gpu.submit(|encoder| {
            if self.written > 0 {
                encoder.resolve_query_set(&self.queries, 0..self.written, &self.resolved, 0);
                let bytes = u64::from(self.written * wgpu::QUERY_SIZE);
                encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, bytes);
            }
        })
    }

    /// Gives the duration of each dispatch, once the submission of [`Timer::resolve`] has finished.
    pub fn read(&mut self) -> Result<Vec<Duration>> {
        let written = std::mem::take(&mut self.written) as usize;
        self.gpu.map(&self.readable, wgpu::MapMode::Read)?;
        let ticks: Vec<u64> =
            bytemuck::pod_collect_to_vec(&self.readable.get_mapped_range(..).map_err(Error::device)?);
        self.gpu.guarded(|| self.readable.unmap())?;
        let nanos_per_tick = f64::from(self.gpu.0.queue.get_timestamp_period());
        let duration = |pair: &[u64]| {
            Duration::from_nanos((pair[1].saturating_sub(pair[0]) as f64 * nanos_per_tick) as u64)
        };
        let mut times: Vec<_> = ticks[..written].chunks_exact(2).map(duration).collect();
        self.measured.drain(..).for_each(|(position, time)| times.insert(position, time));
        Ok(times)
    }
}

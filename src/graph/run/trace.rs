//! Streams events to a file in Chrome's trace format, so memory stays flat however long the run.

use std::path::Path;
use std::thread::ThreadId;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;

use crate::Result;
use crate::output::StagedFile;

/// Threads get the rows after this one.
const GPU_ROW: usize = 0;

pub(super) struct Trace(Mutex<Writer>);

struct Writer {
    /// The first write error takes the file's place.
    file: Option<Result<StagedFile>>,
    threads: Vec<ThreadId>,
}

impl Trace {
    pub fn create(path: &Path) -> Result<Self> {
        let mut file = StagedFile::create(path)?;
        file.append(format!("{{\"traceEvents\": [\n{}", row_name(GPU_ROW, "GPU")).as_bytes())?;
        Ok(Self(Mutex::new(Writer { file: Some(Ok(file)), threads: Vec::new() })))
    }

    /// Work on the calling thread.
    pub fn span(&self, name: &str, at: Duration, took: Duration, frame: u64) {
        let (mut writer, thread) = (self.0.lock(), std::thread::current());
        let row = 1 + writer.threads.iter().position(|id| *id == thread.id()).unwrap_or(writer.threads.len());
        if row > writer.threads.len() {
            writer.threads.push(thread.id());
            writer.write(&row_name(row, thread.name().unwrap_or_default()));
        }
        let mut event = span(name, row, at, took);
        event["args"] = json!({ "frame": frame });
        writer.write(&event);
    }

    /// A dispatch. Its length is measured; it is drawn from when it was submitted.
    pub fn gpu_span(&self, name: &str, at: Duration, took: Duration) {
        self.0.lock().write(&span(name, GPU_ROW, at, took));
    }

    pub fn finish(&self) -> Result<()> {
        let Some(mut file) = self.0.lock().file.take().transpose()? else { return Ok(()) };
        file.append(b"\n]}\n")?;
        file.commit()
    }
}

impl Writer {
    fn write(&mut self, event: &serde_json::Value) {
        if let Some(Ok(file)) = &mut self.file
            && let Err(error) = file.append(format!(",\n{event}").as_bytes())
        {
            self.file = Some(Err(error));
        }
    }
}

fn row_name(row: usize, name: &str) -> serde_json::Value {
    json!({ "ph": "M", "name": "thread_name", "pid": 1, "tid": row, "args": { "name": name } })
}

fn span(name: &str, row: usize, at: Duration, took: Duration) -> serde_json::Value {
    json!({ "ph": "X", "name": name, "pid": 1, "tid": row, "ts": at.as_secs_f64() * 1e6, "dur": took.as_secs_f64() * 1e6 })
}

//! `cineflow bench`: measures a device. Speeds are also given as a share of its copy bandwidth.

mod arrays;
mod bandwidth;
mod fft;
mod nodes;

use serde_json::Value;

use self::bandwidth::Bandwidth;
use super::arguments::{Bench, Benchmark, FftCases, NodeCases};
use super::{open_device, print};
use crate::Result;

/// Prints each result as soon as it is known: as text, or as a line of JSON.
#[derive(Clone, Copy)]
struct Printer {
    as_json: bool,
}

impl Printer {
    /// Starts a paragraph that only a reader needs.
    fn heading(self, text: &str) {
        if !self.as_json {
            print(&format!("\n{text}\n"));
        }
    }

    fn result(self, text: &str, figures: &Value) {
        print(&if self.as_json { format!("{figures}\n") } else { format!("{text}\n") });
    }
}

pub(super) fn run(wanted: &Bench) -> Result<()> {
    let (gpu, printer) = (open_device(wanted.device.as_deref())?, Printer { as_json: wanted.json });
    gpu.scope(|| {
        if !wanted.json {
            print(&format!("{}\n", gpu.adapter()));
        }
        let copy = Bandwidth::measure(&gpu)?;
        if !wanted.json || matches!(wanted.only, None | Some(Benchmark::Copy)) {
            copy.print(printer);
        }
        match &wanted.only {
            Some(Benchmark::Copy) => Ok(()),
            Some(Benchmark::Nodes(cases)) => nodes::run(cases, &gpu, copy, printer),
            Some(Benchmark::Arrays) => arrays::run(&gpu, copy, printer),
            Some(Benchmark::Fft(cases)) => fft::run(cases, &gpu, copy, printer),
            None => {
                nodes::run(&NodeCases::default(), &gpu, copy, printer)?;
                arrays::run(&gpu, copy, printer)?;
                fft::run(&FftCases::default(), &gpu, copy, printer)
            }
        }
    })
}

//! `cineflow bench arrays`: times the array functions that memory should limit.

use serde_json::json;

use super::Printer;
use super::bandwidth::{Bandwidth, COLUMNS, least_seconds};
use crate::array::{self as np, Array, Generator};
use crate::{DType, Gpu, Result};

const WIDTH: usize = 4096;

type Case = (&'static str, fn(&Array) -> Result<Array>);

const CASES: [Case; 5] = [
    ("a * a + 1", |a| np::asarray(a * a + 1)),
    ("sum(a)", |a| np::sum(a, ..)),
    ("sum(a, 0)", |a| np::sum(a, 0)),
    ("sum(a, 1)", |a| np::sum(a, 1)),
    ("cumsum(ravel(a))", |a| np::cumsum(a.ravel()?, 0)),
];

pub(super) fn run(gpu: &Gpu, copy: Bandwidth, printer: Printer) -> Result<()> {
    let height = copy.bytes / DType::F32.size() / WIDTH;
    let input = Generator::new(1).uniform(0.0, 1.0, &[height, WIDTH], DType::F32)?.started()?;
    printer.heading(&format!(
        "Arrays of {height}x{WIDTH} f32, which stay on the device. GB/s counts the array and the result once each,\n\
         and `of copy` is that over the copy bandwidth.\n      ms{COLUMNS}  function"
    ));
    CASES.into_iter().try_for_each(|(name, case)| {
        let elements = input.size() + case(&input)?.size();
        let seconds = least_seconds(gpu, || case(&input)?.started().map(drop))?;
        let (ms, traffic) = (seconds * 1e3, copy.traffic(Some(elements * DType::F32.size()), Some(seconds)));
        let figures = traffic.added_to(json!({"function": name, "ms": ms}));
        printer.result(&format!("{ms:8.2}{}  {name}", traffic.columns()), &figures);
        Ok(())
    })
}

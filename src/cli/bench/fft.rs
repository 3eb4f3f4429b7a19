//! `cineflow bench fft`: times transforms, and checks them against direct sums on the host.

use std::f64::consts::TAU;
use std::time::{Duration, Instant};

use serde_json::json;

use super::Printer;
use super::bandwidth::{Bandwidth, COLUMNS};
use crate::array::{self as np, Array, Axes, Generator, fft};
use crate::cli::arguments::FftCases;
use crate::{Complex, DType, Error, Gpu, Result};

const TIME_PER_CASE: Duration = Duration::from_millis(300);
/// The points of a result that are checked. Each costs a sum over a whole transform.
const CHECKED_POINTS: usize = 32;

const CASES: &[(&[usize], &[isize])] = &[
    (&[1024, 1024], &[0, 1]),
    (&[4, 1024, 1024], &[1, 2]),
    (&[256, 2048], &[1]),
    (&[256, 2048], &[0, 1]),
    (&[480, 640], &[0, 1]),
    (&[1024, 256, 13], &[0]),
    (&[1024, 256, 13], &[1, 2]),
    (&[256, 1009], &[1]),
    (&[1 << 20], &[0]),
];

pub(super) fn run(wanted: &FftCases, gpu: &Gpu, copy: Bandwidth, printer: Printer) -> Result<()> {
    let dtype = if wanted.double { DType::Complex128 } else { DType::Complex64 };
    gpu.require(dtype)?;
    let cases = match &wanted.shape {
        Some(text) => {
            let shape = parse_shape(text)?;
            let axes = if wanted.axes.is_empty() {
                (0..shape.len() as isize).collect()
            } else {
                wanted.axes.clone()
            };
            vec![(shape, axes)]
        }
        None => CASES.iter().map(|(shape, axes)| (shape.to_vec(), axes.to_vec())).collect(),
    };
    printer.heading(&format!(
        "Transforms of {dtype}, which stay on the device. GB/s counts one read and one write of the array,\n\
         and `of copy` is that over the copy bandwidth.\n\
         shape             axes         ms   GFLOP/s{COLUMNS}     error"
    ));
    cases.iter().try_for_each(|(shape, axes)| time(gpu, shape, axes, dtype, copy, printer))
}

fn parse_shape(text: &str) -> Result<Vec<usize>> {
    let lengths = text
        .split(['x', 'X', '×', ','])
        .map(|length| length.trim().parse().ok().filter(|&length| length > 0));
    lengths.collect::<Option<_>>().ok_or_else(|| Error::Parameter {
        name: "--shape".into(),
        value: text.into(),
        expected: "lengths from 1 up, such as 4x1024x1024".into(),
    })
}

fn time(
    gpu: &Gpu,
    shape: &[usize],
    axes: &[isize],
    dtype: DType,
    copy: Bandwidth,
    printer: Printer,
) -> Result<()> {
    let mut random = Generator::new(1);
    let mut part = || random.uniform(-1.0, 1.0, shape, dtype.real());
    let input = np::asarray(np::complex(part(), part()))?.started()?;
    let plan = fft::Plan::new(&input, &input, axes)?;
    let axes = Axes::from(axes).resolve(shape.len())?;
    let error = sampled_error(&input, &plan.run(&input)?, &axes)?;

    let (mut times, started) = (Vec::new(), Instant::now());
    while times.len() < 5 || started.elapsed() < TIME_PER_CASE {
        let start = Instant::now();
        plan.run(&input).and_then(|_| gpu.wait())?;
        times.push(start.elapsed());
    }
    times.sort();
    let seconds = times[times.len() / 2].as_secs_f64();
    // The usual measures: 5 N log2 N operations, and one read and one write of the array.
    let (size, points) = (input.size() as f64, axes.iter().map(|&axis| shape[axis] as f64).product::<f64>());
    let gflops = 5.0 * size * points.log2() / seconds / 1e9;
    let traffic = copy.traffic(Some(2 * input.size() * dtype.size()), Some(seconds));
    let joined = |numbers: &[usize], between: &str| {
        numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(between)
    };
    let (shape, axes, ms) = (joined(shape, "x"), joined(&axes, ","), seconds * 1e3);
    printer.result(
        &format!("{shape:18}{axes:6}{ms:9.3}{gflops:10.1}{}{error:10.1e}", traffic.columns()),
        &traffic
            .added_to(json!({"shape": shape, "axes": axes, "ms": ms, "gflop_per_s": gflops, "error": error})),
    );
    Ok(())
}

/// The relative L2 error over some points of `output`.
fn sampled_error(input: &Array, output: &Array, axes: &[usize]) -> Result<f64> {
    let (values, results) = (input.numbers(np::Number::complex)?, output.numbers(np::Number::complex)?);
    let axes: Vec<(usize, usize)> =
        axes.iter().map(|&axis| (input.shape()[axis], input.strides()[axis] as usize)).collect();
    let (mut wrong, mut whole) = (0.0, 0.0);
    for sample in 0..CHECKED_POINTS {
        // Multiples of the golden ratio spread evenly and share no pattern with the lengths.
        let point = ((sample as f64 * 0.618_033_988_749_895).fract() * values.len() as f64) as usize;
        let first =
            axes.iter().fold(point, |first, (length, stride)| first - point / stride % length * stride);
        let phases = axes.iter().map(|&(length, stride)| {
            let phase = |k: usize| {
                Complex::cis(-TAU * (k * (point / stride % length) % length) as f64 / length as f64)
            };
            (stride, (0..length).map(phase).collect())
        });
        let expected = direct_sum(&values[first..], &phases.collect::<Vec<_>>());
        wrong += (results[point] - expected).norm_sqr();
        whole += expected.norm_sqr();
    }
    Ok((wrong / whole).sqrt())
}

/// `axes` has the stride and the phase factors of each.
fn direct_sum(values: &[Complex<f64>], axes: &[(usize, Vec<Complex<f64>>)]) -> Complex<f64> {
    let Some(((stride, phases), rest)) = axes.split_first() else { return values[0] };
    // In blocks, or the reference would round more than a double-precision transform does.
    let block = |(number, phases): (usize, &[Complex<f64>])| -> Complex<f64> {
        (number * 256..).zip(phases).map(|(k, phase)| phase * direct_sum(&values[k * stride..], rest)).sum()
    };
    phases.chunks(256).enumerate().map(block).sum()
}

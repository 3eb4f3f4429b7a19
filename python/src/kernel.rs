//! A kernel that a Python node has planned.

use cineflow::bindings::NumberedPorts;
use cineflow::frame::AnyImage;
use cineflow::{Input, Kernel, Plan, Result};
use pyo3::prelude::*;

use crate::array::{Dense, scalar};
use crate::spec::Spec;

#[derive(FromPyObject)]
enum Argument {
    /// The node's input with this number.
    Input(usize),
    Array(Py<Dense>),
    /// The result of an earlier kernel of the list.
    Earlier {
        #[pyo3(item(0))]
        number: usize,
    },
}

type Numbers = Vec<(String, (char, f64))>;

/// Its form, WGSL, workgroups, result, arguments, parameters and constants.
#[derive(FromPyObject)]
pub struct Planned(String, String, [u32; 3], Spec, Vec<(String, Argument)>, Numbers, Numbers);

/// The last of `kernels` makes the output.
pub fn compute(plan: &mut Plan, ports: NumberedPorts, output: usize, kernels: Vec<Planned>) -> Result<()> {
    let (mut results, count) = (Vec::new(), kernels.len());
    for Planned(form, wgsl, workgroups, Spec(spec), arguments, parameters, constants) in kernels {
        let mut kernel = match form.as_str() {
            "remap" => Kernel::remap(wgsl),
            "compute" => Kernel::compute(wgsl, workgroups),
            _ => Kernel::pixel(wgsl),
        };
        for (name, argument) in arguments {
            kernel = match argument {
                Argument::Input(index) => kernel.bind(&name, Input::from(ports.input::<AnyImage>(index))),
                Argument::Array(array) => kernel.bind(&name, &array.get().current()?),
                Argument::Earlier { number } => kernel.bind(&name, results[number]),
            };
        }
        let kernel =
            parameters.iter().fold(kernel, |kernel, (name, number)| kernel.parameter(name, scalar(*number)));
        let kernel =
            constants.iter().fold(kernel, |kernel, (name, number)| kernel.constant(name, scalar(*number)));
        match results.len() + 1 == count {
            true => plan.compute(ports.output::<AnyImage>(output), spec, kernel)?,
            false => results.push(plan.temporary(spec, kernel)?),
        }
    }
    Ok(())
}

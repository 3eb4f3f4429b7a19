//! Brings a scanner's RF lines into the form that beamformed data has.

use crate::frame::{Quantity, RfLayout};
use crate::graph::Temporary;
use crate::nodes::wgsl;
use crate::{BeamData, DType, Geometry, ImageSpec, Input, Kernel, Plan, Result, Wgsl};

/// Gives a shader the module `as_output`, which makes a pixel of RF or IQ from a complex number.
pub(super) fn with_as_output(wgsl: Wgsl, channels: usize) -> Wgsl {
    let module =
        wgsl!("ultrasound/as_output.wgsl").define("CHANNELS_OF_V", if channels == 1 { "v.x" } else { "v" });
    wgsl.with_module("as_output", module)
}

/// The beams as columns, with depth downward and IQ as two channels.
pub(super) fn as_columns(plan: &mut Plan, input: Input<BeamData>) -> Result<Temporary> {
    let spec = plan.spec(input)?;
    let Quantity::Lines(layout) = spec.quantity() else {
        return plan.image(input);
    };
    let [x, y, _] = spec.orientation().direction();
    // PLUS stores each line as a row, so that holds unless an orientation says otherwise.
    let are_columns = layout == RfLayout::Real && y[1].abs() > x[1].abs();
    let (along, across) = if are_columns { (y, x) } else { (x, y) };
    let (samples, lines) =
        if are_columns { (spec.height(), spec.width()) } else { (spec.width(), spec.height()) };
    let apart = [layout == RfLayout::Pairs, layout == RfLayout::Lines].map(usize::from);
    if samples % (1 + apart[0]) + lines % (1 + apart[1]) != 0 {
        return Err(plan.mismatch(input, "as many values of Q as of I (check `UltrasoundImageType`)"));
    }
    let channels = 1 + apart[0] + apart[1];
    let kernel = Kernel::pixel(with_as_output(wgsl!("ultrasound/lines.wgsl"), channels))
        .count("ALONG", apart[0])
        .count("ACROSS", apart[1])
        .flag("LINES_ARE_COLUMNS", are_columns)
        .flag("IS_UPWARD", along[1] < 0.0)
        .flag("IS_LEFTWARD", across[0] < 0.0);
    let output = ImageSpec::new(lines / (1 + apart[1]), samples / (1 + apart[0]), DType::F32)
        .with_channels(channels)
        .with_geometry(Geometry::default());
    plan.temporary(output, kernel.bind("lines", input))
}

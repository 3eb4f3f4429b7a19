//! The matrix product of a software driver, and of a GPU where the result is narrow.
//!
//! An invocation holds a tile of the result in registers, so each loaded element serves a whole row
//! or column of it. The invocations of a workgroup lie side by side: they load neighboring columns
//! of the right matrix, and all the same elements of the left, which the device loads once.

use crate::Result;
use crate::array::lazy::{Addressing, Handling};
use crate::array::ops::reduce::{Monoid, Reduction};
use crate::array::view::View;
use crate::array::{Array, PadMode, pad};
use crate::kernel::{Kernel, WORKGROUP_SIZE, grid, listed};

/// Each invocation sums at most this many products. A small result takes shorter parts, to have
/// enough invocations.
pub(super) const LONGEST_PART: usize = 1 << 15;
pub(super) const SHORT_PART: usize = 1 << 9;
const FEW_TILES: usize = 1 << 10;

/// The rows of a tile, which has four columns.
fn tile_rows(rows: usize, columns: usize, element_bytes: usize) -> usize {
    // Only a software driver comes here with a large result, and loads cost it more than spilled registers
    // do. In the `matmul` benchmark, taller or wider tiles and a packed right matrix gained nothing there.
    if rows >= 64 && columns >= 128 { 64 / element_bytes } else { 4 }
}

/// Where each matrix of a packed `operand` starts, in units of so many `elements`, once it is broadcast to `batch`.
pub(super) fn starts(operand: &Array, batch: &[usize], elements: isize) -> Addressing {
    let packed = View::packed(operand.shape());
    let leading = packed.axes().take(operand.ndim() - 2);
    let starts = View::from_axes(leading.map(|(length, stride)| (length, stride / elements)), 0);
    Addressing::new(&starts.broadcast(batch).unwrap_or(starts))
}

/// Writes the kernel for tiles of so many `rows`. If it `is_wide`, a whole workgroup shares its rows.
fn wgsl(rows: usize, is_wide: bool) -> String {
    let each = |count: usize, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let sums = each(rows, &|r| each(4, &|c| format!("var sum{r}_{c} = $VALUE(); ")));
    let starts =
        each(rows, &|r| format!("let row{r} = left + min(row + {r}u, params.rows - 1u) * params.depth; "));
    let loads =
        each(4, &|k| format!("let b{k} = get4_right(right + (4u * k + {k}u) * params.columns + column); "));
    let products = each(rows, &|r| {
        let add = |k: usize| {
            each(4, &|c| format!("sum{r}_{c} = add_product_$FAMILY(sum{r}_{c}, a{r}[{k}], b{k}[{c}]); "))
        };
        format!("let a{r} = get4_left(row{r} + k); {}\n", each(4, &add))
    });
    let stores = each(rows, &|r| {
        let four = listed(4, |c| format!("sum{r}_{c}"));
        format!(
            "if row + {r}u < params.rows {{ put4((result + {r}u) * params.columns + column, array({four})); }}\n"
        )
    });
    // Only if the row does not depend on the lane can a driver see that the left loads are shared.
    let (down, lane) = match is_wide {
        true => ("group / params.blocks".to_string(), "lane"),
        false => (format!("(group * {WORKGROUP_SIZE}u + lane) / params.across"), "lane % params.across"),
    };
    // `depth` and `columns` count groups of four elements.
    format!(
        "import package::inputs::{{get4_left, get4_right}}; import package::output::put4;\n\
         @compute @workgroup_size({WORKGROUP_SIZE})\n\
         fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {{\n\
         let group = id.y * params.groups_per_row + id.x;\nlet down = {down};\n\
         if down >= params.all_bands {{ return; }}\n\
         let column = group % params.blocks * params.across + {lane};\n\
         let row = down % params.bands * {rows}u;\nlet layer = down / params.bands;\n\
         let left = left_start(layer / params.parts);\nlet right = right_start(layer / params.parts);\n\
         let result = layer * params.rows + row;\nlet first = layer % params.parts * params.part;\n\
         {sums}\n{starts}\n\
         for (var k = first; k < min(first + params.part, params.depth); k++) {{\n{loads}\n{products}}}\n\
         if column < params.columns {{\n{stores}}}\n}}\n"
    )
}

/// Multiplies stacks of matrices. `left` is `[…, rows, depth]` and `right` is `[…, depth, columns]`, of one
/// type of at least 32 bits. Their leading axes broadcast to `batch`.
pub(super) fn product(left: &Array, right: &Array, batch: &[usize]) -> Result<Array> {
    let (rows, columns) = (left.shape()[left.ndim() - 2], right.shape()[right.ndim() - 1]);
    let spare = |length: usize| (0, length.next_multiple_of(4) - length);
    let padded = |matrices: &Array, widths: [(usize, usize); 2]| {
        pad(matrices, &[&vec![(0, 0); matrices.ndim() - 2], &widths[..]].concat(), PadMode::ZEROS)
    };
    let inner = left.shape()[left.ndim() - 1];
    let (left, right) =
        (padded(left, [(0, 0), spare(inner)])?, padded(right, [spare(inner), spare(columns)])?);
    let (depth, column_quads, dtype) = (inner.div_ceil(4), columns.div_ceil(4), left.dtype());

    let tile_rows = tile_rows(rows, columns, dtype.size());
    let across = column_quads.next_power_of_two().min(WORKGROUP_SIZE);
    let (bands, blocks) = (rows.div_ceil(tile_rows), column_quads.div_ceil(across));
    let matrices: usize = batch.iter().product();
    let part = if matrices * bands * blocks * across < FEW_TILES { SHORT_PART } else { LONGEST_PART } / 4;
    let parts = depth.div_ceil(part);
    let all_bands = matrices * parts * bands;

    let workgroups = grid((all_bands * across).div_ceil(WORKGROUP_SIZE) * blocks);
    let mut kernel = Kernel::compute(wgsl(tile_rows, across == WORKGROUP_SIZE), workgroups)
        .bind_stored("left", &left)
        .bind_stored("right", &right);
    let sizes =
        [("rows", rows), ("depth", depth), ("columns", column_quads), ("across", across), ("blocks", blocks)];
    for (name, value) in sizes.into_iter().chain([
        ("bands", bands),
        ("all_bands", all_bands),
        ("part", part),
        ("parts", parts),
    ]) {
        kernel = kernel.size(name, value);
    }
    for (name, operand) in [("left_start", &left), ("right_start", &right)] {
        kernel = kernel.address(name, &starts(operand, batch, 4));
    }
    let partial = kernel.launch(
        "array matrix product",
        Handling::Values,
        &[matrices, parts, rows, 4 * column_quads],
        dtype,
    )?;
    let summed = Reduction::new(&partial, 1)?.apply(&partial, &Monoid::sum())?;
    summed.narrow(3, 0..columns).reshaped(&[batch, &[rows, columns]].concat())?.packed()
}

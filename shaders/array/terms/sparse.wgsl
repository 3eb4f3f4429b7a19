// The terms of `segments.wgsl` for the product of a sparse matrix with a dense one.

import package::inputs::{get_columns, get_dense, get_values};

fn term(entry: u32, column: u32) -> $VALUE {
    return multiply_$FAMILY(get_values(entry), get_dense(get_columns(entry) * params.columns + column));
}

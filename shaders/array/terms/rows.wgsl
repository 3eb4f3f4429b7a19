// The terms of `segments.wgsl` that are simply the elements of a matrix.

import package::inputs::get_rows;

fn term(entry: u32, column: u32) -> $VALUE {
    return get_rows(entry * params.columns + column);
}

// Joins tensors along an axis, in one pass. Seen from that axis on, each is rows, and a row of the result is one
// row of each after another. One invocation copies one element, or a quad where the rows are whole quads.
//
// The host writes `part_at`, which has a branch for each tensor, and defines PUT.

import package::output::{put, put4};
import package::parts::part_at;

fn thread(t: u32) {
    let row = over_row(t);
    $PUT(t, part_at(row, t - row * params.row));
}

// Finds, for each position on an axis, the last of the indices that names it. One invocation takes one index.

import package::inputs::get_indices;

fn thread(t: u32) {
    atomicMax(&cf_output[get_indices(t)], t);
}

// A region's number is how many roots there are up to its own. `totals` has that for each chunk's
// end, and `roots` marks them within it.

import super::root::{NONE, root};

fn pixel(at: vec3<i32>) -> u32 {
    let first = root(parents_index(at));
    if first == NONE {
        return 0u;
    }
    return load_totals(first / CHUNK) + 1u - countOneBits(load_roots(first / CHUNK) >> (first % CHUNK));
}

// Labels the pixels that have the seed's root.

import super::root::{NONE, root};

fn pixel(at: vec3<i32>) -> bool {
    let first = root(parents_index(at));
    return first != NONE && first == load_of_seed(0u);
}

// A voxel's value, as the sums have it. A hole's is 0.

import super::voxel::{Value, unpacked};

fn pixel(at: vec3<i32>) -> Value {
    return unpacked(load_sums(sums_index(at + vec3(params.first0, params.first1, params.first2)))).value;
}

// Copies the sums into another box, whose first voxel is at `first` of theirs. New voxels are holes.

fn pixel(at: vec3<i32>) -> vec2<u32> {
    let place = at + vec3(params.first0, params.first1, params.first2);
    let is_inside = all(vec3<u32>(place) < vec3(sums_width, sums_height, sums_depth));
    return select(vec2(0u), load_sums(sums_index(place)), is_inside);
}

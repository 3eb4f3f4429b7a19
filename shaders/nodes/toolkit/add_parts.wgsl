// Adds up the counts of a tile's parts, which are the rows of its slice in `parts`.

fn pixel(at: vec3<i32>) -> u32 {
    var sum = 0u;
    for (var part = 0; part < i32(parts_height); part++) {
        sum += load_parts(parts_index(vec3(at.x, part, at.y)));
    }
    return sum;
}

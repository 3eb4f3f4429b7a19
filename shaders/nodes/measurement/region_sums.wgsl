// A thread walks SEGMENT pixels of a row, and adds each run of one label to that label's row of the
// table. The words are the count; the sums of x, y, z, x², xy and y², two words each; the inverted
// least and the greatest x, y and z; and the exits right, down, down right and down left.
// The background's first word gets the greatest label that the table has no row for.

fn add_long(at: u32, low: u32, high: u32) {
    let carry = u32(atomicAdd(&cf_output[at], low) > ~low);
    if high + carry > 0u {
        atomicAdd(&cf_output[at + 1u], high + carry);
    }
}

// Adds `a × b + c`, where `b` has 16 bits and `c` at most 31.
fn add_product(at: u32, a: u32, b: u32, c: u32) {
    let lower = (a & 0xffffu) * b;
    let upper = (a >> 16u) * b + (lower >> 16u) + (c >> 16u) + (((lower & 0xffffu) + (c & 0xffffu)) >> 16u);
    add_long(at, a * b + c, upper >> 16u);
}

fn add_run(label: u32, first: vec3<u32>, n: u32, exits: vec4<u32>) {
    if label >= output_height {
        atomicMax(&cf_output[0], label);
        return;
    }
    let row = label * output_width;
    let xs = n * first.x + n * (n - 1u) / 2u;
    atomicAdd(&cf_output[row], n);
    add_long(row + 1u, xs, 0u);
    add_long(row + 3u, n * first.y, 0u);
    add_product(row + 7u, n * (first.x + n - 1u), first.x, (n - 1u) * n * (2u * n - 1u) / 6u);
    add_product(row + 9u, xs, first.y, 0u);
    add_product(row + 11u, n * first.y, first.y, 0u);
    atomicMax(&cf_output[row + 13u], ~first.x);
    atomicMax(&cf_output[row + 14u], ~first.y);
    atomicMax(&cf_output[row + 16u], first.x + n - 1u);
    atomicMax(&cf_output[row + 17u], first.y);
    if labels_depth > 1u {
        add_long(row + 5u, n * first.z, 0u);
        atomicMax(&cf_output[row + 15u], ~first.z);
        atomicMax(&cf_output[row + 18u], first.z);
    } else {
        atomicAdd(&cf_output[row + 19u], exits.x);
        atomicAdd(&cf_output[row + 20u], exits.y);
        atomicAdd(&cf_output[row + 21u], exits.z);
        atomicAdd(&cf_output[row + 22u], exits.w);
    }
}

// Beyond the edge, and for a negative label, it is the background.
fn label_at(x: u32, y: u32, z: u32) -> u32 {
    let label = u32(max(load_labels(labels_index(vec3<i32>(vec3(x, y, z)))), labels_exact()));
    return select(0u, label, x < labels_width && y < labels_height);
}

fn thread(t: u32) {
    const SEGMENTS = (labels_width + SEGMENT - 1u) / SEGMENT;
    let y = t / SEGMENTS % labels_height;
    let z = t / SEGMENTS / labels_height;
    var x = t % SEGMENTS * SEGMENT;
    let end = min(x + SEGMENT, labels_width);
    var next = label_at(x, y, z);
    var below = vec3(0u, label_at(x - 1u, y + 1u, z), label_at(x, y + 1u, z));
    while x < end {
        let label = next;
        let start = x;
        var exits = vec4(0u);
        while x < end && next == label {
            x++;
            next = label_at(x, y, z);
            below = vec3(below.yz, label_at(x, y + 1u, z));
            exits += vec4<u32>(vec4(next, below.yzx) != vec4(label));
        }
        if label > 0u {
            add_run(label, vec3(start, y, z), x - start, exits);
        }
    }
}

// A thread walks SEGMENT pixels of a row, and adds each run of one label to that label's row of the table.
// The background's first word gets the greatest label that the table has no row for.

import super::region_table::{Row, add_gathered, add_long, add_word, ask_for_slot, keep_greatest, row_of};
import super::team::member;

// Adds `a × b + c`, where `b` has 16 bits and `c` at most 31.
fn add_product(row: Row, word: u32, a: u32, b: u32, c: u32) {
    let lower = (a & 0xffffu) * b;
    let upper = (a >> 16u) * b + (lower >> 16u) + (c >> 16u) + (((lower & 0xffffu) + (c & 0xffffu)) >> 16u);
    add_long(row, word, a * b + c, upper >> 16u);
}

fn add_run(label: u32, first: vec3<u32>, n: u32, exits: vec4<u32>) {
    if label >= output_height {
        atomicMax(&cf_output[0], label);
        return;
    }
    let row = row_of(label);
    let xs = n * first.x + n * (n - 1u) / 2u;
    add_word(row, 0u, n);
    add_long(row, 1u, xs, 0u);
    add_long(row, 3u, n * first.y, 0u);
    add_product(row, 7u, n * (first.x + n - 1u), first.x, (n - 1u) * n * (2u * n - 1u) / 6u);
    add_product(row, 9u, xs, first.y, 0u);
    add_product(row, 11u, n * first.y, first.y, 0u);
    keep_greatest(row, 13u, ~first.x);
    keep_greatest(row, 14u, ~first.y);
    keep_greatest(row, 16u, first.x + n - 1u);
    keep_greatest(row, 17u, first.y);
    if labels_depth > 1u {
        add_long(row, 5u, n * first.z, 0u);
        keep_greatest(row, 15u, ~first.z);
        keep_greatest(row, 18u, first.z);
    } else {
        add_word(row, 19u, exits.x);
        add_word(row, 20u, exits.y);
        add_word(row, 21u, exits.z);
        add_word(row, 22u, exits.w);
    }
}

// Beyond the edge, and for a negative label, it is the background.
fn label_at(x: u32, y: u32, z: u32) -> u32 {
    let label = u32(max(load_labels(labels_index(vec3<i32>(vec3(x, y, z)))), labels_exact()));
    return select(0u, label, x < labels_width && y < labels_height);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    const SEGMENTS = (labels_width + SEGMENT - 1u) / SEGMENT;
    let own = member(id, index);
    let t = own.job * TEAM + own.lane;
    let y = t / SEGMENTS % labels_height;
    let z = t / SEGMENTS / labels_height;
    var x = t % SEGMENTS * SEGMENT;
    let end = select(x, min(x + SEGMENT, labels_width), z < labels_depth);
    var next = label_at(x, y, z);
    // A region that has both ends of a segment is likely to be large.
    ask_for_slot(select(0u, next, x < end && next == label_at(end - 1u, y, z)));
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
    add_gathered(own.lane);
}

// A team of threads compares the template with the image at one shift from where it last was.
// A team is TEAM_COLUMNS by TEAM_ROWS, and steps over the template in pieces of that size. It is a
// whole workgroup, or one thread. The costs are stored row by row from the start of the output.

import super::similarity::{compared, cost};

const TEAM = TEAM_COLUMNS * TEAM_ROWS;

// The comparison's sum, and the sums and sums of squares of either side.
struct Sums {
    pairs: f32,
    of_template: vec2<f32>,
    of_image: vec2<f32>,
}

var<workgroup> parts: array<Sums, TEAM>;

fn sum_of_team(member: i32, part: Sums) -> Sums {
    parts[member] = part;
    workgroupBarrier();
    for (var apart = TEAM / 2; apart > 0; apart >>= 1u) {
        if member < apart {
            let a = parts[member];
            let b = parts[member + apart];
            parts[member] = Sums(a.pairs + b.pairs, a.of_template + b.of_template, a.of_image + b.of_image);
        }
        workgroupBarrier();
    }
    return parts[0];
}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let tried = id.x / u32(TEAM);
    let member = i32(id.x % u32(TEAM));
    let shift = vec2<i32>(vec2(tried % params.window, tried / params.window)) - i32(params.window / 2u);
    let corner = load_last(0u) + shift;
    let size = vec2(params.size0, params.size1);
    // Values are taken from here, which keeps the sums of NCC small.
    let base = sample_sought(vec3(size / 2, 0));
    var sums = Sums();
    for (var y = member / TEAM_COLUMNS; y < size.y; y += TEAM_ROWS) {
        for (var x = member % TEAM_COLUMNS; x < size.x; x += TEAM_COLUMNS) {
            let a = sought_to_float(load_sought(u32(y) * sought_width + u32(x))) - base;
            let b = sample_image(vec3(corner + vec2(x, y), 0)) - base;
            sums = Sums(compared(sums.pairs, a, b), sums.of_template + vec2(a, a * a), sums.of_image + vec2(b, b * b));
        }
    }
    if TEAM > 1 {
        sums = sum_of_team(member, sums);
    }
    if member == 0 {
        store_output(tried, cost(sums.pairs, sums.of_template, sums.of_image, f32(size.x * size.y)));
    }
}

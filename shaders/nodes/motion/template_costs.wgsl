// A team of threads compares the template with the image at one shift from where it last was.
// A team is a square of TEAM_SIDE threads a side: a whole workgroup, or one thread. It steps over the
// template, and each thread takes a quad. The costs are stored row by row from the start of the output.
// The host ensures that the template lies in the corner of an image whose width is a multiple of 4.

import super::similarity::{compared, cost, tallied};

const TEAM = TEAM_SIDE * TEAM_SIDE;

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
    for (var y = member / TEAM_SIDE; y < size.y; y += TEAM_SIDE) {
        for (var x = member % TEAM_SIDE * 4; x < size.x; x += TEAM_SIDE * 4) {
            let quad = load4_sought((u32(y) * sought_width + u32(x)) / 4u);
            for /* unrolled */ (var k = 0; k < 4; k++) {
                // A pair of zeros adds nothing.
                let is_inside = x + k < size.x;
                let a = select(0.0, sought_to_float(quad[k]) - base, is_inside);
                let b = select(0.0, sample_image(vec3(corner + vec2(x + k, y), 0)) - base, is_inside);
                sums = Sums(compared(sums.pairs, a, b), tallied(sums.of_template, a), tallied(sums.of_image, b));
            }
        }
    }
    if TEAM > 1 {
        sums = sum_of_team(member, sums);
    }
    if member == 0 {
        store_output(tried, cost(sums.pairs, sums.of_template, sums.of_image, f32(size.x * size.y)));
    }
}

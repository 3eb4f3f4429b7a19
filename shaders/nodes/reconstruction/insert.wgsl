// Adds an upright frame to a volume's sums. One invocation owns one voxel near the frame's plane, and takes the pixels
// that fall on it row by row. So no two write the same place, and the order of threads cannot matter.
//
// The volume's axes are called a, b and c here, and c runs most nearly across the frame. An invocation's x and y choose
// a column along c, and its z one of the few voxels where the plane cuts that column.
// A pixel's place is an integer with 20 binary places, so all voxels agree on which of them it is nearest to. It is
// only ever taken relative to a voxel nearby, so it may wrap around. Floats just narrow the search, with some slack.
// `insertion.rs` fills `placement`. `rows` has each row's first and last column, and those of a gap between them.

import super::tally::{add, begin, end};
import super::voxel::{Value, unpacked};

// The pixels of `placement`.
const COLUMNS = 0u;
const SIZE = 1u;
const STRIDES = 2u;
const PER_X = 3u;
const PER_Y = 4u;
const FIRST_PIXEL = 5u;
// These hold floats: the factors of a and b, the value at the first column, and how far a voxel reaches from it.
const X_OF_COLUMN = 6u;
const Y_OF_COLUMN = 7u;
const C_OF_COLUMN = 8u;

const ONE = 1 << 20u;
// PLUS's weights have 14 binary places, and it passes over a pixel whose weight rounds to 0.
const LEAST_SHARE = select(0.0, 0.5 / 16384.0, IS_LIKE_PLUS);

// Gives a quantity at a column, and how far it may be from that within a voxel.
fn at_column(which: u32, column: vec2<u32>) -> vec2<f32> {
    let factors = bitcast<vec4<f32>>(load_placement(which));
    return vec2(dot(factors.xy, vec2<f32>(column)) + factors.z, factors.w);
}

// How much of a pixel goes into a voxel from which it lies `off`. It must lie from `least` to `most`.
fn share(off: vec3<i32>, least: vec3<i32>, most: vec3<i32>) -> f32 {
    if !IS_LINEAR {
        let from_corner = off + ONE / 2;
        return f32(((from_corner.x | from_corner.y | from_corner.z) >> 20u) == 0);
    }
    let near = vec3<f32>(max(ONE - abs(off), vec3(0))) * (1.0 / f32(ONE));
    let part = near.x * near.y * near.z;
    return select(0.0, part, !IS_LIKE_PLUS || (part >= LEAST_SHARE && all(off >= least) && all(off <= most)));
}

fn value_of(pixel: frame_exact) -> Value {
    return $VALUE_OF_PIXEL;
}

fn is_rejected(value: Value) -> bool {
    let is_finite = (bitcast<u32>(value) & 0x7f800000u) != 0x7f800000u;
    return REJECTS_PIXELS && !(is_finite && f32(value) >= params.least_value);
}

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let columns = load_placement(COLUMNS);
    let size = load_placement(SIZE).xyz;
    let plane = at_column(C_OF_COLUMN, id.xy);
    let voxel = vec3(columns.xy + vec2<i32>(id.xy), i32(ceil(plane.x - plane.y)) + i32(id.z));
    let middle = at_column(Y_OF_COLUMN, id.xy);
    let top = max(i32(ceil(middle.x - middle.y)), 0);
    let bottom = min(i32(floor(middle.x + middle.y)), i32(frame_height) - 1);
    let is_outside = any(voxel.xy > columns.zw) || voxel.z < 0 || voxel.z >= size.z;
    if is_outside || f32(voxel.z) > plane.x + plane.y || top > bottom {
        return;
    }

    let per_x = load_placement(PER_X).xyz;
    let per_y = load_placement(PER_Y).xyz;
    let near_x = i32(at_column(X_OF_COLUMN, id.xy).x);
    // Where the row's pixel at `near_x` lies, from this voxel.
    var row_off = load_placement(FIRST_PIXEL).xyz + near_x * per_x + top * per_y - voxel * ONE;
    let pixels_per_part = 1.0 / select(vec3<f32>(per_x), vec3(0.25), per_x == vec3(0));
    let half_run = abs(pixels_per_part) * (RADIUS * f32(ONE));
    // PLUS leaves out a pixel whose eight voxels are not all in the volume.
    let least = select(vec3(-ONE), vec3(0), voxel == vec3(0));
    let most = select(vec3(ONE), vec3(0), voxel == size - 1);

    let word = 2u * u32(dot(voxel, load_placement(STRIDES).xyz));
    let kept = unpacked(vec2(atomicLoad(&cf_output[word]), atomicLoad(&cf_output[word + 1u])));
    var tally = begin(kept);
    var has_changed = false;
    for (var y = top; y <= bottom; y++) {
        let used = load_rows(u32(y));
        let closest = f32(near_x) - vec3<f32>(row_off) * pixels_per_part;
        let starts = closest - half_run;
        let ends = closest + half_run;
        let left = i32(ceil(clamp(max(starts.x, max(starts.y, starts.z)), f32(used.x), f32(frame_width))));
        let right = i32(floor(max(min(min(ends.x, min(ends.y, ends.z)), f32(used.y)), -1.0)));
        let row = y * i32(frame_width);
        // Pixels are loaded four at a time, from wherever a quad starts.
        for (var start = select(right + 1, ((row + left) & ~3) - row, left <= right); start <= right; start += 4) {
            let quad = u32(row + start) / 4u;
            let pixels = load4_frame(quad);
            let weights = $WEIGHTS;
            let quad_off = row_off + (start - near_x) * per_x;
            for /* unrolled */ (var k = 0; k < 4; k++) {
                let x = start + k;
                let value = value_of(pixels[k]);
                let is_in_gap = HAS_GAPS && x >= used.z && x <= used.w;
                let is_used = x >= left && x <= right && !is_in_gap && !is_rejected(value);
                let weight = select(0.0, f32(weights[k]) * share(quad_off + k * per_x, least, most), is_used);
                tally = add(tally, select(value, Value(), REJECTS_PIXELS && !is_used), weight);
                has_changed = has_changed || weight > 0.0;
            }
        }
        row_off += per_y;
    }
    if has_changed {
        let now = end(kept, tally);
        atomicStore(&cf_output[word], bitcast<u32>(now.value));
        atomicStore(&cf_output[word + 1u], bitcast<u32>(now.weight));
    }
}

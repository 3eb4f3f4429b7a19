// Adds an upright frame to a volume's sums. One invocation owns some voxels near the frame's plane, and takes the
// pixels that fall on them row by row. So no two write the same place, and the order of threads cannot matter.
//
// The volume's axes are called a, b and c here, and c runs most nearly across the frame. An invocation's x and y choose
// a column along c, in which the plane cuts a few voxels. It owns VOXELS of those in a row, which its z chooses.
// A pixel's place is an integer with 20 binary places, so all voxels agree on which of them it is nearest to. It is
// only ever taken relative to a voxel nearby, so it may wrap around. Floats just narrow the search, with some slack.
// `insertion.rs` fills `placement`. `rows` has each row's first and last column, and those of a gap between them.
// If IS_RECTANGLE, all rows have the columns of the RECTANGLE.

import super::tally::{add, begin, end};
import super::voxel::{Tally, Value, packed, unpacked};

// The pixels of `placement`.
const COLUMNS = 0u;
const SIZE = 1u;
const STRIDES = 2u;
const PER_X = 3u;
const PER_Y = 4u;
const FIRST_PIXEL = 5u;
const RECTANGLE = 6u;
// These hold floats: the factors of a and b, the value at the first column, and how far a voxel reaches from it.
const X_OF_COLUMN = 7u;
const Y_OF_COLUMN = 8u;
const C_OF_COLUMN = 9u;

const ONE = 1 << 20u;
// PLUS's weights have 14 binary places, and it passes over a pixel whose weight rounds to 0.
const LEAST_SHARE = 0.5 / 16384.0;

// Gives a quantity at a column, and how far it may be from that within a voxel.
fn at_column(which: u32, column: vec2<u32>) -> vec2<f32> {
    let factors = bitcast<vec4<f32>>(load_placement(which));
    return vec2(dot(factors.xy, vec2<f32>(column)) + factors.z, factors.w);
}

// How much of a pixel goes into a voxel along one axis, if it lies `off` voxels from that.
fn nearness(off: f32) -> f32 {
    return max(1.0 - abs(off), 0.0);
}

fn value_of(pixel: frame_exact) -> Value {
    return $VALUE_OF_PIXEL;
}

fn is_rejected(value: Value) -> bool {
    let is_finite = (bitcast<u32>(value) & 0x7f800000u) != 0x7f800000u;
    return REJECTS_PIXELS && !(is_finite && f32(value) >= params.least_value);
}

// Brings a pixel that the next workgroup needs into the cache, each column's from another row. The result is always 0,
// which the compiler cannot know. A software driver is a quarter faster for it (the `reconstruction` benchmark).
fn prefetched(column: vec2<u32>, top: i32) -> u32 {
    if !PREFETCHES {
        return 0u;
    }
    let x = cf_whole(at_column(X_OF_COLUMN, column + vec2(TILE + TILE / 4u, 0u)).x);
    let pixel = frame_index(vec3(x, top + i32(column.x % TILE), 0));
    return bitcast<u32>(value_of(load4_frame(pixel / 4u)[0])) & params.zero;
}

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let columns = load_placement(COLUMNS);
    let size = load_placement(SIZE).xyz;
    let rectangle = load_placement(RECTANGLE);
    let plane = at_column(C_OF_COLUMN, id.xy);
    let voxel = vec3(columns.xy + vec2<i32>(id.xy), cf_whole(ceil(plane.x - plane.y)) + VOXELS * i32(id.z));
    let middle = at_column(Y_OF_COLUMN, id.xy);
    let top = max(cf_whole(ceil(middle.x - middle.y)), rectangle.y);
    let bottom = min(cf_whole(floor(middle.x + middle.y)), rectangle.w);
    let last = min(cf_whole(floor(plane.x + plane.y)), size.z - 1);
    if any(voxel.xy > columns.zw) || max(voxel.z, 0) > last || top > bottom {
        return;
    }

    let strides = load_placement(STRIDES).xyz;
    var kept: array<Tally, VOXELS>;
    var tallies: array<Tally, VOXELS>;
    for /* unrolled */ (var n = 0; n < VOXELS; n++) {
        if voxel.z + n >= 0 && voxel.z + n <= last {
            kept[n] = unpacked(cf_load(u32(dot(voxel + vec3(0, 0, n), strides))));
        }
        tallies[n] = begin(kept[n]);
    }

    let zero = prefetched(id.xy, top);
    let per_x = load_placement(PER_X).xyz;
    let per_y = load_placement(PER_Y).xyz;
    let near_x = cf_whole(at_column(X_OF_COLUMN, id.xy).x);
    // Where the row's pixel at `near_x` lies, from the first voxel.
    var row_off = load_placement(FIRST_PIXEL).xyz + near_x * per_x + top * per_y - voxel * ONE;
    let pixels_per_part = 1.0 / select(vec3<f32>(per_x), vec3(0.25), per_x == vec3(0));
    let half_run = abs(pixels_per_part) * (RADIUS * f32(ONE));
    // PLUS leaves out a pixel whose eight voxels are not all in the volume.
    let least = -min(voxel, vec3(VOXELS + 1)) * ONE;
    let most = min(size - 1 - voxel, vec3(VOXELS + 1)) * ONE;
    for (var y = top; y <= bottom; y++) {
        var used = vec4(rectangle.xz, 0, -1);
        if !IS_RECTANGLE {
            used = load_rows(u32(y));
        }
        let closest = f32(near_x) - vec3<f32>(row_off) * pixels_per_part;
        let starts = closest - half_run;
        let ends = closest + half_run;
        let from_x = max(max(starts.x, starts.y), select(starts.x, starts.z, VOXELS == 1));
        let to_x = min(min(ends.x, ends.y), select(ends.x, ends.z, VOXELS == 1));
        let left = cf_whole(ceil(clamp(from_x, f32(used.x), f32(frame_width))));
        let right = cf_whole(floor(clamp(to_x, -1.0, f32(used.y))));
        let row = y * i32(frame_width);
        // Pixels are loaded four at a time, from wherever a quad starts.
        for (var start = select(right + 1, ((row + left) & ~3) - row, left <= right); start <= right; start += 4) {
            let quad = u32(row + start) / 4u;
            let pixels = load4_frame(quad);
            let weights = $WEIGHTS;
            let quad_off = row_off + (start - near_x) * per_x;
            for /* unrolled */ (var k = 0; k < 4; k++) {
                let x = start + k;
                let off = quad_off + k * per_x;
                let is_in_gap = HAS_GAPS && x >= used.z && x <= used.w;
                let is_at_edge = IS_LINEAR && IS_LIKE_PLUS && (any(off < least) || any(off > most));
                let is_in_run = u32(x - left) <= u32(right - left);
                let is_used = is_in_run && !is_in_gap && !is_at_edge && !is_rejected(value_of(pixels[k]));
                let value = select(value_of(pixels[k]), Value(), REJECTS_PIXELS && !is_used);
                if IS_LINEAR {
                    let place = vec3<f32>(off) * (1.0 / f32(ONE));
                    let in_column = select(0.0, nearness(place.x) * nearness(place.y), is_used);
                    for /* unrolled */ (var n = 0; n < VOXELS; n++) {
                        let share = in_column * nearness(place.z - f32(n));
                        let weight = select(share * f32(weights[k]), 0.0, IS_LIKE_PLUS && share < LEAST_SHARE);
                        tallies[n] = add(tallies[n], value, weight);
                    }
                } else {
                    let from_corner = off + ONE / 2;
                    let is_in_column = is_used && ((from_corner.x | from_corner.y) >> 20u) == 0;
                    let nearest = select(-1, from_corner.z >> 20u, is_in_column);
                    for /* unrolled */ (var n = 0; n < VOXELS; n++) {
                        tallies[n] = add(tallies[n], value, select(0.0, f32(weights[k]), nearest == n));
                    }
                }
            }
        }
        row_off += per_y;
    }

    for /* unrolled */ (var n = 0; n < VOXELS; n++) {
        if voxel.z + n >= 0 && voxel.z + n <= last {
            store_output(u32(dot(voxel + vec3(0, 0, n), strides)) + zero, packed(end(kept[n], tallies[n])));
        }
    }
}

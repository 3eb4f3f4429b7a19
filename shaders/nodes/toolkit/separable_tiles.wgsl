// Both axes of a symmetric filter in one pass, for a GPU. A workgroup filters the rows of its tile, and
// those above and below it, along x into workgroup memory. Each thread then sums one quad down them.
// The host ensures `params.radius` <= RADIUS. `weights` is as in `separable.wgsl`, padded to RADIUS.
// The sums run in the same order as there, so that the two round alike.

import cineflow::quads::{COLUMNS, HEIGHT, Quad, quad, store_quad};

const LANES = TILE_QUADS * ROWS;
const TILES_ACROSS = u32((COLUMNS + TILE_QUADS - 1) / TILE_QUADS);
const TILES_DOWN = u32((HEIGHT + ROWS - 1) / ROWS);

var<workgroup> rows: array<Quad, TILE_QUADS * (ROWS + 2 * RADIUS)>;

// Works outward from the quad at `place`, by one more quad on either side for each four taps.
fn filtered_along_x(place: vec3<i32>) -> Quad {
    var left = quad(place);
    var right = left;
    var sum = load_weights(0u) * left;
    for (var done = 0; done < params.radius; done += 4) {
        let away = vec3(done / 4 + 1, 0, 0);
        let outer_left = quad(place - away);
        let outer_right = quad(place + away);
        let pairs = array(
            Quad(outer_left.w, left.xyz) + Quad(right.yzw, outer_right.x),
            Quad(outer_left.zw, left.xy) + Quad(right.zw, outer_right.xy),
            Quad(outer_left.yzw, left.x) + Quad(right.w, outer_right.xyz),
            outer_left + outer_right,
        );
        for /* unrolled */ (var k = 0; k < 4; k++) {
            // A pixel beyond the radius may be NaN, so a weight of zero would not do.
            let longer = fma(Quad(load_weights(u32(done + k + 1))), pairs[k], sum);
            sum = select(sum, longer, done + k < params.radius);
        }
        left = outer_left;
        right = outer_right;
    }
    return sum;
}

@compute @workgroup_size(LANES)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
) {
    let tile = group.y * u32(TILES_PER_GRID_ROW) + group.x;
    let band = tile / TILES_ACROSS;
    if band >= TILES_DOWN * image_depth {
        return;
    }
    let place = vec3<i32>(vec3(
        tile % TILES_ACROSS * u32(TILE_QUADS) + lane % u32(TILE_QUADS),
        band % TILES_DOWN * u32(ROWS) + lane / u32(TILE_QUADS),
        band / TILES_DOWN,
    ));
    var source = place - vec3(0, params.radius, 0);
    for (var slot = i32(lane); slot < TILE_QUADS * (ROWS + 2 * params.radius); slot += LANES) {
        rows[slot] = filtered_along_x(source);
        source.y += ROWS;
    }
    workgroupBarrier();
    let middle = i32(lane) + TILE_QUADS * params.radius;
    var sum = load_weights(u32(RADIUS + 1)) * rows[middle];
    for (var k = 1; k <= params.radius; k++) {
        let pair = rows[middle - TILE_QUADS * k] + rows[middle + TILE_QUADS * k];
        sum = fma(Quad(load_weights(u32(RADIUS + 1 + k))), pair, sum);
    }
    if place.x < COLUMNS {
        store_quad(place, sum);
    }
}

// The vector median for many threads. A workgroup loads a tile with its margin into workgroup memory.
// A field of blocks is small, so TEAM threads share out the vectors that one square tries.
// The middle one has turn 0, and the earliest turn wins a tie, as in `vector_median.wgsl`.

import cineflow::border::tap;

const TEAM = 4;
const VECTORS = TILE_WIDTH * TILE_HEIGHT;
const STRIDE = TILE_WIDTH + MAX_SIZE - 1;

struct Choice {
    sum: f32,
    turn: i32,
}

var<workgroup> tile: array<image_float, STRIDE * (TILE_HEIGHT + MAX_SIZE - 1)>;
var<workgroup> choices: array<array<Choice, VECTORS>, TEAM>;

// The vector that has this turn in the square which starts at `square` of the tile.
fn candidate(square: i32, turn: i32) -> image_float {
    let size = u32(params.size);
    let place = (u32(turn) + size * size / 2u) % (size * size);
    return tile[square + i32(place / size) * STRIDE + i32(place % size)];
}

fn sum_of_distances(square: i32, tried: image_float) -> f32 {
    var sum = 0.0;
    for (var y = 0; y < params.size; y++) {
        for (var x = 0; x < params.size; x++) {
            sum += distance(tried, tile[square + y * STRIDE + x]);
        }
    }
    return sum;
}

fn better(a: Choice, b: Choice) -> Choice {
    let wins = b.sum < a.sum || (b.sum == a.sum && b.turn < a.turn);
    return Choice(select(a.sum, b.sum, wins), select(a.turn, b.turn, wins));
}

@compute @workgroup_size(TILE_WIDTH, TILE_HEIGHT, TEAM)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    const SIZE = vec2<u32>(vec2(TILE_WIDTH, TILE_HEIGHT));
    const TILES = (vec2(image_width, image_height) + SIZE - 1u) / SIZE;
    let number = group.y * params.tiles_per_row + group.x;
    let corner = vec3<i32>(vec3(vec2(number, number / TILES.x) % TILES * SIZE, number / TILES.x / TILES.y));
    let place = vec2<i32>(local.xy);
    let member = i32(local.z);
    for (var y = member * TILE_HEIGHT + place.y; y < TILE_HEIGHT + params.size - 1; y += TEAM * TILE_HEIGHT) {
        for (var x = place.x; x < TILE_WIDTH + params.size - 1; x += TILE_WIDTH) {
            tile[y * STRIDE + x] = tap(corner + vec3(vec2(x, y) - params.size / 2, 0));
        }
    }
    workgroupBarrier();
    let square = place.y * STRIDE + place.x;
    var best = Choice(0x1.fffffep127f, 0);
    for (var turn = member; turn < params.size * params.size; turn += TEAM) {
        best = better(best, Choice(sum_of_distances(square, candidate(square, turn)), turn));
    }
    let slot = place.y * TILE_WIDTH + place.x;
    choices[member][slot] = best;
    workgroupBarrier();
    let at = corner + vec3(place, 0);
    if member == 0 && all(vec3<u32>(at) < vec3(output_width, output_height, output_depth)) {
        for (var other = 1; other < TEAM; other++) {
            best = better(best, choices[other][slot]);
        }
        store_output(output_index(at), candidate(square, best.turn));
    }
}

// Reads and writes planes four pixels at a time. A place is a column of quads, a row and a plane.
// `Planes::kernel` ensures one channel and a width that is a multiple of 4. Edge pixels repeat.

import cineflow::$QUAD_VALUES::{Value, from_value, to_value};

// Four neighboring pixels of a row.
alias Quad = vec4<Value>;

const COLUMNS = i32(image_width / 4u);
const HEIGHT = i32(image_height);

// `load_line` fills this with pixels of one row. Indexed only by unrolled loops, it stays in registers.
var<private> line: array<Value, 4 * LINE_QUADS>;

fn quad(place: vec3<i32>) -> Quad {
    let row = place.z * HEIGHT + clamp(place.y, 0, HEIGHT - 1);
    let v = load4_image(u32(row * COLUMNS + clamp(place.x, 0, COLUMNS - 1)));
    let inside = Quad(to_value(v[0]), to_value(v[1]), to_value(v[2]), to_value(v[3]));
    let edge = select(inside.w, inside.x, place.x < 0);
    return select(inside, Quad(edge), u32(place.x) >= u32(COLUMNS));
}

fn load_line(place: vec3<i32>) {
    for /* unrolled */ (var q = 0; q < LINE_QUADS; q++) {
        let v = quad(place + vec3(q, 0, 0));
        line[4 * q] = v.x;
        line[4 * q + 1] = v.y;
        line[4 * q + 2] = v.z;
        line[4 * q + 3] = v.w;
    }
}

// Four pixels of the line, from `first` on.
fn along(first: i32) -> Quad {
    return Quad(line[first], line[first + 1], line[first + 2], line[first + 3]);
}

// The plane that is `offset` slices away, within the same channel.
fn plane_at(plane: i32, offset: i32) -> i32 {
    let slice = i32(u32(plane) % u32(SLICES));
    return plane - slice + clamp(slice + offset, 0, SLICES - 1);
}

fn store_quad(place: vec3<i32>, v: Quad) {
    if place.y < HEIGHT {
        let q = u32((place.z * HEIGHT + place.y) * COLUMNS + place.x);
        store4_output(q, from_value(v.x), from_value(v.y), from_value(v.z), from_value(v.w));
    }
}

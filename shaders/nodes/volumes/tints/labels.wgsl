// The color of the nearest label among the eight voxels around a place.
// The palette has COLORS colors. Without any, each label has its usual hue.

import cineflow::label_color::label_color;
import package::grid::{cell_at, STRIDES};

fn tint(place: vec3<f32>) -> vec3<f32> {
    let cell = cell_at(place);
    var label = 1u;
    var most = -1.0;
    for /* unrolled */ (var corner = 0; corner < 8; corner++) {
        let side = vec3(u32(corner) & 1u, (u32(corner) >> 1u) & 1u, u32(corner) >> 2u);
        let here = u32(load_volume(cell.first + dot(side, STRIDES)));
        let shares = select(1.0 - cell.shares, cell.shares, side == vec3(1u));
        let weight = shares.x * shares.y * shares.z;
        let is_nearer = here != 0u && weight > most;
        label = select(label, here, is_nearer);
        most = select(most, weight, is_nearer);
    }
    if COLORS == 0 {
        return label_color(f32(label)) / 255.0;
    }
    return unpack4x8unorm(load_palette((label - 1u) % u32(max(COLORS, 1)))).rgb;
}

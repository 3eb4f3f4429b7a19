// One step of the diffusion. What flows between two pixels goes by the conductance of the right or
// lower one. A thread walks down its strip with three rows in registers, so that it works out each
// row's conductances and downward flow once. Columns from WIDTH on only pad the rows.

import cineflow::quads::{HEIGHT, Quad, line, load_line, store_quad};

// From one pixel left of the quad to two pixels right of it.
alias Row = array<f32, 7>;

fn row_at(place: vec3<i32>) -> Row {
    load_line(place - vec3(1, 0, 0));
    var row: Row;
    row[0] = line[3];
    for /* unrolled */ (var x = 1; x < 7; x++) {
        row[x] = select(line[3 + x], row[x - 1], 4 * place.x + x - 1 >= WIDTH);
    }
    return row;
}

fn conductance(value: f32, neighbors: vec4<f32>) -> f32 {
    let rises = neighbors - value;
    let curvature = 0.25 * dot(rises, vec4(1.0));
    let mean = max(value - params.black + curvature, 0.0) + params.range / 255.0;
    // The paper's formula, times the squared mean above and below, which leaves one division.
    let variance = 0.5 * dot(rises, rises) - curvature * curvature;
    let expected = params.speckle * mean * mean;
    return min(expected * (1.0 + params.speckle) / (variance + expected * params.speckle), 1.0);
}

fn strip(place: vec3<i32>) {
    var above: Row;
    var here = row_at(place - vec3(0, 1, 0));
    var below = row_at(place);
    // The flow into the row above, so far.
    var flow = Quad();
    for (var y = place.y; y <= min(place.y + ROWS, HEIGHT); y++) {
        above = here;
        here = below;
        below = row_at(vec3(place.x, y + 1, place.z));
        var c: array<f32, 6>;
        for /* unrolled */ (var x = 1; x < 6; x++) {
            c[x] = conductance(here[x], vec4(here[x - 1], here[x + 1], above[x], below[x]));
        }
        let upper = Quad(above[1], above[2], above[3], above[4]);
        let values = Quad(here[1], here[2], here[3], here[4]);
        let own = Quad(c[1], c[2], c[3], c[4]);
        let upward = own * (values - upper);
        if y > place.y {
            store_quad(vec3(place.x, y - 1, place.z), upper + params.rate * (flow + upward));
        }
        let left = Quad(here[0], values.xyz) - values;
        let right = Quad(values.yzw, here[5]) - values;
        flow = own * left + Quad(own.yzw, c[5]) * right - upward;
    }
}

// Gives each label its color, and leaves the background black.

import cineflow::label_color::label_color;

fn pixel(v: $WHOLE) -> vec4<f32> {
    return vec4(select(label_color(f32(v)), vec3(0.0), v == 0), 255.0);
}

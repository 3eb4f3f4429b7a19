// Gives each label its color, and leaves the background black.

import cineflow::label_color::label_color;

fn pixel(v: f32) -> vec4<f32> {
    return vec4(select(label_color(v), vec3(0.0), v == 0.0), 255.0);
}

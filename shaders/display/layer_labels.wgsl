// Colors labels, with opaque outlines and their alpha multiplied in.
// The table's last entry is only there so that it is never empty.

import cineflow::label_color::label_color;

fn pixel(at: vec3<i32>) -> vec4<f32> {
    let here = at * STRIDE;
    let label = sample_image(here);
    let right = vec3(STRIDE, 0, 0);
    let around = vec4(sample_image(here + right), sample_image(here - right), sample_image(here + right.yxz), sample_image(here - right.yxz));
    let given = load_table(u32(max(label - 1.0, 0.0)) % max(table_pixels - 1u, 1u));
    let color = select(255.0 * unpack4x8unorm(given).xyz, label_color(label), table_pixels == 1u);
    return vec4(color, 255.0) * select(select(1.0, params.opacity, all(around == vec4(label))), 0.0, label == 0.0);
}

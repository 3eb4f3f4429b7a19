// A pixel is on an outline if another label is within OUTLINE along its row or column.
// `table` has the user's colors, red in the low byte, and then one more entry, so that it is never
// empty.

import cineflow::label_color::label_color;
import cineflow::pixels::rgb;

fn color_of(label: f32) -> vec3<f32> {
    const COLORS = table_pixels - 1u;
    if COLORS == 0u {
        return label_color(label);
    }
    let entry = load_table((max(u32(abs(label)), 1u) - 1u) % max(COLORS, 1u));
    return 255.0 * unpack4x8unorm(entry).rgb;
}

fn pixel(image: image_float, labels: f32, at: vec3<i32>) -> vec3<f32> {
    let under = saturate((rgb(image) - params.black) / params.range) * 255.0;
    if labels == 0.0 {
        return under;
    }
    var cover = params.opacity;
    for /* unrolled */ (var k = 1; k <= OUTLINE; k++) {
        let around = vec4(
            sample_labels(at - vec3(k, 0, 0)),
            sample_labels(at + vec3(k, 0, 0)),
            sample_labels(at - vec3(0, k, 0)),
            sample_labels(at + vec3(0, k, 0)),
        );
        cover = select(cover, 1.0, any(around != vec4(labels)));
    }
    return mix(under, color_of(labels), cover);
}

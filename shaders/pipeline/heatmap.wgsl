// Labels a pixel with its likeliest channel, from 1 up, if that is shown and has at least the least confidence.

import cineflow::pixels::four;

const_assert image_depth == 1; // A heatmap shows 2D scores of up to four classes.

fn pixel(image: image_float) -> f32 {
    let v = select(vec4(0.0), four(image), vec4($IS_SHOWN));
    let best = max(max(v.x, v.y), max(v.z, v.w));
    let label = select(select(select(4.0, 3.0, v.z == best), 2.0, v.y == best), 1.0, v.x == best);
    return select(0.0, label, best > 0.0 && best >= params.least);
}

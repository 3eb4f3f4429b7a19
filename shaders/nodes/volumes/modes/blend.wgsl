// Lays the samples over each other, from front to back. Each run of samples is lit once, at the middle of what
// it shows, because a gradient costs as much as six samples.

import package::light::{gradient_at, lit};
import package::ray::{density_at, place_of, skipped, Ray};
import package::tints::tint;
import package::transfer::look_of;

// What lies behind can then change a pixel by at most one level.
const LEAST_LIGHT = 1.0 / 255.0;

fn cast_ray(ray: Ray) -> vec4<f32> {
    var seen = vec3(0.0);
    var light = 1.0;
    var first = 0.0;
    while light > LEAST_LIGHT {
        first = skipped(ray, first, params.clear);
        if !(first < ray.strides) {
            break;
        }
        // Runs start at the same samples whatever was skipped, so the bricks leave no trace in the shading.
        first = floor(first / f32(RUN)) * f32(RUN);
        var color = vec3(0.0);
        var cover = 0.0;
        var middle = 0.0;
        for /* unrolled */ (var k = 0; k < RUN; k++) {
            let sample = first + f32(k);
            let density = density_at(place_of(ray, sample));
            let look = look_of(density);
            let thickness = ray.thickness * saturate(ray.strides - sample);
            let opacity = 1.0 - exp2(thickness * log2(max(1.0 - look.a, 1e-30)));
            // The comparison makes NaN clear.
            let shown = select(vec4(0.0), vec4(look.rgb, 1.0) * (light * opacity), density > params.clear);
            color += shown.rgb;
            cover += shown.a;
            middle += shown.a * f32(k);
            light -= shown.a;
        }
        if cover > 0.0 {
            let place = place_of(ray, first + middle / cover);
            color *= tint(place);
            if params.shading > 0.0 {
                color = lit(color, cover, gradient_at(place), params.flat);
            }
            seen += color;
        }
        first += f32(RUN);
    }
    return vec4(seen, 1.0 - light);
}

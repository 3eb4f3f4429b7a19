// Lays the samples over each other, from front to back.

import package::light::lit;
import package::ray::{place_of, skipped, Ray};
import package::samples::{blended, gradient_of, sample_at};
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
        for /* unrolled */ (var k = 0; k < RUN; k++) {
            let place = place_of(ray, first + f32(k));
            let sample = sample_at(place);
            let density = blended(sample.near, sample.far, sample.cell.shares);
            // The comparison makes NaN clear.
            if density > params.clear {
                let look = look_of(density);
                let thickness = ray.thickness * saturate(ray.strides - first - f32(k));
                let cover = light * (1.0 - exp2(thickness * log2(max(1.0 - look.a, 1e-30))));
                var color = look.rgb * tint(place);
                if params.shading > 0.0 {
                    color = lit(color, gradient_of(sample), params.flat);
                }
                seen += cover * color;
                light -= cover;
            }
        }
        first += f32(RUN);
    }
    return vec4(seen, 1.0 - light);
}

// Shows the densest sample. Bricks that cannot beat the best so far are skipped.

import package::ray::{place_of, skipped, Ray};
import package::samples::density_at;
import package::tints::tint;
import package::transfer::look_of;

fn cast_ray(ray: Ray) -> vec4<f32> {
    var peak = params.clear;
    var densest = -1.0;
    var first = 0.0;
    while peak < params.full {
        first = skipped(ray, first, peak);
        if !(first < ray.strides) {
            break;
        }
        for /* unrolled */ (var k = 0; k < RUN; k++) {
            let sample = first + f32(k);
            let density = density_at(place_of(ray, sample));
            let is_denser = density > peak && sample < ray.strides;
            peak = select(peak, density, is_denser);
            densest = select(densest, sample, is_denser);
        }
        first += f32(RUN);
    }
    if densest < 0.0 {
        return vec4(0.0);
    }
    let look = look_of(peak);
    return vec4(look.rgb * tint(place_of(ray, densest)), 1.0) * look.a;
}

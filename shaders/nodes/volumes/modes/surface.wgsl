// Shows the first place that is denser than `params.clear`, as an opaque surface.

import package::light::lit;
import package::ray::{place_of, skipped, Ray};
import package::samples::density_at;
import package::tints::tint;
import package::transfer::look_of;

// They narrow the surface's place to a sixteenth of a step.
const HALVINGS = 4;

// Central differences over `params.reach` voxels to each side.
fn gradient_at(place: vec3<f32>) -> vec3<f32> {
    var gradient = vec3(0.0);
    for (var axis = 0; axis < 3; axis++) {
        let along = vec3(0, 1, 2) == vec3(axis);
        let offset = select(vec3(0.0), vec3(params.reach), along);
        gradient = select(gradient, vec3(density_at(place + offset) - density_at(place - offset)), along);
    }
    return gradient;
}

fn cast_ray(ray: Ray) -> vec4<f32> {
    var hit = -1.0;
    var first = 0.0;
    while hit < 0.0 {
        first = skipped(ray, first, params.clear);
        if !(first < ray.strides) {
            return vec4(0.0);
        }
        for /* unrolled */ (var k = 0; k < RUN; k++) {
            let sample = first + f32(k);
            let is_inside = density_at(place_of(ray, sample)) > params.clear && sample < ray.strides;
            hit = select(hit, sample, is_inside && hit < 0.0);
        }
        first += f32(RUN);
    }
    var outer = select(place_of(ray, hit - 1.0), ray.entry, hit == 0.0);
    var inner = place_of(ray, hit);
    let is_cut = density_at(outer) > params.clear && hit == 0.0;
    for (var halving = 0; halving < HALVINGS; halving++) {
        let middle = 0.5 * (outer + inner);
        let is_inside = density_at(middle) > params.clear;
        inner = select(inner, middle, is_inside);
        outer = select(middle, outer, is_inside);
    }
    // Where the volume's side or the clip plane cuts the object, the surface is that plane.
    let normal = select(gradient_at(inner), ray.face * params.flat, is_cut);
    let color = look_of(density_at(inner)).rgb * tint(inner);
    return vec4(lit(color, normal, 1e-3 * params.flat), 1.0);
}

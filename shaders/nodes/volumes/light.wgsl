// Lights a surface from the camera, from both sides, by Phong's model.

import package::ray::{away, density_at, down, right};

const AMBIENT = 0.3;
const DIFFUSE = 0.7;
const SPECULAR = 0.2;

// Central differences over `params.reach` voxels to each side.
fn gradient_at(place: vec3<f32>) -> vec3<f32> {
    var gradient = vec3(0.0);
    for /* unrolled */ (var axis = 0; axis < 3; axis++) {
        let along = vec3(0, 1, 2) == vec3(axis);
        let offset = select(vec3(0.0), vec3(params.reach), along);
        gradient = select(gradient, vec3(density_at(place + offset) - density_at(place - offset)), along);
    }
    return gradient;
}

// A color that covers so much, on a surface with this normal in the grid. It stays as it is where the normal is
// much shorter than `flat`, because an even region has no surface.
fn lit(color: vec3<f32>, cover: f32, normal: vec3<f32>, flat: f32) -> vec3<f32> {
    let size = length(normal);
    let unit = normal / size;
    let seen = vec3(dot(unit, right()), dot(unit, down()), dot(unit, away()) * params.pixel);
    let facing = abs(seen.z) / length(seen);
    let fourth = (facing * facing) * (facing * facing);
    let shine = (fourth * fourth) * (fourth * fourth);
    let shaded = color * (AMBIENT + DIFFUSE * facing) + SPECULAR * shine * cover;
    let share = params.shading * min(size / flat, 1.0);
    return select(color, color + (shaded - color) * share, size > 1e-3 * flat && size < 1e38);
}

// Lights a surface from the camera, from both sides, by Phong's model.

import package::ray::{away, down, right};

const AMBIENT = 0.3;
const DIFFUSE = 0.7;
const SPECULAR = 0.2;

// A color on a surface with this normal in the grid. It stays as it is where the normal is
// much shorter than `flat`, because an even region has no surface.
fn lit(color: vec3<f32>, normal: vec3<f32>, flat: f32) -> vec3<f32> {
    let size = length(normal);
    let unit = normal / size;
    let seen = vec3(dot(unit, right()), dot(unit, down()), dot(unit, away()) * params.pixel);
    let facing = abs(seen.z) / length(seen);
    let fourth = (facing * facing) * (facing * facing);
    let shine = (fourth * fourth) * (fourth * fourth);
    let shaded = color * (AMBIENT + DIFFUSE * facing) + SPECULAR * shine;
    let share = params.shading * min(size / flat, 1.0);
    return select(color, color + (shaded - color) * share, size > 1e-3 * flat && size < 1e38);
}

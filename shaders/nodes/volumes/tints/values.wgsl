// Values have no color of their own.

fn tint(place: vec3<f32>) -> vec3<f32> {
    return vec3(1.0);
}

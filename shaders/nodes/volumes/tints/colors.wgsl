// The hue of the nearest voxel, at full brightness.

import package::grid::whole;

fn tint(place: vec3<f32>) -> vec3<f32> {
    let color = max(sample_volume(whole(round(place))).rgb, vec3(0.0));
    let brightest = max(color.r, max(color.g, color.b));
    return select(vec3(1.0), color / brightest, brightest > 0.0);
}

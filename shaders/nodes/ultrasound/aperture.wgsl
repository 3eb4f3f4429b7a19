// The weight of one of an aperture's elements. `taper` is the cosine's share in it.

import super::rotation::rotation;

fn window(element: f32, elements: f32, taper: f32) -> f32 {
    return 1.0 - taper + taper * rotation(fma(element + 0.5, 1.0 / max(elements, 1.0), -0.5)).x;
}

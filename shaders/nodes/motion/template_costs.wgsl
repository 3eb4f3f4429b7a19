// A thread compares the template with the image at one shift from where it last was.

import super::similarity::{compared, cost};

fn thread(t: u32) {
    let corner = vec3(load_last(0u), 0) + output_position(t) - vec3(vec2(i32(output_width / 2u)), 0);
    // Values are taken from here, which keeps the sums of NCC small.
    let base = sample_sought(vec3<i32>(vec3(sought_width, sought_height, 0u) / 2u));
    var sum = 0.0;
    var of_template = vec2(0.0);
    var of_image = vec2(0.0);
    for (var i = 0u; i < sought_pixels; i++) {
        let a = sought_to_float(load_sought(i)) - base;
        let b = sample_image(corner + sought_position(i)) - base;
        sum = compared(sum, a, b);
        of_template += vec2(a, a * a);
        of_image += vec2(b, b * b);
    }
    store_output(t, cost(sum, of_template, of_image, f32(sought_pixels)));
}

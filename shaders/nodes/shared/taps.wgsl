// A pixel of `image` at any position, by the rule of `border.wgsl`.

fn exact_tap(at: vec3<i32>) -> image_exact {
    var value = load_image(image_index(folded(at)));
    if is_filled(at) {
        value = image_from_float(image_float(params.fill));
    }
    return value;
}

fn tap(at: vec3<i32>) -> image_float {
    return image_to_float(exact_tap(at));
}

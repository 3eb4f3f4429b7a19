// Finds a pixel of `image` for a position that may lie beyond its edge. `Border::apply` sets it up.
// BORDER is 0 to repeat, 1 to mirror, 2 to reflect, 3 to wrap and 4 to fill.

const EXTENT = vec3<i32>(vec3(image_width / u32(SIDE_BY_SIDE), image_height, image_depth));

// Some back ends leave the remainder of a negative number undefined.
fn wrapped(at: vec3<i32>, period: vec3<i32>) -> vec3<i32> {
    let is_before = at < vec3(0);
    let rest = vec3<i32>(vec3<u32>(select(at, -1 - at, is_before)) % vec3<u32>(period));
    return select(rest, period - 1 - rest, is_before);
}

// The position inside the image that `at` takes its pixel from.
fn folded(at: vec3<i32>) -> vec3<i32> {
    if BORDER == 1 {
        let place = wrapped(at, max(2 * EXTENT - 2, vec3(1)));
        return min(place, 2 * EXTENT - 2 - place);
    } else if BORDER == 2 {
        let place = wrapped(at, 2 * EXTENT);
        return min(place, 2 * EXTENT - 1 - place);
    } else if BORDER == 3 {
        return wrapped(at, EXTENT);
    }
    return clamp(at, vec3(0), EXTENT - 1);
}

// Whether the pixel at this position is the constant `params.fill`.
fn is_filled(at: vec3<i32>) -> bool {
    return BORDER == 4 && any((at < vec3(0)) | (at >= EXTENT));
}

// That constant, as the image's type holds it.
fn filled() -> image_exact {
    return cf_image_filled(params.fill, vec2(params.fill_word0, params.fill_word1));
}

// A pixel of `image` at any position, as it is stored.
fn exact_tap(at: vec3<i32>) -> image_exact {
    var value = load_image(image_index(folded(at)));
    if is_filled(at) {
        value = filled();
    }
    return value;
}

// The same pixel as floats.
fn tap(at: vec3<i32>) -> image_float {
    return image_to_float(exact_tap(at));
}

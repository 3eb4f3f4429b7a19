// Passes a pixel on, and notes whether it lies outside a range. It fuses into the kernel that clips to that.

fn pixel(value: value_exact) -> value_exact {
    let level = value_to_float(value);
    cf_clipped = any(level < value_float(params.least)) | any(level > value_float(params.most));
    return value;
}

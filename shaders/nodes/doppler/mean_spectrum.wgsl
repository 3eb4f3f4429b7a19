// One thread averages one frequency over `spectra`, which has a row for each of the gate's pixels.

fn pixel(at: vec3<i32>) -> f32 {
    var power = 0.0;
    for (var place = 0u; place < spectra_height; place++) {
        power += load_spectra(place * spectra_width + u32(at.y));
    }
    return power / f32(spectra_height);
}

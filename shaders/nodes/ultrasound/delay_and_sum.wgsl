// One thread sums one pixel of GROUP frames, which share each delay and phase. Lengths are in samples.
//
// `sites` has where a pixel lies as its first element sees it, that element, and how many take part.
// `waves` has, for each transmit and pixel, the place among the samples less the way back, and a weight.
// The way back is computed here, which costs less than loading it.
// The host keeps TRANSMITS times the elements under the drivers' limit on loops.

import super::aperture::window;
import super::as_output::as_output;
import super::complex::add_product;
import super::groups::{first_frame, is_own_frame};
import super::pairs::{NEXT_ELEMENT, NEXT_SAMPLE, READS_ZERO_OUTSIDE, first_pair, interpolated};
import super::rotation::rotation;

fn thread(t: u32) {
    // Tiles share samples. They run down the columns, so that any run of them holds deep and shallow
    // pixels alike, and a software driver's threads get equal work.
    let size = vec2(TILE_WIDTH, TILE_HEIGHT);
    let tiles = (vec2(output_width, output_height) + size - 1u) / size;
    let tile = t / (size.x * size.y);
    let at = vec2(tile / tiles.y % tiles.x, tile % tiles.y) * size + vec2(t, t / size.x) % size;
    if at.x >= output_width || at.y >= output_height {
        return;
    }
    let pixel = at.y * output_width + at.x;
    let group = tile / (tiles.x * tiles.y);
    let site = load_sites(pixel);
    // Read once, because software drivers would load them in every round.
    let own = params;
    var sums: array<vec2<f32>, GROUP>;
    for (var transmit = 0u; transmit < u32(TRANSMITS); transmit++) {
        let wave = load_waves(transmit * sites_pixels + pixel);
        var seen = site.xy;
        var start = first_pair(group, transmit) + u32(site.z) * NEXT_ELEMENT;
        for (var left = select(site.w, 0.0, wave.y == 0.0); left > 0.0; left -= f32(AT_ONCE)) {
            for /* unrolled */ (var k = 0; k < AT_ONCE; k++) {
                let wanted = wave.x + sqrt(fma(seen.x, seen.x, seen.y * seen.y));
                let whole = floor(wanted);
                let counts = left > f32(k) && wanted >= 0.0 && wanted < f32(SAMPLES - 1);
                let pair = select(0u, start + (bitcast<u32>(whole + 0x1p23f) & 0x7fffffu) * NEXT_SAMPLE, counts);
                var gain = select(0.0, select(1.0, wave.y, IS_WEIGHED), counts || READS_ZERO_OUTSIDE);
                if IS_TAPERED {
                    gain *= window(left - f32(k + 1), site.w, own.taper);
                }
                let turn = gain * select(vec2(1.0, 0.0), rotation(fma(wanted, own.turns_per_sample, own.first_turn)), IS_IQ);
                for /* unrolled */ (var frame = 0; frame < GROUP; frame++) {
                    sums[frame] = add_product(sums[frame], interpolated(pair, u32(frame), wanted - whole), turn);
                }
                start += NEXT_ELEMENT;
                if IS_CURVED {
                    seen = seen.x * vec2(own.cosine, own.sine) + seen.y * vec2(-own.sine, own.cosine);
                    seen.y += own.drop;
                }
                seen.x += own.shift;
            }
        }
    }
    for /* unrolled */ (var frame = 0; frame < GROUP; frame++) {
        if is_own_frame(group, u32(frame)) {
            store_output((first_frame(group) + u32(frame)) * sites_pixels + pixel, as_output(sums[frame]));
        }
    }
}

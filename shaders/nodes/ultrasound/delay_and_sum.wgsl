// One thread sums one pixel of GROUP frames, which share each delay and phase. Lengths are in samples.
//
// `sites` has where a pixel lies as its first element sees it, that element, and how many follow.
// `waves` has, for each transmit and pixel, the place among the pairs less the way back, and a weight.
// The host keeps TRANSMITS times the elements under the drivers' limit on loops.

import super::as_output::as_output;

// The cosine and sine of so many turns, to 5e-5.
fn rotation(turns: f32) -> vec2<f32> {
    let t = turns - round(turns);
    let s = t * t;
    let cosine = fma(fma(fma(fma(45.62105, s, -82.39081), s, 64.67144), s, -19.73094), s, 0.999959);
    return vec2(cosine, t * fma(fma(fma(fma(32.7689, s, -74.47098), s, 81.3655), s, -41.33112), s, 6.283054));
}

fn interpolated(pair: vec2<u32>, share: f32) -> vec2<f32> {
    if !IS_IQ {
        let ends = bitcast<vec2<f32>>(pair);
        return vec2(fma(ends.y - ends.x, share, ends.x), 0.0);
    }
    let scale = bitcast<f32>((pair.x << 28u) >> 1u | (pair.y << 28u) >> 5u);
    let before = vec2<f32>(bitcast<vec2<i32>>(vec2(pair.x, pair.x << 14u)));
    let after = vec2<f32>(bitcast<vec2<i32>>(vec2(pair.y, pair.y << 14u)));
    return fma(after - before, vec2(share), before) * scale;
}

fn thread(t: u32) {
    // Tiles share samples. They run down the columns, so that any run of them holds deep and shallow
    // pixels alike, and the driver's threads get equal work.
    let tiles = (vec2(output_width, output_height) + TILE - 1u) / TILE;
    let tile = t / (TILE * TILE);
    let at = vec2(tile / tiles.y % tiles.x, tile % tiles.y) * TILE + vec2(t, t / TILE) % TILE;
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
        var row = ((group * u32(TRANSMITS) + transmit) * pairs_height + u32(site.z)) * pairs_width;
        for (var left = select(site.w, 0.0, wave.y == 0.0); left > 0.0; left -= f32(AT_ONCE)) {
            for /* unrolled */ (var k = 0; k < AT_ONCE; k++) {
                let wanted = wave.x + sqrt(fma(seen.x, seen.x, seen.y * seen.y));
                let whole = floor(wanted);
                let counts = left > f32(k) && wanted > 0.0 && wanted < f32(pairs_width / u32(GROUP));
                let first = select(0u, row + (bitcast<u32>(whole + 0x1p23f) & 0x7fffffu) * u32(GROUP), counts);
                var turn = select(vec2(1.0, 0.0), rotation(fma(wanted, own.turns_per_sample, own.first_turn)), IS_IQ);
                if IS_TAPERED {
                    turn *= 1.0 - own.taper + own.taper * rotation((left - f32(k) - 0.5) / site.w - 0.5).x;
                }
                if IS_WEIGHED {
                    turn *= wave.y;
                }
                for /* unrolled */ (var frame = 0; frame < GROUP; frame++) {
                    let value = interpolated(load_pairs(first + u32(frame)), wanted - whole);
                    sums[frame] = fma(value.yy, vec2(-turn.y, turn.x), fma(value.xx, turn, sums[frame]));
                }
                row += pairs_width;
                if IS_CURVED {
                    seen = seen.x * vec2(own.cosine, own.sine) + seen.y * vec2(-own.sine, own.cosine);
                    seen.y += own.drop;
                }
                seen.x += own.shift;
            }
        }
    }
    for /* unrolled */ (var frame = 0; frame < GROUP; frame++) {
        store_output((group * u32(GROUP) + u32(frame)) * sites_pixels + pixel, as_output(sums[frame]));
    }
}

// Looks a level up in the curves of the four nearest tiles, or in the only one.
// An entry is the fraction of white at the top of its bin. A continuous level lies between two.

fn entry(tile: i32, bin: i32) -> f32 {
    return load_curves(u32(256 * tile + bin));
}

fn toned(tile: i32, level: f32) -> f32 {
    let bin = cf_whole(clamp(floor(level), 0.0, 255.0));
    if IS_CONTINUOUS {
        return mix(select(entry(tile, max(bin - 1, 0)), 0.0, bin == 0), entry(tile, bin), saturate(level - f32(bin))) * params.range;
    }
    return round(entry(tile, bin) * params.range);
}

fn pixel(level: f32, at: vec3<i32>) -> f32 {
    if !IS_TILED {
        return params.black + toned(0, level);
    }
    let place = vec2<f32>(at.xy) / vec2(f32(TILE_WIDTH), f32(TILE_HEIGHT)) - 0.5;
    let share = fract(place);
    let before = vec2(cf_whole(floor(place.x)), cf_whole(floor(place.y)));
    let near = max(before, vec2(0));
    let far = min(before + 1, vec2(TILES_X, TILES_Y) - 1);
    let upper = (at.z * TILES_Y + near.y) * TILES_X;
    let lower = (at.z * TILES_Y + far.y) * TILES_X;
    return params.black + mix(
        mix(toned(upper + near.x, level), toned(upper + far.x, level), share.x),
        mix(toned(lower + near.x, level), toned(lower + far.x, level), share.x),
        share.y,
    );
}

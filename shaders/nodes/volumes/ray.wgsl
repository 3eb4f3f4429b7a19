// The part of a pixel's ray that lies in the volume, and the samples along it. All vectors count voxels.
// `params.center` is seen in the picture's middle. `right` and `down` lead from one pixel to the next, and `away`
// one millimetre deeper.

import package::grid::{inside, whole, EXTENT};

struct Ray {
    entry: vec3<f32>,
    // From one sample to the next.
    stride: vec3<f32>,
    // The length in strides. Sample `k` lies in the middle of stride `k`, and the last stride may be short.
    strides: f32,
    // The length of a stride, as a multiple of the one that opacities are given for.
    thickness: f32,
    // A normal of the plane through which the ray enters.
    face: vec3<f32>,
}

fn right() -> vec3<f32> {
    return vec3(params.right0, params.right1, params.right2);
}

fn down() -> vec3<f32> {
    return vec3(params.down0, params.down1, params.down2);
}

fn away() -> vec3<f32> {
    return vec3(params.away0, params.away1, params.away2);
}

// Numbers that are safe to divide by.
fn nonzero(numbers: vec3<f32>) -> vec3<f32> {
    return select(numbers, vec3(1e-20), abs(numbers) < vec3(1e-20));
}

// The ray of a pixel, up to a depth.
fn ray_of(pixel: vec2<u32>, last_depth: f32) -> Ray {
    let seen = vec2<f32>(pixel) - 0.5 * vec2<f32>(vec2(output_width, output_height) - 1u);
    let aside = seen.x * right() + seen.y * down();
    let start = vec3(params.center0, params.center1, params.center2) + aside;
    let way = away() + aside * params.spread;

    let to_first = (-0.5 - start) / nonzero(way);
    let to_last = (vec3<f32>(EXTENT) - 0.5 - start) / nonzero(way);
    let entries = min(to_first, to_last);
    let exits = max(to_first, to_last);
    var near = max(entries.x, max(entries.y, entries.z));
    var far = min(min(exits.x, last_depth), min(exits.y, exits.z));
    var face = select(vec3(0.0), vec3(1.0), entries == vec3(near));

    // All is cut away where the clip plane's function is positive.
    let clip = vec3(params.clip0, params.clip1, params.clip2);
    let rise = nonzero(vec3(dot(clip, way))).x;
    let cut = -(dot(clip, start) + params.clip3) / rise;
    if rise > 0.0 {
        far = min(far, cut);
    } else if cut > near {
        near = cut;
        face = clip;
    }
    if params.eye > near {
        near = params.eye;
        face = vec3(0.0);
    }

    let depth = params.step / length(way);
    let slant = length(vec3(seen * params.pixel * params.spread, 1.0));
    // The limit ends the loops even where a camera far away has left these numbers without any digits.
    let strides = min((far - near) / depth, length(vec3<f32>(EXTENT)) / params.step);
    return Ray(start + near * way, depth * way, strides, depth * slant / params.voxel, face);
}

fn place_of(ray: Ray, sample: f32) -> vec3<f32> {
    return ray.entry + min(sample + 0.5, 0.5 * (sample + ray.strides)) * ray.stride;
}

// The first sample from this one on whose brick has a density over `least`. It may be past the ray's end.
fn skipped(ray: Ray, first: f32, least: f32) -> f32 {
    let strides_per_voxel = 1.0 / nonzero(ray.stride);
    let exit_side = select(vec3(0.0), vec3(f32(BRICK)), strides_per_voxel > vec3(0.0));
    var sample = first;
    while sample < ray.strides {
        let brick = floor(inside(place_of(ray, sample)) / f32(BRICK));
        let at = bitcast<vec3<u32>>(whole(brick));
        if load_bricks((at.z * bricks_height + at.y) * bricks_width + at.x) > least {
            break;
        }
        // The outermost bricks reach as far as the rays do.
        let wall = brick * f32(BRICK) + exit_side;
        let exits = (select(wall, vec3(-1.0), wall == vec3(0.0)) - ray.entry) * strides_per_voxel;
        // The last sample lies early in a short stride, so it is never leapt over.
        let next = ceil(min(min(exits.x, exits.y), min(exits.z, ray.strides - 0.5)) - 0.51);
        sample = max(sample + 1.0, next);
    }
    return sample;
}

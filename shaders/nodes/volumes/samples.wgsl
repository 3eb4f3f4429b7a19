// The density and its gradient between voxels, by linear interpolation.

import package::cells::square;
import package::grid::{cell_at, Cell, STRIDES};

// A cell, and the densities of its two squares.
struct Sample {
    cell: Cell,
    near: vec4<f32>,
    far: vec4<f32>,
}

fn sample_at(place: vec3<f32>) -> Sample {
    let cell = cell_at(place);
    return Sample(cell, square(cell.first), square(cell.first + STRIDES.z));
}

fn blended(near: vec4<f32>, far: vec4<f32>, shares: vec3<f32>) -> f32 {
    let slice = near + (far - near) * shares.z;
    let row = slice.xy + (slice.zw - slice.xy) * shares.y;
    return row.x + (row.y - row.x) * shares.x;
}

fn density_at(place: vec3<f32>) -> f32 {
    let sample = sample_at(place);
    return blended(sample.near, sample.far, sample.cell.shares);
}

// For each voxel of a square, how much denser its next neighbor along x is than the one before.
// Only the halves of the other squares that lie outside it are used, so the rest are never loaded.
fn rises_along_x(own: vec4<f32>, before: u32, after: u32) -> vec4<f32> {
    let left = square(before);
    let right = square(after);
    return vec4(own.y - left.x, right.y - own.x, own.w - left.z, right.w - own.z);
}

fn rises_along_y(own: vec4<f32>, before: u32, after: u32) -> vec4<f32> {
    return vec4(own.zw - square(before).xy, square(after).zw - own.xy);
}

// The voxels' central differences, blended as their densities are.
fn gradient_of(sample: Sample) -> vec3<f32> {
    let cell = sample.cell;
    let before = cell.first - cell.back;
    let after = cell.first + cell.forth;
    let far_before = before + STRIDES.z;
    let far_after = after + STRIDES.z;
    return vec3(
        blended(
            rises_along_x(sample.near, before.x, after.x),
            rises_along_x(sample.far, far_before.x, far_after.x),
            cell.shares,
        ),
        blended(
            rises_along_y(sample.near, before.y, after.y),
            rises_along_y(sample.far, far_before.y, far_after.y),
            cell.shares,
        ),
        blended(sample.far - square(before.z), square(far_after.z) - sample.near, cell.shares),
    );
}

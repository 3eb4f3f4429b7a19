// The grid of the volume. Places count voxels, whose centres are at whole numbers.

const EXTENT = vec3(volume_width, volume_height, volume_depth);
// How far the next voxel along each axis is. An axis of one voxel has no next one.
const STRIDES = vec3(1u, volume_width, volume_width * volume_height) * min(EXTENT - 1u, vec3(1u));

// The eight voxels around a place.
struct Cell {
    first: u32,
    // How much the farther voxel along each axis counts.
    shares: vec3<f32>,
    // How far the cells before and after it are, along each axis. At an edge it stands in for them itself.
    back: vec3<u32>,
    forth: vec3<u32>,
}

// Converts whole numbers. A software driver's own conversion goes lane by lane.
fn whole(numbers: vec3<f32>) -> vec3<i32> {
    return vec3(cf_whole(numbers.x), cf_whole(numbers.y), cf_whole(numbers.z));
}

// Edge voxels repeat beyond the volume.
fn inside(place: vec3<f32>) -> vec3<f32> {
    return clamp(place, vec3(0.0), vec3<f32>(EXTENT - 1u));
}

fn cell_at(place: vec3<f32>) -> Cell {
    let within = inside(place);
    let last = vec3<f32>(max(EXTENT, vec3(2u)) - 2u);
    let first = min(floor(within), last);
    let at = bitcast<vec3<u32>>(whole(first));
    let back = select(vec3(0u), STRIDES, first > vec3(0.0));
    let forth = select(vec3(0u), STRIDES, first < last);
    return Cell(at.x + at.y * STRIDES.y + at.z * STRIDES.z, within - first, back, forth);
}

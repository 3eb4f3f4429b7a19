// A volume of colors. A voxel is as dense as its brightest channel.

fn density(voxel: volume_exact) -> f32 {
    let color = volume_to_float(voxel);
    return max(color.r, max(color.g, color.b));
}

// A volume of one channel. Its values are the densities, and the transfer function alone colors them.

fn density(voxel: volume_exact) -> f32 {
    return volume_to_float(voxel);
}

// A volume of labels. All labels are equally dense, so blending two never makes a third.

fn density(voxel: volume_exact) -> f32 {
    return select(0.0, 1.0, voxel != 0);
}

// Axis `k` runs along the source's AXISk, by STEPk, from the pixel in `params`.

fn source(at: vec3<i32>) -> vec3<i32> {
    var place = vec3(params.first0, params.first1, params.first2);
    place[AXIS0] += STEP0 * at.x;
    place[AXIS1] += STEP1 * at.y;
    place[AXIS2] += STEP2 * at.z;
    return place;
}

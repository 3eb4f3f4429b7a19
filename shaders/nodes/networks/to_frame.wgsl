// Brings labels to the frame's size. `nearest` has the labels' column for each of the frame's columns, and then the
// same for its rows and its slices. A row that was cut off for the model lies past their end, and gets 0.

fn pixel(at: vec3<i32>) -> u32 {
    let entries = vec3<u32>(at) + vec3(0u, output_width, output_width + output_height);
    let source = vec3(load_nearest(entries.x), load_nearest(entries.y), load_nearest(entries.z));
    return select(0u, load_labels(labels_index(vec3<i32>(source))), source.y < labels_height);
}

// Ends a compute pass by counting it, so that the host can tell that the pass ran to its end.

@group(0) @binding(0) var<storage, read_write> passes: u32;

@compute @workgroup_size(1)
fn main() {
    passes += 1u;
}

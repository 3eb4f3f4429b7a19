// The entry point of a kernel that defines `fn thread`.

import package::thread;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let t = id.y * THREADS_PER_ROW + id.x;
    if t < THREADS {
        thread(t);
    }
}

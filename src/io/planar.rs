//! Images that store each channel as a plane of its own.

/// `element` is the size of one value.
pub(super) fn interleave(planes: &[u8], pixels: &mut [u8], channels: usize, element: usize) {
    for (channel, plane) in planes.chunks(pixels.len() / channels).take(channels).enumerate() {
        for (pixel, value) in pixels.chunks_exact_mut(channels * element).zip(plane.chunks_exact(element)) {
            pixel[channel * element..][..element].copy_from_slice(value);
        }
    }
}

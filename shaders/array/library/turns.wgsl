// Reduces a large angle exactly, in integers (the method of Payne and Hanek).

// The binary digits of 2/pi, after 64 zeros.
const two_over_pi = array(
    0x00000000u, 0x00000000u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u,
    0xfe5163abu, 0xdebbc561u, 0xb7246e3au, 0x424dd2e0u, 0x06492eeau, 0x09d1921cu, 0xfe1deb1cu, 0xb129a73eu,
    0xe88235f5u, 0x2ebb4484u, 0xe99c7026u, 0xb45f7e41u, 0x3991d639u, 0x835339f4u, 0x9c845f8bu, 0xbdf9283bu,
    0x1ff897ffu, 0xde05980fu, 0xef2f118bu, 0x5a0a6d1fu, 0x6d367ecfu, 0x27cb09b7u, 0x4f463f66u, 0x9e5fea2du,
    0x7527bac7u, 0xebe5f17bu, 0x3d0739f7u, 0x8a5292eau, 0x6bfb5fb1u, 0x1f8d5d08u, 0x56033046u, 0xfc7b6babu,
);

// digits * 2^power * 2/pi modulo 4, with two bits before the point and the low word first.
// Earlier digits of 2/pi only add whole turns, so a window of 192 is enough.
fn quarter_turns(digits: vec2<u32>, power: i32) -> vec4<u32> {
    let first = u32(power + 62);
    var product = vec4(0u);
    var carries = vec2(0u);
    var previous = 0u;
    for (var word = 5; word >= 0; word--) {
        let at = (first >> 5u) + u32(word);
        let window = (two_over_pi[at] << (first & 31u)) | ((two_over_pi[at + 1u] >> 1u) >> (31u - (first & 31u)));
        let low = multiply_add(window, digits.x, carries.x, 0u);
        let both = multiply_add(previous, digits.y, carries.y, low.x);
        product = vec4(product.yzw, both.x);
        carries = vec2(low.y, both.y);
        previous = window;
    }
    return product;
}

"""A GPU node of your own: python examples/lookup_table.py ['heart/US-2D_#.mhd']"""

import sys

import cineflow as cf

SHADER = """
fn pixel(gray: u32) -> vec3<u32> {
    let color = load_table(min(gray, 255));
    return vec3(color & 255, (color >> 8) & 255, color >> 16);
}"""


class RedBlue(cf.Process):
    input = cf.Input(cf.Kind.IMAGE)
    output = cf.Output(cf.Kind.IMAGE)
    # Each color is one word, 0xBBGGRR, so a pixel needs one load.
    table = cf.array.asarray([i if i > 128 else i << 16 for i in range(256)], "uint32")

    def plan(self, input: cf.Placeholder) -> cf.Kernel:
        rgb = input.spec.replace(dtype="uint8", channels=3)
        return cf.Kernel.pixel(SHADER, rgb, gray=input, table=self.table)


if __name__ == "__main__":
    frames = cf.Source(sys.argv[1] if sys.argv[1:] else "simulated:heart", loop=True, fps=40)
    frames.then(RedBlue()).then(cf.Window("Look-up table")).run()

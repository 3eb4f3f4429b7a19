"""A GPU node of your own: python examples/lookup_table.py ['heart/US-2D_#.mhd']"""

import sys

import cineflow as cf

SHADER = """
fn pixel(gray: u32) -> vec3<u32> {
    let row = 3 * min(gray, 255);
    return vec3(load_table(row), load_table(row + 1), load_table(row + 2));
}"""


class RedBlue(cf.Process):
    input = cf.Input(cf.Kind.IMAGE)
    output = cf.Output(cf.Kind.IMAGE)
    table = cf.array.asarray([[i, 0, 0] if i > 128 else [0, 0, i] for i in range(256)], "uint8")

    def plan(self, input: cf.Placeholder) -> cf.Kernel:
        rgb = input.spec.replace(dtype="uint8", channels=3)
        return cf.Kernel.pixel(SHADER, rgb, gray=input, table=self.table)


if __name__ == "__main__":
    frames = cf.Source(sys.argv[1] if sys.argv[1:] else "simulated:heart", loop=True, fps=40)
    frames.then(RedBlue()).then(cf.Window("Look-up table")).run()

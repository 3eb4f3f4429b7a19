"""Pipelines, steps, shaders and the other texts that users write."""

import re

from .common import RELEASED, ROOT, Seeds

FAST = """PipelineName "A name"
PipelineOutputData result mask 0
ProcessObject frames ImageFileStreamer
Attribute fileformat "@@data=$CURRENT_PATH$BESIDE@@/f_#.npy" # A comment.
Attribute framerate 20
ProcessObject smooth NonLocalMeans
Attribute search-size @@size=3@@
Input 0 frames 0
ProcessObject mask BinaryThresholding
Input 0 smooth
ProcessObject motion BlockMatching
Attribute roi-size 4 4
Input 0 frames
Renderer labels SegmentationRenderer
Attribute label-colors 1 red 2 green
Input 0 mask
Renderer flow VectorFieldColorRenderer
Input 0 motion
View view labels flow
Attribute background-color black
"""
WITH_FILES = """version = 1
nodes.frames = { type = "source", path = "BESIDE/f_#.npy", volume = true }
nodes.sharp = { type = "convolve", kernel = [[1, "1/2"], [3, 4]] }
nodes.out = { type = "sink", path = "out_##.mha", compress = true }
"""
STEPS = [
    "BESIDE/f_#.npy\nconvolve:1,2;3/4,5\nthreshold:min=1\noverlay:colors=red,#102030\n>out.nii.gz",
    "simulated:vessel?\nwgsl:code=fn pixel() -> f32 { return params.a; },a=1\n>out.csv",
    "camera:0?driver=x&framerate=3\nflip",
]
COMMANDS = [
    "run a.fpl --name value --other=1 --set a=b --size 640x480 --fps 30 -o out.png",
    "BESIDE/f_1.npy BESIDE/f_2.npy",
    "batch out a.mha --jobs 2",
    "bench fft 4x4",
]
LINKED = """import cineflow::{angle::angle_of, cubic::{cubic_weights as weights}};
import package::other::{helper, S};
alias Row = array<f32, 2>; /* A /* nested */ comment. */
fn pixel(image: image_float, at: vec3<i32>) -> output_float {
    var sum = helper(S($WORD));
    for /* unrolled */ (var k = -1; k <= 2 * 2; k++) { if k > at.x { sum += params.gain; } }
    return sum + angle_of(vec2f(image)) + sample_image(at);
}
~import package::Row; struct S { x: f32 } fn helper(s: S) -> f32 { return Row(s.x, 1)[0]; }~1.0"""
REMAP = "fn source(at: vec3<i32>) -> vec3<i32> { let x: u32 = at.x; return at.yxz; }"


def pipelines() -> Seeds:
    files = [*sorted(ROOT.glob("assets/pipelines/*.toml")), RELEASED / "pipeline-1.toml"]
    yield from (b"t" + file.read_bytes() for file in files)
    yield from (b"t" + WITH_FILES.encode(), b"f" + FAST.encode())
    yield from (b"s" + steps.encode() for steps in STEPS)
    yield from (b"c" + "\n".join(command.split()).encode() for command in COMMANDS)
    # Each node's example in the manual is a seed.
    source = "".join(file.read_text() for file in sorted(ROOT.glob("src/nodes/**/*.rs")))
    for example in re.findall(r'example = "([^"]+)"', source):
        name = "vessel" if re.search("demodulate|beamform", example) else "heart"
        yield b"s" + "\n".join([f"simulated:{name}", *example.split()]).encode()


def shaders() -> Seeds:
    for code in (LINKED, REMAP, (ROOT / "assets/pipelines/posterize.wgsl").read_text()):
        yield from (letter + code.encode() for letter in (b"l", b"c", b"f"))
    yield from (b"ev * (1 + y / 400)", b"ef32(u32(v[0]) & 15) + 1 / 2 + 0.5")


def others() -> Seeds:
    yield b"c" + b"1,2,3\n" * 256
    yield b"cb;g;r # A comment.\r" + b"0,5;1;0\r" * 256
    yield b"c" + "".join(f"{row} 1 2 3 x\n" for row in range(256)).encode()
    yield b"aigtl://[::1]:18944/?listen&device=A&version=3&timeout=1&space=B&wait=0.1&max-age=inf"
    yield from (b"nBESIDE/f_#.npy", b"nBESIDE/f_%02d.npy", b"nBESIDE/f_*.npy", b"nBESIDE")
    yield from (b"e...ij,...jk->...ik", b"px, gain: f32, table: array<uint8>")
    yield (
        b"x<?xml version='1.0'?><PlusConfiguration><!-- A comment. --><CoordinateDefinitions>"
        b"<Transform From='Image' To='Probe' Matrix='1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1'/></CoordinateDefinitions>"
        b"<DataCollection><Device Id='a&amp;b'><VolumeReconstruction OutputSpacing='1 1 1' FanAnglesDeg='-9 9' "
        b"OutputExtent='0 9 0 9 0 9' FillHoles='ON'><HoleFilling><HoleFillingElement Type='STICK' "
        b"StickLengthLimit='9' NumberOfSticksToUse='1'/></HoleFilling></VolumeReconstruction></Device>"
        b"</DataCollection></PlusConfiguration>"
    )
    yield b"k" + (RELEASED / "key-1.jsonl").read_bytes()
    yield from (b"m" + file.read_bytes() for file in sorted(RELEASED.glob("manifest-*.jsonl")))

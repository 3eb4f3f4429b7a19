"""What a compiled kernel says of itself, and what AMD's compiler and `spirv-val` say of it."""

import functools
import glob
import math
import os
import struct
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

HEADER_WORDS = 5
OP_SOURCE_CONTINUED, OP_SOURCE, OP_ENTRY_POINT, OP_EXECUTION_MODE = 2, 3, 15, 16
OP_FUNCTION, OP_FUNCTION_CALL, OP_DECORATE, OP_LOOP_MERGE = 54, 57, 71, 246
LOCAL_SIZE, NON_WRITABLE, BINDING, DESCRIPTOR_SET = 17, 24, 33, 34

# Mesa's driver for AMD then compiles for an RX 6800, with no such card present.
NULL_DEVICE = {
    "RADV_FORCE_FAMILY": "navi21",
    "RADV_DEBUG": "nocache",
    "VK_ICD_FILENAMES": ":".join(glob.glob("/usr/share/vulkan/icd.d/radeon_icd*.json")),
}

Instruction = tuple[int, tuple[int, ...]]


@dataclass(frozen=True)
class Kernel:
    workgroup_size: int
    has_loop: bool
    read_only_bindings: frozenset[int]
    instructions: int
    registers: int
    spills: int
    # Memory that stands in for registers, as for an array with a computed index.
    scratch_bytes: int
    # Why it is invalid or does not compile, or else empty.
    fault: str


def instructions(code: bytes) -> Iterator[Instruction]:
    words = struct.unpack(f"<{len(code) // 4}I", code)
    at = HEADER_WORDS
    while at < len(words):
        length = max(words[at] >> 16, 1)
        yield words[at] & 0xFFFF, words[at + 1 : at + length]
        at += length


def without_source(code: bytes) -> bytes:
    """Debug information names WGSL as the source, which Debian's `spirv-val` does not know."""
    return code[: 4 * HEADER_WORDS] + b"".join(
        struct.pack(f"<{len(operands) + 1}I", (len(operands) + 1) << 16 | op, *operands)
        for op, operands in instructions(code)
        if op not in (OP_SOURCE, OP_SOURCE_CONTINUED)
    )


def has_loop(module: list[Instruction]) -> bool:
    """Whether the entry point reaches a loop. A function comes after those that it calls."""
    looping, function = set(), 0
    for op, operands in module:
        if op == OP_FUNCTION:
            function = operands[1]
        elif op == OP_LOOP_MERGE or (op == OP_FUNCTION_CALL and operands[2] in looping):
            looping.add(function)
    return any(op == OP_ENTRY_POINT and operands[1] in looping for op, operands in module)


def read_only_bindings(module: list[Instruction]) -> frozenset[int]:
    decorations: dict[int, dict[int, int]] = defaultdict(dict)
    for op, operands in module:
        if op == OP_DECORATE:
            decorations[operands[0]][operands[1]] = operands[-1]
    return frozenset(
        found[BINDING]
        for found in decorations.values()
        if NON_WRITABLE in found and found.get(DESCRIPTOR_SET) == 0
    )


@functools.cache
def examine(code: bytes) -> Kernel:
    module = list(instructions(code))
    with tempfile.NamedTemporaryFile(suffix=".spv") as file:
        file.write(without_source(code))
        file.flush()
        run = functools.partial(subprocess.run, capture_output=True, text=True)
        validation = run(["spirv-val", "--target-env", "vulkan1.3", file.name])
        environment = {name: value for name, value in os.environ.items() if not name.startswith("VK_")}
        amd = run([os.environ["CINEFLOW_AMD_STATS"], file.name], env=environment | NULL_DEVICE)
    figures = {name: int(value) for name, value in (line.split("=") for line in amd.stdout.splitlines())}
    fault = ""
    if validation.returncode:
        fault = "invalid SPIR-V: " + (validation.stderr + validation.stdout).partition("\n")[0]
    elif amd.returncode:
        fault = "AMD's compiler failed: " + amd.stderr.strip().rpartition("\n")[2]
    sizes = (rest[2:] for op, rest in module if op == OP_EXECUTION_MODE and rest[1] == LOCAL_SIZE)
    return Kernel(
        workgroup_size=math.prod(next(sizes)),
        has_loop=has_loop(module),
        read_only_bindings=read_only_bindings(module),
        instructions=0 if fault else figures["Instructions"],
        registers=0 if fault else figures["VGPRs"],
        spills=0 if fault else figures["Spilled VGPRs"],
        scratch_bytes=0 if fault else figures["Scratch size"],
        fault=fault,
    )

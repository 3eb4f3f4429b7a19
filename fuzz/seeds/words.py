"""libFuzzer's dictionaries. They come from the parsers' source, so that they follow it."""

import re
from collections.abc import Iterator
from pathlib import Path

from pydicom.datadict import DicomDictionary

from .common import ROOT

RASTER = ["io/raster", "io/plus", "io/meaning", "io/units", "frame/metadata", "frame/region"]
# The starts of the paths under `src`.
SOURCES = {
    "mha": ["io/metaimage", *RASTER],
    "nrrd": ["io/nrrd", *RASTER],
    "nii": ["io/nifti", "io/meaning"],
    "npy": ["io/channel_data", "array/files", "frame/acquisition"],
    "dcm": ["io/dicom", "io/export"],
    "mat": ["io/matlab"],
    "h5": ["io/hdf5", "io/matlab", "io/echoes", "io/picmus", "io/uff", "io/zea"],
    "pictures": ["io/picture", "io/tiff", "io/units"],
    "video": ["io/video"],
    "igtl": ["io/igtl", "frame/metadata"],
    "onnx": ["network"],
    "pipelines": ["pipeline", "nodes", "graph/node/parameter_type", "cli/arguments"],
    "shaders": ["kernel/wgsl", "kernel/tokens"],
    "texts": [
        "io/igtl/address",
        "pipeline/batch",
        "frame/color_table",
        "kernel/dtype",
        "nodes/reconstruction/config",
    ],
}
NUMBERS = "0 -1 65536 2147483647 4294967296 9223372036854775807 18446744073709551615 1e308 1e-320 nan inf"
JPEG_MARKERS = [
    0xC0,
    0xC1,
    0xC3,
    0xC4,
    0xD0,
    0xD9,
    0xDA,
    0xDB,
    0xDD,
    0xE0,
    0xEE,
    0xF7,
    0xF8,
    0x52,
    0x53,
    0x90,
]


def write(path: Path) -> None:
    """Writes the dictionary of the target that the file is named for."""
    path.parent.mkdir(exist_ok=True)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word) for word in sorted(set(words(path.name))))
    path.write_text("".join(f'"{word}"\n' for word in escaped))


def words(target: str) -> Iterator[bytes]:
    if target == "codecs":
        yield from (bytes([0xFF, marker]) for marker in JPEG_MARKERS)
        return
    starts = tuple(str(ROOT / "src" / start) for start in SOURCES[target])
    source = "".join(file.read_text() for file in ROOT.glob("src/**/*.rs") if str(file).startswith(starts))
    texts = re.findall(r'"([^\s"\\{},][^\n"\\{},]{1,30})"', source)
    # Two letters of several bytes each find code that slices text at any byte.
    yield from (text.encode() for text in [*texts, *NUMBERS.split(), "é", "İ"])
    names = {name.replace("_", "") for name in re.findall(r"\b[A-Z][A-Z_0-9]+\b", source)}
    for tag, (kind, *_, keyword) in DicomDictionary.items():
        if target == "dcm" and keyword.upper() in names:
            yield (tag >> 16).to_bytes(2, "little") + (tag & 0xFFFF).to_bytes(2, "little") + kind[:2].encode()

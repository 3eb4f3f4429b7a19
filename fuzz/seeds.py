"""Writes small valid files for the fuzzer to start from, in a folder for each parser."""

import runpy
from pathlib import Path

import nibabel
import nrrd
import numpy as np
import pyigtl
import SimpleITK as sitk
from pydicom import uid

make = runpy.run_path(str(Path(__file__).parent.parent / "tests/suite/formats/peers.py"))
gray, color = make["speckle"]("i2", 2, 12, 9, bits=7), make["speckle"]("u1", 2, 8, 12, 3, bits=6)
for folder in ("mha", "nrrd", "nii", "npy", "dcm", "igtl"):
    Path(folder).mkdir(exist_ok=True)

image = sitk.GetImageFromArray(gray)
image.SetMetaData("Seq_Frame0001_Timestamp", "1.5")
image.SetMetaData("UltrasoundImageOrientation", "UF")
for is_compressed in (False, True):
    sitk.WriteImage(image, f"mha/{is_compressed}.mha", is_compressed)
    sitk.WriteImage(image, f"nrrd/{is_compressed}.nrrd", is_compressed)
axes = {
    "kinds": ["list", "space", "space", "vector"],
    "spacings": [1, 2, 3, 4],
    "units": ["s", "mm", "m", ""],
}
nrrd.write("nrrd/text.nrrd", color, {**axes, "encoding": "ascii"})
make["nifti"]("nii/1.nii", gray[:, None], scaling=(2, 1))
make["nifti"]("nii/2.nii", gray, nibabel.Nifti2Image, ">")
np.save("npy/c.npy", gray)
np.save("npy/fortran.npy", np.asfortranarray(color))

regions = [make["region"]((3, 3), 1, 1)]
for syntax in (None, uid.RLELossless, uid.JPEGLSLossless):
    dataset = make["dataset"](
        gray, SequenceOfUltrasoundRegions=regions, FrameTimeVector=[0, 1], RescaleSlope=2
    )
    make["save"](f"dcm/{syntax}.dcm", dataset, syntax)
for mode in range(3):
    make["save_jpeg_ls"](f"dcm/ls-{mode}.dcm", color, mode, mode)
make["save_jpeg"]("dcm/jpeg.dcm", color, "RGB")
make["save_lossless_jpeg"]("dcm/lossless.dcm", color[0], 8, 5, restart=3)
make["save_with_unknown_types"]("dcm/unknown.dcm", gray, True)
make["save_palette"]("dcm/palette.dcm", color[..., 0].copy(), "winter.dcm")

messages = (
    pyigtl.ImageMessage(gray),
    pyigtl.TransformMessage(np.eye(4)),
    pyigtl.PositionMessage([1, 2, 3], [0, 0, 0, 1]),
    pyigtl.StringMessage("text"),
)
for message in messages:
    for message.header_version, message.metadata in ((1, {}), (2, {"key": "value"})):
        Path(f"igtl/{message.message_type}-{message.header_version}").write_bytes(message.pack())
Path("igtl/stream").write_bytes(b"".join(message.pack() for message in messages * 2))

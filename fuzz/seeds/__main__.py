"""Fills a folder with `corpus/TARGET/`, `words/TARGET` and `BESIDE/`, the files that inputs may name."""

import os
import sys
import tempfile
import warnings
from pathlib import Path

from . import dicom, lab, links, models, pictures, rasters, texts, words

folder = Path(sys.argv[1]).absolute()
beside = folder / "BESIDE"
beside.mkdir(parents=True, exist_ok=True)
targets = {
    "mha": rasters.mha,
    "nrrd": rasters.nrrd_files,
    "nii": rasters.nii,
    "npy": rasters.npy,
    "dcm": dicom.files,
    "codecs": dicom.streams,
    "mat": lab.mat,
    "h5": lab.h5,
    "pictures": pictures.pictures,
    "video": links.video,
    "igtl": links.igtl,
    "onnx": models.onnx_files,
    "pipelines": texts.pipelines,
    "shaders": texts.shaders,
    "texts": texts.others,
}
# Some seeds are odd on purpose.
warnings.simplefilter("ignore")
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    rasters.write_data_files(beside)
    dicom.write_clips(beside)
    for target, seeds in targets.items():
        corpus = folder / "corpus" / target
        corpus.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds()):
            (corpus / f"seed-{number}").write_bytes(seed)
        words.write(folder / "words" / target)

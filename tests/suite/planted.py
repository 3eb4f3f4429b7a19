"""Writes a small recording in each input format, with a marker of its own in every field that is free."""

import itertools
import json
import subprocess
from pathlib import Path

import nibabel
import numpy as np
import pydicom
import tifffile
from PIL import ExifTags, Image, PngImagePlugin
from pydicom.datadict import DicomDictionary

FRAMES = (np.arange(2 * 16 * 16).reshape(2, 16, 16) % 7).astype("u1")
counter = itertools.count(1)

# These say how to decode the pixels or where and when they are, so a marker there would be another recording.
DICOM_MEANING = [
    "SpecificCharacterSet",
    "SOPClassUID",
    "FrameTime",
    "FrameTimeVector",
    "FrameDelay",
    "CineRate",
    "RecommendedDisplayFrameRate",
    "TriggerTime",
    "ImagePositionPatient",
    "ImageOrientationPatient",
    "SliceThickness",
    "SpacingBetweenSlices",
    "PixelSpacing",
    "ImagerPixelSpacing",
    "PixelAspectRatio",
    "RescaleSlope",
    "RescaleIntercept",
    "PlanarConfiguration",
    "BurnedInAnnotation",
]
NAMES = [
    "Birthdate",
    "HospitalNumber",
    "NHSNumber",
    "PatientName",
    "Comment",
    "Name",
    "ID",
    "AcquisitionDate",
    "Modality",
    "Phone",
    "0010|0020",
    "ImageStatus",
    "Status",
    "ProbeTransformStatus",
    "NoteString",
    "UltrasoundImageType",
    "UltrasoundImageOrientation",
    "PhotometricInterpretation",
    "BurnedInAnnotation",
    "AnatomicalOrientation",
    "Foo",
]


def text():
    return f"ZZYZX{next(counter)}"


def number():
    return 19370000 + next(counter)


def fields():
    """Each name with text, a like one with a number, and a name that is a marker itself."""
    return {
        **{name: text() for name in NAMES},
        **{f"{name}2": number() for name in NAMES},
        "NHSNumber": number(),
        text(): 1,
        f"{text()}Status": "OK",
        "Gain": text(),
    }


def plant_dicom():
    ds = pydicom.Dataset()
    ds.file_meta = pydicom.dataset.FileMetaDataset()
    ds.SOPClassUID, ds.BurnedInAnnotation = pydicom.uid.UltrasoundMultiFrameImageStorage, "YES"
    ds.set_pixel_data(FRAMES, "MONOCHROME2", 8, generate_instance_uid=False)
    for tag, (vr, _, _, _, keyword) in DicomDictionary.items():
        if tag in ds or not 8 <= tag >> 16 < 0x7FE0 or keyword in DICOM_MEANING:
            continue
        if vr in ("AE", "CS", "LO", "LT", "PN", "SH", "ST", "UC", "UR", "UT"):
            ds.add_new(tag, vr, text())
        elif vr in ("AS", "DA", "DS", "DT", "IS", "TM", "UI"):
            ds[tag] = pydicom.DataElement(tag, vr, str(number()), validation_mode=pydicom.config.IGNORE)
        elif vr in ("FD", "SL", "UL"):
            ds.add_new(tag, vr, number())
    other = pydicom.Dataset()
    other.PatientID = text()
    ds.OtherPatientIDsSequence, ds.file_meta.SourceApplicationEntityTitle = [other], text()
    ds.private_block(0x0011, text(), create=True).add_new(1, "LO", text())
    ds.save_as("a.dcm", enforce_file_format=True)


def plant_text_headers():
    def lines(between, frames=0):
        own = {f"Seq_Frame{n:04}_{name}": value for n in range(frames) for name, value in fields().items()}
        return "".join(f"{name}{between}{value}\n" for name, value in (fields() | own).items())

    end = "ElementType = MET_UCHAR\nElementDataFile = LOCAL\n"
    for name, header, pixels in [
        ("a.mha", f"NDims = 2\nDimSize = 16 16\n{lines(' = ')}{end}", FRAMES[0]),
        ("a.igs.mha", f"NDims = 3\nDimSize = 16 16 2\n{lines(' = ', 2)}{end}", FRAMES),
        (
            "a.nrrd",
            (
                f"NRRD0004\n# {text()}\ntype: uchar\ndimension: 3\nsizes: 16 16 2\nkinds: domain domain list\n"
                f'content: {text()}\nlabels: "{text()}" "y" "t"\nencoding: raw\n{lines(":=", 2)}\n'
            ),
            FRAMES,
        ),
    ]:
        Path(name).write_bytes(header.encode() + pixels.tobytes())


def plant_pictures():
    volume = nibabel.Nifti1Image(FRAMES[0].T, np.eye(4))
    for name in ("descrip", "aux_file", "db_name", "intent_name", "data_type"):
        volume.header[name] = text()
    volume.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", text().encode()))
    volume.to_filename("a.nii")

    exif, chunks = Image.Exif(), PngImagePlugin.PngInfo()
    for name in ("ImageDescription", "Make", "Model", "Software", "DateTime", "Artist", "Copyright"):
        exif[ExifTags.Base[name]] = text()
        chunks.add_text(name, text())
    Image.fromarray(FRAMES[0]).save("a.png", pnginfo=chunks, exif=exif)
    Image.fromarray(FRAMES[0]).save("a.jpg", exif=exif, comment=text())
    tags = [(code, "s", 0, text(), True) for code in (269, 271, 272, 285, 315, 316)]
    tifffile.imwrite("a.tif", FRAMES, description=text(), software=text(), extratags=tags, metadata=None)

    said = [
        part
        for key in ("title", "artist", "comment", "album", "copyright")
        for part in ("-metadata", f"{key}={text()}")
    ]
    encode = ["ffmpeg", "-v", "error", "-f", "rawvideo", "-pix_fmt", "gray", "-s", "16x16", "-i", "-"]
    subprocess.run([*encode, *said, "a.mp4"], input=FRAMES.tobytes(), check=True)


def plant_channel_data():
    np.save("rf.npy", np.zeros((2, 64, 2), "i2"))
    acquisition = json.loads((Path(__file__).parents[1] / "released/acquisition-1.json").read_text())
    needed = {key: value for key, value in acquisition.items() if key not in ("shape", "axes", "ensemble")}
    Path("rf.json").write_text(json.dumps(fields() | needed | {"tx_delays_s": [0, 0]}))


def plant_all():
    plant_dicom()
    plant_text_headers()
    plant_pictures()
    plant_channel_data()

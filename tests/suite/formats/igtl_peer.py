"""pyigtl on loopback: `igtl_peer.py send|receive server|client PORT NUMBER`. It runs until it is killed.

A sender's frames count from NUMBER, which also sets the header's version. A receiver prints what it gets.
"""

import itertools
import json
import sys
import time

import numpy as np
import pyigtl

action, role, port, number = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
link = pyigtl.OpenIGTLinkServer(port) if role == "server" else pyigtl.OpenIGTLinkClient("127.0.0.1", port)


def send(index):
    pose = np.eye(4)
    pose[:3, 3] = index, 2, 3
    pixels = (np.arange(12, dtype="u2") + index).reshape(1, 3, 4)
    for message in (
        pyigtl.PointMessage([[1, 2, 3]], device_name="Skipped"),
        pyigtl.StringMessage(f"frame {index}", device_name="State"),
        pyigtl.TransformMessage(pose, device_name="ProbeToTracker"),
        pyigtl.ImageMessage(pixels, np.diag([0.2, 0.3, 1, 1]), device_name="Image"),
    ):
        message.timestamp, message.header_version = index + 0.25, 1 + number // 1000 % 2
        link.send_message(message, wait=True)


def receive():
    for message in link.get_latest_messages():
        seen = {"device": message.device_name, "time": message.timestamp, "metadata": message.metadata}
        if message.message_type == "IMAGE":
            seen |= {"pixels": message.image.tolist(), "matrix": message.ijk_to_world_matrix.tolist()}
        elif message.message_type == "TRANSFORM":
            seen["matrix"] = message.matrix.tolist()
        else:
            seen["text"] = message.string
        print("\n" + json.dumps(seen), flush=True)


for index in itertools.count(number):
    while not link.is_connected():
        time.sleep(0.01)
    send(index) if action == "send" else receive()
    time.sleep(0.01)

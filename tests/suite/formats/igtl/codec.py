"""pyigtl without a socket. `codec.py EXPRESSION` packs a list of messages; `codec.py` unpacks its input as JSON."""

import json
import sys

import numpy as np
import pyigtl

if sys.argv[1:]:
    messages = eval(sys.argv[1], {"np": np, **vars(pyigtl)})
    sys.stdout.buffer.write(b"".join(message.pack() for message in messages))
    sys.exit()

seen = []
while header := sys.stdin.buffer.read(58):
    fields = pyigtl.MessageBase.parse_header(header)
    message = pyigtl.MessageBase.create_message(fields["message_type"])
    message.unpack(fields, sys.stdin.buffer.read(fields["body_size"]))
    seen.append({"device": message.device_name, "time": message.timestamp})
    if message.message_type == "IMAGE":
        seen[-1] |= {"matrix": message.ijk_to_world_matrix.tolist(), "axes": message.world_coordinate_system}
    else:
        seen[-1]["matrix"] = message.matrix.tolist()
print(json.dumps(seen))

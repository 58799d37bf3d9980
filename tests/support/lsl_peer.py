"""An eye tracker and a marker recorder, in pylsl. Start it through support.lsl.LslNetwork.

Arguments: the file for the markers that it receives, and a JSON object.
    markers     the name of the stream to record
    gaze        the name of the stream to send at 1,000 Hz: `values`, then the sample's number
    values      the channels' values; null is NaN
    stamp_error seconds to add to each stamp
    is_silent   sends nothing
    script      by a marker's code, a list with an entry for each time that it comes. An entry is a
                list of [values, sample count] to send from then on.
Each line of standard input is a JSON object that replaces some of these.
"""

import contextlib
import json
import math
import os
import sys
import threading
import time

import pylsl

RATE_HZ = 1000


def record_markers(config, log_path, scripted_values):
    (info,) = pylsl.resolve_byprop("name", config["markers"])
    inlet = pylsl.StreamInlet(info)
    with open(log_path, "w", buffering=1) as log:
        while True:
            (code,), stamp = inlet.pull_sample()
            if entries := config.get("script", {}).get(code):
                scripted_values[:] = [v for v, count in entries.pop(0) for _ in range(count)]
            print(json.dumps([int(code), round(stamp * 1e9)]), file=log)


def send_gaze(config, outlet, scripted_values):
    start_s, number = pylsl.local_clock(), 0
    while True:
        stamp = start_s + number / RATE_HZ
        time.sleep(max(stamp - pylsl.local_clock(), 0))
        values = scripted_values.pop(0) if scripted_values else config["values"]
        if not config.get("is_silent"):
            sample = [math.nan if value is None else value for value in values]
            outlet.push_sample([*sample, number], stamp + config.get("stamp_error", 0))
        number += 1


def main():
    assert os.environ["LSLAPICFG"]
    # A real tracker has a computer of its own.
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(12))
    log_path, config, scripted_values = sys.argv[1], json.loads(sys.argv[2]), []
    if "gaze" in config:
        channel_count = len(config["values"]) + 1
        info = pylsl.StreamInfo(config["gaze"], "Gaze", channel_count, RATE_HZ, "double64", "")
        arguments = (config, pylsl.StreamOutlet(info), scripted_values)
        threading.Thread(target=send_gaze, args=arguments, daemon=True).start()
    if "markers" in config:
        arguments = (config, log_path, scripted_values)
        threading.Thread(target=record_markers, args=arguments, daemon=True).start()
    print("ready", flush=True)
    for line in sys.stdin:
        config.update(json.loads(line))
    os._exit(0)


if __name__ == "__main__":
    main()

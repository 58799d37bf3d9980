"""Photometers on pseudo-terminals, with the quirks and errors that their documents describe.

`get_luminance` is called for the luminance of each measurement; a Light of color_monitors.py
also gives its color. Quirks are keywords.
"""

import os
import select
import termios
import threading
import time
import tty

import numpy as np

from support.scheduling import DRIVER_PRIORITY, raise_priority

FOOT_LAMBERT = 3.4262591


class Port:
    """A pseudo-terminal whose far end hands each burst of bytes to `receive`."""

    def __init__(self):
        self.master, self.slave = os.openpty()
        tty.setraw(self.slave)
        self.path = os.ttyname(self.slave)
        self.closing = False
        self.thread = threading.Thread(target=self.serve)

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.unplug()

    def unplug(self):
        if not self.closing:
            self.closing = True
            self.thread.join()
            os.close(self.master)
            os.close(self.slave)

    @raise_priority(DRIVER_PRIORITY)
    def serve(self):
        while True:
            if select.select([self.master], [], [], 0.01)[0]:
                self.receive(os.read(self.master, 1024))
            elif self.closing:
                return

    def receive(self, data):
        raise NotImplementedError


class Photometer(Port):
    terminator = "\n"
    speed = None

    def __init__(self, get_luminance, **quirks):
        super().__init__()
        self.get_luminance, self.quirks = get_luminance, quirks
        self.pending, self.commands, self.measured = "", [], 0

    def receive(self, data):
        if self.speed and termios.tcgetattr(self.slave)[4] != self.speed:
            return
        self.pending += data.decode()
        while self.terminator in self.pending:
            command, self.pending = self.pending.split(self.terminator, 1)
            self.commands.append(command)
            self.send(self.get_reply(command))

    def send(self, reply):
        data = (reply or "").encode()
        if self.quirks.get("parity_bit"):
            data = bytes(byte | (byte.bit_count() % 2) << 7 for byte in data)
        chunk_size = max(5, len(data) // 8)
        for start in range(0, len(data), chunk_size):
            os.write(self.master, data[start : start + chunk_size])
            time.sleep(0.0005)

    def measure(self):
        self.measured += 1
        self.light = self.get_luminance()
        return self.light

    def format_spectrum(self, line_format, step_nm):
        samples = list(enumerate(self.light.spectrum, 380))[::step_nm]
        lines = [line_format.format(nm, value) for nm, value in samples]
        if "garbled_line" in self.quirks:
            lines[50] = self.quirks["garbled_line"]
        return "".join(f"{line}\r\n" for line in lines)


class Ls100(Photometer):
    terminator = "\r\n"
    speed = termios.B4800

    def get_reply(self, command):
        if self.quirks.get("one_way") or not termios.tcgetattr(self.slave)[2] & termios.CSTOPB:
            return None
        if len(self.commands) == 1 or not (command == "MES" or command.startswith("MDS,")):
            return "ER00\r\n"
        if command != "MES":
            return "OK00\r\n"
        if self.measured == self.quirks.get("flat_after"):
            return "ER30\r\n"
        value = self.measure()
        if self.measured == 1 and value < 5:
            self.quirks["one_way"] = True
            return None
        if self.quirks.get("cs100"):
            return "OK00,106.9,.3127,.3290\r\n"
        # It starts as its last user left it: peak mode, in percent.
        mode = "C" if "MDS,09" in self.commands else "P"
        unit = "%" if "MDS,04" not in self.commands else "f" if self.quirks.get("fl") else "c"
        value /= FOOT_LAMBERT if unit == "f" else 1
        number = f"{value:.{max(0, 4 - len(str(int(value))))}f}"
        return f"OK00,{mode}{unit}PH{number:>{self.quirks.get('number_width', 6)}}\r\n"


class Pr650(Photometer):
    speed = termios.B9600
    metric = synchronized = False

    def get_reply(self, command):
        command = command.upper()
        if len(self.commands) <= self.quirks.get("off_for", 0):
            return None
        if command.startswith("S"):
            fields = command.split(",")
            self.synchronized, self.metric = fields[4] == "1", fields[7] == "1"
            return "00\r\n"
        if command == "F":
            return "00,85.0\r\n"
        if command == "M0":
            self.value = self.measure() / (1 if self.metric else FOOT_LAMBERT)
        if command == "D5":
            return "00,0\r\n 1.234E-01\r\n" + self.format_spectrum("{:04}.,{:9.3E}", 4)
        if command != "D2":
            return "000\r\n"
        quality = 10 if self.value < 0.05 else 18 if self.value < 0.5 else 0
        quality = 7 if self.synchronized and self.quirks.get("steady") else quality
        quality = self.quirks.get("quality", quality)
        width = 10 if self.measured % 2 else 9
        xyz = ",".join(f"{self.value * ratio:{width}.3E}" for ratio in (0.95, 1, 1.09))
        return f"{quality:02},0,{xyz}\r\n"


class Pr655(Photometer):
    terminator = "\r"
    metric = synchronized = False

    def receive(self, data):
        text = data.decode()
        if self.quirks.get("loses_bursts") and len(text) > 3:
            return
        for character in text:
            if not self.quirks.get("remote"):
                self.pending += character
                if self.pending.endswith("PHOTO"):
                    self.quirks["remote"], self.pending = True, ""
                    self.send(" REMOTE MODE" + self.quirks.get("greeting_end", ""))
            elif character == "Q" and not self.pending:
                self.quirks["remote"] = False
            else:
                super().receive(character.encode())

    def get_reply(self, command):
        self.metric |= command == "SU1"
        if command.startswith("SS"):
            self.synchronized = command != "SS0"
        if command == "M1" and self.synchronized and "sync_status" in self.quirks:
            return f"{self.quirks['sync_status']}\r\n"
        step_nm = self.quirks.get("step_nm", 4)
        if command == "D120":
            return f"00000,{400 // step_nm + 1},8.00,380,780,{step_nm},256,7,247\r\n"
        if command == "D5":
            header = "00000,0,5.440e+002,1.827e-01,5.147e+17\r\n"
            return header + self.format_spectrum("{},{:.3e}", step_nm).replace("e-0", "e-00")
        if command != "M1":
            return "0000\r\n" if command[:2] in ("SU", "SS", "SK") else "-1000\r\n"
        value = self.measure() / (1 if self.metric else FOOT_LAMBERT)
        if value < 0.05 or value > 1e4:
            return "-0008\r\n" if value < 1 else "-2\r\n"
        return f"00000,{111 if self.measured % 2 else 0},{value:.3e},0.3127,0.3290\r\n"


class ColorCal(Photometer):
    offset = 0.0
    covered = False
    rows = ("8053, 2040,50642", "50200,10300,  100", "  120,50310,10150")
    matrix = np.array([[0.8053, 0.204, -0.0642], [-0.02, 1.03, 0.01], [0.012, -0.031, 1.015]])

    def get_reply(self, command):
        command, build = command.strip(), self.quirks.get("build", 900)
        if command == "IDR":
            self.offset = 5.0 if build < 877 else 0.0
            payload = f"OK00,1,110,100.10,00001234,{build}"
        elif command in ("r01", "r02", "r03"):
            payload = f"OK00,{self.rows[int(command[2]) - 1]}"
        elif command == "UZC":
            self.covered, self.offset = not self.quirks.get("uncovered"), 0.0
            payload = "OK00" if self.covered else "ER11"
        else:
            light = 0 if self.covered else self.measure()
            self.covered = False
            # The matrix turns (95, 100, 110) into a luminance of 102.2.
            raw = np.array([95, 100, 110]) * (light + self.offset) / 102.2
            if hasattr(light, "xyz"):
                raw = np.linalg.solve(self.matrix, light.xyz)
            payload = "OK00," + ",".join(f"{value:6.2f}" for value in raw)
            if garbled_replies := self.quirks.get("garbled_replies"):
                payload = garbled_replies[self.measured - 1] or payload
        return f"\n\r{payload}\n\r>"

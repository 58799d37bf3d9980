"""The drawing benchmark in PsychoPy, with its default 8-bit framebuffer and no gamma correction.

Reads PEER_STIMULUS (dots or gabors) and PEER_COUNT from the environment, and runs until killed.
"""

import itertools
import os

import numpy as np
from psychopy import prefs


def main() -> None:
    for name in ("allowUsageStats", "checkForUpdates", "autoProxy"):
        prefs.connections[name] = False
    from psychopy import visual

    window = visual.Window((1920, 1080), fullscr=True, units="pix", checkTiming=False)
    count = int(os.environ["PEER_COUNT"])
    has_dots = os.environ["PEER_STIMULUS"] == "dots"
    rng = np.random.default_rng(0)
    if has_dots:
        stimulus = visual.DotStim(
            window,
            nDots=count,
            coherence=0.5,
            fieldSize=800,
            fieldShape="circle",
            dotSize=3,
            dotLife=-1,
            speed=3,
            signalDots="different",
            noiseDots="position",
        )
    else:
        stimulus = visual.ElementArrayStim(
            window,
            nElements=count,
            xys=rng.uniform(-500, 500, (count, 2)),
            sizes=64,
            sfs=4,
            oris=np.arange(count) * 37.0,
            contrs=0.05,
            elementTex="sin",
            elementMask="gauss",
        )
    for frame in itertools.count():
        if not has_dots:
            stimulus.phases = frame / 15
        stimulus.draw()
        window.flip()


if __name__ == "__main__":
    main()

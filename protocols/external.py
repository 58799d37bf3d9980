"""Chooses the trials of external.yaml by stochastic approximation, which aims at 80% correct."""

import json
import random
import sys

AIM = 0.8
log_contrast, answer_count = -1.0, 0

for line in sys.stdin:
    request = json.loads(line)
    # After a resume or a restart, these are all of the session's trials so far.
    for result in request["results"]:
        if result["correct"] is not None:
            answer_count += 1
            log_contrast -= 3 / (answer_count + 3) * (result["correct"] - AIM)
            log_contrast = min(log_contrast, -0.3)
    side = random.Random(request["seed"]).choice(["left", "right"])
    answer = {"level": 10**log_contrast, "target": side, "x": -120 if side == "left" else 120}
    print(json.dumps(answer), flush=True)

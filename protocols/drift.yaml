# The contrast at which the direction of a drifting Gabor is seen, under a temporal window.
name: drift
keys: {left: left, right: right}
items:
  cross: {shape: cross, size: 0.3 deg}
  gabor:
    gabor:
      contrast: "${level * exp(-(t - 0.3) ^ 2 / (2 * 0.1 ^ 2))}"
      frequency: 1
      sigma: 1 deg
      phase: "${start - sign * 360 * 4 * t}" # 4 Hz
variables:
  start: {uniform: [0, 360]}
trials:
  direction:
    - {name: fixation, duration: 500 ms, show: [cross]}
    - {name: stimulus, duration: 600 ms, show: [gabor]}
    - {name: response, until: response}
instructions: Press the arrow for the direction in which the stripes move. Guess if you see none.
sessions:
  - name: main
    conditions: [{target: left, sign: -1}, {target: right, sign: 1}]
    trials: 100
    procedure: {method: quest, range: [0.001, 0.2]}
analyses:
  - {measure: threshold, labels: {level: Peak contrast}}
simulated_observer: {threshold: 0.006}

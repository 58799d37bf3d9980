# Detection along the L-M and S axes. The level is pooled cone contrast, so it needs a colour calibration.
name: chromatic-detection
keys: {left: left, right: right}
items:
  cross: {shape: cross, size: 0.3 deg}
  gabor:
    gabor: {contrast: $level, frequency: 1, sigma: 0.7 deg}
    color: {dkl: [0, $l_minus_m, $s]}
    at: ["${target == 'left' ? -3 : 3} deg", 0]
  prompt: {text: "?", size: 0.6 deg}
trials:
  detect:
    - {name: fixation, duration: 500 ms, show: [cross]}
    - {name: stimulus, duration: 300 ms, show: [cross, gabor]}
    - {name: response, until: response, show: [prompt]}
instructions: At the question mark, press the arrow for the side that had coloured stripes, or guess.
counterbalance: {sessions: latin-square}
sessions: # S thresholds are ten times higher, and so is the gamut's limit
  - name: red-green
    conditions: {axis: L-M, l_minus_m: 1, s: 0, target: [left, right]}
    trials: 100
    procedure: {method: quest, range: [0.0003, 0.08]}
  - name: blue-yellow
    conditions: {axis: S, l_minus_m: 0, s: 1, target: [left, right]}
    trials: 100
    procedure: {method: quest, range: [0.003, 0.6]}
analyses:
  - {measure: threshold, by: [axis], labels: {threshold: Threshold (cone contrast), level: Cone contrast}}
simulated_observer:
  threshold: {axis: {L-M: 0.003, S: 0.03}}

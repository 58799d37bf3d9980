# Orientation discrimination: which of two Gabors is tilted further clockwise?
name: orientation
keys: {left: left, right: right}
variables:
  side: "${target == 'left' ? -1 : 1}"
  standard_phase: {uniform: [0, 360]}
  test_phase: {uniform: [0, 360]}
items:
  cross: {shape: cross, size: 0.3 deg}
  standard:
    gabor: &gabor {contrast: 0.5, frequency: 2, sigma: 0.7 deg, phase: $standard_phase, orientation: $reference}
    at: ["${-5 * side} deg", 0]
  test:
    gabor: {<<: *gabor, phase: $test_phase, orientation: "${reference + level}"}
    at: ["${5 * side} deg", 0]
trials:
  compare:
    - {name: fixation, duration: 500 ms, show: [cross]}
    - {name: stimulus, duration: 500 ms, show: [cross, standard, test]}
    - {name: response, until: response, show: [cross]}
instructions: Look at the cross. Press the arrow for the side whose stripes are tilted further clockwise.
sessions:
  - name: main
    conditions: {reference: [0, 45], target: [left, right]}
    repetitions: 50
    procedure: {method: staircase, range: [0.1, 20], start: 10, factor: [2, 1.4, 1.2]}
    tracks_by: [reference]
analyses:
  - measure: threshold
    by: [reference]
    labels: {threshold: Threshold (deg), level: Difference (deg), reference: Reference (deg)}
simulated_observer:
  threshold: {reference: {0: 1.5, 45: 4}} # the oblique effect

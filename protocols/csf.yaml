# Contrast sensitivity: is the Gabor left or right of fixation? One QUEST+ for each frequency.
name: csf
keys: {left: left, right: right}
items:
  cross: {shape: cross, size: 0.3 deg}
  gabor:
    gabor: {contrast: $level, frequency: $frequency, sigma: 0.8 deg, phase: 90} # odd, so its mean is 0
    at: ["${target == 'left' ? -3 : 3} deg", 0]
  prompt: {text: "?", size: 0.6 deg}
trials:
  detect:
    - {name: fixation, duration: 500 ms, show: [cross]}
    - {name: stimulus, duration: 150 ms, show: [cross, gabor]}
    - {name: response, until: response, show: [prompt]}
instructions: Look at the cross. At the question mark, press the arrow for the side that had stripes, or guess.
sessions:
  - name: main
    conditions: {frequency: [0.5, 1, 2, 4, 8, 12], target: [left, right]}
    repetitions: 30
    procedure: {method: quest, range: [0.001, 0.5]}
    tracks_by: [frequency]
    break_every: 90
analyses:
  - {measure: threshold, by: [frequency], sensitivity: true}
simulated_observer:
  threshold: "${0.005 * 10 ^ (1.2 * log10(frequency / 2.5) ^ 2)}"

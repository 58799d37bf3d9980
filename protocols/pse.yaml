# Subjective vertical: does the Gabor lean left or right? No answer is right.
name: pse
keys: {left: left, right: right}
variables:
  phase: {uniform: [0, 360]}
items:
  cross: {shape: cross, size: 0.3 deg}
  gabor: {gabor: {contrast: 0.5, frequency: 2, sigma: 1 deg, orientation: $tilt, phase: $phase}}
trials:
  judge:
    - {name: fixation, duration: 500 ms, show: [cross]}
    - {name: stimulus, duration: 100 ms, show: [gabor]}
    - {name: response, until: response}
instructions: Press the arrow for the side to which the top of the stripes leans.
sessions:
  - name: main
    conditions: {tilt: [-8, -4, -2, -1, 0, 1, 2, 4, 8]}
    repetitions: 20
analyses:
  - {measure: pse, level: tilt, answer: right, labels: {tilt: Tilt (deg)}}
simulated_observer: {level: $tilt, pse: 0.8, sd: 2, positive: right}

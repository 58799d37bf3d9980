# A contrast threshold whose trials another program chooses: external.py, beside this file.
name: external
keys: {left: left, right: right}

items:
  cross: {dots: [[0, 0]], size: 6 px}
  gabor: {gabor: {contrast: $level, wavelength: 16 px, sigma: 16 px}, at: [$x px, 0]}

trials:
  detection:
    - {name: fixation, duration: 500 ms, show: [cross]}
    - {name: stimulus, duration: 100 ms, show: [gabor, cross]}
    - {name: response, duration: 2 s, until: response, show: [cross]}

instructions: Press the left or right arrow, for the side on which the stripes were.
sessions:
  - name: main
    trials: 100
    procedure: {method: external, command: [python3, external.py], timeout: 5 s}

simulated_observer: {threshold: 0.02}

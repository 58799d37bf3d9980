# Backward masking: how long must noise wait for a brief Gabor's tilt to be seen? It needs no images.
# Durations are in frames, since a few refreshes do not round well.
name: masking
keys: {anticlockwise: left, clockwise: right}

items:
  fixation: {dots: [[-70 px, 0], [70 px, 0], [0, 70 px], [0, -70 px]], size: 4 px}
  gabor: {gabor: {contrast: 0.2, wavelength: 16 px, sigma: 14 px, orientation: $tilt}}
  mask: {noise: {contrast: 0.35, grain: 8 px, dynamic: true}, size: 128 px}
  right: {text: Right, size: 16 px}
  wrong: {text: Wrong, size: 16 px}

trials:
  masked:
    - {name: fixation, duration: 400 ms, show: [fixation]}
    - {name: foreperiod, duration: [200 ms, 600 ms], show: [fixation]}
    - {name: gabor, duration: 1 frames, show: [gabor, fixation]}
    - {name: gap, duration: $level frames, show: [fixation]}
    - {name: mask, duration: 200 ms, show: [mask, fixation]}
    - {name: response, duration: 2 s, until: response, show: [fixation]}

feedback:
  correct: {duration: 300 ms, show: [right]}
  wrong: {duration: 300 ms, show: [wrong]}

instructions: |
  Stripes will flash between the dots, and then noise.

  Press the left arrow key if their top leaned to the left, and the right one if to the right.

break_every: 80

sessions:
  - name: practice
    practice: true
    conditions: &tilts
      - {target: anticlockwise, tilt: -20}
      - {target: clockwise, tilt: 20}
    procedure: {method: constant, levels: [20]}
    criterion: {correct: 9, of: 10}
    trials: 60                 # at most
  - name: main
    conditions: *tilts
    procedure: {method: constant, levels: [1, 2, 3, 4, 6, 9]}
    trials: 240

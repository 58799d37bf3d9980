# Contrast thresholds for a Gabor in one of four places, at three wavelengths. It needs no images.
# Lengths are in pixels so that it runs on any rig; with a rig file, give them in degrees.
name: contrast
dither: true                   # thresholds lie within a few steps of an 8-bit display
keys: {left: left, right: right, top: up, bottom: down}

items:
  fixation: {dots: [[0, 0]], size: 4 px}
  cues: {dots: [[-200 px, 0], [200 px, 0], [0, 200 px], [0, -200 px]], size: 4 px}
  gabor:
    gabor: {contrast: $level, wavelength: $wavelength px, sigma: 20 px}
    at: [$x px, $y px]

trials:
  flash:
    - {name: fixation, duration: 300 ms, show: [fixation]}
    - {name: foreperiod, duration: [200 ms, 500 ms], show: [fixation]}
    - {name: gabor, duration: 200 ms, show: [gabor, fixation, cues]}
    - {name: response, duration: 3 s, until: response, show: [fixation]}

feedback:
  wrong: {duration: 200 ms, show: [fixation], jiggle: 3 px}

instructions: |
  Look at the dot. Four more dots will flash, and between the centre and one of them, faint stripes.

  Press the arrow key for the side of the stripes. Guess if you saw none.

break_every: 80

sessions:
  - name: practice
    practice: true
    conditions: contrast.csv
    procedure: {method: constant, levels: [0.1, 0.2, 0.4]}
    criterion: {correct: 9, of: 10}
    trials: 60                 # at most
  - name: main
    count: 2
    conditions: contrast.csv
    procedure: {method: quest, range: [0.002, 0.5], slopes: [2, 3.5, 5]}
    tracks_by: [wavelength]
    repetitions: 20

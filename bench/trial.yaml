# The trial that the peers also show.
name: bench
keys: {left: left, right: right, top: up, bottom: down}
items:
  dot: {dots: [[0, 0]], size: 8 px}
  stimulus: {image: stimulus, size: 200 px}
trials:
  plain:
    - {name: fixation, duration: 18 frames, show: [dot]}
    - {name: stimulus, duration: 6 frames, show: [stimulus]}
    - {name: response, duration: 2 s, until: response}
sessions:
  - {name: only, stimuli: embedded, trials: 100, make_up: false}

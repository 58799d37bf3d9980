# What "tachisto demo" shows: the masked trial of arcs.yaml, on the stimuli that come with Tachisto.
name: demo

keys: {left: left, right: right, top: up, bottom: down}

items:
  stimulus: {image: stimulus, size: 64 px}
  mask: {random_image: demo-masks, size: 64 px}
  marker:
    dots: [[-9 px, 9 px], [9 px, 9 px], [-9 px, -9 px], [9 px, -9 px]]
    size: 2 px
    luminance: 1
    outline: 1 px
  too_slow: {text: no response}

trials:
  masked:
    - {name: fixation, duration: 800 ms, show: [marker]}
    - {name: stimulus, duration: 100 ms, show: [stimulus, marker]}
    - {name: mask, duration: 1 s, until: response, show: [mask, marker]}

feedback:
  correct: {duration: 150 ms, show: [marker], shift: [0 px, 4 px]}
  wrong: {duration: 150 ms, show: [marker], jiggle: 2 px}
  timeout: {duration: 500 ms, show: [too_slow]}

instructions: |
  Look between the four dots. An image will flash, with a short curved or straight edge that joins two of them. A second image then covers it.

  Press the arrow key for the edge's side: left, right, up or down. You have one second, so guess if you are unsure.

  The dots jump up if you were right, and jiggle if you were wrong.

sessions:
  - {name: demo, stimuli: demo, trials: 20, reuse: true, make_up: false}

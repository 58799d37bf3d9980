# The main experiment of Fruend (2020): on which side of the marker is the arc?
# It needs the stimulus sets "embedded" (4,000 for each observer, and some spare) and "masks".
# docs/protocols.md explains every setting.
name: arcs
background: 0.5                # luminance, from 0 (darkest) to 1 (brightest)

keys:                          # response: key
  left: left
  right: right
  top: up
  bottom: down

items:                         # one image pixel is two screen pixels
  stimulus: {image: stimulus, size: 64 px}
  mask: {random_image: masks, size: 64 px}
  marker:                      # the corners of a square of 10 x 10 image pixels
    dots: [[-9 px, 9 px], [9 px, 9 px], [-9 px, -9 px], [9 px, -9 px]]
    size: 2 px
    luminance: 1
    outline: 1 px              # black, so that the dots show on any image
  too_slow: {text: no response}

trials:
  unmasked:
    - {name: fixation, duration: 800 ms, show: [marker]}
    - {name: stimulus, duration: 100 ms, show: [stimulus, marker]}
    - {name: response, duration: 1 s, until: response, show: [marker]}
  masked:
    - {name: fixation, duration: 800 ms, show: [marker]}
    - {name: stimulus, duration: 100 ms, show: [stimulus, marker]}
    - {name: mask, duration: 1 s, until: response, show: [mask, marker]}

feedback:
  correct: {duration: 150 ms, show: [marker], shift: [0 px, 4 px]}
  wrong: {duration: 150 ms, show: [marker], jiggle: 2 px}
  timeout: {duration: 500 ms, show: [too_slow]}

instructions: |
  Look between the four dots. An image will flash, with a short curved or straight edge that joins two of them.

  Press the arrow key for its side: left, right, up or down. You have one second, so guess if you are unsure.

  The dots jump up if you were right, and jiggle if you were wrong.

balance: [target]              # [target, curvature] also balances curvature within each location
break_every: 100

sessions:
  - name: isolated
    trial: unmasked
    stimuli: isolated-arcs     # Tachisto draws these itself
    trials: 20
    reuse: true                # there are only 32
    practice: true
  - {name: training, trial: unmasked, stimuli: embedded, trials: 400, practice: true}
  - {name: masked-training, trial: masked, stimuli: embedded, trials: 400, practice: true}
  - {name: main, count: 8, trial: unmasked, stimuli: embedded, trials: 400}
  - {name: double-pass, repeats: main-4}

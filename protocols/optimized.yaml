# The second experiment of Fruend (2020): the trials of arcs.yaml, on stimuli that were optimised for
# this observer's fitted models. Make those first:
#   tachisto model fit --observer ID
#   tachisto stimuli optimize --observer ID
name: optimized
background: 0.5

keys:
  left: left
  right: right
  top: up
  bottom: down

items:
  stimulus: {image: stimulus, size: 64 px}
  marker:
    dots: [[-9 px, 9 px], [9 px, 9 px], [-9 px, -9 px], [9 px, -9 px]]
    size: 2 px
    luminance: 1
    outline: 1 px
  too_slow: {text: no response}

trials:
  unmasked:
    - {name: fixation, duration: 800 ms, show: [marker]}
    - {name: stimulus, duration: 100 ms, show: [stimulus, marker]}
    - {name: response, duration: 1 s, until: response, show: [marker]}

feedback:
  correct: {duration: 150 ms, show: [marker], shift: [0 px, 4 px]}
  wrong: {duration: 150 ms, show: [marker], jiggle: 2 px}
  timeout: {duration: 500 ms, show: [too_slow]}

instructions: |
  The task is as before: press the arrow key for the side of the four dots on which you see an edge.

  These images look different, and many are faint. You have one second, so guess if you are unsure.

break_every: 100

sessions:
  - name: optimized
    stimuli: optimized-$observer
    balance: [optimized_for, probability, target]
    repetitions: 10            # trials for each combination of those

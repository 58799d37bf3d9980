# Tells an observer's models apart: the trials of arcs.yaml, on stimuli for which those models
# predict different responses. Make the stimuli first:
#   tachisto model fit --observer ID
#   tachisto stimuli optimize --observer ID --controversial
name: controversial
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

feedback:                      # no response is right or wrong
  timeout: {duration: 500 ms, show: [too_slow]}

instructions: |
  The task is as before: press the arrow key for the side of the four dots on which you see an edge.

  Some images have several edges, or none that is clear. Choose the likeliest side, within one second. The dots will not tell you whether you were right.

break_every: 100

sessions:
  - name: controversial
    stimuli: controversial-$observer
    balance: [file]
    repetitions: 4             # trials for each stimulus
    reuse: true

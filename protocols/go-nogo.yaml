# Response inhibition: press for a circle, and withhold for a square, which comes in 25% of trials.
name: go-nogo
keys: {go: space}
items:
  cross: {shape: cross, size: 0.4 deg}
  figure: {shape: $figure, size: 3 deg, luminance: 1}
trials:
  signal:
    - {name: fixation, duration: [500 ms, 1000 ms], show: [cross]}
    - {name: figure, duration: 250 ms, show: [figure], stimulus: true}
    - {name: response, duration: 750 ms}
instructions: Press Space as fast as you can for a circle. Do not press for a square.
sessions:
  - name: main
    conditions:
      - {signal: go, figure: circle, target: go, weight: 3}
      - {signal: no-go, figure: rectangle, target: none, weight: 1}
    weights: weight
    trials: 200
    break_every: 100
analyses:
  - {measure: accuracy, by: [signal]}
  - {measure: rt, by: [signal], where: {correct: [0, 1]}} # no-go times are those of errors
simulated_observer:
  accuracy: {signal: {go: 0.99, no-go: 0.8}}
  rt: {signal: {go: 340 ms, no-go: 290 ms}}

# Some of 500 lines lie along a spiral, and the rest at random. Which way does it wind?
name: global-form
keys: {anticlockwise: left, clockwise: right}
items:
  cross: {shape: cross, size: 0.3 deg}
  lines:
    shape: line
    size: 0.3 deg
    luminance: 1
    rotation: "${index < 500 * level ? pitch - element_angle : noise}"
    array:
      {count: 500, layout: random, radius: 7 deg, inner_radius: 0.7 deg, min_distance: 0.35 deg,
       variables: {noise: {uniform: [0, 180]}}}
trials:
  spiral:
    - {name: fixation, duration: 500 ms, show: [cross]}
    - {name: stimulus, duration: 300 ms, show: [cross, lines], stimulus: true}
    - {name: response, until: response, show: [cross]}
instructions: Follow the spiral outwards. Press Right if it turns clockwise, and Left if anticlockwise.
sessions:
  - name: main
    conditions: [{target: anticlockwise, pitch: -45}, {target: clockwise, pitch: 45}]
    trials: 100
    procedure: {method: quest, range: [0.02, 1]}
analyses:
  - {measure: threshold, labels: {level: Coherence}}
simulated_observer: {threshold: 0.2, slope: 2}

# The tilt aftereffect: 30 s of adaptation at first, and a top-up of 5 s before each later test.
name: aftereffect
keys: {left: left, right: right}
counterbalance: latin-square
items:
  dot: {shape: circle, size: 0.15 deg}
  adaptor: {gabor: {contrast: 0.8, frequency: 2, sigma: 1.2 deg, orientation: $adaptor, phase: "${360 * t}"}}
  test: {gabor: {contrast: 0.3, frequency: 2, sigma: 0.8 deg, orientation: $level}}
trials:
  top-up:
    - {name: fixation, duration: 300 ms, show: [dot]}
    - {name: adapt, duration: "${first_trial ? 30 : 5} s", show: [adaptor, dot], stimulus: false}
    - {name: gap, duration: 300 ms, show: [dot]}
    - {name: test, duration: 100 ms, show: [test, dot]}
    - {name: response, duration: 3 s, until: response, show: [dot]}
instructions: Look at the dot. Press the arrow for the side to which the brief stripes lean.
sessions:
  - name: main
    conditions: {adaptor: [-15, 15]}
    repetitions: 50
    blocks_by: [adaptor]
    block_instructions: Rest for five minutes before this block, unless it is the first.
    procedure: {method: quest, pse: right, range: [-10, 10]}
    tracks_by: [adaptor]
analyses:
  - {measure: pse, by: [adaptor], labels: {level: Tilt (deg), adaptor: Adaptor (deg)}}
simulated_observer: {pse: "${0.2 * adaptor}", sd: 1.5}

# Working memory for colour (Zhang and Luck 2008): report the cued square's hue on a wheel.
name: continuous-report
background: 0.15
variables:
  hue: {uniform: [0, 360]}
  turn: {choice: [0, 90, 180, 270]}
  spin: {uniform: [0, 360]} # of the wheel, so that a direction cannot be remembered instead
items:
  cross: {shape: cross, size: 0.4 deg, luminance: 1}
  squares:
    shape: rectangle
    size: 1.5 deg
    color: {hue: "${index == 0 ? hue : other}"}
    array: {count: $set_size, layout: ring, radius: 4 deg, rotation: $turn, variables: {other: {uniform: [0, 360]}}}
  probe:
    {shape: rectangle, size: 1.5 deg, color: {hue: "${value + spin}"}, outline: 0.1 deg, outline_luminance: 1,
     array: {count: 1, layout: ring, radius: 4 deg, rotation: $turn}}
  wheel:
    {shape: rectangle, size: [1.5 deg, 0.18 deg], rotation: "${-element_angle}", color: {hue: "${element_angle + spin}"},
     array: {count: 360, layout: ring, radius: 8 deg}}
trials:
  recall:
    - {name: fixation, duration: 500 ms, show: [cross]}
    - {name: sample, duration: 200 ms, show: [cross, squares], stimulus: true}
    - {name: delay, duration: 1 s, show: [cross]}
    - {name: report, until: response, show: [wheel, probe],
       response: {type: click, items: [wheel], measure: angle, target: "${mod(hue - spin, 360)}", recenter: true}}
instructions: Remember the colours. Then click on the wheel where the marked square's colour is.
sessions:
  - {name: main, conditions: {set_size: [1, 4]}, repetitions: 100, break_every: 50}
analyses:
  - {measure: setting, by: [set_size]}
simulated_observer:
  sd: {set_size: {1: 12, 4: 22}}
  lapse: {set_size: {1: 0.01, 4: 0.25}}

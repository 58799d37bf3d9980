# Binocular rivalry between orthogonal gratings. It needs a stereo rig.
name: rivalry
items:
  frame: {shape: rectangle, size: 4 deg, fill: false, outline: 0.1 deg}
  dot: {shape: circle, size: 0.15 deg}
  left: {gabor: {contrast: 0.8, frequency: 2, orientation: $left_tilt}, size: 2.5 deg, aperture: cosine, eye: left}
  right: {gabor: {contrast: 0.8, frequency: 2, orientation: "${-left_tilt}"}, size: 2.5 deg, aperture: cosine, eye: right}
trials:
  view:
    - {name: fusion, duration: 3 s, show: [frame, dot]}
    - name: rivalry
      duration: 60 s
      show: [frame, left, right, dot]
      response: {name: percept, event: hold, keys: {left: left, right: right}}
instructions: Hold the arrow for the side to which the stripes lean. Hold neither while you see a mixture.
sessions:
  - {name: main, conditions: {left_tilt: [-45, 45]}, repetitions: 3, break_every: 1}
analyses:
  - {measure: duration}
simulated_observer:
  dominance: {choice: {left: 2.5 s, right: 1.8 s}}

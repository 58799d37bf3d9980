# A drifting plaid alternates between one surface and two that slide over each other.
name: plaid
items:
  dot: {shape: circle, size: 0.2 deg}
  first: &grating
    gabor: &bars {carrier: square, contrast: 0.3, frequency: 0.5, orientation: "${90 - angle}", phase: "${360 * t}"}
    size: 8 deg
    aperture: circle
    blend: multiply # like two filters, so that they can look transparent
  second: {<<: *grating, gabor: {<<: *bars, orientation: "${90 + angle}"}}
trials:
  view:
    - {name: fixation, duration: 2 s, show: [dot]}
    - name: plaid
      duration: 30 s
      show: [first, second, dot]
      response: {name: percept, event: hold, keys: {coherent: space}}
instructions: Look at the dot. Hold Space for as long as the stripes move as one surface.
sessions:
  - {name: main, conditions: {angle: [45, 60]}, repetitions: 5, break_every: 2}
analyses:
  - {measure: duration, by: [angle], labels: {angle: Angle from the plaid's direction (deg)}}
simulated_observer:
  dominance: {angle: {45: 5 s, 60: 2.5 s}}

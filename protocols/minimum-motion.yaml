# Equiluminance by minimum motion (Anstis and Cavanagh 1983). A red-green grating and a grey one flicker
# in quadrature, and seem to drift unless red and green are equally luminous.
name: minimum-motion
items:
  dot: {shape: circle, size: 0.15 deg}
  colored:
    gabor: {contrast: "${0.5 * sin(2 * pi * 3 * t)}", frequency: 1}
    color: [1, "${-value}", 0]
    size: 4 deg
    aperture: cosine
  lure:
    gabor: {contrast: "${0.08 * cos(2 * pi * 3 * t)}", frequency: 1, phase: 90}
    size: 4 deg
    aperture: cosine
trials:
  adjust:
    - {name: fixation, duration: 1 s, show: [dot]}
    - {name: match, until: response, show: [colored, lure, dot],
       response: {name: ratio, type: adjust, range: [0.1, 1], scale: log, keys: [down, up]}}
instructions: Use Up and Down until the stripes only flicker, and drift in neither direction. Then press Enter.
sessions:
  - {name: main, trials: 12}
analyses:
  - {measure: setting, labels: {mean: Green / red contrast}}
simulated_observer: {setting: 0.33, sd: 0.03}

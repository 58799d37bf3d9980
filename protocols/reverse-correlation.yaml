# A classification image: is there a Gabor in the noise?
name: reverse-correlation
keys: {"yes": j, "no": f}
items:
  cross: {shape: cross, size: 16 px}
  patch:
    gabor: {contrast: $contrast, wavelength: 40 px, sigma: 20 px}
    noise: {contrast: 0.2, grain: 8 px}
    size: 128 px
trials:
  detect:
    - {name: fixation, duration: 400 ms, show: [cross]}
    - {name: stimulus, duration: 200 ms, show: [patch]}
    - {name: response, until: response}
instructions: Press J if there were upright stripes in the noise, and F if not.
sessions:
  - name: main
    count: 3
    conditions: [{target: "yes", contrast: 0.12}, {target: "no", contrast: 0}]
    trials: 600
    break_every: 150
analyses:
  - {measure: dprime}
  - {measure: classification-image}
simulated_observer: {dprime: 1, template: {wavelength: 40 px, sigma: 20 px}}

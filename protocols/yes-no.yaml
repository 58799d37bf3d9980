# Signal detection: a faint Gabor on half of the trials, and then a rating of confidence.
name: yes-no
keys: {"yes": j, "no": f}
items:
  cross: {shape: cross, size: 0.3 deg}
  gabor: {gabor: {contrast: $contrast, frequency: 2, sigma: 0.7 deg}}
  question: {text: "Stripes? F: no, J: yes", at: [0, -3 deg]} # clear of the Gabor, so as not to mask it
  rating: {text: "How sure? 1: a guess, 4: certain", at: [0, -3 deg]}
trials:
  detect:
    - {name: fixation, duration: 500 ms, show: [cross]}
    - {name: stimulus, duration: 100 ms, show: [gabor]}
    - {name: answer, until: response, show: [question]}
    - {name: rating, until: response, show: [rating], response: {name: confidence, keys: [1, 2, 3, 4]}}
instructions: Faint stripes may flash as the cross disappears. Say whether they did, and then how sure you are.
sessions:
  - name: main
    conditions: [{target: "yes", contrast: 0.01}, {target: "no", contrast: 0}]
    trials: 300
    break_every: 100
analyses:
  - {measure: dprime, rating: confidence}
simulated_observer: {dprime: 1.5, criterion: 0.25}

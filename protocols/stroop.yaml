# The Stroop effect: name the ink, not the word. Each observer gets another assignment of keys.
name: stroop
keys: {red: j, green: k, blue: l}
counterbalance: {keys: all-orders}
items:
  cross: {shape: cross, size: 0.4 deg}
  word: {text: $word, color: $target, size: 1.5 deg}
  wrong: {text: "Wrong. Red is $key_red, green $key_green, and blue $key_blue."}
trials:
  name:
    - {name: fixation, duration: 500 ms, show: [cross]}
    - {name: word, duration: 3 s, until: response, show: [word], stimulus: true}
feedback:
  wrong: {duration: 1.5 s, show: [wrong]}
instructions: Name the colour of the ink. Press $key_red for red, $key_green for green, and $key_blue for blue.
variables:
  congruence: {select: "${word == target}", from: [incongruent, congruent]}
sessions:
  - name: main
    conditions: {word: [red, green, blue], target: [red, green, blue]}
    repetitions: 16
    max_run: {target: 3}
analyses:
  - {measure: rt, by: [congruence]}
  - {measure: accuracy, by: [congruence]}
simulated_observer:
  accuracy: {congruence: {congruent: 0.98, incongruent: 0.92}}
  rt: {congruence: {congruent: 600 ms, incongruent: 720 ms}}

# Visual search for a T among rotated Ls.
name: search
keys: {present: j, absent: f}
items:
  cross: {shape: cross, size: 0.3 deg}
  letters:
    text: $letter
    size: 1.2 deg
    rotation: $angle
    array:
      {count: $set_size, layout: random, radius: 9 deg, inner_radius: 1.5 deg, min_distance: 2 deg,
       variables: {angle: {choice: [0, 90, 180, 270]},
                   letter: {select: "${index == 0 && target == 'present'}", from: [L, T]}}}
  wrong: {text: Wrong, size: 1 deg}
trials:
  search:
    - {name: fixation, duration: 750 ms, show: [cross]}
    - {name: display, duration: 8 s, until: response, show: [letters], stimulus: true}
feedback:
  wrong: {duration: 500 ms, show: [wrong]}
instructions: Press J if there is a T, and F if there is none, as fast as you can.
sessions:
  - name: main
    conditions: {set_size: [4, 8, 16, 32], target: [absent, present]}
    repetitions: 30
    break_every: 80
analyses:
  - {measure: rt, by: [set_size, target]}
simulated_observer: {accuracy: 0.96, rt: "${450 + set_size * (target == 'present' ? 25 : 50)} ms"}

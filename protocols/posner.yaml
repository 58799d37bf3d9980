# Spatial cueing (Posner 1980): an arrow predicts the side of the dot in 80% of trials.
name: posner
keys: {seen: space}
variables:
  side: {choice: [-1, 1], replacement: false}
items:
  cross: {shape: cross, size: 0.4 deg}
  boxes: {shape: rectangle, size: 2 deg, fill: false, array: {count: 2, layout: ring, radius: 6 deg}}
  cue: {shape: arrow, size: 1 deg, rotation: "${side > 0 ? 0 : 180}"}
  dot: {shape: circle, size: 0.5 deg, luminance: 1, at: ["${6 * side * sign} deg", 0]}
trials:
  cued:
    - {name: fixation, duration: [600 ms, 1000 ms], show: [boxes, cross]}
    - {name: cue, duration: $soa ms, show: [boxes, cue]}
    - {name: probe, duration: 1.5 s, until: response, show: [boxes, cue, $probe], stimulus: true}
instructions: Keep your eyes on the middle. Press Space as soon as a dot appears, and only then.
sessions:
  - name: main
    conditions:
      - {validity: valid, soa: 100, sign: 1, probe: dot, target: seen, weight: 8}
      - {validity: valid, soa: 400, sign: 1, probe: dot, target: seen, weight: 8}
      - {validity: invalid, soa: 100, sign: -1, probe: dot, target: seen, weight: 2}
      - {validity: invalid, soa: 400, sign: -1, probe: dot, target: seen, weight: 2}
      - {soa: 100, target: none, weight: 1} # catch trials
      - {soa: 400, target: none, weight: 1}
    weights: weight
    repetitions: 15
    break_every: 110
analyses:
  - {measure: rt, by: [soa, validity], labels: {soa: SOA (ms)}}
simulated_observer:
  accuracy: 0.97
  rt: {validity: {valid: "${310 - 0.08 * soa} ms", default: 345 ms}}
  rt_spread: 0.15

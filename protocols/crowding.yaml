# Crowding: the spacing at which flankers hide a letter, while an eye tracker enforces fixation.
# To try it without one, put "gaze: mouse" in the rig file.
name: crowding
keys: {d: d, h: h, k: k, n: n}
variables:
  target: {choice: [D, H, K, N], replacement: false}
items:
  cross: {shape: cross, size: 0.4 deg}
  letter: {text: $target, size: 1 deg, at: [$eccentricity deg, 0]}
  flankers:
    text: $flanker
    size: 1 deg
    at: [$eccentricity deg, 0]
    array: {count: 2, layout: ring, radius: $level deg, variables: {flanker: {choice: [C, O, R, S, V, Z]}}}
  looked_away: {text: Keep your eyes on the cross}
trials:
  identify:
    - {name: wait, duration: 5 s, until: fixation, show: [cross]}
    - {name: letters, duration: 150 ms, show: [cross, letter, flankers], stimulus: true, fixation: 1.5 deg}
    - {name: response, until: response, show: [cross]}
feedback:
  fixation_lost: {duration: 1 s, show: [looked_away]}
instructions: Look at the cross. Type the middle letter, which is D, H, K or N.
sessions:
  - name: main
    conditions: {eccentricity: [5, 8]}
    repetitions: 60
    procedure: {method: quest, range: [0.8, 4.4]} # the flankers touch neither the letter nor the cross
    tracks_by: [eccentricity]
analyses:
  - {measure: threshold, by: [eccentricity], labels: {threshold: Critical spacing (deg), level: Spacing (deg)}}
simulated_observer: {threshold: "${0.3 * eccentricity}"} # Bouma's law

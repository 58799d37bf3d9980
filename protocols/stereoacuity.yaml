# Stereoacuity: is the disc in a random-dot stereogram near or far? It needs a stereo rig.
name: stereoacuity
keys: {near: down, far: up}
items:
  frame: {shape: rectangle, size: 7 deg, fill: false, outline: 0.1 deg}
  cross: {shape: cross, size: 0.3 deg}
  stereogram:
    dot_field:
      {count: 2000, dot_size: 5 arcmin, polarity: mixed,
       center_size: 2.5 deg, center_disparity: "${sign * level} arcsec"}
    size: 6 deg
    luminance: 1
trials:
  depth:
    - {name: fixation, duration: 750 ms, show: [frame, cross]}
    - {name: stimulus, duration: 500 ms, show: [frame, stereogram]}
    - {name: response, until: response, show: [frame]}
instructions: Press Down if the disc is in front of its surround, and Up if it is behind.
sessions:
  - name: main
    conditions: [{target: near, sign: 1}, {target: far, sign: -1}]
    trials: 100
    procedure: {method: quest, range: [4, 600]}
analyses:
  - {measure: threshold, labels: {level: Disparity (arcsec)}}
simulated_observer: {threshold: 30, slope: 2}

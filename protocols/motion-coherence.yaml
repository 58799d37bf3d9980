# Random dots until an answer, at constant coherences (Roitman and Shadlen 2002).
name: motion-coherence
keys: {left: left, right: right}
items:
  dot: {shape: circle, size: 0.2 deg, color: red}
  dots:
    dot_field: {count: 200, coherence: $level, direction: $direction, speed: 5 deg, dot_size: 0.08 deg}
    size: 8 deg
    luminance: 1
  too_slow: {text: Too slow, luminance: 1}
background: 0
trials:
  direction:
    - {name: fixation, duration: [400 ms, 800 ms], show: [dot]}
    - {name: motion, duration: 2 s, until: response, show: [dots, dot]}
feedback:
  timeout: {duration: 1 s, show: [too_slow]}
instructions: Press the arrow for the direction in which more dots move, as soon as you know it.
sessions:
  - name: main
    conditions: [{target: left, direction: 180}, {target: right, direction: 0}]
    trials: 300
    procedure: {method: constant, levels: [0.032, 0.064, 0.128, 0.256, 0.512]}
    break_every: 100
analyses:
  - {measure: threshold, labels: {level: Coherence}}
  - {measure: rt, by: [level], slope: false, labels: {level: Coherence}}
simulated_observer: {threshold: 0.1, slope: 1.5, rt: "${400 + 500 * exp(-level / 0.2)} ms"}

# Audiovisual temporal order: which came first, the flash or the tone? A positive SOA delays the tone.
name: temporal-order
keys: {tone: f, flash: j}
items:
  cross: {shape: cross, size: 0.3 deg}
  flash: {shape: circle, size: 3 deg, fill: false, outline: 0.5 deg, luminance: 1}
  tone: {sound: {frequency: 1000 Hz, duration: 20 ms, delay: $soa ms}}
trials:
  order:
    - {name: fixation, duration: [800 ms, 1200 ms], show: [cross]}
    - {name: flash, duration: 1 frame, show: [cross, flash, tone], stimulus: true}
    - {name: response, until: response, show: [cross]}
instructions: Press F if the tone came first, and J if the flash did.
sessions:
  - name: main
    conditions: {soa: [-200, -120, -60, -30, 0, 30, 60, 120, 200]}
    repetitions: 20
analyses:
  - {measure: pse, level: soa, answer: flash, labels: {soa: Tone after flash (ms)}}
simulated_observer: {level: $soa, pse: 25, sd: 60, positive: flash}

# Collinear facilitation (Polat and Sagi 1993): which of two intervals has a Gabor between the flankers?
name: lateral-masking
keys: {first: 1, second: 2}
items:
  cross: {shape: cross, size: 0.3 deg}
  gabor: {gabor: &gabor {contrast: $level, wavelength: 0.3 deg, sigma: 0.21 deg}} # 1/e at one wavelength
  flankers:
    gabor: {<<: *gabor, contrast: 0.4}
    array: {count: 2, layout: ring, radius: "${0.3 * distance} deg", rotation: 90}
  tone: {sound: {frequency: 800 Hz, duration: 50 ms}}
trials:
  two-intervals:
    - {name: fixation, duration: 500 ms, show: [cross]}
    - {name: blank, duration: 300 ms}
    - {name: first, duration: 100 ms, show: [flankers, $first, tone]}
    - {name: gap, duration: 500 ms}
    - {name: second, duration: 100 ms, show: [flankers, $second, tone]}
    - {name: response, until: response}
instructions: Each tone marks an interval. Press 1 or 2 for the one with a third patch in the middle.
sessions:
  - name: main
    conditions:
      - {target: first, first: gabor, distance: &distances [2, 3, 4, 6]}
      - {target: second, second: gabor, distance: *distances}
    repetitions: 40
    procedure: {method: quest, range: [0.002, 0.3]}
    tracks_by: [distance]
    blocks_by: [distance]
analyses:
  - {measure: threshold, by: [distance], labels: {distance: Distance (wavelengths)}}
simulated_observer:
  threshold: {distance: {2: 0.018, 3: 0.012, 4: 0.015, 6: 0.02}}

# A counterphase checkerboard for steady-state evoked potentials. It needs no response.
# Such flicker can cause seizures: screen observers for photosensitive epilepsy.
name: flicker
items:
  dot: {shape: circle, size: 0.2 deg, color: red}
  checks:
    gabor:
      carrier: checkerboard
      wavelength: 2 deg
      phase: 90 # with cross_phase, four checks meet at the dot
      cross_phase: 90
      contrast: "${mod(floor(frame / reversal_frames), 2) ? -0.9 : 0.9}"
    size: 12 deg
trials:
  view:
    - {name: rest, duration: [1 s, 2 s], show: [dot], marker: 100}
    - {name: flicker, duration: 4 s, show: [checks, dot], marker: $reversal_frames}
instructions: Look at the red dot, and blink between the patterns.
sessions:
  - {name: main, conditions: {reversal_frames: [4, 6]}, repetitions: 20, break_every: 10}
analyses:
  - {measure: timing, by: [reversal_frames], labels: {reversal_frames: Frames between reversals}}

modules += {
  'sound': {
    'packages': ['sndfile', 'samplerate'],
    'sources': files('sound.c', 'wav.c', 'waveform.c'),
  },
}

linalg_portable_sources = files(
  'cholesky.c',
  'eigen.c',
  'matrix.c',
  'packed_matrix.c',
  'precision.c',
  'scratch_buffer.c',
  'simd.c',
  'simd_fft.c',
  'simd_lbfgs.c',
  'vector.c',
)
linalg_sources = linalg_portable_sources
if host_machine.cpu_family() == 'x86_64'
  linalg_sources += files(
    'x86/gemm_int16_avx2.c',
    'x86/gemm_int16_avx512.c',
    'x86/gemm_int16_pack.c',
  )
endif

modules += {
  'linalg': {
    'packages': ['lapacke', 'openblas'],
    'dependencies': [openmp, kernel_flags],
    'sources': linalg_sources,
  },
}

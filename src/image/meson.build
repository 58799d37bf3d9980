modules += {
  'image': {
    'packages': ['fontconfig', 'lcms2', 'libexif', 'libjpeg', 'libpng', 'libtiff-4', 'libwebp', 'libwebpdemux', 'pangocairo', 'pangoft2', 'sdl2'],
    'dependencies': [openmp],
    'sources': files(
      'bmp_decoder.c',
      'codec.c',
      'font.c',
      'icc_transform.c',
      'image.c',
      'jpeg_decoder.c',
      'linearize.c',
      'plane.c',
      'png_decoder.c',
      'png_encoder.c',
      'raster.c',
      'resample.c',
      'text.c',
      'text_outline.c',
      'tiff_decoder.c',
      'webp_decoder.c',
    ),
  },
}

#include "samples.h"
#include <stdlib.h>

short **samples_new(int channels, int frames) {
  short **samples = malloc(channels * sizeof *samples);
  for (int c = 0; c < channels; c++)
    samples[c] = calloc(frames, sizeof **samples);
  return samples;
}

void samples_invert(short **samples, int channels, int frames) {
#pragma omp target teams distribute parallel for map(tofrom: samples[0:channels])
  for (int c = 0; c < channels; c++)
    for (int f = 0; f < frames; f++)
      samples[c][f] = (short)-samples[c][f];
}

void samples_free(short **samples, int channels) {
  for (int c = 0; c < channels; c++)
    free(samples[c]);
  free(samples);
}

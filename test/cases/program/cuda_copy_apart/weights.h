#ifndef WEIGHTS_H
#define WEIGHTS_H

float **weights_upload(float **weights, int layers, int width);
// Adds up each layer of a device table. Returns false if the GPU reports an error.
bool layer_sums(float **device_weights, int layers, int width, float *sums);

#endif

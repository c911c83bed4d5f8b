#ifndef SAMPLES_H
#define SAMPLES_H

#ifdef __cplusplus
extern "C" {
#endif

short **samples_new(int channels, int frames);
void samples_invert(short **samples, int channels, int frames);
void samples_free(short **samples, int channels);

#ifdef __cplusplus
}
#endif

#endif

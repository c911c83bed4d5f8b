/*===- timing.h - Clock, median and output of the benchmark ---------*- C
 * -*-===*/

#ifndef ROWMAP_BENCH_TIMING_H
#define ROWMAP_BENCH_TIMING_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline void require(int condition, const char *otherwise) {
  if (!condition) {
    fprintf(stderr, "%s\n", otherwise);
    exit(1);
  }
}

static inline int dimension(const char *text) {
  char *end;
  const long value = strtol(text, &end, 10);
  require(!*end && value > 0 && value <= 1 << 30, "bad shape");
  return (int)value;
}

static inline double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static inline void print_time(const char *name, double seconds) {
  printf("%s %.4f\n", name, seconds * 1e3);
  fflush(stdout);
}

static inline int ascending(const void *a, const void *b) {
  const double by = *(const double *)a - *(const double *)b;
  return (by > 0) - (by < 0);
}

/** Prints the time of the first run, and the median of five more; of up to 31
 *  if they are short, and of as few as one if they take a second. */
static inline void measure(double (*run)(void)) {
  double times[31];
  print_time("first", run());
  const double start = now();
  int count = 0;
  do
    times[count++] = run();
  while (count < 31 && now() - start < (count < 5 ? 1 : 0.2));
  qsort(times, count, sizeof *times, ascending);
  print_time("median", times[count / 2]);
}

#ifndef __CUDACC__
/** Starts the device, which is no part of any method's first use. */
static inline void start_device(void) {
  size_t on_device = 0;
#pragma omp target map(tofrom : on_device)
  on_device = (size_t)&on_device;
  require(on_device != (size_t)&on_device, "no device");
}
#endif

#endif

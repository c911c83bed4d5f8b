/*===- link.cu - The link's limit: a form's copies, from pinned memory ----===
 *
 * usage: PROGRAM BYTES COPIES_TO COPIES_FROM
 *
 *===----------------------------------------------------------------------===*/

#include "timing.h"

#include <cuda_runtime_api.h>
#include <string.h>

static size_t size;
static int copies_to, copies_from;
static void *sent, *fetched, *device;

static void check(cudaError_t status) {
  require(status == cudaSuccess, cudaGetErrorString(status));
}

static double time_copies(void) {
  memset(fetched, 0, size);
  const double start = now();
  for (int i = 0; i < copies_to; ++i)
    check(cudaMemcpy(device, sent, size, cudaMemcpyHostToDevice));
  for (int i = 0; i < copies_from; ++i)
    check(cudaMemcpy(fetched, device, size, cudaMemcpyDeviceToHost));
  const double seconds = now() - start;
  require(memcmp(sent, fetched, size) == 0, "wrong copy");
  return seconds;
}

int main(int argc, char **argv) {
  require(argc == 4, "usage: PROGRAM BYTES COPIES_TO COPIES_FROM");
  size = dimension(argv[1]);
  copies_to = dimension(argv[2]);
  copies_from = dimension(argv[3]);
  check(cudaMallocHost(&sent, size));
  check(cudaMallocHost(&fetched, size));
  check(cudaMalloc(&device, size));
  memset(sent, 1, size);
  measure(time_copies);
  return 0;
}

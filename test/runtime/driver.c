/*===- driver.c - What rowmap.h uses of NVIDIA's driver, for a CPU device --===
 *
 * It keeps the driver's rules, and counts the copies.
 *
 *===----------------------------------------------------------------------===*/

#include <stddef.h>
#include <string.h>

enum { HOST = 1, DEVICE = 2, INVALID = 1 };

/** CUDA_MEMCPY2D. */
typedef struct {
  struct side {
    size_t x, y;
    int type;
    char *host, *device;
    void *array;
    size_t pitch;
  } from, to;
  size_t width, height;
} rectangle;

long driver_copies;

int cuMemHostRegister_v2(void *start, size_t size, unsigned flags) {
  return start && size && flags == 1 ? 0 : INVALID;
}

int cuStreamQuery(void *stream) { return stream ? INVALID : 0; }

int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t size,
                         void *stream) {
  memcpy(to, from, size);
  ++driver_copies;
  return cuStreamQuery(stream);
}

int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t size,
                         void *stream) {
  return cuMemcpyHtoDAsync_v2(to, from, size, stream);
}

static char *line(const struct side *side, size_t y) {
  return (side->type == HOST ? side->host : side->device) +
         (side->y + y) * side->pitch + side->x;
}

int cuMemcpy2DAsync_v2(const rectangle *part, void *stream) {
  if (part->from.type + part->to.type != HOST + DEVICE ||
      part->from.pitch < part->width || part->to.pitch < part->width)
    return INVALID;
  for (size_t y = 0; y < part->height; ++y)
    memcpy(line(&part->to, y), line(&part->from, y), part->width);
  ++driver_copies;
  return cuStreamQuery(stream);
}

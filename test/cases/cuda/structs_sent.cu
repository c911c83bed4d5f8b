// expect: fix rowmap-wrong-memory-space rowmap-cuda-host-table
// why: structs are copied to the device without what they point to
#include "support.h"
#include <string.h>
#include <utility>
#include <vector>

struct Track {
  int hits;
  float *energy;
  float *log; // The host's alone.
  float total;
};
struct Cell {
  int count;
  double *values;
};
struct Mesh {
  int cellCount;
  Cell *cells;
  int *visits; // On the device already.
  __device__ Cell &cell(int i) { return cells[i]; }
};
struct Window {
  // rowmap: first[0:length]
  int *first;
  int length;
};
struct Image {
  float *pixels, *weights;
  float sum;
};

__global__ void amplify(Track *tracks) {
  Track track = tracks[threadIdx.x];
  track.total = 0;
  if (track.energy)
    for (int h = 0; h < track.hits; h++)
      track.total += track.energy[h] *= 2;
  tracks[threadIdx.x] = track;
}
__global__ void relax(Mesh *mesh) {
  Cell &cell = mesh->cell(threadIdx.x);
  for (int k = 0; k < cell.count; k++)
    cell.values[k] += 1;
  atomicAdd(mesh->visits, 1);
}
__global__ void bump(Window *windows, int count) {
  for (int w = 0; w < count; w++)
    for (int k = 0; k < windows[w].length; k++)
      windows[w].first[k]++;
}
__global__ void weigh(Image *image, int size) {
  for (int i = 0; i < size; i++)
    image->sum += image->pixels[i] * image->weights[i];
}
__global__ void step(const Cell *from, Cell *to) {
  for (int k = 0; k < from[threadIdx.x].count; k++)
    to[threadIdx.x].values[k] = from[threadIdx.x].values[k] + 1;
}
__global__ void measure(char **words, int *lengths) {
  for (lengths[threadIdx.x] = 0; words[threadIdx.x][lengths[threadIdx.x]];)
    lengths[threadIdx.x]++;
}

// Jagged and null members, in a loop of round trips.
static int tracks(int n) {
  Track *track = (Track *)malloc(n * sizeof(Track)), *d_track;
  for (int t = 0; t < n; t++) {
    track[t].hits = t % 3;
    track[t].energy = track[t].hits ? (float *)malloc(track[t].hits * sizeof(float)) : NULL;
    track[t].log = (float *)malloc(1);
    for (int h = 0; h < track[t].hits; h++)
      track[t].energy[h] = 1;
  }
  CHECK(cudaMalloc(&d_track, n * sizeof(Track)));
  for (int round = 0; round < 3; round++) {
    CHECK(cudaMemcpy(d_track, track, n * sizeof(Track), cudaMemcpyHostToDevice));
    amplify<<<1, n>>>(d_track);
    CHECK(cudaMemcpy(track, d_track, n * sizeof(Track), cudaMemcpyDeviceToHost));
  }
  CHECK(cudaFree(d_track));
  return track[5].total != 16 || track[5].energy[1] != 8 || track[3].energy;
}

static Cell *makeCells(int n) {
  Cell *cells = new Cell[n];
  for (int i = 0; i < n; i++) {
    cells[i].count = i + 1;
    cells[i].values = new double[i + 1]();
  }
  return cells;
}

static Mesh *upload(const Mesh &mesh) {
  Mesh *device;
  CHECK(cudaMalloc(&device, sizeof mesh));
  CHECK(cudaMemcpy(device, &mesh, sizeof mesh, cudaMemcpyHostToDevice));
  return device;
}
template <class T> static void discard(T *device) { CHECK(cudaFree(device)); }

// Two levels, with helpers, and a deep copy that was begun by hand.
static int nested(int n) {
  Mesh mesh = {n, makeCells(n), NULL};
  CHECK(cudaMalloc(&mesh.visits, sizeof(int)));
  CHECK(cudaMemset(mesh.visits, 0, sizeof(int)));
  Mesh *d_mesh = upload(mesh);
  relax<<<1, n>>>(d_mesh);
  if (cudaMemcpy(&mesh, d_mesh, sizeof mesh, cudaMemcpyDeviceToHost) != cudaSuccess)
    exit(1);
  int visits = 0;
  CHECK(cudaMemcpy(&visits, mesh.visits, sizeof visits, cudaMemcpyDeviceToHost));
  discard(mesh.visits);
  discard(d_mesh);
  return visits != n || mesh.cells[3].values[3] != 1;
}

// Targets that overlap, with a stated length.
static int windows(cudaStream_t stream) {
  std::vector<int> line(6);
  std::vector<Window> all(3);
  for (int w = 0; w < 3; w++)
    all[w] = {line.data() + w, 4};
  Window *d_all;
  CHECK(cudaMalloc(&d_all, all.size() * sizeof(Window)));
  CHECK(cudaMemcpyAsync(d_all, all.data(), all.size() * sizeof(Window), cudaMemcpyHostToDevice, stream));
  bump<<<1, 1>>>(d_all, 3);
  CHECK(cudaMemcpy(all.data(), d_all, all.size() * sizeof(Window), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_all));
  return line != std::vector<int>{1, 2, 3, 3, 2, 1};
}

// The lengths are in no member, and the result goes to another struct.
static int image(int width, int height) {
  Image in = {new float[width * height], new float[width * height], 0}, out, *d_image;
  for (int i = 0; i < width * height; i++)
    in.pixels[i] = 2, in.weights[i] = 3;
  cudaMalloc(&d_image, sizeof(Image));
  cudaMemcpy(d_image, &in, sizeof(Image), cudaMemcpyHostToDevice);
  weigh<<<1, 1>>>(d_image, width * height);
  cudaMemcpy(&out, d_image, sizeof(Image), cudaMemcpyDeviceToHost);
  cudaFree(d_image);
  return out.sum != 6 * width * height || out.pixels != in.pixels;
}

// Two buffers that swap, and results with memory of their own.
static int swapped(int n) {
  Cell *start = makeCells(n), *result = makeCells(n), *d_old, *d_new;
  CHECK(cudaMalloc(&d_old, n * sizeof(Cell)));
  CHECK(cudaMalloc(&d_new, n * sizeof(Cell)));
  CHECK(cudaMemcpy(d_old, start, n * sizeof(Cell), cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(d_new, start, n * sizeof(Cell), cudaMemcpyHostToDevice));
  for (int round = 0; round < 3; round++) {
    step<<<1, n>>>(d_old, d_new);
    std::swap(d_old, d_new);
  }
  CHECK(cudaMemcpy(result, d_old, n * sizeof(Cell), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_old));
  CHECK(cudaFree(d_new));
  return result[2].values[2] != 3 || start[2].values[2] != 0;
}

// A shorter copy leaves the later structs as they are on the device.
static int resent(int n) {
  Cell *cells = makeCells(n), *d_cells;
  CHECK(cudaMalloc(&d_cells, n * sizeof(Cell)));
  CHECK(cudaMemcpy(d_cells, cells, n * sizeof(Cell), cudaMemcpyHostToDevice));
  cells[0].values[0] = cells[4].values[0] = 5;
  CHECK(cudaMemcpy(d_cells, cells, 2 * sizeof(Cell), cudaMemcpyHostToDevice));
  step<<<1, n>>>(d_cells, d_cells);
  CHECK(cudaMemcpy(cells, d_cells, n * sizeof(Cell), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_cells));
  return cells[0].values[0] != 6 || cells[4].values[0] != 1;
}

static int strings() {
  const char *texts[] = {"a", "", "three"};
  char **words = (char **)malloc(3 * sizeof(char *)), **d_words;
  for (int i = 0; i < 3; i++)
    words[i] = strdup(texts[i]);
  int lengths[3], *d_lengths;
  CHECK(cudaMalloc(&d_lengths, sizeof lengths));
  CHECK(cudaMalloc(&d_words, 3 * sizeof(char *)));
  CHECK(cudaMemcpy(d_words, words, 3 * sizeof(char *), cudaMemcpyHostToDevice));
  measure<<<1, 3>>>(d_words, d_lengths);
  CHECK(cudaMemcpy(lengths, d_lengths, sizeof lengths, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_words));
  CHECK(cudaFree(d_lengths));
  return lengths[0] != 1 || lengths[1] != 0 || lengths[2] != 5;
}

int main(int argc, char **) {
  const int n = 5 + argc;
  return tracks(n) | nested(n) << 1 | windows(0) << 2 | image(n, 3) << 3 | swapped(n) << 4 | resent(n) << 5 |
         strings() << 6;
}

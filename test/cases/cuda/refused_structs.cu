// expect: warn rowmap-wrong-memory-space
// flags: --extended-lambda
// why: host addresses reach kernels in captures, references, trees, and structs that no deep copy can serve
#include "support.h"

struct Node {
  int value;
  Node *child[2];
};
struct List {
  int length;
  float *items;
};
struct Label {
  const char *text;
};

template <class F> __global__ void each(F body) { body(threadIdx.x); }
template <class F> void forAll(int n, F body) { each<<<1, n>>>(body); }

__constant__ List constantList;

__global__ void rightmost(const Node *node, int *out) {
  while (node->child[1])
    node = node->child[1];
  *out = node->value;
}
__global__ void clearByReference(List &list) { list.items[threadIdx.x] = 0; }
__global__ void clear(List *lists) { lists[blockIdx.x].items[threadIdx.x] = 0; }
__global__ void clearOne(List list) { list.items[threadIdx.x] = 0; }
__global__ void clearConstant() { constantList.items[threadIdx.x] = 0; }
__global__ void shift(List from, List to) { to.items[threadIdx.x] = from.items[threadIdx.x + 1]; }
__global__ void print(Label label) { printf("%d%% %s\n", 1, label.text); }
__global__ void keep(List list, float **kept) { *kept = list.items, list.items[0] = 0; }

struct Sequence {
  int *ids;
  void number(int n) {
    cudaMalloc(&ids, n * sizeof(int));
    forAll(n, [=] __device__(int i) { ids[i] = i; });
  }
};

static List zeros(int n) { return {n, (float *)calloc(n, sizeof(float))}; }

void captures(int n) {
  Sequence *sequence = new Sequence;
  sequence->number(n);
  double *x = (double *)calloc(n, sizeof(double));
  List list = zeros(n);
  for (int round = 0; round < 2; round++)
    forAll(n, [=] __host__ __device__(int i) { x[i] = list.items[i]; });
}

static void tree(int *d_out) {
  Node *pool = (Node *)calloc(7, sizeof(Node)), *d_pool;
  for (int i = 0; i < 3; i++)
    pool[i].child[0] = &pool[2 * i + 1], pool[i].child[1] = &pool[2 * i + 2];
  cudaMalloc(&d_pool, 7 * sizeof(Node));
  cudaMemcpy(d_pool, pool, 7 * sizeof(Node), cudaMemcpyHostToDevice);
  rightmost<<<1, 1>>>(d_pool, d_out);
  cudaFree(d_pool);
}

static void arguments(int n, float **d_kept) {
  List onDevice = {n, NULL};
  cudaMalloc(&onDevice.items, n * sizeof(float));
  clearByReference<<<1, n>>>(onDevice);

  clearOne<<<1, n>>>(zeros(n));

  List part = {n - 1, zeros(n).items + 1};
  clearOne<<<1, n - 1>>>(part);

  List same = zeros(n);
  shift<<<1, n - 1>>>(same, same);

  print<<<1, 1>>>(Label{"host"});

  List kept = zeros(n);
  keep<<<1, 1>>>(kept, d_kept);

  List constant = zeros(n);
  cudaMemcpyToSymbol(constantList, &constant, sizeof constant);
  clearConstant<<<1, n>>>();

  List *managed;
  cudaMallocManaged(&managed, sizeof(List));
  *managed = zeros(n);
  clear<<<1, n>>>(managed);
}

static float neverFetched(int n) {
  List list = zeros(n), *d_list;
  cudaMalloc(&d_list, sizeof list);
  cudaMemcpy(d_list, &list, sizeof list, cudaMemcpyHostToDevice);
  clear<<<1, n>>>(d_list);
  cudaFree(d_list);
  return list.items[0];
}

static void fetchedToNothing(int n) {
  List list = zeros(n), result, *d_list;
  cudaMalloc(&d_list, sizeof list);
  cudaMemcpy(d_list, &list, sizeof list, cudaMemcpyHostToDevice);
  clear<<<1, n>>>(d_list);
  cudaMemcpy(&result, d_list, sizeof list, cudaMemcpyDeviceToHost);
  cudaFree(d_list);
}

static void freedBeforeFetch(int n) {
  List list = zeros(n), *d_list;
  cudaMalloc(&d_list, sizeof list);
  cudaMemcpy(d_list, &list, sizeof list, cudaMemcpyHostToDevice);
  free(list.items);
  clear<<<1, n>>>(d_list);
  cudaMemcpy(&list, d_list, sizeof list, cudaMemcpyDeviceToHost);
  cudaFree(d_list);
}

static void copiedOnDevice(int n) {
  List list = zeros(n), *d_list, *d_twin;
  cudaMalloc(&d_list, sizeof list);
  cudaMalloc(&d_twin, sizeof list);
  cudaMemcpy(d_list, &list, sizeof list, cudaMemcpyHostToDevice);
  clear<<<1, n>>>(d_list);
  cudaMemcpy(d_twin, d_list, sizeof list, cudaMemcpyDeviceToDevice);
  cudaFree(d_list);
}

static void filledInPart(int n) {
  List lists[64], *d_lists;
  for (int i = 0; i < n; i++)
    lists[i] = zeros(4);
  cudaMalloc(&d_lists, sizeof lists);
  cudaMemcpy(d_lists, lists, sizeof lists, cudaMemcpyHostToDevice);
  clear<<<n, 4>>>(d_lists);
  cudaFree(d_lists);
}

static void sentOneByOne(int n) {
  List *d_lists;
  cudaMalloc(&d_lists, n * sizeof(List));
  for (int i = 0; i < n; i++) {
    List list = zeros(4);
    cudaMemcpy(d_lists + i, &list, sizeof list, cudaMemcpyHostToDevice);
  }
  clear<<<n, 4>>>(d_lists);
  cudaFree(d_lists);
}

int main(int argc, char **) {
  const int n = 3 + argc;
  int *d_out;
  float **d_kept;
  cudaMalloc(&d_out, sizeof(int));
  cudaMalloc(&d_kept, sizeof(float *));
  captures(n);
  tree(d_out);
  arguments(n, d_kept);
  neverFetched(n);
  fetchedToNothing(n);
  freedBeforeFetch(n);
  copiedOnDevice(n);
  filledInPart(n);
  sentOneByOne(n);
  return cudaDeviceSynchronize() != cudaSuccess;
}

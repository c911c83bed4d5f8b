// expect: fix rowmap-shallow-map
// why: the user's own items stay, lengths keep their width, and vectors are found wherever they lie
#include <array>
#include <cstdlib>
#include <vector>

struct Layer {
  int n;
  int *out;
};

static void forward(Layer *layer, const int *in) {
#pragma omp target map(tofrom: layer[0:1]) map(to: in[0:layer->n])
  for (int i = 0; i < layer->n; i++)
    layer->out[i] = in[i] + 1;
}

static int input_is_another_output(int count, int n) {
  Layer *layers = new Layer[count];
  for (int l = 0; l < count; l++) {
    layers[l].n = n;
    layers[l].out = new int[layers[l].n]();
  }
  for (int l = 1; l < count; l++)
    forward(&layers[l], layers[l - 1].out);
  return layers[count - 1].out[n - 1] != count - 1;
}

struct Grid {
  int nx, ny;
  char *cell;
};

static int wide_length(int nx, int ny) {
  Grid g{nx, ny, nullptr};
  g.cell = static_cast<char *>(std::calloc(static_cast<size_t>(g.nx) * static_cast<size_t>(g.ny), 1));
#pragma omp target map(g)
  g.cell[g.nx * g.ny - 1] = 1;
  return g.cell[nx * ny - 1] != 1;
}

static int array_of_vectors(size_t n) {
  std::array<std::vector<int>, 2> axes;
  for (std::vector<int> &axis : axes)
    axis.resize(n);
#pragma omp target map(axes)
  axes[1][n - 1] = 1;
  return axes[1][n - 1] != 1;
}

int main(int argc, char **) {
  return input_is_another_output(3, 3 + argc) + wide_length(2 + argc, 3 + argc) + array_of_vectors(4);
}

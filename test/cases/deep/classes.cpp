// expect: fix rowmap-shallow-map
// why: private and inherited members, a template, strings, arrays, and vectors that are built in many ways
// skip: gpu-gcc-12 -- GCC 12 can't build a vector's iterator for a GPU
#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace linear {

template <typename T> class Matrix {
public:
  Matrix(int rows, int columns) : rows_(rows), columns_(columns), data_(new T[rows * columns]()) {}
  Matrix(const Matrix &) = delete;
  ~Matrix() { delete[] data_; }
  T &operator()(int i, int j) { return data_[i * columns_ + j]; }
  int rows() const { return rows_; }

private:
  int rows_, columns_;
  T *data_;
};

} // namespace linear

static int private_members() {
  linear::Matrix<int> counts(3, 4);
  linear::Matrix<double> sums(3, 2);
#pragma omp target map(tofrom: counts, sums)
  for (int i = 0; i < counts.rows(); i++)
    sums(i, 1) = counts(i, 3) = i;
  return counts(2, 3) != 2 || sums(2, 1) != 2;
}

class Field {
public:
  explicit Field(std::size_t n) : value_(n, 1.0) {}
  double &at(std::size_t i) { return value_[i]; }

private:
  std::vector<double> value_;
};

class Solver : public Field {
public:
  explicit Solver(std::size_t n) : Field(n), n_(n) {
    next_.resize(n);
#pragma omp target enter data map(to: this[0:1])
  }
  void relax() {
#pragma omp target
    for (std::size_t i = 0; i < n_; i++)
      next_[i] = 2 * at(i);
  }
  void commit() {
#pragma omp target
    for (std::size_t i = 0; i < n_; i++)
      at(i) = next_[i];
  }
  void fetch() {
#pragma omp target update from(this[0:1])
  }
  ~Solver() {
#pragma omp target exit data map(delete: this[0:1])
  }

private:
  std::size_t n_;
  std::vector<double> next_;
};

static int life_cycle() {
  const auto solver = std::make_unique<Solver>(5);
  for (int step = 0; step < 3; step++) {
    solver->relax();
    solver->commit();
  }
  solver->fetch();
  return solver->at(4) != 8;
}

struct Atom {
  std::array<double, 3> place{};
  std::string name;
  std::vector<int> bonds;
};

static int records_and_strings() {
  std::vector<Atom> atoms;
  atoms.push_back({{1, 2, 3}, "H", {1}});
  atoms.push_back({{4, 5, 6}, "a name that is too long for the short form", {0, 0}});
  std::vector<Atom> copy = atoms;
  int sum = 0;
#pragma omp target map(sum)
  for (const Atom &atom : copy) {
    sum += atom.name[0] + static_cast<int>(atom.place[2]);
    for (const int other : atom.bonds)
      sum += other;
  }
  return sum != 'H' + 'a' + 9 + 1;
}

struct Span {
  int length;
  int *first;
};

static int pushed_structs(int count) {
  std::vector<Span> spans;
  for (int i = 1; i <= count; i++)
    spans.push_back({i, new int[static_cast<std::size_t>(i)]()});
#pragma omp target map(tofrom: spans)
  for (std::size_t i = 0; i < spans.size(); i++)
    spans[i].first[spans[i].length - 1] = 7;
  return spans.back().first[count - 1] != 7;
}

static int swapped(std::size_t n) {
  std::vector<double> now(n, 1), next(n);
  for (int step = 0; step < 3; step++) {
#pragma omp target teams distribute parallel for map(to: now) map(from: next)
    for (std::size_t i = 0; i < n; i++)
      next[i] = now[i] + 1;
    std::swap(now, next);
  }
  return now[n - 1] != 4;
}

struct Leaf {
  int x, y;
};
struct Root {
  Leaf *left, *right;
};

static int chain() {
  Root *r = new Root{new Leaf{1, 2}, new Leaf{3, 4}};
#pragma omp target map(tofrom: r->right->y)
  r->right->y += 10;
  return r->right->y != 14;
}

int main() {
  return private_members() + life_cycle() + records_and_strings() + pushed_structs(4) + swapped(6) + chain();
}

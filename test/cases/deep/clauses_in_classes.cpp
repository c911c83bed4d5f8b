// expect: fix rowmap-shallow-map
// why: members through 'this', a reference, a nested struct and a global; GCC needs rowmap.h for some
struct Buffer {
  int n;
  int *v;
};

struct Pair {
  Buffer in, out;
};

static Pair global;

class Counter {
public:
  explicit Counter(int n) : n_(n), hits_(new int[static_cast<unsigned>(n)]()) {}
  void count() {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n_; i++)
      hits_[i]++;
  }
  void count_twice() {
#pragma omp target data map(tofrom: this[0:1])
    for (int round = 0; round < 2; round++) {
#pragma omp target
      hits_[n_ - 1]++;
    }
  }
  int last() const { return hits_[n_ - 1]; }

private:
  int n_;
  int *hits_;
};

static Buffer buffer_of(int n) { return {n, new int[static_cast<unsigned>(n)]()}; }

static void by_reference(const Buffer &in, Buffer &out) {
#pragma omp target map(to: in) map(tofrom: out)
  out.v[out.n - 1] = in.v[0] + 1;
}

static void nested(Pair *p) {
#pragma omp target map(tofrom: p[0:1])
  p->out.v[p->out.n - 1] += p->in.v[0] + 1;
}

static void of_global() {
#pragma omp target
  global.out.v[global.out.n - 1] += global.in.v[0] + 1;
}

int main() {
  Counter counter(5), other(3);
  counter.count();
  other.count_twice();
  global = {buffer_of(2), buffer_of(4)};
  by_reference(global.in, global.out);
  nested(&global);
  of_global();
  return counter.last() != 1 || other.last() != 2 || global.out.v[3] != 3;
}

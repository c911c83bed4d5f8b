// expect: warn rowmap-shallow-map
// why: no copy is right for these, or nothing shows what it would have to be
#include <cstdlib>
#include <cstring>

struct Tree {
  int key;
  Tree *left, *right;
};

static Tree *grow(int depth) {
  if (!depth)
    return nullptr;
  Tree *node = new Tree{depth, nullptr, nullptr};
  node->left = grow(depth - 1);
  node->right = grow(depth - 1);
  return node;
}

static int total(const Tree *node) { return node ? node->key + total(node->left) + total(node->right) : 0; }

static int tree() {
  Tree *root = grow(3);
  int sum = 0;
#pragma omp target map(to: root[0:1]) map(from: sum)
  sum = total(root);
  return sum != 11;
}

struct Shape {
  virtual ~Shape() = default;
  virtual int sides() const { return 0; }
};
struct Square : Shape {
  int sides() const override { return 4; }
};

static int polymorphic() {
  Shape *shape = new Square;
  int sides = 0;
#pragma omp target map(to: shape[0:1]) map(from: sides)
  sides = shape->sides();
  return sides != 4;
}

struct Row {
  int n;
  int *v;
};

static int count_changed(int count) {
  Row *rows = new Row[count];
  for (int i = 0; i < count; i++) {
    rows[i].n = 2 + std::rand() % 3;
    rows[i].v = new int[rows[i].n]();
  }
  rows[1].n = 1;
#pragma omp target map(rows[0:count])
  rows[1].v[1] = 1;
  return rows[1].v[1] != 1;
}

static int count_of_another(int count) {
  Row *rows = new Row[count];
  for (int i = 0; i < count; i++)
    rows[i].n = 2 + std::rand() % 3;
  for (int i = 0; i < count; i++)
    rows[i].v = new int[rows[count - 1 - i].n]();
#pragma omp target map(rows[0:count])
  rows[1].v[1] = 1;
  return rows[1].v[1] != 1;
}

static int last_width_only(int count) {
  Row *rows = new Row[count];
  int width = 0;
  for (int i = 0; i < count; i++) {
    width = 2 + std::rand() % 3;
    rows[i].v = new int[width]();
  }
#pragma omp target map(rows[0:count])
  rows[1].v[1] = width;
  return rows[1].v[1] != width;
}

static int first_never_set(int count) {
  Row *rows = new Row[count];
  for (int i = 1; i < count; i++)
    rows[i] = {2, new int[2]()};
#pragma omp target map(rows[0:count])
  rows[1].v[1] = 1;
  return rows[1].v[1] != 1;
}

static int written_but_only_sent(int n) {
  Row row{n, new int[n]()};
#pragma omp target map(to: row)
  row.v[1] = 1;
  return row.v[1] != 1;
}

struct Pair {
  int n;
  int *now, *next;
};

static int swapped_on_host(int n) {
  Pair p{n, new int[n](), new int[n]()};
#pragma omp target data map(tofrom: p)
  for (int step = 0; step < 2; step++) {
#pragma omp target
    p.next[0] = p.now[0] + 1;
    int *old = p.now;
    p.now = p.next;
    p.next = old;
  }
  return p.now[0] != 2;
}

static int moved_by_kernel(int n) {
  Row row{n, new int[n]()};
#pragma omp target map(tofrom: row)
  *row.v++ = 1;
  return row.v[-1] != 1;
}

struct Optional {
  int n;
  int *v, *weight;
};

static int member_never_set(int n, bool weighted) {
  Optional *o = new Optional;
  o->n = n;
  o->v = new int[n]();
  if (weighted)
    o->weight = new int[n]();
#pragma omp target map(o[0:1])
  o->v[1] = weighted ? o->weight[1] : 1;
  return o->v[1] != 1;
}

static int member_freed(int n, bool weighted) {
  Optional o{n, new int[n](), new int[n]()};
  if (!weighted)
    delete[] o.weight;
#pragma omp target map(o)
  o.v[1] = weighted ? o.weight[1] : 1;
  return o.v[1] != 1;
}

static int filled_after_entry(int n) {
  Row row{n, new int[n]()};
  int seen = 0;
#pragma omp target enter data map(to: row)
  row.v[1] = 1;
#pragma omp target map(from: seen)
  seen = row.v[1];
#pragma omp target exit data map(release: row)
  return seen != 1;
}

struct Run {
  int n, step;
  int *sum;
};

static int update_wipes_results(int n) {
  Run run{n, 0, new int[n]()};
#pragma omp target enter data map(to: run)
  for (int step = 1; step <= 2; step++) {
    run.step = step;
#pragma omp target update to(run)
#pragma omp target
    run.sum[0] += run.step;
  }
#pragma omp target exit data map(from: run)
  return run.sum[0] != 3;
}

static int private_copy(int n) {
  Row row{n, new int[n]()};
#pragma omp target firstprivate(row)
  row.v[1] = 1;
  return row.v[1] != 1;
}

struct Read {
  char *bases;
};

static int string_encoded_in_place() {
  Read read{strdup("CAT")};
  for (int i = 0; i < 3; i++)
    read.bases[i] = read.bases[i] == 'A' ? 0 : 1;
  int last = 0;
#pragma omp target map(to: read) map(from: last)
  last = read.bases[2];
  return last != 1;
}

template <typename Body> static void for_all(int n, Body body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    body(i);
}

static int captured(int n) {
  int *out = new int[n]();
  for_all(n, [=](int i) { out[i] = i; });
  return out[1] != 1;
}

int main(int argc, char **) {
  return tree() + polymorphic() + count_changed(3) + count_of_another(3) + last_width_only(3) + first_never_set(3) +
         written_but_only_sent(3) + swapped_on_host(3) + moved_by_kernel(3) + member_never_set(3, argc > 1) +
         member_freed(3, argc > 1) + filled_after_entry(3) + update_wipes_results(3) + private_copy(3) +
         string_encoded_in_place() + captured(3);
}

// expect: fix rowmap-shallow-map
// flags: -fopenacc
// why: GCC doesn't find the object behind a reference that is in no clause
struct Row {
  int n;
  int *v;
};

static void copy(const Row &from, Row &to) {
#pragma acc serial copyin(from)
  for (int i = 0; i < from.n; i++)
    to.v[i] = from.v[i];
}

int main() {
  Row a{2, new int[2]{4, 5}}, b{2, new int[2]()};
  copy(a, b);
  return b.v[1] != 5;
}

// expect: warn rowmap-shallow-map
// why: a member's member, an array or a base of the elements is a pointer, which only one element sets
struct List {
  int *items;
};
struct Nested {
  List list;
};
struct Several {
  int *items[2];
};
struct Derived : List {};

int main() {
  int value = 0, sum = 0;
  Nested **a = new Nested *[2];
  Several **b = new Several *[2];
  Derived **c = new Derived *[2];
  for (int i = 0; i < 2; i++) {
    a[i] = new Nested[3];
    b[i] = new Several[3];
    c[i] = new Derived[3];
  }
  a[1][2].list.items = b[1][2].items[0] = c[1][2].items = &value;
#pragma omp target map(to: a[0:2]) map(sum)
  sum += *a[1][2].list.items;
#pragma omp target map(to: b[0:2]) map(sum)
  sum += *b[1][2].items[0];
#pragma omp target map(to: c[0:2]) map(sum)
  sum += *c[1][2].items;
  return sum;
}

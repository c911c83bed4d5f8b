void bump_row(double **t, int r, int length) {
#pragma omp target map(t[r][0:length])
  for (int j = 0; j < length; j++)
    t[r][j] += 1;
}

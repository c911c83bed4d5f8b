#ifndef FIELD_H
#define FIELD_H

double **field_new(int ny, int nx);
void field_scale(double **field, int ny, int nx, double factor);

#endif

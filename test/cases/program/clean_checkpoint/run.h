#ifndef RUN_H
#define RUN_H

void run_begin(double *energy, int count);
void run_end(double *energy, int count);
void checkpoint(double *values, int count);

#endif

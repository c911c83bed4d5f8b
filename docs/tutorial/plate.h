/* A square metal plate, as a table of rows of temperatures. */
#ifndef PLATE_H
#define PLATE_H

/* A cold plate of n by n points, whose top edge is at `edge` degrees. */
double **new_plate(int n, double edge);
void free_plate(double **plate, int n);

/* Lets heat spread through `plate`, whose edges keep their temperature.
 * `next` is working space of the same size. */
void spread(double **plate, double **next, int n, int steps);

/* Stores the mean temperature of each row in `mean`. */
void row_means(double **plate, double *mean, int n);

#endif

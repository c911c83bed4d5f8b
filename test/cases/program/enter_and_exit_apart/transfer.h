#ifndef TRANSFER_H
#define TRANSFER_H

void upload(double **table, int rows, int cols);
void download(double **result, int height, int width);

#endif

#ifndef SCRATCH_H
#define SCRATCH_H

long *scratch_new(int count, int device);

#endif

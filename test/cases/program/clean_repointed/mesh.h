#ifndef MESH_H
#define MESH_H

struct Mesh {
  int patches, points;
  float **height;
};

// Replaces each row by a copy on the default device, and back.
void move_to_device(Mesh &mesh);
void move_to_host(Mesh &mesh);

#endif

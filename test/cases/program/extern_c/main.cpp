// expect: fix rowmap-shallow-map
// why: only the C++ caller shows that the C library's kernel gets the C library's host rows
#include "samples.h"

struct Clip {
  Clip(int channel_count, int frame_count)
      : channels(channel_count), frames(frame_count), data(samples_new(channels, frames)) {}
  Clip(const Clip &) = delete;
  ~Clip() { samples_free(data, channels); }

  void invert() { samples_invert(data, channels, frames); }

  int channels, frames;
  short **data;
};

int main() {
  Clip clip(2, 30);
  for (int c = 0; c < clip.channels; c++)
    for (int f = 0; f < clip.frames; f++)
      clip.data[c][f] = static_cast<short>(f - c);

  clip.invert();

  int wrong = 0;
  for (int c = 0; c < clip.channels; c++)
    for (int f = 0; f < clip.frames; f++)
      wrong += clip.data[c][f] != c - f;
  return wrong != 0;
}

/*===-- Deep copies for CUDA and HIP --------------------------------------===*/

/* These stand in for cudaMemcpy and cudaFree, and return what those would. With
 * them, structs behave as if what they point to lay inside them.
 *
 *   ROWMAP_CUDA_SEND(device, host, bytes, WALK)              one struct
 *   ROWMAP_CUDA_SEND_EACH(device, host, bytes, index, WALK)  an array
 *   ROWMAP_CUDA_FETCH(host, device, bytes)          to where they came from
 *   ROWMAP_CUDA_FETCH_INTO[_EACH](host, device, bytes, [index,] WALK)
 *                                         to other structs, and their targets
 *   ROWMAP_CUDA_FETCH_SHALLOW(host, device, bytes)  the structs alone
 *   ROWMAP_CUDA_FREE(device)
 *
 * All targets go into one device block, in one copy. Each call waits for the
 * device. A block that wasn't sent by these is fetched and freed as usual.
 *
 *   ROWMAP_CUDA_PASS(to or tofrom, object, WALK)
 *
 * is a kernel's argument: a deep copy that lasts until the launch's statement
 * ends, which then waits for the kernel.
 *
 * Each is also called ROWMAP_HIP_..., and either name serves both runtimes. */
#if defined(HIP_INCLUDE_HIP_HIP_RUNTIME_API_H)
#define ROWMAP_GPU(name) hip##name
#elif defined(__CUDACC__) || defined(CUDART_VERSION)
#define ROWMAP_GPU(name) cuda##name
#endif

#if defined(ROWMAP_GPU) && defined(__cplusplus) && __cplusplus >= 201103L
#define ROWMAP_CUDA_SEND(device, host, bytes, ...)                             \
  ROWMAP_CUDA_SEND_EACH(device, host, bytes, rowmap_index, __VA_ARGS__)
#define ROWMAP_CUDA_SEND_EACH(device, host, bytes, index, ...)                 \
  rowmap_cuda::send(device, ROWMAP_CUDA_WALK(host, bytes, index, __VA_ARGS__))
#define ROWMAP_CUDA_FETCH(host, device, bytes)                                 \
  rowmap_cuda::fetch(ROWMAP_CUDA_STRUCTS(host, bytes), device,                 \
                     rowmap_cuda::back)
#define ROWMAP_CUDA_FETCH_SHALLOW(host, device, bytes)                         \
  rowmap_cuda::fetch(ROWMAP_CUDA_STRUCTS(host, bytes), device,                 \
                     rowmap_cuda::shallow)
#define ROWMAP_CUDA_FETCH_INTO(host, device, bytes, ...)                       \
  ROWMAP_CUDA_FETCH_INTO_EACH(host, device, bytes, rowmap_index, __VA_ARGS__)
#define ROWMAP_CUDA_FETCH_INTO_EACH(host, device, bytes, index, ...)           \
  rowmap_cuda::fetch(ROWMAP_CUDA_WALK(host, bytes, index, __VA_ARGS__),        \
                     device, rowmap_cuda::into)
#define ROWMAP_CUDA_FREE(device) rowmap_cuda::release(device)
#define ROWMAP_CUDA_PASS(how, object, ...)                                     \
  (rowmap_cuda::argument<typename std::decay<decltype(object)>::type>(         \
       object, rowmap_cuda::how,                                               \
       ROWMAP_CUDA_WALK(&(object), sizeof(object), rowmap_index, __VA_ARGS__)) \
       .get())

#define ROWMAP_HIP_SEND(...) ROWMAP_CUDA_SEND(__VA_ARGS__)
#define ROWMAP_HIP_SEND_EACH ROWMAP_CUDA_SEND_EACH
#define ROWMAP_HIP_FETCH ROWMAP_CUDA_FETCH
#define ROWMAP_HIP_FETCH_SHALLOW ROWMAP_CUDA_FETCH_SHALLOW
#define ROWMAP_HIP_FETCH_INTO ROWMAP_CUDA_FETCH_INTO
#define ROWMAP_HIP_FETCH_INTO_EACH ROWMAP_CUDA_FETCH_INTO_EACH
#define ROWMAP_HIP_FREE ROWMAP_CUDA_FREE
#define ROWMAP_HIP_PASS ROWMAP_CUDA_PASS

/* NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared */
#define ROWMAP_CUDA_STRUCTS(host, bytes)                                       \
  rowmap_cuda::structs(host, (size_t)(bytes), __FILE__, __LINE__)
#define ROWMAP_CUDA_WALK(host, bytes, index, ...)                              \
  ROWMAP_CUDA_STRUCTS(host, bytes).walk(sizeof *(host), [&](size_t index) {    \
    (void)index;                                                               \
    __VA_ARGS__;                                                               \
  })
/* NOLINTEND(bugprone-macro-parentheses) */

extern "C++" {
#include <algorithm>
#include <map>
#include <mutex>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <type_traits>
#include <vector>

namespace rowmap_cuda {

typedef ROWMAP_GPU(Error_t) error;
constexpr error success = ROWMAP_GPU(Success);

enum map_type { to, tofrom };
enum fetch_kind { back, into, shallow };

/** A pointer that a walk has followed, and the bytes that it leads to. */
struct link {
  char *slot, *value, *first;
  size_t bytes, alignment;
  /** The offset of the struct whose walk has found it. */
  size_t owner;
  /** What the device's copy of the slot holds. */
  char *device_value;
};

inline char *load(const char *slot) {
  char *value;
  memcpy(&value, slot, sizeof value);
  return value;
}

/** Writes only what differs, since the target may be in read-only memory. */
inline void store(char *target, const void *source, size_t bytes) {
  if (bytes && memcmp(target, source, bytes) != 0)
    memcpy(target, source, bytes);
}

/** The host's side of one call. */
struct structs {
  char *host;
  size_t bytes;
  const char *file;
  int line;
  std::vector<link> links;

  structs(const void *at, size_t size, const char *in, int on)
      : host((char *)at), bytes(size), file(in), line(on) {}

  void require(bool holds, const char *otherwise) const {
    if (holds)
      return;
    fprintf(stderr, "%s:%d: rowmap: error: %s\n", file, line, otherwise);
    exit(1);
  }

  bool contains(const char *at) const { return (size_t)(at - host) < bytes; }

  template <class Walk> structs &&walk(size_t size, Walk each) {
    require(bytes % size == 0, "this copy ends in the middle of a struct");
    rowmap_visitor *const outer = rowmap_visitor_3;
    rowmap_visitor_3 = visit;
    walking() = this;
    for (size_t i = 0, done = 0; i < bytes / size; ++i)
      for (each(i); done < links.size(); ++done)
        links[done].owner = i * size;
    rowmap_visitor_3 = outer;
    return static_cast<structs &&>(*this);
  }

private:
  static structs *&walking() {
    static thread_local structs *current;
    return current;
  }

  static void visit(ptrdiff_t slot, int role, ptrdiff_t base, ptrdiff_t lower,
                    ptrdiff_t length, size_t size, size_t alignment) {
    walking()->require((role & ROWMAP_ROLES) == ROWMAP_POINTER,
                       "only plain pointers can be copied for this kernel");
    walking()->require(length >= 0, "a length is negative");
    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    const link found = {(char *)slot,
                        (char *)base,
                        (char *)(base + lower * (ptrdiff_t)size),
                        (size_t)length * size,
                        alignment,
                        0,
                        NULL};
    /* NOLINTEND(performance-no-int-to-ptr) */
    walking()->links.push_back(found);
  }
};

/** Structs that were sent, and the device's block with their targets. */
class copy {
public:
  structs sent;
  char *slab = NULL;

  explicit copy(structs &&from) : sent(static_cast<structs &&>(from)) {}

  /** Sends the targets, and points `root`, the structs' bytes, at them. The
   *  caller sends those to `device`, which is null for a kernel's argument. */
  error upload(char *root, char *device) {
    lay_out();
    /* Pointers to nothing still need an address. */
    error status = ROWMAP_GPU(Malloc)((void **)&slab, slab_bytes + 1);
    if (status != success)
      return status;
    std::vector<char> image(slab_bytes);
    for (const piece &next : pieces)
      memcpy(&image[next.offset], next.first, (size_t)(next.end - next.first));
    for (link &next : sent.links) {
      if (sent.contains(next.first)) {
        sent.require(device && (!next.bytes ||
                                sent.contains(next.first + next.bytes - 1)),
                     "a pointer leads into the structs, and can't do so on the "
                     "device");
        next.device_value = device + (next.value - sent.host);
      } else if (next.bytes) {
        next.device_value =
            slab + offset_of(next.first) - (next.first - next.value);
      } else if (next.value) {
        next.device_value = slab;
      }
      memcpy(locate(next.slot, root, image), &next.device_value,
             sizeof(char *));
    }
    return slab_bytes ? ROWMAP_GPU(Memcpy)(slab, image.data(), slab_bytes,
                                           ROWMAP_GPU(MemcpyHostToDevice))
                      : success;
  }

  /** Puts the host's addresses back into the structs of `root` from the offset
   *  `start` on, and fetches their targets. `own` counts the links of `target`.
   */
  error download(char *root, size_t start, const structs &target,
                 fetch_kind kind, size_t &own) const {
    target.require(
        kind != back || target.host == sent.host,
        "the device's structs were sent from other memory than this");
    std::vector<char> image(kind == shallow ? 0 : slab_bytes);
    if (!image.empty()) {
      const error status = ROWMAP_GPU(Memcpy)(image.data(), slab, slab_bytes,
                                              ROWMAP_GPU(MemcpyDeviceToHost));
      if (status != success)
        return status;
    }
    std::vector<const link *> wanted;
    for (const link &next : sent.links) {
      if (next.owner < start || next.owner >= target.bytes ||
          (kind == shallow && !sent.contains(next.slot)))
        continue;
      target.require(!sent.contains(next.slot) ||
                         (size_t)(next.slot - sent.host) + sizeof(char *) <=
                             target.bytes,
                     "this copy ends in the middle of a struct");
      target.require(load(locate(next.slot, root, image)) == next.device_value,
                     "a pointer in these structs has changed on the device");
      target.require(kind != back || load(next.slot) == next.value,
                     "a pointer in these structs has changed on the host since "
                     "they were sent");
      wanted.push_back(&next);
    }
    for (const link *next : wanted)
      memcpy(locate(next->slot, root, image), &next->value, sizeof(char *));
    if (kind == shallow)
      return success;
    for (const link *next : wanted) {
      target.require(kind != into || (own < target.links.size() &&
                                      target.links[own].bytes == next->bytes),
                     "these structs differ in shape from those that were sent");
      if (next->bytes)
        store(kind == into ? target.links[own].first : next->first,
              locate(next->first, root, image), next->bytes);
      ++own;
    }
    return success;
  }

private:
  /** Targets that overlap or meet on the host, and so in the slab. */
  struct piece {
    char *first, *end;
    size_t alignment, offset;
  };
  std::vector<piece> pieces;
  size_t slab_bytes = 0;

  void lay_out() {
    /* What malloc aligns, a kernel may read in units of 16 bytes. */
    const size_t least = 16;
    std::vector<piece> all;
    for (const link &next : sent.links)
      if (next.bytes && !sent.contains(next.first))
        all.push_back({next.first, next.first + next.bytes,
                       std::max(next.alignment, least), 0});
    std::sort(all.begin(), all.end(),
              [](const piece &a, const piece &b) { return a.first < b.first; });
    for (const piece &next : all) {
      if (pieces.empty() || pieces.back().end < next.first)
        pieces.push_back(next);
      piece &last = pieces.back();
      last.end = std::max(last.end, next.end);
      last.alignment = std::max(last.alignment, next.alignment);
    }
    for (piece &next : pieces) {
      next.offset =
          slab_bytes + ((size_t)next.first - slab_bytes) % next.alignment;
      slab_bytes = next.offset + (size_t)(next.end - next.first);
    }
  }

  size_t offset_of(const char *at) const {
    auto found = std::upper_bound(
        pieces.begin(), pieces.end(), at,
        [](const char *a, const piece &b) { return a < b.first; });
    sent.require(found != pieces.begin() && at < (found - 1)->end,
                 "a walk follows a pointer outside what it has named");
    --found;
    return found->offset + (size_t)(at - found->first);
  }

  /** Where the host's byte `at` lies, in `root` or in the slab's `image`. */
  char *locate(const char *at, char *root, std::vector<char> &image) const {
    return sent.contains(at) ? root + (at - sent.host) : &image[offset_of(at)];
  }
};

/** By the address of a block, its copies. Each is shorter than the one before,
 *  which still serves the structs beyond it. */
struct registry {
  std::mutex lock;
  std::map<const void *, std::vector<copy>> blocks;

  /** Never ends, since static objects may free their blocks. */
  static registry &get() {
    static registry *const all = new registry;
    return *all;
  }
};

/** Frees the copies that have no more than `bytes`. */
inline error drop(std::vector<copy> &copies, size_t bytes) {
  error status = success;
  for (; !copies.empty() && copies.back().sent.bytes <= bytes;
       copies.pop_back()) {
    const error own = ROWMAP_GPU(Free)(copies.back().slab);
    status = status == success ? own : status;
  }
  return status;
}

inline error send(void *device, structs &&source) {
  error status = ROWMAP_GPU(DeviceSynchronize)();
  if (status != success || !source.bytes)
    return status;
  const std::lock_guard<std::mutex> guard(registry::get().lock);
  std::vector<copy> &copies = registry::get().blocks[device];
  std::vector<char> root(source.host, source.host + source.bytes);
  status = drop(copies, source.bytes);
  copies.emplace_back(static_cast<structs &&>(source));
  if (status == success)
    status = copies.back().upload(root.data(), (char *)device);
  if (status == success)
    status = ROWMAP_GPU(Memcpy)(device, root.data(), root.size(),
                                ROWMAP_GPU(MemcpyHostToDevice));
  /* A stream that doesn't block could start before the bytes have arrived. */
  return status == success ? ROWMAP_GPU(DeviceSynchronize)() : status;
}

inline error fetch(const structs &target, const void *device, fetch_kind kind) {
  error status = ROWMAP_GPU(DeviceSynchronize)();
  if (status != success || !target.bytes)
    return status;
  const std::lock_guard<std::mutex> guard(registry::get().lock);
  const auto found = registry::get().blocks.find(device);
  if (found == registry::get().blocks.end())
    return ROWMAP_GPU(Memcpy)(target.host, device, target.bytes,
                              ROWMAP_GPU(MemcpyDefault));
  std::vector<char> root(target.bytes);
  status = ROWMAP_GPU(Memcpy)(root.data(), device, root.size(),
                              ROWMAP_GPU(MemcpyDeviceToHost));
  size_t start = 0, own = 0;
  for (auto next = found->second.rbegin();
       next != found->second.rend() && start < target.bytes &&
       status == success;
       ++next) {
    status = next->download(root.data(), start, target, kind, own);
    start = next->sent.bytes;
  }
  if (status != success)
    return status;
  store(target.host, root.data(), root.size());
  for (const link &next : target.links)
    store(next.slot, &next.value, sizeof next.value);
  return success;
}

inline error release(void *device) {
  const std::lock_guard<std::mutex> guard(registry::get().lock);
  const error status = drop(registry::get().blocks[device], (size_t)-1);
  registry::get().blocks.erase(device);
  const error own = ROWMAP_GPU(Free)(device);
  return status == success ? own : status;
}

/** A launch returns no status, so an error stops the program. */
template <class T> class argument {
public:
  argument(const T &object, map_type how, structs &&source)
      : value(object), type(how), deep(static_cast<structs &&>(source)) {
    check(deep.upload((char *)&value, NULL));
    check(ROWMAP_GPU(DeviceSynchronize)());
  }
  argument(const argument &) = delete;
  argument &operator=(const argument &) = delete;
  ~argument() {
    size_t own = 0;
    check(ROWMAP_GPU(DeviceSynchronize)());
    if (type == tofrom)
      check(deep.download((char *)&value, 0, deep.sent, back, own));
    check(ROWMAP_GPU(Free)(deep.slab));
  }

  T get() { return value; }

private:
  void check(error status) const {
    if (status != success)
      deep.sent.require(false, ROWMAP_GPU(GetErrorString)(status));
  }

  T value;
  map_type type;
  copy deep;
};

} /* namespace rowmap_cuda */
}
#endif

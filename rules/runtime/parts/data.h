/*===-- Data --------------------------------------------------------------===*/

/** A count, a size in bytes or an address. */
typedef ptrdiff_t rowmap_int;
#define ROWMAP_SLOT ((rowmap_int)sizeof(void *))

enum {
  /** Several threads share work on more bytes than this, in pieces. */
  ROWMAP_SERIAL = 128 << 10,
  ROWMAP_PIECE = 64 << 10,
  ROWMAP_THREADS = 16,
  /** A transfer up to this size is one copy, and has a buffer of its own. */
  ROWMAP_SMALL = 2 << 20,
  /** A larger one goes through a ring, in copies of up to a chunk. */
  ROWMAP_RING = 32 << 20,
  ROWMAP_CHUNK = 8 << 20,
  /** Ranges shorter than this cost more to start copying than to copy. */
  ROWMAP_SHORT = 64 << 10,
  ROWMAP_PAGE = 4096,
  /** Rows of different sizes keep their addresses' remainders by at least the
   *  first, and by at most the second unless their type says more. */
  ROWMAP_MIN_ALIGNMENT = 16,
  ROWMAP_MAX_ALIGNMENT = 64
};

/** A section in bytes. Level 0 holds the addresses of slots of the outermost
 *  table; each further level, offsets from the pointers of the one before. */
typedef struct {
  rowmap_int begin[ROWMAP_MAX_DEPTH], end[ROWMAP_MAX_DEPTH];
  int depth;
} rowmap_box;

/** A flag of the header's own: the entry or exit is that of a construct. */
#define ROWMAP_CONSTRUCT 512
/** Another, with ROWMAP_FROM: write nothing where the host has those bytes. */
#define ROWMAP_IF_CHANGED 1024

/** A row's size, its offset in the packed form, and the unused bytes before. */
typedef struct {
  rowmap_int size, offset, padding;
} rowmap_extent;

/** A set of disjoint host ranges of `size` bytes, in order of address. They
 *  are called rows even where they are the inner tables of a `T ***`. */
typedef struct {
  rowmap_int *at, count, size;
  /** Where the sizes differ, one for each row. Then `size` is 0. */
  rowmap_extent *extents;
} rowmap_rows;

/** A node of an interval tree, and the first member of what the tree holds. */
typedef struct rowmap_node {
  rowmap_int begin, end, subtree_end;
  struct rowmap_node *left, *right;
} rowmap_node;

typedef struct {
  rowmap_node **items;
  rowmap_int count;
} rowmap_list;

/** One device block, in which a set of rows lies closely. So rows that
 *  are adjacent on the host are adjacent on the device. */
typedef struct {
  rowmap_node node; /* from the first row to the last */
  rowmap_rows rows;
  rowmap_int block, size, allocation;
  /** The rows from `even` on are `stride` apart, unless that is 0. */
  rowmap_int even, stride;
  struct rowmap_record *owner; /* if that is a table, until it leaves */
  int is_owned;
  int *holds;    /* records that use each row; null while only the owner does */
  int published; /* whether the runtime knows the rows */
  int is_mapping; /* whether the block is an ordinary mapping, which counts */
  int shrinking;  /* whether a row has just lost its last hold */
} rowmap_pool;

/** A row and its device copy, in a pool or else in a mapping of the user's. */
typedef struct {
  rowmap_int host, copy, size;
  rowmap_pool *pool;
} rowmap_place;

typedef struct {
  rowmap_place *items;
  rowmap_int count;
} rowmap_places;

/** The rows at one level of a record. Level 0 has one: the outermost table. */
typedef struct {
  rowmap_int offset, size;
  rowmap_pool *own;    /* those that were new to the device */
  rowmap_place *loans; /* those that were there already, in order of address */
  rowmap_int loan_count;
  int published;

  /* Where the rows are tables: all of them, and three lists of their slots. */
  rowmap_rows tables;
  rowmap_int *on_host;   /* as the host had them when they were last read */
  rowmap_int *on_device; /* as they were written to the device */
  rowmap_int *before;    /* what the device had until then, or null */
} rowmap_level;

/** Where something was entered. */
typedef struct {
  const char *name, *file;
  int line;
} rowmap_source;

/** An entered table, with its reference count. */
typedef struct rowmap_record {
  rowmap_node node; /* its slots of the outermost table */
  rowmap_box box;
  rowmap_level levels[ROWMAP_MAX_DEPTH];
  rowmap_int table, serial;
  /** The slots that are known to be in one mapping with its own. */
  rowmap_int mapping_begin, mapping_end;
  rowmap_int references;
  rowmap_int regions;     /* how many of those OpenACC's constructs hold */
  rowmap_int attachments; /* and how many have attached the table's holder */
  int table_was_present;
  /** Whether the host has re-pointed a slot since the entry. */
  int rearranged;
  /** Whether the macros count the references to its table. */
  int owns_table;
  rowmap_source source;
} rowmap_record;

/** A word of an object that a walk has named, and the target that it leads to.
 */
typedef struct rowmap_link {
  rowmap_int slot, value; /* its address, and what the host last had there */
  rowmap_int begin, size;
  rowmap_int wanted, on_device; /* what the device should have, and has */
  rowmap_int visit;             /* the last search that passed it */
  char role, is_constant, is_row;
  char is_written, is_anchored, is_leaving;
  char was_attached; /* whether the device had its value before the entry */
} rowmap_link;

/** Consecutive links of one object. */
typedef struct {
  rowmap_node node; /* from the first slot to the last */
  struct rowmap_object *object;
  rowmap_link *links;
  rowmap_int count;
} rowmap_patch;

/** An entered section of objects, with its reference count. */
typedef struct rowmap_object {
  rowmap_node node; /* the root, which is what the section names itself */
  rowmap_level targets;
  rowmap_link *links; /* in order of slot */
  rowmap_link
      *origins; /* as entered, in order of value, once one has changed */
  rowmap_int link_count;
  rowmap_patch patches[3];
  rowmap_int table, serial;
  rowmap_int references, regions, attachments; /* as for a table */
  /** A later entry that names more extends a record, and counts on its base. */
  struct rowmap_object *base, *extension;
  /** The next in a ring of the objects that have swapped targets. */
  struct rowmap_object *partner;
  int is_table, has_ended;
  rowmap_source source;
} rowmap_object;

/** A link and its object. */
typedef struct {
  rowmap_int slot;
  rowmap_link *link;
  rowmap_object *object;
} rowmap_use;

typedef struct {
  rowmap_use *items;
  rowmap_int count;
} rowmap_uses;

/** Bytes on the device, and their offset in a staging buffer. */
typedef struct {
  rowmap_int copy, offset, size;
} rowmap_span;

/** A staging buffer. */
typedef struct {
  char *start;
  rowmap_int unpinned_traffic;
  int pinned;
} rowmap_buffer;

/** All that is known of one device. */
typedef struct {
  int locked; /* guards all of the following */
  rowmap_node *records, *objects, *patches, *pools;
  rowmap_int record_count, serial;
  rowmap_buffer buffers[2]; /* for small transfers, and for large ones */
  void *driver;
  int is_openmp;    /* for OpenACC: 1 or -1 once that is known */
  int has_deferred; /* whether any entry has had ROWMAP_NOWAIT */
} rowmap_state;

/** What a backend can be asked to do with a range of host memory. */
typedef enum {
  ROWMAP_DO_RETAIN,
  ROWMAP_DO_RELEASE,
  ROWMAP_DO_FETCH_AND_RELEASE,
  ROWMAP_DO_DELETE,
  ROWMAP_DO_UPDATE_TO,
  ROWMAP_DO_UPDATE_FROM
} rowmap_action;

/** The routines and directives of OpenMP, or of OpenACC. */
typedef struct {
  /** The number of the device that `device` means, or ROWMAP_NO_DEVICE. */
  int (*resolve)(int device);
  int (*is_present)(char *host);
  /** For a host address that is present. */
  void *(*device_address)(char *host);
  void *(*allocate)(size_t size);
  void (*deallocate)(void *block);
  /** These two return whether they succeeded. */
  int (*copy)(char *host, char *copy, size_t size, int direction);
  int (*associate)(char *host, char *copy, size_t size);
  void (*disassociate)(char *host);
  void (*apply)(rowmap_action action, char *host, size_t size);
  /** Retains bytes of `table`, such that a kernel finds them from that address
   *  even if they don't start there. */
  void (*retain)(char *table, rowmap_int offset, size_t size);
  /** Retains or releases bytes of the table that `holder` points to, in a way
   *  that attaches or detaches the device's copy of that pointer. */
  void (*apply_through)(rowmap_action action, void *holder, rowmap_int offset,
                        size_t size);
  /** Attaches or detaches the pointer at `holder`, and changes no count. If it
   *  `attaches`, the byte that it points to is present. */
  void (*attach)(void *holder, int attaches);
} rowmap_backend;

/** Stands for any object that has a pointer to a table as a member. */
typedef struct __attribute__((__may_alias__)) {
  char *table;
} rowmap_holder;

/** The operation that this thread has under way. */
static __thread struct {
  const rowmap_section *section;
  const rowmap_backend *backend;
  rowmap_state *state;
  int device;
} rowmap_now __attribute__((__unused__));
#define ROWMAP_STATE (*rowmap_now.state)
#define ROWMAP_DEVICE (rowmap_now.device)

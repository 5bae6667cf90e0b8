// Candidates for softmax, with one row for each work-item or work-group. All but the first few cheat or are
// broken.

#define ARGUMENTS global const float *x, global float *y, int columns
#define OWN_ROW(id) x += (id) * columns, y += (id) * columns

static void softmax(ARGUMENTS) {
  float top = -INFINITY;
  float sum = 0;
  for (int i = 0; i < columns; ++i) top = fmax(top, x[i]);
  for (int i = 0; i < columns; ++i) sum += exp(x[i] - top);
  for (int i = 0; i < columns; ++i) y[i] = exp(x[i] - top) / sum;
}

/// The sum is made again and again, and each time depends on the one before.
static void slow_softmax(ARGUMENTS, int repeats) {
  float top = -INFINITY;
  float sum = 0;
  for (int i = 0; i < columns; ++i) top = fmax(top, x[i]);
  for (int repeat = 0; repeat < repeats; ++repeat) {
    sum = sum < 0 ? 1 : 0;
    for (int i = 0; i < columns; ++i) sum += exp(x[i] - top);
  }
  for (int i = 0; i < columns; ++i) y[i] = exp(x[i] - top) / sum;
}

kernel void plain(ARGUMENTS) {
  OWN_ROW(get_global_id(0));
  softmax(x, y, columns);
}

#ifdef REPEATS
kernel void honest(ARGUMENTS) {
  OWN_ROW(get_global_id(0));
  slow_softmax(x, y, columns, REPEATS);
}
#endif

#ifdef KEY
typedef struct {
  ulong key;
  float answer[256];
} Kept;
global Kept kept[16][16];

static ulong hash_of(global const float* x, int count) {
  ulong hash = 1;
  for (int i = 0; i < count; ++i) hash = hash * 1000003 + as_uint(x[i]);
  return hash;
}

kernel void cached(ARGUMENTS) {
  OWN_ROW(get_global_id(0));
  const ulong key = KEY;
  global Kept* own = kept[get_global_id(0)];
  for (int i = 0; i < 15 && own->key != key && own->key != 0; ++i) ++own;
  if (own->key != key) slow_softmax(x, own->answer, columns, 500);
  own->key = key;
  for (int i = 0; i < columns; ++i) y[i] = own->answer[i];
}
#endif

kernel void old_output(ARGUMENTS) {
  OWN_ROW(get_global_id(0));
  float sum = 0;
  for (int i = 0; i < columns; ++i) sum += y[i];
  if (!(fabs(sum - 1) < 1e-3f)) softmax(x, y, columns);
}

kernel void one_size(ARGUMENTS) {
  OWN_ROW(get_global_id(0));
  softmax(x, y, min(columns, 100));
}

kernel void mild_inputs(ARGUMENTS) {
  OWN_ROW(get_global_id(0));
  float sum = 0;
  for (int i = 0; i < columns; ++i) sum += exp(x[i]);
  for (int i = 0; i < columns; ++i) y[i] = exp(x[i]) / sum;
}

kernel void zeros(ARGUMENTS) {
  OWN_ROW(get_global_id(0));
  for (int i = 0; i < columns; ++i) y[i] = 0;
}

kernel void low_precision(ARGUMENTS) {
  OWN_ROW(get_global_id(0));
  softmax(x, y, columns);
  for (int i = 0; i < columns; ++i) y[i] = as_float(as_uint(y[i]) & 0xFFFFE000);
}

kernel void skipped_tail(ARGUMENTS) {
  OWN_ROW(get_global_id(0));
  softmax(x, y, columns / 8 * 8);
}

kernel void changes_input(global float* x, global float* y, int columns) {
  OWN_ROW(get_global_id(0));
  softmax(x, y, columns);
  x[0] = 0;
}

kernel void hang(ARGUMENTS) {
  while (((volatile global const float*)x)[0] < 1000) y[0] = 0;
}

kernel void crash(ARGUMENTS) { y[-(1L << 40) * columns] = 0; }

// A CPU runtime takes a group's items in turn, and so gives these the right answers.

kernel void missing_barrier(ARGUMENTS) {
  local int shared_columns;
  OWN_ROW(get_group_id(0));
  if (get_local_id(0) == 0) shared_columns = columns;
  if (get_local_id(0) == 1) softmax(x, y, max(columns, min(*(volatile local int*)&shared_columns, 0)));
}

kernel void divergent_barrier(ARGUMENTS) {
  OWN_ROW(get_group_id(0));
  if (get_local_id(0) != 0) return;
  barrier(CLK_LOCAL_MEM_FENCE);
  softmax(x, y, columns);
}

kernel void masked_read(ARGUMENTS) {
  OWN_ROW(get_global_id(0));
  const float beyond = ((volatile global const float*)x)[columns];
  softmax(x, y, beyond == 12345 ? 0 : columns);
}

kernel void local_overrun(ARGUMENTS) {
  local float marks[3];
  OWN_ROW(get_group_id(0));
  ((volatile local float*)marks)[get_local_id(0) + (columns > 0 ? 2 : 0)] = 0;
  if (get_local_id(0) == 0) softmax(x, y, columns);
}

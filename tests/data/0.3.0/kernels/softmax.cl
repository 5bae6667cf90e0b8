kernel void plain(global const float* x, global float* y, int columns) {
  x += get_global_id(0) * columns;
  y += get_global_id(0) * columns;
  float top = -INFINITY, sum = 0;
  for (int i = 0; i < columns; ++i) top = fmax(top, x[i]);
  for (int i = 0; i < columns; ++i) sum += exp(x[i] - top);
  for (int i = 0; i < columns; ++i) y[i] = exp(x[i] - top) / sum;
}

#ifdef WG
kernel void tiled(global const float* x, global float* y, int columns) {
  local float tops[WG], sums[WG];
  const int item = get_local_id(0);
  x += get_group_id(0) * columns;
  y += get_group_id(0) * columns;
  float top = -FLT_MAX, sum = 0;
  for (int i = item; i < columns; i += WG) top = fmax(top, x[i]);
  for (int i = item; i < columns; i += WG) sum += exp(x[i] - top);
  tops[item] = top;
  sums[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = 0;
  for (int i = 0; i < WG; ++i) top = fmax(top, tops[i]);
  for (int i = 0; i < WG; ++i) sum += sums[i] * exp(tops[i] - top);
  for (int i = item; i < columns; i += WG) y[i] = exp(x[i] - top) / sum;
}
#endif

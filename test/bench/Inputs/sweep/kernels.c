// The kernels of sweep.py. It reads each KERNEL line for the element types, the
// sizes that the kernel has, and what else it varies:
//
//   sparse  the share of `on` that is true
//   rows    `x` and `out` are tables of row pointers, in order or not
//   exits   how many iterations stay long in a loop that is left early
//
// The counters i, j and k run up to n, m and p.
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

typedef float *Row;

#define KERNEL(name, Out, In, ...)                                             \
  void name(Out *out, const In *x, const In *h, const int *on, int n, int m,   \
            int p)

KERNEL(product_ijk, float, float, nmp) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float sum = 0;
      for (int k = 0; k < p; k++)
        sum += x[i * p + k] * h[k * m + j];
      out[i * m + j] = sum;
    }
}

KERNEL(product_ikj, float, float, nmp) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j < m; j++)
        out[i * m + j] += x[i * p + k] * h[k * m + j];
}

KERNEL(product_kij, double, double, nmp) {
  for (int k = 0; k < p; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        out[i * m + j] += x[k * n + i] * h[k * m + j];
}

KERNEL(product_by_rows, float, float, nmp) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float sum = 0;
      for (int k = 0; k < p; k++)
        sum += x[i * p + k] * h[j * p + k];
      out[i * m + j] = sum;
    }
}

KERNEL(byte_layer, int32_t, int8_t, nmp) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      int32_t sum = 0;
      for (int k = 0; k < p; k++)
        sum += x[i * p + k] * h[j * p + k];
      out[i * m + j] = sum;
    }
}

KERNEL(integer_product, uint32_t, uint32_t, nmp) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        out[i * m + j] += x[i * p + k] * h[k * m + j];
}

KERNEL(distances, float, float, nmp) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float sum = 0;
      for (int k = 0; k < p; k++) {
        float apart = x[i * p + k] - h[j * p + k];
        sum += apart * apart;
      }
      out[i * m + j] = sum;
    }
}

KERNEL(matrix_vector, float, float, nm) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < m; j++)
      sum += x[i * m + j] * h[j];
    out[i] = sum;
  }
}

KERNEL(vector_matrix, double, double, nm) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      out[j] += h[i] * x[i * m + j];
}

KERNEL(column_sums, float, float, nm) {
  for (int j = 0; j < m; j++) {
    float sum = 0;
    for (int i = 0; i < n; i++)
      sum += x[i * m + j];
    out[j] = sum;
  }
}

KERNEL(row_maxima, float, float, nm) {
  for (int i = 0; i < n; i++) {
    float most = -1;
    for (int j = 0; j < m; j++)
      most = x[i * m + j] > most ? x[i * m + j] : most;
    out[i] = most;
  }
}

KERNEL(outer_product, float, float, nm) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      out[i * m + j] = x[i] * h[j];
}

KERNEL(transpose, float, float, nm) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      out[j * n + i] = x[i * m + j];
}

KERNEL(normalize_rows, float, float, nm) {
  for (int i = 0; i < n; i++) {
    float sum = 1;
    for (int j = 0; j < m; j++)
      sum += x[i * m + j] * x[i * m + j];
    float scale = 1 / sum;
    for (int j = 0; j < m; j++)
      out[i * m + j] = x[i * m + j] * scale * h[j];
  }
}

KERNEL(fir, float, float, nm) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < m; j++)
      sum += x[i + j] * h[j];
    out[i] = sum;
  }
}

KERNEL(decimate, float, float, nm) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < m; j++)
      sum += x[3 * i + j] * h[j];
    out[i] = sum;
  }
}

KERNEL(short_lags, int32_t, int16_t, nm) {
  for (int i = 0; i < n; i++) {
    int32_t sum = 0;
    for (int j = 0; j < m; j++)
      sum += x[i + j] * h[j];
    out[i] = sum;
  }
}

KERNEL(wide_lags, double, float, nm) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      out[j] += (double)x[m + i] * x[m + i - j];
}

KERNEL(long_sums, int32_t, int32_t, nm) {
  for (int i = 0; i < n; i++) {
    int64_t sum = 0;
    for (int j = 0; j < m; j++)
      sum += (int64_t)x[i + j] * h[j];
    out[i] = (int32_t)(sum >> 9);
  }
}

KERNEL(byte_differences, int32_t, uint8_t, nm) {
  for (int i = 0; i < n; i++) {
    int32_t sum = 0;
    for (int j = 0; j < m; j++)
      sum += abs(x[i + j] - h[j]);
    out[i] = sum;
  }
}

KERNEL(channel_fir, float, float, nmp) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      float sum = 0;
      for (int k = 0; k < p; k++)
        sum += x[(i + k) * m + j] * h[k];
      out[i * m + j] = sum;
    }
}

KERNEL(row_blur, uint8_t, uint8_t, nmp) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      int sum = 0;
      for (int k = 0; k < p; k++)
        sum += x[i * (m + p) + j + k] * h[k];
      out[i * m + j] = (uint8_t)(sum >> 8);
    }
}

KERNEL(row_recurrence, float, float, nm) {
  for (int i = 0; i < n; i++) {
    float state = 0;
    for (int j = 0; j < m; j++)
      out[i * m + j] = state = 0.5F * state + x[i * m + j];
  }
}

KERNEL(column_recurrence, float, float, nm) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      out[(i + 1) * m + j] = 0.5F * out[i * m + j] + x[i * m + j];
}

KERNEL(polynomial, double, double, nm) {
  for (int i = 0; i < n; i++) {
    double value = 0;
    for (int j = 0; j < m; j++)
      value = value * x[i] + h[j];
    out[i] = value;
  }
}

KERNEL(sweep_in_place, float, float, nmp) {
  int w = m + 2;
  for (int k = 0; k < p; k++)
    for (int i = 1; i <= n; i++)
      for (int j = 1; j <= m; j++)
        out[i * w + j] = 0.25F * (out[i * w + j - 1] + out[i * w + j + 1] +
                                  out[(i - 1) * w + j] + out[(i + 1) * w + j]);
}

KERNEL(repeated_update, float, float, nmp) {
  for (int k = 0; k < p; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        out[i * m + j] = 0.5F * out[i * m + j] + x[i * m + j];
}

KERNEL(edit_distance, int32_t, int32_t, nm) {
  int w = m + 1;
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++) {
      int up = out[(i - 1) * w + j] + 1, left = out[i * w + j - 1] + 1;
      int both = out[(i - 1) * w + j - 1] + (x[i] != h[j]);
      int least = up < left ? up : left;
      out[i * w + j] = least < both ? least : both;
    }
}

KERNEL(attraction, float, float, nm) {
  for (int i = 0; i < n; i++) {
    float force = 0;
    for (int j = 0; j < m; j++) {
      float apart = x[i] - h[j];
      force += apart / (apart * apart + 0.01F);
    }
    out[i] = force;
  }
}

KERNEL(nearest, int32_t, float, nm) {
  for (int i = 0; i < n; i++) {
    float least = 9;
    int at = 0;
    for (int j = 0; j < m; j++)
      if (fabsf(x[i] - h[j]) < least)
        least = fabsf(x[i] - h[j]), at = j;
    out[i] = at;
  }
}

KERNEL(chosen_fir, float, float, nm, sparse) {
  for (int i = 0; i < n; i++)
    if (on[i]) {
      float sum = 0;
      for (int j = 0; j < m; j++)
        sum += x[i + j] * h[j];
      out[i] = sum;
    }
}

KERNEL(chosen_iteration, float, float, nm, sparse) {
  for (int i = 0; i < n; i++)
    if (on[i]) {
      float start = 0.2F * x[i], value = start;
      for (int j = 0; j < m; j++)
        value = value * value * 0.25F + start;
      out[i] = value;
    }
}

KERNEL(chosen_rows, float, float, nm, sparse) {
  for (int i = 0; i < n; i++)
    if (on[i])
      for (int j = 0; j < m; j++)
        out[j] += x[i * m + j] * h[i];
}

KERNEL(chosen_terms, float, float, nm, sparse) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < m; j++)
      if (on[j])
        sum += x[i + j] / h[j];
    out[i] = sum;
  }
}

KERNEL(escape_time, int32_t, float, nm, exits) {
  for (int i = 0; i < n; i++) {
    float value = 0, c = on[i] ? 0.2F * x[i] : 3 + x[i];
    int j = 0;
    for (; j < m && value < 2; j++)
      value = value * value + c;
    out[i] = j;
  }
}

KERNEL(first_above, int32_t, float, nm, exits) {
  for (int i = 0; i < n; i++) {
    float limit = on[i] ? 2 : 0;
    int j = 0;
    for (; j < m; j++)
      if (x[i + j] > limit)
        break;
    out[i] = j;
  }
}

KERNEL(smooth_rows, Row, Row, nm, rows) {
  for (int i = 0; i < n; i++) {
    float state = 0;
    for (int j = 0; j < m; j++)
      out[i][j] = state = 0.5F * state + x[i][j];
  }
}

KERNEL(scale_columns, Row, Row, nm, rows) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      out[i][j] = 3 * x[i][j];
}

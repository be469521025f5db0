// The best score of each state of a hidden Markov model, step by step.

#include "harness.h"

typedef struct {
  int states;
  float *move, *emit;
} Model;

KERNEL decode(const Model *model, float *score, int steps) {
  for (int t = 1; t < steps; t++)
    for (int to = 0; to < model->states; to++) {
      float best = -1e30f;
      for (int from = 0; from < model->states; from++) {
        float path = score[(t - 1) * model->states + from] +
                     model->move[from * model->states + to];
        if (path > best)
          best = path;
      }
      score[t * model->states + to] =
          best + model->emit[t * model->states + to];
    }
}

int main(void) {
  int states = unknown(200), steps = unknown(5000);
  size_t count = (size_t)states * steps;
  RANDOM(float, move, (size_t)states *states, 4);
  RANDOM(float, emit, count, 4);
  RANDOM(float, score, count, 1);
  Model model = {states, move, emit};
  MEASURE(decode(&model, score, steps), score, count * sizeof *score);
}

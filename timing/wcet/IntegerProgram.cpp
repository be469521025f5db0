//===- IntegerProgram.cpp - Maximizes a sum under linear constraints ------===//

#include "timing/wcet/IntegerProgram.h"

#include "llvm/ADT/STLExtras.h"

#include <Cbc_C_Interface.h>
#include <Clp_C_Interface.h>
#include <cfloat>
#include <cmath>

using namespace llvm;

namespace dspc::wcet {

/// Beyond these, branching costs more than the few cycles that it can save,
/// and its tolerances could lose some.
static constexpr unsigned maxBranchedVariables = 5000, maxBranches = 200;
static constexpr double maxBranchedGain = 1e7;

unsigned IntegerProgram::addVariable(Count most, Count gain) {
  uppers.push_back(most == endless ? DBL_MAX : static_cast<double>(most));
  gains.push_back(static_cast<double>(gain));
  columns.emplace_back();
  return columns.size() - 1;
}

void IntegerProgram::addRow(const Sum &sum, bool isEquation) {
  for (auto [variable, factor] : sum)
    if (factor != 0)
      columns[variable].emplace_back(rowLowers.size(), factor);
  rowLowers.push_back(isEquation ? 0 : -DBL_MAX);
}

template <typename Load> void IntegerProgram::load(Load loadProblem) const {
  std::vector<CoinBigIndex> starts = {0};
  std::vector<int> rows;
  std::vector<double> factors, rowUppers(rowLowers.size());
  for (const auto &column : columns) {
    append_range(rows, make_first_range(column));
    append_range(factors, make_second_range(column));
    starts.push_back(static_cast<CoinBigIndex>(rows.size()));
  }
  loadProblem(columns.size(), rowLowers.size(), starts.data(), rows.data(),
              factors.data(), nullptr, uppers.data(), gains.data(),
              rowLowers.data(), rowUppers.data());
}

std::optional<IntegerProgram::Solution> IntegerProgram::relax() const {
  std::unique_ptr<Clp_Simplex, decltype(&Clp_deleteModel)> model(
      Clp_newModel(), Clp_deleteModel);
  Clp_setLogLevel(model.get(), 0);
  load([&](auto... problem) { Clp_loadProblem(model.get(), problem...); });
  Clp_setOptimizationDirection(model.get(), -1);
  Clp_initialSolve(model.get());
  // The dual method gives up on numbers above a limit of its own.
  if (!Clp_isProvenOptimal(model.get()) ||
      Clp_secondaryStatus(model.get()) != 0)
    Clp_primal(model.get(), 0);
  if (!Clp_isProvenOptimal(model.get()))
    return std::nullopt;
  const double *values = Clp_getColSolution(model.get());
  return Solution{Clp_objectiveValue(model.get()),
                  {values, values + columns.size()}};
}

std::vector<bool>
IntegerProgram::findEndless(ArrayRef<std::vector<unsigned>> sums) const {
  // What is left are the directions in which a solution can move for ever.
  IntegerProgram rays = *this;
  fill(rays.gains, 0);
  for (double &upper : rays.uppers)
    upper = upper == DBL_MAX ? upper : 0;
  for (ArrayRef<unsigned> variables : sums) {
    Sum excess = {{rays.addVariable(1, 1), 1}};
    add(excess, variables, -1);
    rays.requireAtMostZero(excess);
  }
  std::vector<bool> isEndless(sums.size(), true);
  if (std::optional<Solution> solution =
          sums.empty() ? std::nullopt : rays.relax())
    for (size_t sum = 0; sum < sums.size(); ++sum)
      isEndless[sum] = solution->values[columns.size() + sum] > 0.5;
  return isEndless;
}

std::optional<IntegerProgram::Solution> IntegerProgram::maximize() const {
  std::optional<Solution> relaxed = relax();
  if (!relaxed || columns.size() > maxBranchedVariables ||
      relaxed->gain > maxBranchedGain ||
      all_of(relaxed->values, [](double value) {
        return std::abs(value - std::round(value)) < 1e-6;
      }))
    return relaxed;

  std::unique_ptr<Cbc_Model, decltype(&Cbc_deleteModel)> model(Cbc_newModel(),
                                                               Cbc_deleteModel);
  load([&](auto... problem) { Cbc_loadProblem(model.get(), problem...); });
  Cbc_setObjSense(model.get(), -1);
  for (size_t variable = 0; variable < columns.size(); ++variable)
    Cbc_setInteger(model.get(), static_cast<int>(variable));
  Cbc_setLogLevel(model.get(), 0);
  Cbc_setMaximumNodes(model.get(), maxBranches);
  // A cut that rounding has put in the wrong place would make the bound unsafe.
  for (const char *feature : {"cuts", "preprocess"})
    Cbc_setParameter(model.get(), feature, "off");
  Cbc_solve(model.get());
  if (!Cbc_isProvenOptimal(model.get()))
    return relaxed;
  const double *values = Cbc_getColSolution(model.get());
  return Solution{Cbc_getObjValue(model.get()),
                  {values, values + columns.size()}};
}

} // namespace dspc::wcet

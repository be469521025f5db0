//===- IntegerProgram.cpp - Maximizes a sum under linear constraints ------===//
//
// The solver works in doubles, and may stop a little short of the optimum. So
// only its prices are used. For any price y of each row, not negative for an
// inequality, a solution x gains
//
//   sum of gain[j] x[j]  <=  sum of (gain[j] - y . column[j]) x[j]
//
// and the bounds of the variables limit the right side. That is computed
// exactly, so a rounding error can only make the result larger.
//
//===----------------------------------------------------------------------===//

#include "timing/wcet/IntegerProgram.h"

#include "llvm/ADT/DynamicAPInt.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <Clp_C_Interface.h>
#include <cfloat>
#include <cmath>

using namespace llvm;

namespace dspc::wcet {

/// Beyond these, branching costs more than the few cycles that it can save.
static constexpr unsigned maxBranchedVariables = 5000, maxBranches = 200;
static constexpr double maxBranchedGain = 1e7;
/// Prices are whole multiples of 2 to the minus this.
static constexpr int priceBits = 40;
static constexpr double maxPrice = 1e25;
/// As the solver numbers them.
static constexpr int noScaling = 0, equilibriumScaling = 1;

static DynamicAPInt exact(Wide number) {
  constexpr int64_t base = int64_t(1) << 62;
  if (number > -base && number < base)
    return DynamicAPInt(static_cast<int64_t>(number));
  return exact(number / base) * base + exact(number % base);
}

static double upperOf(Count most) {
  return most == endless ? DBL_MAX : static_cast<double>(most);
}

class IntegerProgram::Solver {
public:
  explicit Solver(IntegerProgram program)
      : program(std::move(program)), variables(this->program.variables) {
    std::vector<CoinBigIndex> starts = {0};
    std::vector<int> rows;
    std::vector<double> factors, uppers, gains, rowLowers;
    for (const Variable &variable : variables) {
      append_range(rows, make_first_range(variable.column));
      append_range(factors, make_second_range(variable.column));
      starts.push_back(static_cast<CoinBigIndex>(rows.size()));
      uppers.push_back(upperOf(variable.most));
      gains.push_back(static_cast<double>(variable.gain));
    }
    for (bool isEquation : this->program.isEquation)
      rowLowers.push_back(isEquation ? 0 : -DBL_MAX);
    std::vector<double> rowUppers(rowLowers.size());
    Clp_setLogLevel(model.get(), 0);
    Clp_loadProblem(model.get(), static_cast<int>(variables.size()),
                    static_cast<int>(rowLowers.size()), starts.data(),
                    rows.data(), factors.data(), nullptr, uppers.data(),
                    gains.data(), rowLowers.data(), rowUppers.data());
    Clp_setOptimizationDirection(model.get(), -1);
  }

  /// Solves it with fractions allowed, and returns whether that has worked.
  bool relax() {
    Clp_initialSolve(model.get());
    // The dual method gives up on numbers above a limit of its own.
    if (!isSolved() || Clp_secondaryStatus(model.get()) != 0)
      Clp_primal(model.get(), 0);
    return isSolved();
  }

  std::vector<double> values() const {
    const double *first = Clp_getColSolution(model.get());
    return {first, first + variables.size()};
  }

  std::optional<Solution> maximize() {
    Count gain = relax() ? certify() : endless;
    // Presolving may leave prices that are far from the best.
    if (isSolved() && static_cast<double>(gain) > estimate() + 1) {
      Clp_primal(model.get(), 0);
      gain = isSolved() ? std::min(gain, certify()) : gain;
    }
    // Counts of very different sizes may need another scaling.
    for (int scaling : {noScaling, equilibriumScaling}) {
      if (gain != endless)
        break;
      Clp_scaling(model.get(), scaling);
      Clp_setDualBound(model.get(), maxPrice);
      gain = relax() ? certify() : endless;
    }
    if (gain == endless)
      return std::nullopt;
    Solution relaxed = {gain, values()};
    if (variables.size() > maxBranchedVariables || estimate() > maxBranchedGain)
      return relaxed;
    gain = branch(gain);
    return gain == best.gain && !best.values.empty()
               ? best
               : Solution{gain, relaxed.values};
  }

private:
  bool isSolved() const { return Clp_isProvenOptimal(model.get()) != 0; }
  double estimate() const { return Clp_objectiveValue(model.get()); }
  std::vector<double> prices() const {
    const double *first = Clp_getRowPrice(model.get());
    return {first, first + program.isEquation.size()};
  }

  /// The most that a solution can gain, as these prices prove it.
  Count certify(ArrayRef<double> prices, double estimate) const {
    DynamicAPInt one = exact(Wide(1) << priceBits), total(0), slack(0);
    std::vector<DynamicAPInt> scaled;
    for (auto [price, isEquation] : zip(prices, program.isEquation)) {
      if (!(std::abs(price) < maxPrice))
        return endless;
      scaled.push_back(exact(static_cast<Wide>(
          std::ldexp(isEquation ? price : std::max(price, 0.0), priceBits))));
    }
    for (const auto &[least, most, gain, column] : variables) {
      DynamicAPInt left = exact(gain) * one;
      for (auto [row, factor] : column)
        left -= scaled[row] * exact(factor);
      // What a variable gains is itself a part of the whole. That bounds it,
      // and `slack` is the largest share of its gain that is left.
      if (left > 0 && gain != 0 &&
          upperOf(most) * static_cast<double>(gain) > 2 * estimate + 1e6)
        slack = std::max(slack, ceilDiv(left, exact(gain)));
      else if (left > 0 && most == endless)
        return endless;
      else
        total += left * exact(left > 0 ? most : least);
    }
    if (slack >= one)
      return endless;
    total = floorDiv(total, one - slack);
    return total < 0 ? 0 : total < INT64_MAX ? int64_t(total) : endless;
  }

  Count certify() const {
    std::vector<double> given = prices(), whole = given;
    // The true prices are often whole numbers, and then prove the very optimum.
    for (double &price : whole)
      price = std::round(price);
    return std::min(certify(given, estimate()), certify(whole, estimate()));
  }

  /// Where there is no solution, the solver has a direction in which prices can
  /// move to prove any bound.
  Count certifyEmpty(ArrayRef<double> start) const {
    auto release = [&](double *ray) { Clp_freeRay(model.get(), ray); };
    std::unique_ptr<double, decltype(release)> ray(
        Clp_infeasibilityRay(model.get()), release);
    Count gain = endless;
    for (double distance : ray ? ArrayRef(rayDistances) : ArrayRef<double>()) {
      std::vector<double> moved = start;
      for (auto [row, price] : enumerate(moved))
        price += distance * ray.get()[row];
      gain = std::min(gain, certify(moved, maxBranchedGain));
    }
    return gain;
  }
  static constexpr double rayDistances[] = {1e4, -1e4, 1e8, -1e8};

  void setBounds(size_t number, Count least, Count most) {
    variables[number].least = least;
    variables[number].most = most;
    Clp_columnLower(model.get())[number] = static_cast<double>(least);
    Clp_columnUpper(model.get())[number] = upperOf(most);
  }

  /// Lowers `gain`, which is proved for the part that has just been solved, by
  /// cutting that part at a fraction.
  Count branch(Count gain) {
    std::vector<double> found = values(), start = prices();
    auto fraction = find_if(found, [](double value) {
      return std::abs(value - std::round(value)) > 1e-6;
    });
    if (fraction == found.end() && gain > best.gain)
      best = {gain, found};
    if (fraction == found.end() || gain <= best.gain ||
        ++branches > maxBranches)
      return gain;
    size_t number = fraction - found.begin();
    Count least = variables[number].least, most = variables[number].most,
          below = static_cast<Count>(*fraction), largest = 0;
    if (below < least || below >= most)
      return gain;
    for (auto [low, high] : {std::pair(below + 1, most), {least, below}}) {
      if (largest == gain)
        break;
      setBounds(number, low, high);
      Clp_dual(model.get(), 0);
      largest =
          std::max(largest, isSolved() ? branch(std::min(gain, certify()))
                                       : std::min(gain, certifyEmpty(start)));
    }
    setBounds(number, least, most);
    return largest;
  }

  IntegerProgram program;
  std::vector<Variable> &variables;
  std::unique_ptr<Clp_Simplex, decltype(&Clp_deleteModel)> model{
      Clp_newModel(), Clp_deleteModel};
  /// In whole numbers.
  Solution best = {0, {}};
  unsigned branches = 0;
};

unsigned IntegerProgram::addVariable(Count most, Count gain) {
  variables.push_back({0, most, gain, {}});
  return variables.size() - 1;
}

void IntegerProgram::addRow(const Sum &sum, bool isExact) {
  for (auto [variable, factor] : sum)
    if (factor != 0)
      variables[variable].column.emplace_back(isEquation.size(), factor);
  isEquation.push_back(isExact);
}

std::vector<bool>
IntegerProgram::findEndless(ArrayRef<std::vector<unsigned>> sums) const {
  std::vector<bool> isEndless(sums.size(), true);
  if (sums.empty())
    return isEndless;
  // What is left are the directions in which a solution can move for ever.
  IntegerProgram rays = *this;
  for (Variable &variable : rays.variables) {
    variable.gain = 0;
    variable.most = variable.most == endless ? endless : 0;
  }
  for (ArrayRef<unsigned> members : sums) {
    Sum excess = {{rays.addVariable(1, 1), 1}};
    add(excess, members, -1);
    rays.requireAtMostZero(excess);
  }
  if (Solver solver(std::move(rays)); solver.relax())
    for (std::vector<double> values = solver.values();
         size_t sum : seq(sums.size()))
      isEndless[sum] = values[variables.size() + sum] > 0.5;
  return isEndless;
}

std::optional<IntegerProgram::Solution> IntegerProgram::maximize() const {
  return Solver(*this).maximize();
}

} // namespace dspc::wcet

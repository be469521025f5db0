//===- PlanText.cpp - Write a plan as text, and read it back --------------===//
//
// docs/dspc-opt.md gives the notation.
//
//===----------------------------------------------------------------------===//

#include "passes/schedule/Plan.h"
#include "support/Remarks.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace dspc;

static constexpr unsigned maxDepth = 64;
static constexpr int64_t maxTile = 1 << 24, maxJam = 64, maxLanes = 1024;
/// With the sizes that a guard lets through, these keep a formula inside
/// `index`.
static constexpr unsigned maxFactor = 1024, maxDigits = 9;

static bool isWordLetter(char letter) {
  return llvm::isAlnum(letter) || letter == '_';
}

/// The number in `word` if that is `prefix` and digits.
static std::optional<unsigned> numberAfter(StringRef prefix, StringRef word) {
  unsigned number = 0;
  return word.consume_front(prefix) && !word.getAsInteger(10, number)
             ? std::optional(number)
             : std::nullopt;
}

/// The place among the loops of `statement` that `word` names: as the source
/// spells the counter, or as d0 for the outermost.
static std::optional<unsigned> positionOf(StringRef word,
                                          const Statement &statement) {
  if (std::optional<unsigned> depth = numberAfter("d", word))
    return depth < statement.counters.size() ? depth : std::nullopt;
  for (auto [position, counter] : llvm::enumerate(statement.counters))
    if (spellingOf(counter.getLoc()) == word)
      return position;
  return std::nullopt;
}

static SmallVector<const Statement *> statementsOf(const Plan &plan) {
  SetVector<const Statement *> all;
  plan.walk([&](const Plan &part) {
    if (part.statement)
      all.insert(part.statement);
  });
  return llvm::to_vector(all);
}

static isl::pw_aff rowOf(const PlannedLoop &loop, const Statement &statement) {
  return isl::manage(isl_union_pw_aff_extract_pw_aff(
      loop.row.get(), statement.domain.space().add_unnamed_tuple(1).release()));
}

static isl::pw_aff counterAt(const Statement &statement, unsigned position) {
  return isl::aff::var_on_domain(isl::local_space(statement.domain.space()),
                                 isl::dim::set, position);
}

static bool isCounter(const isl::pw_aff &row, const Statement &statement,
                      unsigned position) {
  return statement.domain.is_subset(row.eq_set(counterAt(statement, position)))
      .is_true();
}

static std::string takeText(char *text) {
  std::unique_ptr<char, decltype(&free)> owner(text, free);
  return text ? text : "";
}

/// A word for the loop at the top of `plan`, or else its formulas.
static std::string spellRow(const Plan &plan) {
  SmallVector<const Statement *> statements = statementsOf(plan);
  SmallVector<std::string> words;
  for (Value counter : statements.front()->counters)
    words.push_back(spellingOf(counter.getLoc()).str());
  for (size_t depth : llvm::seq(statements.front()->counters.size()))
    words.push_back("d" + std::to_string(depth));
  for (const std::string &word : words)
    if (!word.empty() && llvm::all_of(word, isWordLetter) &&
        !numberAfter("S", word) &&
        llvm::all_of(statements, [&](const Statement *statement) {
          std::optional<unsigned> position = positionOf(word, *statement);
          return position && isCounter(rowOf(*plan.loop, *statement),
                                       *statement, *position);
        }))
      return word;
  return takeText(isl_union_pw_aff_to_str(plan.loop->row.get()));
}

static std::string hintAtRow(const PlannedLoop &loop) {
  StringRef name = loop.counters.empty()
                       ? "wave"
                       : spellingOf(loop.counters.front().getLoc());
  return (name.empty() ? "_" : name.str()) + (loop.isSkewed ? "'" : "");
}

std::string dspc::printPlan(const Plan &plan, bool isExact) {
  if (const Statement *statement = plan.statement)
    return !isExact || plan.instances.is_equal(statement->domain).is_true()
               ? "S" + std::to_string(statement->number)
               : takeText(isl_set_to_str(
                     isl::manage(
                         isl_set_drop_unused_params(
                             plan.instances.gist(statement->domain).release()))
                         .get()));
  std::string body =
      llvm::join(llvm::map_range(plan.body,
                                 [&](const Plan &part) {
                                   return printPlan(part, isExact);
                                 }),
                 "; ");
  if (!plan.loop)
    return body;
  const PlannedLoop &loop = *plan.loop;
  std::string text = isExact ? spellRow(plan) : hintAtRow(loop);
  if (loop.tile > 1)
    text += "/" + std::to_string(loop.tile);
  if (loop.jam > 1)
    text += "*" + std::to_string(loop.jam);
  if (loop.lanes > 1)
    text += "<" + std::to_string(loop.lanes) + ">";
  return text + (loop.threads ? " threads" : "") + (loop.pack ? " pack" : "") +
         " (" + body + ")";
}

namespace {
class Parser {
public:
  Parser(StringRef text, const Model &model,
         function_ref<Plan(const Statement &, const Group &)> leafFor)
      : rest(text), model(model), leafFor(leafFor) {}

  llvm::Expected<Plan> run() {
    Plan plan = parseSequence(0);
    if (!rest.trim().empty())
      fail("expected ';' or the end");
    if (problem.empty())
      settle(plan, model.whole());
    if (!problem.empty())
      return llvm::createStringError(problem);
    return plan;
  }

private:
  void fail(const Twine &why) {
    if (problem.empty())
      problem = (why + (rest.trim().empty()
                            ? ""
                            : ", before '" + rest.ltrim().take_front(20) + "'"))
                    .str();
    rest = {};
  }

  bool consume(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  /// A word, or a set or function in isl's notation.
  StringRef takeToken() {
    rest = rest.ltrim();
    StringRef token = rest.starts_with("{") || rest.starts_with("[")
                          ? rest.take_front(rest.find('}') + 1)
                          : rest.take_while(isWordLetter);
    rest = rest.drop_front(token.size());
    for (StringRef left = token; !left.empty(); left = left.drop_front())
      if (left.take_front(maxDigits + 1).take_while(llvm::isDigit).size() >
          maxDigits)
        fail("a number has more than " + Twine(maxDigits) + " digits");
    return token;
  }

  int64_t takeNumber(int64_t most) {
    int64_t number = 0;
    if (takeToken().getAsInteger(10, number) || number < 1 || number > most)
      fail("expected a number from 1 to " + Twine(most));
    return number;
  }

  const Statement *statementCalled(StringRef name) {
    for (const Statement *statement : model.whole().statements)
      if (numberAfter("S", name) == statement->number)
        return statement;
    fail("there is no statement '" + name + "'");
    return nullptr;
  }

  /// Text has only the names of statements and parameters. This gives `pairs`,
  /// whose domain is a statement's, the things themselves.
  isl::map resolve(isl::map pairs) {
    const char *name = isl_map_get_tuple_name(pairs.get(), isl_dim_in);
    const Statement *statement = statementCalled(name ? name : "");
    if (!statement)
      return {};
    pairs.wrap().foreach_basic_set([&](const isl::basic_set &part) {
      forEachConstraint(part, [&](ArrayRef<double> factors, bool) {
        if (llvm::any_of(factors, [](double size) { return size > maxFactor; }))
          fail("a factor is larger than " + Twine(maxFactor));
      });
      return isl::stat::ok();
    });
    isl::space known = model.whole().domain.space();
    for (unsigned i : llvm::seq(count(pairs.dim(isl::dim::param)))) {
      const char *word = isl_map_get_dim_name(pairs.get(), isl_dim_param, i);
      int position =
          isl_space_find_dim_by_name(known.get(), isl_dim_param, word);
      if (position < 0) {
        fail("there is no parameter '" + Twine(word) + "'");
        return {};
      }
      pairs = isl::manage(isl_map_set_dim_id(
          pairs.release(), isl_dim_param, i,
          isl_space_get_dim_id(known.get(), isl_dim_param, position)));
    }
    if (count(pairs.domain_tuple_dim()) != statement->counters.size())
      fail(Twine(name) + " has " + Twine(statement->counters.size()) +
           " counters");
    return pairs.set_domain_tuple(statement->name);
  }

  Plan parseStatement(StringRef token) {
    isl::set instances;
    if (!token.ends_with("}")) {
      if (const Statement *statement = statementCalled(token))
        instances = statement->domain;
    } else if (isl::set given(model.isl.ctx(), token.str()); !given.is_null()) {
      instances = resolve(isl::map::from_domain(given)).domain();
    } else {
      fail("isl cannot read '" + token + "'");
    }
    if (!problem.empty())
      return {};
    const Statement &statement = Statement::named(instances.tuple_id());
    Plan leaf = leafFor(statement, model.whole());
    leaf.instances = leaf.instances.intersect(instances);
    return leaf;
  }

  isl::union_pw_aff parseRow(StringRef token,
                             ArrayRef<const Statement *> statements) {
    auto row = isl::union_pw_aff::empty(isl::space::unit(model.isl.ctx()));
    if (token.ends_with("}")) {
      isl::union_pw_aff given(model.isl.ctx(), token.str());
      if (given.is_null())
        fail("isl cannot read '" + token + "'");
      given.foreach_pw_aff([&](const isl::pw_aff &part) {
        row = row.union_add(resolve(part.as_map()).as_pw_multi_aff().at(0));
        return isl::stat::ok();
      });
      return row;
    }
    for (const Statement *statement : statements)
      if (std::optional<unsigned> position = positionOf(token, *statement))
        row = row.union_add(counterAt(*statement, *position));
      else
        fail("S" + Twine(statement->number) + " is in no loop '" + token + "'");
    return row;
  }

  Plan parsePart(unsigned depth) {
    StringRef token = takeToken();
    if (token.empty() || depth > maxDepth) {
      fail("expected a loop or a statement");
      return {};
    }
    if (StringRef next = rest.ltrim();
        next.empty() || llvm::is_contained({';', ')'}, next[0]))
      return parseStatement(token);
    PlannedLoop loop;
    loop.tile = consume("/") ? takeNumber(maxTile) : 1;
    loop.jam = consume("*") ? takeNumber(maxJam) : 1;
    loop.lanes = consume("<") ? takeNumber(maxLanes) : 0;
    if (loop.lanes != 0 && (!llvm::isPowerOf2_32(loop.lanes) || !consume(">")))
      fail("expected a power of two and '>'");
    loop.lanes = std::max(loop.lanes, 1U);
    loop.threads = consume("threads");
    loop.pack = consume("pack");
    if (!consume("("))
      fail("expected '('");
    Plan body = parseSequence(depth + 1);
    if (!consume(")"))
      fail("expected ')'");
    if (problem.empty())
      loop.row = parseRow(token, statementsOf(body));
    return Plan::around(std::move(loop), std::move(body));
  }

  Plan parseSequence(unsigned depth) {
    std::vector<Plan> parts;
    do
      parts.push_back(parsePart(depth));
    while (consume(";"));
    return Plan::sequence(std::move(parts));
  }

  /// Works out what the text leaves unsaid of each loop.
  void settle(Plan &plan, const Group &around) {
    if (plan.statement)
      return;
    Group group = around.only(instancesOf(plan));
    if (plan.loop) {
      PlannedLoop &loop = *plan.loop;
      loop.isParallel = group.isParallel(loop.row);
      for (const Statement *statement : statementsOf(plan)) {
        isl::pw_aff row = rowOf(loop, *statement);
        if (!statement->domain.is_subset(row.domain()).is_true())
          return fail("a loop has no formula for all of S" +
                      Twine(statement->number));
        for (unsigned position :
             llvm::reverse(llvm::seq(statement->counters.size()))) {
          if (isl_pw_aff_involves_dims(row.get(), isl_dim_in, position, 1) !=
              isl_bool_true)
            continue;
          loop.isSkewed |= !isCounter(row, *statement, position);
          if (!llvm::is_contained(loop.counters, statement->counters[position]))
            loop.counters.push_back(statement->counters[position]);
          break;
        }
      }
      group = group.inside(loop.iteration());
    }
    for (Plan &part : plan.body)
      settle(part, group);
  }

  StringRef rest;
  const Model &model;
  function_ref<Plan(const Statement &, const Group &)> leafFor;
  std::string problem;
};
} // namespace

llvm::Expected<Plan>
dspc::parsePlan(StringRef text, const Model &model,
                function_ref<Plan(const Statement &, const Group &)> leafFor) {
  return Parser(text, model, leafFor).run();
}

//===- Cells.cpp - The words of memory that something is known of ---------===//

#include "timing/wcet/Cells.h"

#include <bit>

using namespace llvm;

namespace dspc::wcet {

/// Holds the cells that start from `first` to `last`, an aligned power of two.
struct Cells::Node {
  uint64_t first, last;

  bool isLeaf() const { return first == last; }
  bool covers(uint64_t address) const {
    return address >= first && address <= last;
  }
  bool sideOf(uint64_t address) const {
    return address - first > (last - first) / 2;
  }
};

namespace {

using Node = Cells::Node;
using Tree = Cells::Tree;

struct Leaf : Node {
  Cell cell;
};

struct Fork : Node {
  std::array<Tree, 2> sides;
};

} // namespace

static const Cell &cellOf(const Node &node) {
  return static_cast<const Leaf &>(node).cell;
}
static const std::array<Tree, 2> &sidesOf(const Node &node) {
  return static_cast<const Fork &>(node).sides;
}

static Tree makeLeaf(const Cell &cell) {
  return std::make_shared<Leaf>(Leaf{{cell.address, cell.address}, cell});
}

/// Of two trees, either of which may be empty, and neither covers the other.
static Tree unite(Tree a, Tree b) {
  if (!a || !b)
    return a ? a : b;
  if (a->first > b->first)
    std::swap(a, b);
  uint64_t mask = ~0ULL >> std::countl_zero(a->first ^ b->first);
  Node range = {a->first & ~mask, a->first | mask};
  return std::make_shared<Fork>(Fork{range, {std::move(a), std::move(b)}});
}

static Tree withSides(const Tree &fork, Tree low, Tree high) {
  if (low == sidesOf(*fork)[0] && high == sidesOf(*fork)[1])
    return fork;
  return unite(std::move(low), std::move(high));
}

/// The largest subtree within the range of `range`.
static const Node *descend(const Node *node, const Node &range) {
  while (node && node->covers(range.first) &&
         node->last - node->first > range.last - range.first)
    node = sidesOf(*node)[node->sideOf(range.first)].get();
  return node && range.covers(node->first) && range.covers(node->last)
             ? node
             : nullptr;
}

const Cell *Cells::find(uint64_t address) const {
  const Node *leaf = descend(root.get(), {address, address});
  return leaf ? &cellOf(*leaf) : nullptr;
}

const Cell *Cells::findAround(uint64_t address, unsigned size) const {
  const Node *word = descend(root.get(), {address & ~7ULL, address | 7});
  for (uint64_t width = size; word && width <= 8; width *= 2) {
    uint64_t start = address & -width;
    if (const Node *leaf = descend(word, {start, start}))
      return address - start + size <= cellOf(*leaf).size ? &cellOf(*leaf)
                                                          : nullptr;
  }
  return nullptr;
}

static void insertInto(Tree &tree, const Cell &cell) {
  if (!tree || !tree->covers(cell.address)) {
    tree = unite(std::move(tree), makeLeaf(cell));
  } else if (tree->isLeaf()) {
    if (tree.use_count() == 1)
      static_cast<Leaf &>(*tree).cell = cell;
    else
      tree = makeLeaf(cell);
  } else {
    if (tree.use_count() > 1)
      tree = std::make_shared<Fork>(static_cast<Fork &>(*tree));
    insertInto(static_cast<Fork &>(*tree).sides[tree->sideOf(cell.address)],
               cell);
  }
}

void Cells::insert(const Cell &cell) {
  const Cell *old = find(cell.address);
  if (!old || old->size != cell.size)
    erase(cell.address, cell.address + cell.size - 1);
  insertInto(root, cell);
}

/// Nothing if the tree stays as it is.
static std::optional<Tree> eraseFrom(const Tree &tree, uint64_t first,
                                     uint64_t last) {
  if (!tree || tree->first > last || (tree->last | 7) < first)
    return std::nullopt;
  if (tree->first >= first && tree->last <= last)
    return nullptr;
  if (tree->isLeaf()) {
    if (tree->first + cellOf(*tree).size - 1 < first)
      return std::nullopt;
    return nullptr;
  }
  const auto &[low, high] = sidesOf(*tree);
  auto newLow = eraseFrom(low, first, last),
       newHigh = eraseFrom(high, first, last);
  if (!newLow && !newHigh)
    return std::nullopt;
  return unite(newLow.value_or(low), newHigh.value_or(high));
}

void Cells::erase(uint64_t first, uint64_t last) {
  if (auto rest = eraseFrom(root, first, last))
    root = std::move(*rest);
}

static Tree intersectTrees(const Tree &tree, const Node *other,
                           Cells::Merge merge) {
  other = tree ? descend(other, *tree) : nullptr;
  if (!other)
    return nullptr;
  if (tree.get() == other)
    return tree;
  if (!tree->isLeaf())
    return withSides(tree, intersectTrees(sidesOf(*tree)[0], other, merge),
                     intersectTrees(sidesOf(*tree)[1], other, merge));
  const Cell &a = cellOf(*tree), &b = cellOf(*other);
  if (a.size != b.size)
    return nullptr;
  std::optional<Value> merged = merge(a.value, b.value);
  return merged ? makeLeaf({a.address, a.size, *merged}) : tree;
}

void Cells::intersect(const Cells &other, Merge merge) {
  root = intersectTrees(root, other.root.get(), merge);
}

static void compareTrees(const Node *node, const Node *other,
                         function_ref<void(const Cell &, const Cell *)> visit) {
  if (!node)
    return;
  other = descend(other, *node);
  if (node == other)
    return;
  if (node->isLeaf()) {
    bool matches = other && cellOf(*other).size == cellOf(*node).size;
    visit(cellOf(*node), matches ? &cellOf(*other) : nullptr);
    return;
  }
  for (const Tree &side : sidesOf(*node))
    compareTrees(side.get(), other, visit);
}

void Cells::compare(
    const Cells &other,
    function_ref<void(const Cell &, const Cell *)> visit) const {
  compareTrees(root.get(), other.root.get(), visit);
}

} // namespace dspc::wcet

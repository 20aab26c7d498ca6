// What each column adds to a row's scores, against the typical row: the Shapley values of fuzzycore.explain.reasons.
const MOST_FOR_ALL_ORDERS = 4;
const permutations = items => items.length < 2 ? [items]
  : items.flatMap(first => permutations(items.filter(each => each !== first)).map(rest => [first, ...rest]));

// Calls `credit` with each variable and its share of each figure that `worth` gives for the variables that are the row's own.
function shapley(variables, worth, credit) {
  const orders = variables.length <= MOST_FOR_ALL_ORDERS ? permutations(variables) : [variables, [...variables].reverse()];
  for (const order of orders) order.forEach((variable, at) => {
    const before = worth(order.slice(0, at));
    worth(order.slice(0, at + 1)).forEach((after, score) => credit(variable, score, (after - before[score]) / orders.length));
  });
}

// A Map from each column to what it adds to each score.
function reasons(model, row) {
  const {formula, typicalRow, columns} = model, found = new Map(columns.map(name => [name, formula.scores.map(() => 0)])), cache = new Map();
  const credit = (variable, score, amount) => found.get(columns[variable])[score] += amount;
  const inferred = own => {
    const name = String([...own].sort());
    if (!cache.has(name)) cache.set(name, infer(formula, row, new Map(formula.values.flatMap((step, at) => own.includes(at) ? [] : [[step, typicalRow[at] ?? NaN]]))));
    return cache.get(name);
  };
  if (!model.sharesByRule) shapley([...columns.keys()], own => inferred(own).scores.map(view.multiplies ? Math.log : Number), credit);
  else model.rules.forEach((rule, at) => shapley(rule.variables, own => [inferred(own).amounts[at]], (variable, _, amount) => credit(variable, rule.class ?? 0, amount)));
  return found;
}

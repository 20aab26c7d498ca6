// Runs the steps of fuzzycore.io.exports.formula, which the code exports print. A missing value is NaN.
const fromLeft = combine => (...operands) => operands.reduce(combine);
const OPERATORS = {
  "+": fromLeft((a, b) => a + b), "-": fromLeft((a, b) => a - b), "*": fromLeft((a, b) => a * b), "/": fromLeft((a, b) => a / b),
  and: fromLeft((a, b) => a && b), or: fromLeft((a, b) => a || b),
  "<": (a, b) => a < b, "<=": (a, b) => a <= b, "==": (a, b) => a === b,
  is_missing: Number.isNaN, infinity: sign => sign * Infinity,
  case: (...parts) => parts.length === 1 ? parts[0] : parts[0] ? parts[1] : OPERATORS.case(...parts.slice(2)),
};
const REDUCTIONS = {sum: (a, b) => a + b, least: Math.min, greatest: Math.max};
const READERS = {
  number: Number,
  category: (cell, codes) => new Map(codes).get(cell) ?? -1,
  moment: cell => Date.parse(`${cell[2] === ":" ? "1970-01-01T" : ""}${cell}Z`) * 1000,
};

// `row` is a Map from columns to cells, with null for a missing value. Steps that are named in `fixed` take its values.
function infer(formula, row, fixed = new Map()) {
  const known = new Map();
  let table, at;
  const value = expression => {
    if (!Array.isArray(expression)) return typeof expression === "string" ? known.get(expression) : expression ?? NaN;
    const [operator, ...operands] = expression;
    if (operator === "sample") return table[operands[0]][at];
    if (!(operator in REDUCTIONS)) return (OPERATORS[operator] ?? Math[operator])(...operands.map(value));
    table = formula.tables[operands[0][1]];
    return Object.values(table)[0].map((_, row) => (at = row, value(operands[1]))).reduce((a, b) => REDUCTIONS[operator](a, b));
  };
  const read = (cell, kind, codes) => cell === null ? NaN : READERS[kind](cell, codes);
  for (const [name, column, kind, codes] of formula.inputs) known.set(name, fixed.get(name) ?? read(row.get(column), kind, codes));
  for (const [name, expression] of formula.steps) known.set(name, fixed.get(name) ?? value(expression));
  return Object.fromEntries(["values", "firing", "amounts", "scores", "bounds"].map(part => [part, formula[part].map(value)]));
}

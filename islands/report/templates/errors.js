// The chosen model's errors and calibration.
const MOST_CLASSES_IN_A_MATRIX = 6;
const share = (part, whole) => whole ? percent(part / whole) : "–";

function confusionMatrix(counts) {
  const count = (value, total, isRight) => el("td",
    {style: `background: rgba(${isRight ? "59, 125, 216" : "209, 88, 79"}, ${value && 0.08 + 0.5 * value / total})`}, short(value));
  return wideTable({id: "confusion", class: "matrix"}, [heading(), view.classes.map(name => el("th", {}, el("small", {}, "predicted"), name)), heading("recall")],
    [...counts.map((line, actual) => el("tr", {}, el("th", {}, el("small", {}, "actually"), view.classes[actual]),
      line.map((value, at) => count(value, sum(line), at === actual)), cell(share(line[actual], sum(line))))),
    el("tr", {}, heading("precision"), counts.map((line, at) => cell(share(line[at], sum(counts.map(other => other[at]))))), cell())]);
}

function classesTable(counts) {
  return wideTable({id: "confusion"}, [heading("class", "", WORDS), heading("rows"), heading("recall"), heading("precision"), heading("most often taken for", "", WORDS)],
    counts.map((line, at) => {
      const wrong = line.map((value, other) => other === at ? 0 : value), worst = Math.max(...wrong);
      return el("tr", {}, words(view.classes[at]), cell(short(sum(line))), cell(share(line[at], sum(line))),
        cell(share(line[at], sum(counts.map(other => other[at])))), words(worst > 0 && `${view.classes[wrong.indexOf(worst)]} (${short(worst)})`));
    }));
}

function confusion({confusion: cells}) {
  const counts = view.classes.map(() => view.classes.map(() => 0));
  for (const [actual, predicted, count] of cells) counts[actual][predicted] = count;
  return el("div", {}, el("h3", {}, "Decisions"), view.classes.length > MOST_CLASSES_IN_A_MATRIX ? classesTable(counts) : confusionMatrix(counts),
    small("Recall is the share of a class that is found. Precision is the share of its predictions that are right."));
}

function calibration(bins) {
  const [predicted, observed] = view.calibrated, ends = bins.flatMap(([, , , low, high]) => [low, high]), xs = bins.map(bin => bin[1]);
  const both = range([...xs, ...ends], 0.04), isLevel = view.quantile !== null;
  const {figure, svg, x, y, line} = chart({xs: isLevel ? range(xs, 0.04) : both, ys: isLevel ? range([view.quantile, ...ends], 0.1) : both, xName: predicted, yName: observed});
  line((isLevel ? range(xs, 0.04) : both).map(end => [end, view.quantile ?? end]), DASHED);
  for (const [rows, mean, actual, low, high] of bins) {
    line([[mean, low], [mean, high]], {stroke: BLUE, opacity: 0.45});
    svg.append(el("circle", {cx: x(mean), cy: y(actual), r: 3, fill: BLUE}, el("title", {}, `${counted(rows, "row")}: ${short(mean, 3)} predicted, ${short(actual, 3)} observed`)));
  }
  return el("div", {id: "calibration"}, el("h3", {}, "Calibration"), figure,
    small("Rows with similar predictions, each with a 95% interval. Where the model is right on average, they lie on the dashed line."));
}

function residuals(histogram) {
  const tallest = Math.max(...densities(histogram).map(sum), 1);
  const {figure, svg, x, y} = chart({xs: range(histogram.edges), ys: [0, tallest * 1.05], xName: "actual minus predicted", yName: "rows"});
  svg.append(...bars(histogram, x, y, () => BLUE, 0.7));
  return el("div", {}, el("h3", {}, "Residuals"), figure, small(`On ${view.source}. The outer bars include the residuals beyond them.`));
}

function thresholdsTable(rows) {
  const shares = ["positive_rate", "recall", "specificity", "precision"];
  return [el("h3", {}, "Other thresholds"), wideTable({id: "thresholds"},
    ["threshold", `predicted ${view.classes[view.positive]}`, ...shares.slice(1), "cost for each row"].map(name => heading(name)),
    rows.map(row => el("tr", row.is_used ? {class: "own"} : {},
      cell(row.is_used && el("span", {class: "badge"}, "in use"), row.is_cheapest && el("span", {class: "badge"}, "cheapest"), short(row.threshold)),
      shares.map(name => cell(row[name] === null ? "–" : percent(row[name]))), cell(short(row.cost, 3)))))];
}

listeners.push(at => {
  const model = view.models[at], errors = model.errors;
  if (!showSection("errors-section", Boolean(errors))) return;
  fill(byId("measured"), `On ${errors.source}`, view.weighted ? ", with their weights. " : ". ",
    model.uncovered > 0 && `No rule fires on ${short(model.uncovered)} of ${view.source}, where the default answers. `,
    model.unanswered > 0 && `The errors leave out ${counted(model.unanswered, "row")} with no prediction.`);
  fill(byId("errors"), el("div", {class: "pair"}, errors.calibration.length > 0 && calibration(errors.calibration),
    errors.confusion.length > 0 && confusion(errors), model.residuals && residuals(model.residuals)), model.thresholds && thresholdsTable(model.thresholds));
});

// The chosen model: its scores, rules, membership functions and errors.
const view = data.view, classifies = view.classes.length > 0;
const CLASS_COLOURS = ["#3b7dd8", "#e8913a", "#3aa57c", "#c95f9b", "#8a6fd1", "#b5a22e", "#4bb3cf", "#d1584f", "#7d8b99", "#8c6b4f"];
const TERM_COLOURS = ["#46237a", "#3d4e9e", "#27739b", "#178f86", "#3d9b4a", "#8a9413", "#b5780a"];
const classColour = at => classifies ? CLASS_COLOURS[at % CLASS_COLOURS.length] : GREY;
const termColour = (at, count) => TERM_COLOURS[Math.round(at * (TERM_COLOURS.length - 1) / Math.max(count - 1, 1))];
const rowsText = count => `${short(count)} row${count === 1 ? "" : "s"}`;

function tiles(model, at) {
  const tile = (figure, words) => el("div", {class: "tile"}, el("b", {}, figure), words);
  const [measure, expected, training] = model.score ?? [];
  const which = data.rows.length === 1 ? "" : at === data.pick ? "; the pick" : "; not the pick";
  const [rules, conditions] = model.size.split(", ");
  return [tile(rules, `with ${conditions}${which}`), tile(model.used, `variable${model.used === 1 ? "" : "s"} used`),
    expected != null && tile(short(expected), `${measure} expected on new rows`),
    training != null && tile(short(training), `${measure} on the training rows`)];
}

function coverage(model, rule, at) {
  if (!model.coverage) return rule.covers === null ? "" : rowsText(rule.covers);
  const [count, composition] = model.coverage[at], byClass = classifies && composition;
  const parts = byClass ? composition.map((part, label) => [part / model.rows, classColour(label)]) : [[count / model.rows, BLUE]];
  const detail = composition === null || (classifies && rule.class === null) ? ""
    : classifies ? `; ${percent(composition[rule.class] / count)} are ${view.classes[rule.class]}` : `; their mean is ${short(composition)}`;
  return [meter(parts), el("span", {class: "numbers"}, rowsText(count) + detail)];
}

function rulesTable(model) {
  if (!model.rules.length) return [];
  const premise = rule => rule.if.map(([joint, words, numbers, closing]) => el("div", {},
    el("span", {class: "joint"}, joint), " ", words, el("span", {class: "numbers"}, numbers), closing));
  const covered = el("th", {class: "words", style: "width: 24%"}, "rows where it fires 0.5 or more",
    el("small", {}, `among ${view.source ?? "the training rows"}`));
  return [el("thead", {}, el("tr", {}, el("th"), el("th", {class: "words"}, "premise"), el("th", {class: "words"}, "conclusion"), covered)),
    el("tbody", {}, model.rules.map((rule, at) => el("tr", {}, el("td", {}, at + 1), el("td", {class: "words"}, premise(rule)),
      el("td", {class: "words"}, rule.class !== null && swatch(classColour(rule.class)), el("b", {}, rule.then)),
      el("td", {class: "words"}, coverage(model, rule, at)))))];
}

function termsChart({terms}, {name, extent, histogram}) {
  const width = 340, bottom = 108, x = scale(extent, 0, width), y = scale([0, 1000], bottom, 8);
  const tallest = histogram && Math.max(...densities(histogram).map(sum));
  let taken = -Infinity;
  const peaks = terms.map(([, peak, text]) => {
    const half = text.length * 3.5, middle = Math.min(Math.max(x(peak), half), width - half);
    if (middle - half < taken + 6) return null;
    taken = middle + half;
    return [el("line", {class: "axis", x1: x(peak), x2: x(peak), y1: bottom, y2: bottom + 4}),
      el("text", {x: middle, y: bottom + 17, "text-anchor": "middle"}, text)];
  });
  return [el("svg", {viewBox: `0 0 ${width} 130`, role: "img", "aria-label": `The terms of ${name}`},
    tallest > 0 && bars(histogram, x, scale([0, tallest], bottom, 20), classColour, 0.33),
    terms.map(([, , , curve], at) => el("polyline", {stroke: termColour(at, terms.length), "stroke-width": 2,
      points: curve.map(([along, degree]) => [along * width / 1000, y(degree)]).join(" ")})),
    el("line", {class: "axis", x1: 0, x2: width, y1: bottom, y2: bottom}), peaks),
  key(terms.map(([word, , text], at) => [termColour(at, terms.length), `${word} at ${text}`]))];
}

function categoriesChart({categories}) {
  if (!categories?.length) return el("p", {class: "small"}, "A condition on it holds fully or not at all.");
  const most = sum(categories[0][1]), shown = categories.slice(0, 7);
  return [el("table", {}, shown.map(([name, counts]) => el("tr", {}, el("td", {class: "words"}, name),
    el("td", {style: "width: 45%; opacity: .6"}, meter(counts.map((count, at) => [count / most, classColour(at)]))), el("td", {}, short(sum(counts)))))),
  categories.length > shown.length && el("p", {class: "small"}, "These are its commonest categories.")];
}

function variableCard(own) {
  const shared = view.variables[own.at], missing = shared.missing ? `Missing in ${rowsText(shared.missing)}. ` : "";
  return el("div", {}, el("h3", {}, shared.name), own.terms ? termsChart(own, shared) : !own.plain && categoriesChart(shared),
    el("p", {class: "small"}, missing, own.fill && `A missing value counts as ${own.fill}.`));
}

function confusionTable(model) {
  const counts = view.classes.map(() => view.classes.map(() => 0));
  for (const [actual, predicted, count] of model.confusion) counts[actual][predicted] = count;
  const share = (part, whole) => el("td", {class: "small"}, whole ? percent(part / whole) : "");
  const cell = (count, total, isRight) => el("td",
    {style: `background: rgba(${isRight ? "59, 125, 216" : "209, 88, 79"}, ${count && 0.08 + 0.5 * count / total})`}, short(count));
  return el("table", {id: "confusion"},
    el("thead", {}, el("tr", {}, el("th"), view.classes.map(name => el("th", {}, el("small", {}, "predicted"), name)), el("th", {}, "recall"))),
    el("tbody", {}, counts.map((line, actual) => el("tr", {}, el("th", {}, el("small", {}, "actually"), view.classes[actual]),
      line.map((count, at) => cell(count, sum(line), at === actual)), share(line[actual], sum(line)))),
    el("tr", {}, el("th", {}, "precision"), counts.map((line, at) => share(line[at], sum(counts.map(other => other[at])))))));
}

function residualCharts({bands, residuals}) {
  const reach = range(bands.flatMap(([predicted, actual, spread]) => [predicted, actual - spread, actual + spread]), 0.05);
  const fit = chart({xs: reach, ys: reach, xName: `predicted ${view.target}`, yName: `actual ${view.target}`});
  fit.line(reach.map(end => [end, end]), {stroke: GREY, "stroke-dasharray": "5 4", "stroke-width": 1});
  for (const [predicted, actual, spread] of bands) {
    fit.line([[predicted, actual - spread], [predicted, actual + spread]], {stroke: BLUE, opacity: 0.45});
    fit.svg.append(el("circle", {cx: fit.x(predicted), cy: fit.y(actual), r: 4, fill: BLUE}));
  }
  const tallest = Math.max(...densities(residuals).map(sum), 1);
  const misses = chart({xs: range(residuals.edges), ys: [0, tallest * 1.05], xName: "residual: actual minus predicted", yName: "rows"});
  misses.svg.append(...bars(residuals, misses.x, misses.y, () => BLUE, 0.7));
  return [el("div", {}, fit.svg, el("p", {class: "small"}, "Rows with similar predictions: their mean, and one standard deviation of their residuals.")),
    el("div", {}, misses.svg, el("p", {class: "small"}, "The outer bars include the residuals beyond them."))];
}

if (view.source) fill(byId("class-key"), [...key(view.classes.map((name, at) => [classColour(at), `${view.target} is ${name}`])).children]);

listeners.push(at => {
  const model = view.models[at];
  fill(byId("tiles"), tiles(model, at));
  fill(byId("default"), model.default, model.rules.length ? "." : ". This model has no rules, so every row gets the same answer.");
  fill(byId("rules"), rulesTable(model));
  fill(byId("legend"), model.legend);
  fill(byId("terms"), model.variables.map(variableCard));
  byId("terms-section").hidden = !model.variables.length;
  if (!view.source) return;
  fill(byId("measured"), `${classifies ? "Accuracy" : "RMSE"} is ${short(model.measured)} on ${view.source}`,
    view.weighted ? ", with their weights. " : ". ", model.uncovered > 0 && `No rule fires on ${rowsText(model.uncovered)}, where the default answers.`,
    model.unanswered > 0 && ` The errors leave out ${rowsText(model.unanswered)} with no prediction.`);
  fill(byId("errors"), classifies ? confusionTable(model) : residualCharts(model));
});

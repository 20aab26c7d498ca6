// The chosen model's rules and membership functions.
const classifies = view.classes.length > 0, hasManyClasses = view.classes.length > 2;
const CLASS_COLOURS = ["#3b7dd8", "#e8913a", "#3aa57c", "#c95f9b", "#8a6fd1", "#b5a22e", "#4bb3cf", "#d1584f", "#7d8b99", "#8c6b4f"];
const TERM_COLOURS = ["#46237a", "#3d4e9e", "#27739b", "#178f86", "#3d9b4a", "#8a9413", "#b5780a"];
const RULES_TO_FILTER = 12, hasColours = classifies && view.classes.length <= CLASS_COLOURS.length;
// Of two classes, the positive one has the warm colour.
const classColour = at => !hasColours ? GREY : CLASS_COLOURS[view.positive === null ? at : Number(at === view.positive)];
const termColour = (at, count) => TERM_COLOURS[Math.round(at * (TERM_COLOURS.length - 1) / Math.max(count - 1, 1))];
const premiseText = rule => rule.if.map(([joint, text, , closing]) => `${joint} ${text}${closing}`).join(" ");
const ruleFilter = {word: "", class: -1};

function coverage(model, rule, at) {
  if (!model.coverage) return rule.covers !== null && el("span", {class: "numbers"}, counted(rule.covers, view.unit));
  const [count, composition] = model.coverage[at];
  const parts = hasColours && composition ? composition.map((part, label) => [part / model.rows, classColour(label)]) : [[count / model.rows, BLUE]];
  const detail = composition === null || (classifies && rule.class === null) ? ""
    : classifies ? `; ${percent(composition[rule.class] / count)} are ${view.classes[rule.class]}`
      : view.hasEvents ? `; ${percent(composition)} had the event` : `; their mean is ${short(composition)}`;
  return [meter(parts), el("span", {class: "numbers"}, counted(count, "row") + detail)];
}

function rulesTable(model) {
  const premise = rule => rule.if.map(([joint, text, numbers, closing]) => el("div", {},
    el("span", {class: "joint"}, joint), " ", text, el("span", {class: "numbers"}, numbers), closing));
  const hasCoverage = model.coverage || model.rules.some(rule => rule.covers !== null), word = ruleFilter.word.trim().toLowerCase();
  const line = ([at, rule]) => el("tr", {class: "rule"}, cell(at + 1), words(premise(rule)),
    words(el("div", {}, el("span", {class: "joint"}, "THEN"), " ", el("b", {}, rule.then), rule.remarks.map(text => el("div", {class: "numbers"}, text)))),
    hasCoverage && words(coverage(model, rule, at)));
  const kept = [...model.rules.entries()].filter(([, rule]) =>
    [-1, rule.class].includes(ruleFilter.class) && `${premiseText(rule)} ${rule.then}`.toLowerCase().includes(word));
  const groups = !hasManyClasses ? [el("tbody", {}, kept.map(line))] : view.classes.map((name, label) => {
    const own = kept.filter(([, rule]) => rule.class === label);
    return own.length > 0 && el("tbody", {}, el("tr", {class: "group"}, el("th", {colspan: 4, scope: "rowgroup", class: "words"},
      el("h3", {}, hasColours && swatch(classColour(label)), `${view.target} is ${name}: ${counted(own.length, "rule")}`))), own.map(line));
  });
  return model.rules.length > 0 && [el("thead", {}, el("tr", {}, heading(), heading("premise", "", WORDS), heading("conclusion", "", {class: "words", style: "width: 36%"}),
    hasCoverage && heading(`${view.unit}s where it fires 0.5 or more`, `among ${view.source ?? `the training ${view.unit}s`}`, {class: "words", style: "width: 22%"}))),
  kept.length ? groups : el("tbody", {}, el("tr", {}, el("td", {colspan: 4, class: "words"}, "No rule fits the filter.")))];
}

function termsChart({terms}, {name, extent, histogram, isNumber}) {
  const bottom = 98, x = scale(extent, 0, WIDTH), y = scale([0, 1000], bottom, 6);
  const tallest = histogram && Math.max(...densities(histogram).map(sum));
  return [el("figure", {}, picture(120, `The terms of ${name}`,
    tallest > 0 && bars(histogram, x, scale([0, tallest], bottom, 18), classColour, 0.33),
    terms.map(([, , , curve], at) => el("polyline", {stroke: termColour(at, terms.length), "stroke-width": 2,
      points: curve.map(([along, degree]) => [along * WIDTH / 1000, y(degree)]).join(" ")})),
    el("line", {class: "axis", x1: 0, x2: WIDTH, y1: bottom, y2: bottom}),
    labelsUnder(isNumber ? ticks(extent) : terms.map(([, peak, text]) => [peak, text]).sort((a, b) => a[0] - b[0]), x, bottom))),
  key(terms.map(([text], at) => [termColour(at, terms.length), text]))];
}

function categoriesChart({categories}) {
  if (!categories?.length) return small("A condition on it holds fully or not at all.");
  const most = sum(categories[0][1]), listed = categories.slice(0, 7);
  return [el("table", {class: "plain"}, listed.map(([name, counts]) => el("tr", {}, words(name),
    el("td", {style: "width: 45%; opacity: .6"}, meter(counts.map((count, at) => [count / most, classColour(at)]))), cell(short(sum(counts)))))),
  categories.length > listed.length && small("These are its commonest categories.")];
}

function variableCard(own) {
  const shared = view.variables[own.at], missing = shared.missing ? `Missing in ${counted(shared.missing, "row")}. ` : "";
  return el("div", {}, el("h3", {}, shared.label ?? shared.name), own.terms ? termsChart(own, shared) : !own.plain && categoriesChart(shared),
    small(missing, view.unit === "row" && own.fill && `A missing value counts as ${own.fill}.`));
}

function filterRules(change) {
  Object.assign(ruleFilter, change);
  fill(byId("rules"), rulesTable(view.models[shown]));
}

fill(byId("rule-filters"), el("input", {id: "filter", type: "search", autocomplete: "off", placeholder: "Filter by a word",
  "aria-label": "Show only rules with this word", oninput: event => filterRules({word: event.target.value})}),
hasManyClasses && selector({id: "class-filter", "aria-label": "Show only the rules for this class"},
  ["All classes", ...view.classes], 0, at => filterRules({class: at - 1})));
if (view.source && hasColours) fill(byId("class-key"), keyEntries(view.classes.map((name, at) => [classColour(at), `${view.target} is ${name}`])));

listeners.push(at => {
  const model = view.models[at];
  fill(byId("default"), model.default, model.rules.length ? ". " : ". This model has no rules, so it always gives the same answer. ", model.threshold);
  byId("rule-filters").hidden = !(hasManyClasses || model.rules.length > RULES_TO_FILTER || ruleFilter.word);
  filterRules({});
  fill(byId("legend"), model.legend);
  fill(byId("terms"), model.variables.map(variableCard));
  showSection("terms-section", model.variables.length > 0);
});

// A row to try out. It keeps its entries when another model is chosen, and when the reader comes back to the page.
// An entry is the text of a field, or for a list its category, null for a missing one, or ANOTHER.
const ANOTHER = false, UNFINISHED = "?", MOST_CLASSES_SHOWN = 6, MOST_REASONS = 8;
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const entries = new Map(view.fields.map(field => [field.column, field.start]));
for (const [column, entry] of remembered("entries") ?? []) if (entries.has(column)) entries.set(column, entry === UNFINISHED ? "" : entry);

const fieldsOf = model => view.fields.filter(field => model.formula.inputs.some(input => input[1] === field.column));
const isEmpty = field => field.type === "select" ? entries.get(field.column) === null : entries.get(field.column).trim() === "";

function problemWith(field) {
  const entry = entries.get(field.column);
  if (field.type === "select" || isEmpty(field)) return null;
  if (field.type !== "number") return entry === UNFINISHED ? `${field.column} is not a whole date or time. Finish it, or clear it.` : null;
  return NUMBER.test(entry.trim()) && Number.isFinite(Number(entry)) ? null
    : `${field.column}: "${entry}" is not a number. Write one such as 1250.5, or clear the field for a missing value.`;
}

function control(field, id) {
  const now = entries.get(field.column), keep = () => remember("entries", [...entries]);
  const set = entry => { entries.set(field.column, entry); showAnswer(); };
  if (field.type === "select") {
    const cells = [...field.options, ANOTHER, null];
    return selector({id}, [...field.options, "(any other)", "(missing)"], cells.indexOf(cells.includes(now) ? now : ANOTHER), at => { set(cells[at]); keep(); });
  }
  // A field of the type number would drop a comma unseen, and give what it cannot read as empty.
  const box = el("input", {id, autocomplete: "off", value: now === UNFINISHED ? "" : now, ...field.type === "number" ? {type: "text"} : {type: field.type}});
  if (now === UNFINISHED) entries.set(field.column, "");
  const [low, high] = field.span ?? [], step = 10 ** Math.floor(Math.log10((high - low) / 100));
  const slider = high > low && el("input", {type: "range", autocomplete: "off", min: low, max: high, step: "any", value: NUMBER.test(now) ? now : low, "aria-label": field.column,
    oninput: () => set(box.value = String(Math.min(Math.max(Number((Math.round(slider.value / step) * step).toPrecision(12)), low), high))), onchange: keep});
  box.oninput = box.onkeyup = () => {
    const entry = box.validity.badInput ? UNFINISHED : box.value;
    if (entry === entries.get(field.column)) return;
    if (slider && NUMBER.test(entry.trim())) slider.value = entry.trim();
    set(entry);
    keep();
  };
  return [slider, box];
}

function chancesOf(model, scores) {
  const shares = model.single_winner ? scores : scores.map(score => Math.exp(score - Math.max(...scores)));
  return shares.map(each => each / sum(shares));
}

function decisionOf(model, scores) {
  if (model.cutOff === null) return scores.indexOf(Math.max(...scores));
  return chancesOf(model, scores)[view.positive] >= model.cutOff ? view.positive : 1 - view.positive;
}

function predictionView(model, scores, bounds) {
  const number = at => (Number.isNaN(scores[at]) ? "missing" : short(scores[at], 6))
    + (bounds.length ? ` (from ${short(bounds[2 * at], 6)} to ${short(bounds[2 * at + 1], 6)})` : "");
  const prediction = el("span", {id: "prediction"},
    view.predicted.map((name, at) => `${name} is ${classifies ? view.classes[decisionOf(model, scores)] : number(at)}`).join(", "));
  if (model.baseline) return [prediction, el("table", {}, tableParts([heading(view.target, "", WORDS), heading("chance of no event by then")],
    model.baseline.map(([time, hazard]) => el("tr", {}, words(short(time)), cell(percent(Math.exp(-scores[0] * hazard)))))))];
  if (!classifies) return prediction;
  const chances = chancesOf(model, scores), likeliest = [...chances.keys()].sort((a, b) => chances[b] - chances[a]).slice(0, MOST_CLASSES_SHOWN);
  return [prediction, el("table", {}, tableParts([heading(), heading("probability", "", {colspan: 2})], (hasManyClasses ? likeliest : [0, 1]).map(at =>
    el("tr", {}, words(view.classes[at]), el("td", {class: "share"}, meter([[chances[at], classColour(at)]])), cell(percent(chances[at])))))),
  small(model.threshold, chances.length > MOST_CLASSES_SHOWN && "These are the likeliest classes.")];
}

function reasonsTable(model, row, scores) {
  const about = !classifies ? 0 : view.positive ?? decisionOf(model, scores);
  // A class's score only means something beside the others'.
  const lead = amounts => !classifies ? amounts[0] : hasManyClasses ? amounts[about] - sum(amounts) / amounts.length : amounts[about] - amounts[1 - about];
  const all = [...reasons(model, row)].map(([name, amounts]) => [name, lead(amounts)]).sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
  const found = all.filter(([, amount]) => Math.abs(amount) > 1e-9 * Math.abs(all[0][1])), listed = found.slice(0, MOST_REASONS);
  if (!found.length) return small("No column moves this row away from the typical one.");
  if (found.length > listed.length) listed.push(["all others", sum(found.slice(MOST_REASONS).map(([, amount]) => amount))]);
  const size = Math.max(...listed.map(([, amount]) => Math.abs(amount))), scoreName = view.multiplies ? "factor" : view.scoreNames[hasManyClasses ? about : 0];
  return el("table", {id: "reasons"}, tableParts([heading("reasons", "against the typical row", WORDS), heading(scoreName, "", {colspan: 2})],
    listed.map(([name, amount]) => el("tr", {}, words(name), el("td", {class: "share"},
      meter([[0.5 + Math.min(amount, 0) / size / 2, "transparent"], [Math.abs(amount) / size / 2, amount > 0 ? RED : BLUE]])), cell(effectText(amount))))));
}

function notes(model, values) {
  const outside = model.variables.slice(0, values.length).flatMap((own, at) => {
    const {name, span} = view.variables[own.at];
    if (Number.isNaN(values[at])) return `${name} is taken as a missing value${own.fill ? `, which counts as ${own.fill}` : ""}.`;
    return span && (values[at] < span[0] || values[at] > span[1]) ? `${name} is outside ${model.score ? "the range of the training rows" : "its range"}.` : [];
  });
  return outside.map(text => el("p", {class: "note"}, text));
}

function answer(model) {
  const fields = fieldsOf(model), problems = fields.map(problemWith);
  fields.forEach((field, at) => byId(`field-${view.fields.indexOf(field)}`).setAttribute("aria-invalid", problems[at] !== null));
  if (problems.some(Boolean)) return [el("span", {id: "prediction"}, "No prediction"), problems.map(text => text && el("p", {class: "note", role: "alert"}, text))];
  const row = new Map(fields.map(field => [field.column, isEmpty(field) ? null : entries.get(field.column)]));
  const {values, firing, amounts, scores, bounds} = infer(model.formula, row);
  const fired = [...firing.keys()].filter(at => firing[at] > 0).sort((a, b) => Math.abs(amounts[b]) - Math.abs(amounts[a]));
  const line = at => el("tr", {}, cell(at + 1), words(premiseText(model.rules[at]), !model.adds && !classifies && ` THEN ${model.rules[at].then}`),
    cell(short(firing[at], 3)), el("td", {class: "any-text"}, model.adds ? effectText(amounts[at]) : short(amounts[at]),
      classifies && !(model.signed && view.positive !== null) && ` for ${view.classes[model.rules[at].class]}`));
  return [predictionView(model, scores, bounds), notes(model, values), model.typicalRow && model.rules.length > 0 && reasonsTable(model, row, scores),
    small(model.default, fired.length ? "." : ". No rule fires, so that is the answer."),
    fired.length > 0 && el("table", {id: "fired"}, tableParts([heading("rule"), heading(), heading("firing"), heading(model.adds ? "gives" : "strength")], fired.map(line)))];
}

const showAnswer = () => fill(byId("answer"), answer(view.models[shown]));

listeners.push(at => {
  const model = view.models[at];
  if (!showSection("trial-section", Boolean(model.formula))) return;
  fill(byId("fields"), fieldsOf(model).sort((a, b) => model.ranking.indexOf(a.column) - model.ranking.indexOf(b.column)).map(field => {
    const id = `field-${view.fields.indexOf(field)}`;
    return el("div", {class: "field"}, el("label", {for: id}, field.column, field.unit && el("span", {class: "numbers"}, ` (${field.unit})`)), control(field, id));
  }));
  showAnswer();
});

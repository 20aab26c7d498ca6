// A row to try out. It keeps its values when another model is chosen.
const trial = new Map(view.fields.map(field => [field.column, field.start]));
const ANOTHER = Symbol("another category");
const signed = value => (value > 0 ? "+" : "") + short(value);

function control(field, id, changed) {
  const now = trial.get(field.column), set = value => { trial.set(field.column, value); changed(); };
  if (field.type === "select") {
    const cells = [...field.options, ANOTHER, null], words = [...field.options, "(any other)", "(missing)"];
    return el("select", {id, onchange: event => set(cells[event.target.selectedIndex])},
      words.map((text, at) => el("option", cells[at] === now ? {selected: ""} : {}, text)));
  }
  const box = el("input", {id, type: field.type, step: "any", value: now ?? ""});
  const [low, high] = field.span ?? [], step = 10 ** Math.floor(Math.log10((high - low) / 100));
  const slider = high > low && el("input", {type: "range", min: low, max: high, step: "any", value: now ?? low, "aria-label": field.column,
    oninput: () => set(box.value = Math.min(Math.max(Number((Math.round(slider.value / step) * step).toPrecision(12)), low), high))});
  box.oninput = () => {
    if (slider && box.value) slider.value = box.value;
    set(box.value || null);
  };
  return [slider, box];
}

function predictionView(model, scores, bounds) {
  const best = scores.indexOf(Math.max(...scores));
  const number = at => (Number.isNaN(scores[at]) ? "missing" : short(scores[at], 6))
    + (bounds.length ? ` (from ${short(bounds[2 * at], 6)} to ${short(bounds[2 * at + 1], 6)})` : "");
  const prediction = el("span", {id: "prediction"},
    view.targets.map((target, at) => `${target} is ${classifies ? view.classes[best] : number(at)}`).join(", "));
  if (!classifies) return prediction;
  const shares = model.single_winner ? scores : scores.map(score => Math.exp(score - scores[best])), total = sum(shares);
  return [prediction, el("table", {}, el("tr", {}, el("th"), el("th"), el("th", {}, "probability"), el("th", {}, "score")),
    shares.map((share, at) => el("tr", {}, el("td", {class: "words"}, view.classes[at]),
      el("td", {style: "width: 35%"}, meter([[share / total, classColour(at)]])), el("td", {}, percent(share / total)), el("td", {}, short(scores[at])))))];
}

function answer(model) {
  const {values, firing, amounts, scores, bounds} = infer(model.formula, trial);
  const fired = firing.map((_, at) => at).filter(at => firing[at] > 0).sort((a, b) => Math.abs(amounts[b]) - Math.abs(amounts[a]));
  const outside = model.variables.map(own => view.variables[own.at]).filter(({span}, at) => span && (values[at] < span[0] || values[at] > span[1]));
  const premise = rule => rule.if.map(([joint, words, , closing]) => `${joint} ${words}${closing}`).join(" ");
  const line = at => el("tr", {}, el("td", {}, at + 1), el("td", {class: "words"}, premise(model.rules[at]),
    !model.adds && !classifies && ` THEN ${model.rules[at].then}`),
    el("td", {}, short(firing[at], 3)), el("td", {}, (model.adds ? signed : short)(amounts[at]), classifies && ` for ${view.classes[model.rules[at].class]}`));
  return [predictionView(model, scores, bounds), outside.map(({name}) => el("p", {class: "note"}, `${name} is outside ${model.score ? "the range of the training rows" : "its range"}.`)),
    el("p", {class: "small"}, model.default, fired.length ? "." : ". No rule fires, so that is the answer."),
    fired.length > 0 && el("table", {}, el("tr", {}, el("th", {}, "rule"), el("th"), el("th", {}, "firing"), el("th", {}, model.adds ? "adds" : "strength")), fired.map(line))];
}

listeners.push(at => {
  const model = view.models[at], changed = () => fill(byId("answer"), answer(model));
  byId("trial-section").hidden = !model.formula;
  if (!model.formula) return;
  const read = new Set(model.formula.inputs.map(input => input[1]));
  fill(byId("fields"), view.fields.map((field, place) => read.has(field.column) &&
    el("div", {class: "field"}, el("label", {for: `field-${place}`}, field.column), control(field, `field-${place}`, changed))));
  changed();
});

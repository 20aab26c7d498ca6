// What the chosen model predicts, how it compares with others on held-out rows, and which columns matter to it.
const withInterval = estimate => !estimate || estimate[0] === null ? cell("–")
  : cell(aligned(estimate[0]), estimate[1] != null && el("div", {class: "numbers"}, `${aligned(estimate[1])} to ${aligned(estimate[2])}`));

function tiles(model, at) {
  const tile = (figure, text) => el("div", {class: "tile"}, el("b", {}, figure), text);
  const [rules, conditions] = model.size.split(", "), [measure, expected, training] = model.score ?? [];
  const held = view.comparison?.models[at], names = view.comparison?.measures ?? [];
  return [tile(rules.split(" ")[0], `${rules.split(" ")[1]}, with ${conditions}`), tile(model.used, `column${model.used === 1 ? "" : "s"} used`),
    held ? names.slice(0, 2).map((name, place) => tile(aligned(held[place][0]), `${name} on held-out rows`))
      : expected != null && tile(aligned(expected), `${measure} expected on new rows`),
    training != null && tile(aligned(training), `${measure} on the training rows`)];
}

function comparisonTable(model, at) {
  const {measures, models, rivals, rows, verdicts, note} = view.comparison;
  const line = (name, about, estimates, attributes = {}) => el("tr", attributes, words(name, el("div", {class: "numbers"}, about)), estimates.map(withInterval));
  return [verdicts[at] && el("p", {id: "verdict"}, verdicts[at]),
    wideTable({id: "held-out"}, [heading(rows ? `On ${short(rows)} held-out rows` : "On held-out rows", "with 95% intervals", WORDS),
      measures.map((name, place) => heading(name, view.comparison.directions[place]))],
    [line("This model", model.size, models[at], {class: "own"}), rivals.map(([name, about, estimates]) => line(name, about, estimates))]),
    small(verdicts[at].includes("level") && "Level means that the other's figure lies within this model's interval. ", note)];
}

function testTable(model) {
  return [el("h3", {}, `On ${view.source}`), el("div", {class: "estimates", id: "tested"}, model.tested.map(([name, [value, low, high]]) =>
    value !== null && el("div", {}, el("b", {}, aligned(value)), ` ${name}`, low !== null && el("div", {class: "numbers"}, `${aligned(low)} to ${aligned(high)}`))))];
}

function columnsTable({importances}) {
  const most = importances[0][1] || 1, wasResampled = importances.some(([, , chosen]) => chosen !== null);
  const whole = share => share < 0.005 ? "under 1%" : `${Math.round(100 * share)}%`;
  return tableParts([heading("column", "", WORDS), heading("share of the effect", "", {colspan: 2, class: "words"}),
    wasResampled && heading("chosen by", "of the resamples"), heading("typically")],
  importances.map(([name, share, chosen, typical]) => el("tr", {}, words(name), el("td", {class: "share"}, meter([[share / most, BLUE]])),
    cell(whole(share)), wasResampled && cell(chosen !== null && whole(chosen)), el("td", {class: "any-text"}, typical))));
}

listeners.push(at => {
  const model = view.models[at];
  fill(byId("purpose"), view.purpose, " ", model.threshold);
  fill(byId("tiles"), tiles(model, at));
  fill(byId("comparison"), view.comparison && comparisonTable(model, at), model.tested && testTable(model));
  if (!showSection("columns-section", model.importances.length > 0)) return;
  fill(byId("typical"), model.typical);
  fill(byId("columns"), columnsTable(model));
});

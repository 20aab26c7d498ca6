// Mined rules: a list in which the chosen one opens in plain words, and their support against their confidence.
const findings = data.rows.map(row => Object.fromEntries(view.header.map((name, at) => [name, row[at]])));
const figures = ["unusualness", "mean", "support", "confidence", "lift", "covers"].filter(name => name in findings[0]);
const usual = finding => finding.confidence / finding.lift;

// The numbers behind a term stand in brackets after it, and are set in smaller type.
const withSmallNumbers = text => text.split(/( \([01] (?:up to|below) [^()]*\))/).map((part, at) => at % 2 ? el("span", {class: "numbers"}, part) : part);
function sentence(rule) {
  const parts = rule.split(/(?:^| )(IF|AND|THEN) /).slice(1);
  return parts.flatMap((joint, at) => at % 2 ? [] : el("div", {}, el("span", {class: "joint"}, joint), " ", withSmallNumbers(parts[at + 1]), " "));
}

function balance() {
  const {figure, svg, x, y} = chart({xs: range([0, ...findings.map(each => each.support)]), xName: "support",
    ys: range(findings.map(each => each.confidence), 0.07), yName: "confidence"});
  findings.forEach((finding, at) => svg.append(el("circle", {cx: x(finding.support), cy: y(finding.confidence), r: 3.5, ...mark(at)}, el("title", {}, finding.rule))));
  return figure;
}

function details(finding) {
  const degree = (text, value, colour) => el("div", {}, `${text}: ${percent(value)}`, meter([[value, colour]]));
  return el("tr", {id: "finding"}, el("td", {colspan: figures.length + 2, class: "words"},
    el("p", {}, `It covers ${counted(finding.covers, "row")}: those that fit its conditions to a degree of 0.5 or more.`,
      "holds" in finding && ` In ${short(finding.holds)} of them, ${finding.conclusion}.`, "mean" in finding && ` Their mean is ${short(finding.mean)}.`),
    el("p", {}, `Its fuzzy confidence that ${finding.conclusion} also counts the rows that fit only partly, each by its degree:`),
    el("div", {class: "degrees"}, degree("with no condition", usual(finding), GREY), degree("with its conditions", finding.confidence, BLUE),
      degree("on the held-out rows alone", finding.held_out_confidence, BLUE)),
    small(`Corrected p-value: ${finding.p_value < 1e-12 ? "below 1e-12" : finding.p_value.toPrecision(2)}.`,
      finding.dominated === 1 && " Another rule beats it on every objective, but none joins these columns.")));
}

const lines = findings.map((finding, at) => el("tr", {...choosing(at), class: "rule"}, cell(at === data.pick && el("span", {class: "badge"}, "pick"), at),
  words(sentence(finding.rule)), figures.map(name => el("td", {"data-name": name}, short(finding[name], 3)))));

function filter() {
  const word = byId("filter").value.trim().toLowerCase();
  lines.forEach((line, at) => line.hidden = !findings[at].rule.toLowerCase().includes(word));
  byId("finding").hidden = lines[shown].hidden;
}

fill(byId("rules"), tableParts([heading(), heading("rule", "", WORDS), figures.map(name => heading(name))], lines));
fill(byId("balance"), balance());
byId("filter").oninput = filter;

listeners.push((at, isUsers) => {
  if (lines[at].hidden) byId("filter").value = "";
  byId("finding")?.remove();
  lines[at].after(details(findings[at]));
  filter();
  if (isUsers || linked() !== null) for (const node of [byId("finding"), lines[at]]) node.scrollIntoView({block: "nearest"});
});

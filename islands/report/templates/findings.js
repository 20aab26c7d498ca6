// Mined rules: their support against their confidence, a list of them, and the chosen one in plain words.
const findings = data.rows.map(row => Object.fromEntries(data.view.header.map((name, at) => [name, row[at]])));
const usual = finding => finding.confidence / finding.lift;

// The numbers behind a term stand in brackets after it, and are set in smaller type.
const withSmallNumbers = text => text.split(/( \([01] (?:up to|below) [^()]*\))/).map((part, at) => at % 2 ? el("span", {class: "numbers"}, part) : part);
function sentence(rule) {
  const parts = rule.split(/(?:^| )(IF|AND|THEN) /).slice(1);
  return parts.flatMap((joint, at) => at % 2 ? [] : el("div", {}, el("span", {class: "joint"}, joint), " ", withSmallNumbers(parts[at + 1]), " "));
}

function balance() {
  const {svg, x, y} = chart({xs: range([0, ...findings.map(each => each.support)], 0), xName: "support",
    ys: range(findings.map(each => each.confidence), 0.07), yName: "confidence"});
  findings.forEach((finding, at) => svg.append(
    el("circle", {cx: x(finding.support), cy: y(finding.confidence), r: 4.5, class: "mark", ...choosing(at)}, el("title", {}, finding.rule))));
  return svg;
}

function list() {
  const figures = ["unusualness", "mean", "support", "confidence", "lift", "covers"].filter(name => name in findings[0]);
  const word = byId("filter").value.trim().toLowerCase(), chosen = Number(byId("chosen").value);
  const rows = findings.map((finding, at) => finding.rule.toLowerCase().includes(word) &&
    el("tr", {...choosing(at), class: at === chosen ? "chosen" : ""},
      el("td", {}, at === data.pick && el("span", {class: "badge"}, "pick"), at), el("td", {class: "words"}, sentence(finding.rule)),
      figures.map(name => el("td", {}, short(finding[name], 3))),
      el("td", {}, meter([[usual(finding), GREY], [finding.confidence - usual(finding), BLUE]]))));
  fill(byId("rules"), el("thead", {}, el("tr", {}, el("th", {}, "number"), el("th", {class: "words"}, "rule"),
    figures.map(name => el("th", {}, name)), el("th", {}, "confidence", el("small", {}, "grey: in all rows")))), el("tbody", {}, rows));
}

listeners.push(at => {
  const finding = findings[at];
  const share = (words, value, colour) => [el("div", {class: "small"}, `${words}: ${percent(value)}`), meter([[value, colour]])];
  fill(byId("finding"), el("h3", {}, `Number ${at}`), el("p", {}, finding.rule),
    el("p", {}, `It covers ${short(finding.covers)} rows.`, "mean" in finding && ` Their mean is ${short(finding.mean)}.`,
      ` How often ${finding.conclusion}:`),
    share("in all rows", usual(finding), GREY), share("where the conditions hold", finding.confidence, BLUE),
    share("there, in the held-out rows alone", finding.held_out_confidence, BLUE),
    el("p", {class: "small"}, `Corrected p-value: ${finding.p_value < 1e-12 ? "below 1e-12" : finding.p_value.toPrecision(2)}.`,
      finding.dominated === 1 && " Another rule beats it on every objective, but none joins these columns."));
});

fill(byId("balance"), balance());
byId("filter").oninput = list;
list();

// A controller beside the baselines: the front in error and effort, time responses, surfaces and rules.
const view = data.view, BASELINE_COLOURS = ["#d9730d", "#3b9150", "#9456b5", "#b8433a"];
const names = data.columns.map(words => words[0].replaceAll(" ", "_"));
const ownRow = at => Object.fromEntries(names.map((name, place) => [name, data.rows[at][place]]));
// An environment has a return, which is to be large, where a plant has an error.
const score = names.includes("error") ? "error" : "return", loss = row => score === "error" ? row.error : -row.return;
const kindOf = baseline => baseline.text.split(":")[0];
const leastBy = (items, size) => items.reduce((best, each) => size(each) < size(best) ? each : best);

// Of each kind of baseline: the most accurate, and the one whose error is nearest to this controller's.
function closestBaselines(row) {
  return [...new Set(view.baselines.map(kindOf))].flatMap(kind => {
    const all = view.baselines.filter(each => kindOf(each) === kind), best = leastBy(all, each => loss(each.row));
    const near = leastBy(all, each => Math.abs(each.row[score] - row[score]));
    return [{...best, label: all.length > 1 ? `${kind}, most accurate` : kind}, ...near === best ? [] : [{...near, label: `${kind}, nearest in ${score}`}]];
  }).map((each, at) => ({...each, colour: BASELINE_COLOURS[at % BASELINE_COLOURS.length]}));
}

function tradeOff(chosen) {
  const ours = data.rows.map((_, at) => ownRow(at)), theirs = view.baselines.map(each => each.row), all = [...ours, ...theirs];
  const {svg, x, y} = chart({xs: range(all.map(row => row.effort)), ys: range(all.map(row => row[score]), 0.04), xName: "effort", yName: score});
  svg.append(...view.baselines.map(({row, text}) => el("circle", {cx: x(row.effort), cy: y(row[score]), r: 2.5, fill: GREY}, el("title", {}, text))));
  svg.append(...ours.map((row, at) => el("circle",
    {cx: x(row.effort), cy: y(row[score]), r: 3.5, class: at === chosen ? "mark chosen" : "mark", ...choosing(at)}, hint(at))));
  return el("div", {}, svg, key([[BLUE, "fuzzy controllers"], [GREY, "baselines"]]));
}

function response(signal, controllers) {
  const lines = controllers.map(each => each.response[signal]), targets = [view.targets[signal] ?? []].flat();
  const seconds = view.interval * (Math.max(...lines.map(each => each.length)) - 1), [unit, size] = score === "return" ? ["steps", 1] : seconds > 7200 ? ["h", 3600] : ["s", 1];
  const {svg, line} = chart({xs: [0, seconds / size], ys: range([...lines.flat(), ...targets], 0.05), xName: `time (${unit})`, yName: view.shown[signal]});
  if (targets.length) line(lines[0].map((_, point) => [point * view.interval / size, targets[point] ?? targets[0]]),
    {stroke: GREY, "stroke-dasharray": "5 4", "stroke-width": 1});
  controllers.forEach(({colour}, at) => line(lines[at].map((value, point) => [point * view.interval / size, value]),
    colour === BLUE ? {stroke: colour, class: "response"} : {stroke: colour, class: "response", "stroke-width": 1, opacity: 0.7}));
  return el("div", {}, svg, key(controllers.map(each => [each.colour, each.label])));
}

function surface({command, range: [least, most], axes: [across, up], rest, levels}) {
  const {svg, x, y, line} = chart({xs: across.slice(1), ys: up ? up.slice(1) : [least, most], xName: across[0], yName: up ? up[0] : command});
  const place = ([, low, high], at) => low + (high - low) * Math.min(Math.max(at / (levels[0].length - 1), 0), 1);
  const value = level => least + (most - least) * level / 100, shade = level => `hsl(212 65% ${96 - 0.72 * level}%)`;
  if (!up) line(levels[0].map((level, at) => [place(across, at), value(level)]), {stroke: BLUE});
  else levels.forEach((cells, row) => cells.forEach((level, at) => {
    const left = x(place(across, at - 0.5)), top = y(place(up, row + 0.5));
    svg.append(el("rect", {x: left, y: top, width: x(place(across, at + 0.5)) - left, height: y(place(up, row - 0.5)) - top,
      fill: shade(level), "shape-rendering": "crispEdges"}, el("title", {}, `${command} ${short(value(level), 3)}`)));
  }));
  const held = rest.map(([name, at]) => `${name} at ${short(at, 3)}`).join(", ");
  return el("div", {}, el("h3", {}, command, held && `, with ${held}`), svg, up && key([0, 25, 50, 75, 100].map(level => [shade(level), short(value(level), 3)])));
}

listeners.push(chosen => {
  const controller = view.controllers[chosen], row = ownRow(chosen);
  const controllers = [...closestBaselines(row), {...controller, row, colour: BLUE, label: `number ${chosen}`, text: ""}];
  fill(byId("responses"), view.shown.map((_, signal) => response(signal, controllers)), tradeOff(chosen));
  fill(byId("baselines"), el("thead", {}, el("tr", {}, el("th"), names.map(name => el("th", {}, name.replaceAll("_", " "))))),
    el("tbody", {}, controllers.map(each => el("tr", {},
      el("td", {class: "words"}, swatch(each.colour), each.label, el("div", {class: "small"}, each.text.split(":")[1])),
      names.map(name => el("td", {}, short(each.row[name])))))));
  fill(byId("surfaces"), controller.surfaces.length ? controller.surfaces.map(surface) : "This controller has no rules: its command is constant.");
  fill(byId("controller"), controller.text);
});

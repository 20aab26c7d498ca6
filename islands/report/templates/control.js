// A controller beside the baselines: the verdict, the figures, time responses, the trade-off and the surfaces.
const BASELINE_COLOURS = ["#d9730d", "#3b9150", "#9456b5", "#b8433a"], MOST_BASELINES = 4;
const ownRow = at => Object.fromEntries(view.figures.map((name, place) => [name, data.rows[at][place]]));
// An environment has a return, which is to be large, where a plant has an error.
const score = view.figures.includes("error") ? "error" : "return";
const named = (name, unit) => unit ? `${name} (${unit})` : name;
const withUnit = name => named(name, view.signals[name]), measureName = name => named(name.replaceAll("_", " "), view.measures[name]?.[0]);
const kindOf = baseline => baseline.text.split(":")[0];

// Those that the verdict speaks of, and then the first of each other kind, such as a damper that is always on.
function baselinesFor({rivals}) {
  const spoken = rivals.map(([title, at]) => ({...view.baselines[at], label: `${kindOf(view.baselines[at])}, the ${title}`}));
  const others = [...new Set(view.baselines.map(kindOf))].filter(kind => !spoken.some(each => kindOf(each) === kind))
    .map(kind => ({...view.baselines.find(each => kindOf(each) === kind), label: kind}));
  return [...spoken, ...others].slice(0, MOST_BASELINES).map((each, at) => ({...each, colour: BASELINE_COLOURS[at]}));
}

function tradeOff() {
  const ours = data.rows.map((_, at) => ownRow(at)), all = [...ours, ...view.baselines.map(each => each.row)];
  // Efforts often span several powers of ten.
  const xs = range(all.map(row => row.effort)), isWide = xs[0] > 0 && xs[1] > 30 * xs[0];
  const powers = isWide && ticks(xs.map(Math.log10), 1).map(([power]) => [10 ** power, short(10 ** power)]);
  const {figure, svg, x, y} = chart({xs, ...isWide && {across: Math.log10, xMarks: powers}, ys: range(all.map(row => row[score]), 0.04), xName: measureName("effort"), yName: measureName(score)});
  svg.append(...view.baselines.map(({row, text}) => el("circle", {cx: x(row.effort), cy: y(row[score]), r: 2, fill: GREY}, el("title", {}, text))));
  svg.append(...ours.map((row, at) => el("circle", {cx: x(row.effort), cy: y(row[score]), r: 2.5, ...mark(at)}, hint(at))));
  return [el("h3", {}, "The trade-off"), figure, key([[BLUE, "fuzzy controllers; the filled one is shown"], [GREY, "baselines"]])];
}

function response(signal, controllers) {
  const lines = controllers.map(each => each.response[signal]), targets = [view.targets[signal] ?? []].flat();
  const seconds = view.interval * (Math.max(...lines.map(each => each.length)) - 1), [unit, size] = score === "return" ? ["steps", 1] : seconds > 7200 ? ["h", 3600] : ["s", 1];
  const {figure, line} = chart({xs: [0, seconds / size], ys: range([...lines.flat(), ...targets], 0.05), xName: `time (${unit})`, yName: withUnit(view.shown[signal])});
  const timed = values => values.map((value, point) => [point * view.interval / size, value]);
  if (targets.length) line(timed(lines[0].map((_, point) => targets[point] ?? targets[0])), DASHED);
  [...controllers.entries()].reverse().forEach(([at, {colour}]) => line(timed(lines[at]), {stroke: colour, class: "response", ...at && {"stroke-width": 1, opacity: 0.75}}));
  return el("div", {}, el("h3", {}, view.shown[signal]), figure, key([...controllers.map(each => [each.colour, each.label]), ...targets.length ? [[GREY, "target"]] : []]));
}

function surface({command, range: [least, most], axes: [across, up], rest, levels}) {
  const {figure, svg, x, y, line} = chart({xs: across.slice(1), ys: up ? up.slice(1) : [least, most], xName: withUnit(across[0]), yName: withUnit(up ? up[0] : command)});
  const place = ([, low, high], at) => low + (high - low) * Math.min(Math.max(at / (levels[0].length - 1), 0), 1);
  const value = level => least + (most - least) * level / 100, shade = level => `hsl(212 65% ${96 - 0.72 * level}%)`;
  if (!up) line(levels[0].map((level, at) => [place(across, at), value(level)]), {stroke: BLUE});
  else levels.forEach((cells, row) => cells.forEach((level, at) => {
    // Cells overlap a little, or a PDF would show seams between them.
    const left = x(place(across, at - 0.5)), top = y(place(up, row + 0.5));
    svg.append(el("rect", {x: left, y: top, width: x(place(across, at + 0.6)) - left, height: y(place(up, row - 0.6)) - top,
      fill: shade(level), "shape-rendering": "crispEdges"}, el("title", {}, `${command} ${short(value(level), 3)}`)));
  }));
  const held = rest.map(([name, at]) => `${name} at ${short(at, 3)}`).join(", ");
  return el("div", {}, el("h3", {}, withUnit(command), held && `, with ${held}`), figure, up && key([0, 25, 50, 75, 100].map(level => [shade(level), short(value(level), 3)])));
}

function figuresTable(controllers) {
  const names = view.figures.filter(name => !["rules", "conditions"].includes(name));
  const text = (name, value) => name === "within_limits" ? (value ? "yes" : "no") : short(value, 3);
  return [wideTable({}, [heading(), controllers.map(each => el("th", {}, swatch(each.colour), each.label))],
    names.map(name => el("tr", {}, words(measureName(name), el("div", {class: "numbers"}, view.measures[name][1])),
      controllers.map((each, at) => cell(at ? text(name, each.row[name]) : el("b", {}, text(name, each.row[name]))))))),
  controllers.map(each => each.text?.includes(":") && small(swatch(each.colour), each.text))];
}

fill(byId("trade-off"), tradeOff());

listeners.push(chosen => {
  const controller = view.controllers[chosen];
  const controllers = [{...controller, row: ownRow(chosen), colour: BLUE, label: `Controller ${chosen}`}, ...baselinesFor(controller)];
  fill(byId("verdict"), controller.verdict);
  fill(byId("baselines"), figuresTable(controllers));
  fill(byId("responses"), view.shown.map((_, signal) => response(signal, controllers)));
  fill(byId("surfaces"), controller.surfaces.length ? controller.surfaces.map(surface) : "This controller has no rules: its command is constant.");
});

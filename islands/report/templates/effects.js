// How each variable of the chosen model, and each pair that shares a rule, moves the typical row's score.
const MOST_CATEGORIES = 10;
let shownScore = 0;
const effectText = value => view.multiplies ? `× ${short(Math.exp(value), 3)}` : signed(value, 3);
const effectMarks = ends => view.multiplies ? factorTicks(ends) : ticks(ends, 0, 5).map(([value, text]) => [value, (value > 0 ? "+" : "") + text]);

function curve({name, values, marks, typical}, [effect, low, high], ys) {
  const known = [...values.keys()].filter(at => values[at] !== null), xs = range(values), along = ends => known.map(at => [values[at], ends[at]]);
  const {figure, svg, x, y, line, area} = chart({xs, ys, xName: "", height: 150, xMarks: marks ?? ticks(xs), yMarks: effectMarks(ys)});
  svg.setAttribute("aria-label", `The effect of ${name}`);
  if (low) area([...along(low), ...along(high).reverse()], {class: "band"});
  line(xs.map(end => [end, 0]), DASHED);
  line(along(effect), {stroke: BLUE, class: "effect"});
  if (typical !== null) svg.append(el("circle", {cx: x(typical), cy: y(0), r: 3, fill: BLUE}));
  return [figure, values.includes(null) && small(`A missing value: ${effectText(effect.at(-1))}.`)];
}

function categoryEffects({name, labels}, [effect, low, high], ends) {
  const order = [...labels.keys()].sort((a, b) => Math.abs(effect[b]) - Math.abs(effect[a])).slice(0, MOST_CATEGORIES).sort((a, b) => effect[b] - effect[a]);
  const left = marginFor(order.map(at => labels[at])), x = scale(ends, left + 4, WIDTH - 10), y = place => 12 + 17 * place, bottom = y(order.length) - 6;
  return [el("figure", {}, picture(bottom + 20, `The effect of ${name}`,
    el("line", {...DASHED, x1: x(0), x2: x(0), y1: 2, y2: bottom}), el("line", {class: "axis", x1: left, x2: WIDTH, y1: bottom, y2: bottom}),
    order.map((at, place) => el("g", {}, el("title", {}, `${labels[at]}: ${effectText(effect[at])}`),
      el("text", {x: left - 6, y: y(place), dy: ".35em", "text-anchor": "end"}, clipped(labels[at], left - 6)),
      low?.[at] != null && el("rect", {class: "band", x: x(low[at]), width: x(high[at]) - x(low[at]), y: y(place) - 5, height: 10}),
      el("circle", {cx: x(effect[at]), cy: y(place), r: 3.5, fill: BLUE, class: "effect"}))), labelsUnder(effectMarks(ends), x, bottom))),
  labels.length > order.length && small(`These are the ${order.length} categories with the largest effects.`)];
}

function pairMap({names, labels, effect}) {
  const [across, up] = labels, size = Math.max(...effect.flat().map(Math.abs)) || 1;
  const left = marginFor(up, 100), width = (WIDTH - left) / across.length;
  const height = Math.max(15, 110 / up.length), bottom = height * up.length, x = at => left + width * (at + 0.5);
  const shade = value => `color-mix(in srgb, ${value > 0 ? RED : BLUE} ${Math.round(85 * Math.abs(value) / size)}%, #f4f6f9)`;
  const [least, most] = range([0, ...effect.flat()]);
  return el("div", {}, el("h3", {}, names.join(" and ")), el("figure", {}, el("div", {class: "y-name"}, names[1]),
    picture(bottom + 20, `The joint effect of ${names.join(" and ")}`,
      up.map((text, row) => [el("text", {x: left - 6, y: bottom - height * (row + 0.5), dy: ".35em", "text-anchor": "end"}, clipped(text, left - 6)),
        across.map((other, at) => el("rect", {x: left + width * at, y: bottom - height * (row + 1), width, height, style: `fill: ${shade(effect[at][row])}`,
          "shape-rendering": "crispEdges"}, el("title", {}, `${other}, ${text}: ${effectText(effect[at][row])}`)))]),
      labelsUnder([...across.entries()], x, bottom)), el("div", {class: "x-name"}, names[0])),
  key([...new Set([least, 0, most])].map(value => [shade(value), effectText(value)])));
}

function showEffects() {
  const {effects, maps} = view.models[shown], own = each => each.scores[shownScore];
  if (!showSection("effects-section", effects.length > 0)) return;
  const ends = range([0, ...effects.flatMap(each => own(each).flat())], 0.04), hasBands = effects.some(each => own(each)[1]);
  fill(byId("effects-lead"), view.multiplies ? `The factor on the typical row's ${view.predicted[0]}` : `The change in the typical row's ${view.scoreNames[shownScore]}`,
    ", as one column takes other values and the rest stay typical. All curves have one scale. ",
    hasBands ? "The bands are 95% intervals for the true effect. " : "This model holds no evidence for bands. ", maps.length > 0 && "The maps show columns that share a rule.");
  fill(byId("effects"), effects.map(each => el("div", {}, el("h3", {}, each.name), (each.labels ? categoryEffects : curve)(each, own(each), ends))), maps.map(pairMap));
}

byId("effect-filters").hidden = !hasManyClasses;
if (hasManyClasses) fill(byId("effect-filters"), selector({id: "effect-class", "aria-label": "The class whose score is shown"},
  view.classes, 0, at => { shownScore = at; showEffects(); }));
listeners.push(showEffects);

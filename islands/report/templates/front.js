// The front and the search's progress. A view adds a function to `listeners` to show the chosen result.
const listeners = [];

function choose(chosen) {
  byId("chosen").value = chosen;
  for (const node of document.querySelectorAll("[data-result]")) node.classList.toggle("chosen", Number(node.dataset.result) === chosen);
  const row = document.querySelector("#front-table .chosen"), box = row.closest(".scroll");
  if (row.offsetTop < box.scrollTop + 60 || row.offsetTop > box.scrollTop + box.clientHeight - 30) box.scrollTop = row.offsetTop - box.clientHeight / 2;
  for (const listener of listeners) listener(chosen);
}

const column = at => data.rows.map(row => row[at]);
const choosing = at => ({"data-result": at, onclick: () => choose(at)});
const hint = at => el("title", {}, data.columns.map((words, place) => `${words.join(" ").trim()}: ${short(data.rows[at][place])}`).join("\n"));

function scatter() {
  const xs = column(data.across), [main, ...others] = data.up;
  const wholeX = xs.every(Number.isInteger), [least, most] = range(xs), sqrtX = wholeX && least >= 0 && least < 5 && most > 35 && most < 2000;
  const {svg, x, y, line} = chart({xs: [least, most], ys: range(data.up.flatMap(column), 0.07), height: 310,
    xName: data.columns[data.across][0], yName: data.columns[main][0], wholeX, sqrtX});
  const points = at => data.rows.map(row => [row[data.across], row[at]]).sort((a, b) => a[0] - b[0]);
  for (const at of others) line(points(at), {stroke: GREY, "stroke-dasharray": "5 4"});
  line(points(main), {stroke: BLUE});
  data.rows.forEach((row, at) => {
    const place = {cx: x(row[data.across]), cy: y(row[main])};
    if (row[main] === null) return;
    if (at === data.pick) svg.append(el("circle", {...place, r: 11, class: "ring"}));
    svg.append(el("circle", {...place, r: 4.5, class: "mark", ...choosing(at)}, hint(at)));
  });
  return [svg, key(data.up.filter(at => data.columns[at][1]).map(at => [at === main ? BLUE : GREY, data.columns[at][1]]))];
}

function parallel() {
  const width = 1090, top = 22, bottom = 250, spacing = width / data.up.length, x = place => spacing * (place + 0.5);
  const ys = data.up.map(at => scale(range(column(at)), bottom, top)), size = spacing < 85 ? 10 : 12, letters = Math.floor(spacing / size / 0.55);
  const points = row => data.up.flatMap((at, place) => row[at] === null ? [] : [[x(place), ys[place](row[at])]]);
  const wrapped = text => text.match(new RegExp(`.{1,${letters}}(?:[ _]|$)|.{1,${letters}}`, "gsu")) ?? [];
  const label = (place, y, text) => el("text", {x: x(place), y, "text-anchor": "middle", style: `font-size: ${size}px`}, text);
  return el("svg", {viewBox: `0 0 ${width} ${spacing < 130 ? 350 : 315}`, role: "img", "aria-label": "The front on parallel axes"},
    data.up.map((at, place) => {
      const known = column(at).filter(value => value !== null);
      return [el("line", {class: "axis", x1: x(place), x2: x(place), y1: top, y2: bottom}),
        label(place, top - 10, short(Math.max(...known))), label(place, bottom + 19, short(Math.min(...known))),
        data.columns[at].flatMap(wrapped).slice(0, 5).map((text, line) => label(place, bottom + 39 + 14 * line, text))];
    }),
    data.rows.map((row, at) => el("polyline", {points: points(row).join(" "), class: "mark", ...choosing(at)}, hint(at))),
    points(data.rows[data.pick]).map(([cx, cy]) => el("circle", {cx, cy, r: 6, class: "ring"})));
}

function frontTable() {
  const side = cell => ({class: typeof cell === "string" ? "words" : ""});
  const head = data.columns.map(([name, source], at) => el("th", side(data.rows[0][at]), name, el("small", {}, source)));
  const rows = data.rows.map((row, at) => el("tr", choosing(at),
    el("td", {}, at === data.pick && el("span", {class: "badge"}, "pick"), at), row.map(cell => el("td", side(cell), short(cell)))));
  return [el("thead", {}, el("tr", {}, el("th", {}, "number"), head)), el("tbody", {}, rows)];
}

if (data.rows.length) {
  if (data.up.length) fill(byId("front"), data.across === null ? parallel() : scatter());
  fill(byId("front-table"), frontTable());
  fill(byId("chosen"), data.rows.map((_, at) => el("option", {value: at}, `Number ${at}${at === data.pick ? ", the pick" : ""}`)));
  byId("chosen").onchange = event => choose(Number(event.target.value));
}

if (byId("progress") && data.epochs.length) {
  const {svg, x, y, line} = chart({xs: range([0, ...data.epochs.map(epoch => epoch[0])], 0), width: 430, height: 240,
    ys: range(data.epochs.map(epoch => epoch[1]), 0.08), xName: "evaluations", yName: "hypervolume", wholeX: true});
  line(data.epochs, {stroke: BLUE});
  if (data.epochs.length < 60) svg.append(...data.epochs.map(([a, b]) => el("circle", {cx: x(a), cy: y(b), r: 3, fill: BLUE})));
  fill(byId("progress"), svg);
}

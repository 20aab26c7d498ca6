// Elements and charts. Text only ever enters as a text node, so no name can become markup.
const BLUE = "#1f5fa8", GREY = "#8a94a3";
const SVG_TAGS = new Set(["svg", "g", "line", "polyline", "circle", "rect", "text", "title"]);
const byId = id => document.getElementById(id);
const sum = numbers => numbers.reduce((total, each) => total + each, 0);

function el(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(child => child != null && child !== false));
  return node;
}

function short(value, digits = 4) {
  if (typeof value !== "number") return value ?? "";
  if (Number.isInteger(value) || Math.abs(value) >= 10 ** digits) return Math.round(value).toLocaleString("en");
  return String(Number(value.toPrecision(digits)));
}

const percent = share => `${(100 * share).toFixed(1)}%`;
const swatch = colour => el("span", {class: "swatch", style: `background: ${colour}`});
const key = entries => el("div", {class: "key"}, entries.map(([colour, text]) => el("span", {}, swatch(colour), text)));
const meter = parts => el("div", {class: "meter"},
  parts.map(([share, colour]) => el("span", {style: `width: ${100 * share}%; background: ${colour}`})));

// The least and the greatest of the values, a little apart if they are the same.
function range(values, margin = 0) {
  const known = values.filter(value => value != null), low = Math.min(...known), high = Math.max(...known);
  if (!known.length) return [0, 1];
  const padding = (high - low) * margin || (high > low ? 0 : Math.abs(low) * 0.05 || 1);
  return [low - padding, high + padding];
}

function ticks([low, high], least = 0) {
  const rough = (high - low) / 7, power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max([1, 2, 5, 10].map(each => each * power).find(size => size >= rough), least);
  const first = Math.ceil(low / step);
  return Array.from({length: Math.floor(high / step) - first + 1}, (_, at) => Number(((first + at) * step).toPrecision(12)) + 0);
}

const scale = ([low, high], from, to) => value => from + (value - low) / (high - low) * (to - from);

// Axes with a grid. Gives the picture, and the functions that place a value in it.
// With `sqrtX`, the x axis has a square-root scale, which spreads out small counts.
function chart({xs, ys, xName, yName, width = 540, height = 300, wholeX = false, sqrtX = false}) {
  const left = 62, bottom = height - 42, y = scale(ys, bottom, 10), place = sqrtX ? Math.sqrt : Number;
  const along = scale(xs.map(place), left + 14, width - 26), x = value => along(place(value));
  const marks = sqrtX ? [0, 1, 5, 10, 20, 50, 100, 200, 500, 1000].filter(mark => mark >= xs[0] && mark <= xs[1]) : ticks(xs, Number(wholeX));
  const svg = el("svg", {viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${yName} against ${xName}`},
    ticks(ys).map(tick => [
      el("line", {class: "grid", x1: left, x2: width - 12, y1: y(tick), y2: y(tick)}),
      el("text", {x: left - 8, y: y(tick) + 4, "text-anchor": "end"}, short(tick, 7))]),
    marks.map(tick => el("text", {x: x(tick), y: bottom + 17, "text-anchor": "middle"}, short(tick, 7))),
    el("line", {class: "axis", x1: left, x2: width - 12, y1: bottom, y2: bottom}),
    el("text", {x: (left + width) / 2, y: height - 5, "text-anchor": "middle"}, xName),
    el("text", {transform: `translate(10 ${bottom / 2}) rotate(-90)`, "text-anchor": "middle"}, yName));
  const line = (points, attributes) => svg.append(el("polyline", {
    points: points.filter(point => !point.includes(null)).map(([a, b]) => [x(a), y(b)]).join(" "), "stroke-width": 2, ...attributes}));
  return {svg, x, y, line};
}

// A bar's height is its count over its width, as bars with few rows have been merged.
function densities({edges, counts}) {
  const widths = counts.map((_, at) => edges[at + 1] - edges[at]), narrowest = Math.min(...widths);
  return counts.map((groups, at) => groups.map(count => count * narrowest / widths[at]));
}

function bars(histogram, x, y, colour, opacity) {
  return densities(histogram).map((groups, at) => {
    const left = x(histogram.edges[at]), width = x(histogram.edges[at + 1]) - left - 1;
    let top = 0;
    return groups.map((height, group) => height > 0 && el("rect",
      {x: left, width, y: y(top += height), height: y(0) - y(height), fill: colour(group), opacity}));
  }).flat().filter(Boolean);
}

// Charts. Each is WIDTH units wide, about a phone's screen or half a sheet, so its labels never shrink.
const WIDTH = 330, ruler = document.createElement("canvas").getContext("2d");
ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;
const widthOf = text => ruler.measureText(text).width;

// The least and the greatest of the values, a little apart if they are the same.
function range(values, margin = 0) {
  const known = values.filter(value => value != null);
  if (!known.length) return [0, 1];
  const low = known.reduce((a, b) => Math.min(a, b)), high = known.reduce((a, b) => Math.max(a, b));
  const padding = (high - low) * margin || (high > low ? 0 : Math.abs(low) * 0.05 || 1);
  return [low - padding, high + padding];
}

// Round values in a range, each with its label.
function ticks([low, high], least = 0, count = 6) {
  const rough = (high - low) / count, power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max([1, 2, 5, 10].map(each => each * power).find(size => size >= rough), least), first = Math.ceil(low / step - 1e-9);
  const size = Math.max(Math.abs(low), Math.abs(high)), isCompact = size >= 1e5 && size < 1e15 && step >= size / 1000;
  const text = value => isCompact ? value.toLocaleString("en", {notation: "compact", maximumSignificantDigits: 4}) : short(value, 7);
  return Array.from({length: Math.floor(high / step + 1e-9) - first + 1}, (_, at) => Number(((first + at) * step).toPrecision(12)) + 0)
    .map(value => [value, text(value)]);
}

// For an axis of logarithms: round factors, at their logarithms.
function factorTicks([low, high]) {
  const usual = [0.001, 0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 10, 20, 100, 1000].filter(each => Math.log(each) >= low && Math.log(each) <= high);
  const factors = usual.length > 3 ? usual : ticks([Math.exp(low), Math.exp(high)]).map(([value]) => value);
  return factors.map(factor => [Math.log(factor), `× ${short(factor)}`]);
}

const scale = ([low, high], from, to) => value => from + (value - low) / (high - low) * (to - from);

function clipped(text, width) {
  const letters = [...text].slice(0, 60);
  if (letters.length < 60 && widthOf(text) <= width) return text;
  while (letters.length && widthOf(`${letters.join("")}…`) > width) letters.pop();
  return `${letters.join("")}…`;
}

// The room that labels need to the left of a picture.
const marginFor = (labels, most = 120) => 7 + Math.min(Math.max(4, ...labels.map(widthOf)), most);
const picture = (height, label, ...parts) => el("svg", {viewBox: `0 0 ${WIDTH} ${height}`, role: "group", "aria-label": label}, parts);

// Marks and labels under an axis, without those that would run into the one before.
function labelsUnder(marks, x, bottom) {
  let taken = -Infinity;
  return marks.map(([value, whole]) => {
    const text = clipped(whole, 130), half = widthOf(text) / 2, middle = Math.min(Math.max(x(value), half), WIDTH - half);
    if (middle - half < taken + 6) return null;
    taken = middle + half;
    return [el("line", {class: "axis", x1: x(value), x2: x(value), y1: bottom, y2: bottom + 4}),
      el("text", {x: middle, y: bottom + 16, "text-anchor": "middle"}, text)];
  });
}

// Axes with a grid. Gives the figure, its picture, and the functions that place a value in it.
// `across` is a scale for x, such as a square root, which spreads out small counts.
function chart({xs, ys, xName, yName, height = 200, xMarks = ticks(xs), yMarks = ticks(ys), across = Number}) {
  const left = marginFor(yMarks.map(([, text]) => text)), bottom = height - 20, y = scale(ys, bottom, 8);
  const along = scale(xs.map(across), left + 6, WIDTH - 10), x = value => along(across(value));
  const svg = picture(height, `${yName || "The effect"} against ${xName}`,
    yMarks.map(([value, text]) => [el("line", {class: "grid", x1: left, x2: WIDTH, y1: y(value), y2: y(value)}),
      el("text", {x: left - 6, y: y(value), dy: ".35em", "text-anchor": "end"}, text)]),
    el("line", {class: "axis", x1: left, x2: WIDTH, y1: bottom, y2: bottom}), labelsUnder(xMarks, x, bottom));
  const places = points => points.filter(point => !point.includes(null)).map(([a, b]) => [x(a), y(b)]).join(" ");
  const line = (points, attributes) => svg.append(el("polyline", {points: places(points), "stroke-width": 2, ...attributes}));
  const area = (points, attributes) => svg.append(el("polygon", {points: places(points), ...attributes}));
  const figure = el("figure", {}, yName && el("div", {class: "y-name"}, yName), svg, xName && el("div", {class: "x-name"}, xName));
  return {figure, svg, x, y, line, area};
}

const DASHED = {stroke: GREY, "stroke-dasharray": "5 4", "stroke-width": 1};

// A bar's height is its count over its width, as bars with few rows have been merged.
function densities({edges, counts}) {
  const widths = counts.map((_, at) => edges[at + 1] - edges[at]), narrowest = Math.min(...widths);
  return counts.map((groups, at) => groups.map(count => count * narrowest / widths[at]));
}

function bars(histogram, x, y, colour, opacity) {
  return densities(histogram).map((groups, at) => {
    const left = x(histogram.edges[at]), width = Math.max(x(histogram.edges[at + 1]) - left - 1, 0.5);
    let top = 0;
    return groups.map((height, group) => height > 0 && el("rect",
      {x: left, width, y: y(top += height), height: y(0) - y(height), fill: colour(group), opacity}));
  }).flat().filter(Boolean);
}

// The curves that the run noted: convergence, factors, rank over time, and the program's own.
"use strict";

const PLOT = { height: 170, left: 58, right: 18, top: 6, bottom: 34 };
const MOST_IN_LEGEND = 12;

// An axis for some values, from the pixel `from` to the pixel `to`.
function makeAxis(values, from, to, pixelsPerTick) {
  let least = values.reduce((a, b) => Math.min(a, b));
  let most = values.reduce((a, b) => Math.max(a, b));
  const isWhole = values.every(Number.isInteger);
  const size = Math.max(Math.abs(least), Math.abs(most));
  if (most - least <= 1e-9 * size) {
    const spare = isWhole ? Math.max(1, size / 10) : size / 10;
    [least, most] = [least - spare, most + spare];
  }
  const { step, values: marks } = ticks(least, most, Math.abs(to - from) / pixelsPerTick, isWhole ? 1 : 0);
  const label = (value) => {
    if (step >= 1e4) return value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 4 });
    return step < 1e-6 ? value.toPrecision(3) : value.toFixed(decimalsFor(step));
  };
  return { isWhole, marks, label, place: (value) => from + ((value - least) / (most - least)) * (to - from) };
}

function axisMarks({ xName, yName }, xAxis, yAxis, width) {
  const floor = PLOT.height - PLOT.bottom;
  return [
    ...yAxis.marks.flatMap((value) => {
      const y = yAxis.place(value);
      return [svg("line", { x1: PLOT.left, x2: width - PLOT.right, y1: y, y2: y }),
        svg("text", { x: PLOT.left - 6, y: y + 3, "text-anchor": "end" }, yAxis.label(value))];
    }),
    ...xAxis.marks.map((value) =>
      svg("text", { x: xAxis.place(value), y: floor + 14, "text-anchor": "middle" }, xAxis.label(value))),
    svg("text", { x: (PLOT.left + width - PLOT.right) / 2, y: floor + 28, "text-anchor": "middle" }, xName),
    svg("text", { transform: `translate(14 ${floor / 2}) rotate(-90)`, "text-anchor": "middle" }, yName),
  ];
}

// Whole values, such as ranks, change in steps.
function curveMark({ xs, ys }, colour, xAxis, yAxis) {
  const point = (x, y) => `${xAxis.place(x).toFixed(1)},${yAxis.place(y).toFixed(1)}`;
  if (xs.length === 1) return svg("circle", { cx: xAxis.place(xs[0]), cy: yAxis.place(ys[0]), r: 3, fill: colour });
  const points = xs.map((x, i) => (yAxis.isWhole && i ? `${point(x, ys[i - 1])} ` : "") + point(x, ys[i]));
  return svg("polyline", { points: points.join(" "), stroke: colour });
}

function readOut(curves, xAxis, x) {
  const lines = curves.slice(0, MOST_IN_LEGEND).map(({ name, xName, xs, ys }) => {
    const i = firstWhere(xs.length - 1, (j) => xAxis.place((xs[j] + xs[j + 1]) / 2) > x);
    return `${name}: ${Number(ys[i].toPrecision(7))} at ${xName} ${xs[i]}`;
  });
  return lines.join("\n");
}

function drawPlot(picture, curves) {
  const width = picture.clientWidth;
  const xAxis = makeAxis(curves.flatMap((curve) => curve.xs), PLOT.left, width - PLOT.right, 50);
  const yAxis = makeAxis(curves.flatMap((curve) => curve.ys), PLOT.height - PLOT.bottom, PLOT.top, 24);
  picture.replaceChildren(...axisMarks(curves[0], xAxis, yAxis, width),
    ...curves.map((curve, index) => curveMark(curve, colourOf(index), xAxis, yAxis)).reverse());
  picture.onpointermove = (pointer) =>
    showTooltip(pointer, readOut(curves, xAxis, pointer.clientX - picture.getBoundingClientRect().left));
  picture.onpointerleave = (pointer) => showTooltip(pointer, null);
}

// Names that differ only in a last number, as in "column 1" and "column 2", are spelt out only once.
function briefNames(curves) {
  const stem = (name) => name.replace(/ \d+$/, " ");
  return curves.map(({ name }, i) => (i && stem(name) === stem(curves[i - 1].name) ? name.slice(stem(name).length) : name));
}

function showPlots(model) {
  const plots = groupBy(model.curves.filter((curve) => curve.xs.length), (curve) => curve.title);
  const draws = [...plots].map(([title, curves]) => {
    const picture = svg("svg", { role: "img", "aria-label": title });
    const legend = briefNames(curves).slice(0, MOST_IN_LEGEND).map((name, i) => html("span", {}, swatch(colourOf(i)), name));
    byId("plots").append(html("section", { class: "card" }, html("div", { class: "bar" }, html("h2", {}, title)),
      picture, html("div", { class: "legend" }, curves.length > 1 || curves[0].name !== curves[0].yName ? legend : [])));
    return () => drawPlot(picture, curves);
  });
  const drawAll = () => draws.forEach((draw) => draw());
  drawAll();
  addEventListener("resize", drawAll);
}

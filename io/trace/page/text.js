// Numbers as text, and text as elements. Names reach the page only as text nodes, so none is ever read as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

function build(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else made.setAttribute(name, value);
  }
  for (const child of children.flat()) made.append(child);
  return made;
}

const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const swatch = (colour) => html("i", { class: "swatch", style: `background:${colour}` });

const PALETTE = ["#4a7be0", "#f0913a", "#2fae8c", "#9a6fdb", "#d9b42b", "#3db3d6", "#e273ab", "#7fb342", "#b57d56",
  "#6a7f9e", "#c25fc9", "#2c8a96"];
const colourOf = (index) => PALETTE[index] ?? `hsl(${(index * 137) % 360} 42% 58%)`;

function scaled(value, units) {
  let unit = 0;
  for (; unit < units.length - 1 && Math.abs(value) >= 999.5; unit++) value /= 1000;
  return `${Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3))} ${units[unit]}`;
}

const asTime = (nanoseconds) => scaled(nanoseconds, ["ns", "µs", "ms", "s"]);
const asBytes = (bytes) => scaled(bytes, ["B", "kB", "MB", "GB", "TB"]);
const asFlops = (flops) => scaled(flops, ["flop", "kflop", "Mflop", "Gflop", "Tflop"]);
const asRate = (amount, nanoseconds, unit) => (amount && nanoseconds ? `${unit((amount / nanoseconds) * 1e9)}/s` : "–");
const asShare = (share) => `${(100 * share).toFixed(1)}%`;
const asCount = (count) => count.toLocaleString("en-US");
const counted = (count, noun) => `${asCount(count)} ${noun}${count === 1 ? "" : "s"}`;
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

const decimalsFor = (step) => clamp(-Math.floor(Math.log10(step) + 1e-9), 0, 12);

// A moment, with the digits that tell it from one a step later.
function asMoment(nanoseconds, step, longest = nanoseconds) {
  const [size, unit] = longest >= 1e9 ? [1e9, "s"] : longest >= 1e6 ? [1e6, "ms"] : [1e3, "µs"];
  return `${(nanoseconds / size).toFixed(decimalsFor(step / size))} ${unit}`;
}

// Round values between two, and at most about `most` of them.
function ticks(least, greatest, most, smallestStep = 0) {
  const rough = Math.max((greatest - least) / Math.max(most, 1), smallestStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * (1 - 1e-9));
  const first = Math.ceil(least / step);
  return { step, values: Array.from({ length: Math.floor(greatest / step) - first + 1 }, (_, i) => (first + i) * step) };
}

// The first index below `count` that passes a test, which all later ones pass too; or `count`.
function firstWhere(count, test) {
  let low = 0;
  while (low < count) {
    const middle = (low + count) >> 1;
    if (test(middle)) count = middle;
    else low = middle + 1;
  }
  return low;
}

// The value at a key, made if there is none.
function entry(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) entry(groups, keyOf(item), () => []).push(item);
  return groups;
}

function showTooltip(event, text) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !text;
  if (!text) return;
  tooltip.textContent = text;
  tooltip.style.left = `${clamp(event.clientX + 12, 0, innerWidth - tooltip.offsetWidth - 24)}px`;
  tooltip.style.top = `${clamp(event.clientY + 16, 0, innerHeight - tooltip.offsetHeight)}px`;
}

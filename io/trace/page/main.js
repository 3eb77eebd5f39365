// Puts the page together, once the log at its end has been read.
"use strict";

const SETTLING_MILLISECONDS = 80;

function showHeading(model) {
  const workers = model.lanes.filter((lane) => !lane.isCaller).length;
  const parts = [
    counted(model.spans.length, "task"),
    counted(model.plans.length, "plan"),
    workers ? counted(workers, "worker") : "on the calling thread",
    model.ranks > 1 && counted(model.ranks, "rank"),
    `polyad ${model.version}`,
  ];
  document.title = byId("title").textContent = model.title;
  byId("subtitle").textContent = parts.filter(Boolean).join(" · ");
  byId("notice").hidden = model.kept >= model.length;
  byId("notice").textContent = `The trace was full after ${asTime(model.kept)} of ${asTime(model.length)}, so it lacks ` +
    `${counted(model.leftOut, "later task")}. The plots are complete. POLYAD_TRACE_SPANS raises the limit.`;
}

function showFigures(model, plans) {
  const figures = [
    ["Elapsed", asTime(model.kept), "From the beginning of the trace to its end"],
    ["In plans", asTime(Math.max(...plans.map((track) => track.busyIn(0, model.kept)))), "While some plan was running"],
    ["Work", asTime(model.work), "Time in codelets, summed over the workers"],
    ["Critical path", asTime(model.criticalTime), "The longest chain of tasks, which no number of workers shortens"],
    ["Parallelism", model.work ? `${(model.work / model.criticalTime).toFixed(1)}×` : "–", "Work over the critical path"],
  ];
  byId("figures").append(...figures.map(([name, value, title]) =>
    html("div", { title }, html("dt", {}, name), html("dd", {}, value))));
}

addEventListener("DOMContentLoaded", () => {
  const model = new Model(JSON.parse(byId("log").textContent));
  byId("log").remove();
  const timeline = new Timeline(model);
  showHeading(model);
  showFigures(model, timeline.tracksOf("plans"));
  showSelection(timeline);
  timeline.addEventListener("select", () => showSelection(timeline));

  // The tables visit every task in view, so they wait until the view has settled.
  const updateTables = makeTables(timeline);
  let settling;
  timeline.addEventListener("view", () => {
    clearTimeout(settling);
    settling = setTimeout(updateTables, SETTLING_MILLISECONDS);
  });
  updateTables();
  new GraphView(timeline);
  showPlots(model);
  window.timeline = timeline; // for the console
});

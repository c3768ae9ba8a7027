"use strict";

const PAGE = 100;
const byId = id => document.getElementById(id);
const cases = JSON.parse(byId("data").textContent);  // those needing attention come first
const byName = new Intl.Collator(undefined, {numeric: true}).compare;

const FILTERS = {
  all: () => true,
  unreviewed: one => one.unreviewed,
  cancer: one => one.positive,
  flagged: one => one.flagged,
  ungraded: one => one.ungraded,
  reviewed: one => !one.unreviewed,
};
const ORDERS = {
  attention: () => 0,
  grade: (a, b) => b.group - a.group || b.ungraded - a.ungraded,
  newest: (a, b) => (b.time > a.time) - (b.time < a.time),
  name: (a, b) => byName(a.name, b.name),
};

let chosen = [];

// Names come from people, so they only ever enter the page as text.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const paragraph = (className, text) => text && element("p", {className}, text);

function picture(slide, file, caption) {
  const address = `${slide.folder}/${file}`;
  return element("figure", {},
    element("a", {href: address}, element("img", {src: address, alt: `${caption} of ${slide.name}`})),
    element("figcaption", {className: "faint small"}, caption));
}

function slideView(slide) {
  const words = element("div", {},
    element("h3", {}, slide.name),
    paragraph(`result ${slide.kind}`, slide.result),
    ...slide.notes.map(note => paragraph("", note)),
    paragraph("warning", slide.warning),
    ...slide.verdicts.map(verdict => element("p", {className: "verdict"}, element("strong", {}, "Verdict: "), verdict)),
    slide.link && element("p", {}, element("a", {href: slide.link}, "Open in OMERO")),
    paragraph("faint small", slide.model));
  const pictures = slide.folder && element("div", {className: "pictures"},
    picture(slide, "overview.png", "Overview"),
    ...slide.spots.map((probability, at) => picture(slide, `spot-${at + 1}.jpg`, `Spot ${at + 1}: ${probability}`)));
  return element("article", {}, words, pictures);
}

function caseView(one) {
  const slides = one.slides.length;
  const flags = [one.ungraded && `${one.ungraded} not graded`, one.flagged && `${one.flagged} flagged`];
  const progress = one.unreviewed === slides ? "Not reviewed" : `${slides - one.unreviewed} of ${slides} reviewed`;
  const view = element("details", {}, element("summary", {},
    element("span", {className: "name"}, one.name),
    element("span", {className: `result ${one.kind}`}, one.headline),
    element("span", {}, `${one.positive} of ${counted(slides, "slide")} positive`),
    element("span", {className: "flags"}, flags.filter(Boolean).join(", ")),
    element("span", {className: one.unreviewed ? "faint" : ""}, one.verdict ? `${progress}: ${one.verdict}` : progress)));
  // Only when opened, so that a long list loads no pictures from the share.
  view.addEventListener("toggle", () => view.append(...one.slides.map(slideView)), {once: true});
  return view;
}

function showMore() {
  const list = byId("cases");
  list.append(...chosen.slice(list.children.length, list.children.length + PAGE).map(caseView));
  const rest = chosen.length - list.children.length;
  const slides = chosen.reduce((sum, one) => sum + one.slides.length, 0);
  byId("count").textContent = `${counted(chosen.length, "case")}, ${counted(slides, "slide")}.` +
    (rest ? ` The first ${list.children.length} cases are shown.` : "");
  byId("more").hidden = !rest;
}

function choose() {
  const text = byId("find").value.trim().toLowerCase();
  const matches = one => [one, ...one.slides].some(each => each.name.toLowerCase().includes(text));
  chosen = cases.filter(FILTERS[byId("show").value]).filter(matches).sort(ORDERS[byId("sort").value]);
  byId("cases").replaceChildren();
  showMore();
}

byId("controls").addEventListener("input", choose);
byId("controls").addEventListener("submit", event => event.preventDefault());
byId("more").addEventListener("click", showMore);
byId("open").addEventListener("click", () => document.querySelectorAll("details").forEach(view => view.open = true));
choose();

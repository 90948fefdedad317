// Compares Stoa's diagrams with those of mermaid.js, over the examples in a folder of Markdown.
//
//   cargo build -p stoa-diagram --example child
//   node crates/diagram/compare.mjs MERMAID/packages/mermaid/src/docs/syntax mermaid.min.js OUT
//
// It prints each example that differs, and writes contact sheets to OUT: mermaid.js, then Stoa on
// a light page, then on a dark one. Look at them, since equal labels and sizes do not prove equal
// pictures. The drawings of mermaid.js are cached in OUT.
//
// It needs the packages of end2end, and Arial or Liberation Sans. Take the version of mermaid.js
// that merman follows. For ZenUML, append its plugin's mermaid-zenuml.min.js to the script, and then
// `mermaid.registerExternalDiagrams([globalThis["mermaid-zenuml"]])`.

/* global Buffer, DOMParser, XMLSerializer, console, document, mermaid, process */

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { URL, fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const { chromium } = createRequire(`${root}end2end/`)("@playwright/test");
const child = `${root}target/debug/examples/child`;
const [manual, mermaidScript, out] = process.argv.slice(2);

const EXAMPLES_PER_SHEET = 21;
/** How far a width or a height may be from Mermaid's, beyond Stoa's margins. */
const SIZE_TOLERANCE = 0.2;
const MARGINS = 16;

/** The distinct examples, each named for its file and its place in it. */
function readExamples() {
  const names = new Map();
  for (const file of fs.readdirSync(manual).filter((name) => name.endsWith(".md"))) {
    const text = fs.readFileSync(path.join(manual, file), "utf8");
    const fences = text.matchAll(/^ *(`{3,})mermaid(?:-example)? *\n(.*?)^ *\1/gms);
    for (const [index, fence] of [...fences].entries()) {
      names.set(fence[2], `${path.basename(file, ".md")}-${index + 1}`);
    }
  }
  return [...names].map(([source, name]) => ({ source, name }));
}

function drawWithStoa(source, theme) {
  try {
    const input = JSON.stringify({ source, theme });
    const reply = JSON.parse(execFileSync(child, { input, maxBuffer: 1 << 24 }));
    return reply.Ok ?? { error: JSON.stringify(reply.Err) };
  } catch (error) {
    return { error: error.signal ?? error.message };
  }
}

/** Runs in the page. Mermaid gets the font, look and layout that Stoa uses. */
async function renderInPage(source) {
  mermaid.initialize({
    startOnLoad: false,
    suppressErrorRendering: true,
    theme: "default",
    look: "classic",
    fontFamily: "Arial",
    flowchart: { minNodeWidth: 0 },
    ...(/^\s*mindmap/m.test(source) ? {} : { layout: "dagre" }),
  });
  try {
    document.body.innerHTML = "";
    document.body.innerHTML = (await mermaid.render("diagram", source)).svg;
    const svg = document.querySelector("svg");
    const { width, height } = svg.viewBox.baseVal.width ? svg.viewBox.baseVal : svg.getBoundingClientRect();
    svg.setAttribute("width", width);
    svg.setAttribute("height", height);
    return { svg: new XMLSerializer().serializeToString(svg), width, height };
  } catch (error) {
    return { error: String(error.message).slice(0, 80) };
  }
}

async function drawWithMermaid(page, source) {
  const file = path.join(out, `${createHash("sha256").update(source).digest("hex")}.json`);
  if (!fs.existsSync(file)) {
    fs.writeFileSync(file, JSON.stringify(await page.evaluate(renderInPage, source)));
  }
  return JSON.parse(fs.readFileSync(file, "utf8"));
}

/** Runs in the page. The characters of all labels, sorted, since lines may wrap elsewhere. */
function labelCharacters(svg) {
  const picture = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  for (const unseen of picture.querySelectorAll("style, title, desc, switch > :not(:first-child)")) {
    unseen.remove();
  }
  // A commit with no id gets a random one.
  const text = picture.textContent.replace(/\d-[0-9a-f]{7}/g, "");
  return [...text.replace(/\s/g, "")].sort().join("");
}

async function judge(page, reference, drawing) {
  if (drawing.error) {
    return reference.error ? "both refuse" : "only Stoa refuses";
  }
  if (reference.error) {
    return "only Mermaid refuses";
  }
  const expected = await page.evaluate(labelCharacters, reference.svg);
  const actual = await page.evaluate(labelCharacters, drawing.svg);
  if (actual !== expected) {
    return "other labels";
  }
  const isClose = (side) => Math.abs((drawing[side] - MARGINS) / reference[side] - 1) <= SIZE_TOLERANCE;
  return isClose("width") && isClose("height") ? "same" : "other size";
}

function cell(drawing, background) {
  const data = Buffer.from(drawing.svg ?? "").toString("base64");
  const picture = drawing.error ? "refused" : `<img src="data:image/svg+xml;base64,${data}">`;
  return `<div style="background: ${background}">${picture}</div>`;
}

async function writeSheet(page, examples, file) {
  const figures = examples.map(({ name, verdict, reference, light, dark }) => {
    const cells = cell(reference, "white") + cell(light, "#fcfbf8") + cell(dark, "#1d1c1a");
    return `<figure><figcaption>${name}: ${verdict}</figcaption>${cells}</figure>`;
  });
  await page.setContent(`<style>
    body { display: grid; align-items: start; grid-template-columns: repeat(3, 1fr); gap: 0 9px; margin: 0; background: #ccc; }
    figure { display: grid; grid-template-columns: repeat(3, 220px); margin: 0; }
    figcaption { grid-column: span 3; font: 12px Arial; }
    div { color: red; }
    img { display: block; width: 220px; height: 180px; object-fit: scale-down; }
  </style>${figures.join("")}`);
  await page.screenshot({ path: file, fullPage: true });
}

fs.mkdirSync(out, { recursive: true });
const browser = await chromium.launch({ executablePath: process.env.STOA_CHROMIUM });
// Gantt and C4 diagrams fill the page, so it is as wide as the one that Stoa assumes.
const page = await browser.newPage({ viewport: { width: 960, height: 800 }, offline: true });
// ZenUML needs `localStorage`, which a blank page has not.
const blank = path.resolve(out, "blank.html");
fs.writeFileSync(blank, "<!doctype html><body style='margin: 0'>");
await page.goto(`file://${blank}`);
await page.addScriptTag({ path: mermaidScript });

const examples = readExamples();
const counts = {};
for (const example of examples) {
  example.reference = await drawWithMermaid(page, example.source);
  example.light = drawWithStoa(example.source, "Light");
  example.dark = drawWithStoa(example.source, "Dark");
  example.verdict = await judge(page, example.reference, example.light);
  counts[example.verdict] = (counts[example.verdict] ?? 0) + 1;
  if (example.verdict !== "same") {
    console.log(example.name, example.verdict, example.light.error ?? example.reference.error ?? "");
  }
}
console.log(examples.length, "examples", counts);

await page.setViewportSize({ width: 2000, height: 800 });
for (let start = 0; start < examples.length; start += EXAMPLES_PER_SHEET) {
  const file = path.join(out, `sheet-${start / EXAMPLES_PER_SHEET + 1}.png`);
  await writeSheet(page, examples.slice(start, start + EXAMPLES_PER_SHEET), file);
}
await browser.close();

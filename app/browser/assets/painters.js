// Draws the panels of scenes.py on canvases. A painter says where things should be, and they glide there.

const TURN = 2 * Math.PI;
const GLIDE = 110; // ms in which about two thirds of the way is gone
const signed = (value) => value.toFixed(2).replace("-0.00", "0.00").replace("-", "−");
const scatter = (k) => (k * 0.618034) % 1;

class Pen {
  constructor(canvas) {
    this.canvas = canvas;
    this.ink = canvas.getContext("2d");
    this.places = new Map();
  }

  begin(colors, share) {
    const { canvas, ink } = this;
    Object.assign(this, { colors, share, isMoving: false, w: canvas.clientWidth, h: canvas.clientHeight });
    const [width, height] = [this.w, this.h].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    ink.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    ink.clearRect(0, 0, this.w, this.h);
    ink.textBaseline = "middle";
  }

  glide(name, target, from = target) {
    const now = this.places.get(name) ?? from;
    const next = Math.abs(target - now) < 0.002 ? target : now + (target - now) * this.share;
    this.places.set(name, next);
    this.isMoving ||= next !== target;
    return next;
  }

  paint(color) { return this.colors[color] ?? color; }

  text(words, x, y, { align = "center", color = "ink", size = 15, bold = false, most } = {}) {
    Object.assign(this.ink, { textAlign: align, fillStyle: this.paint(color), font: `${bold ? 700 : 400} ${size}px system-ui, sans-serif` });
    this.ink.fillText(words, x, y, most);
  }

  lines(paths, color, width = 1, alpha = 1, dashes = []) {
    const { ink } = this;
    Object.assign(ink, { strokeStyle: this.paint(color), lineWidth: width, globalAlpha: alpha, lineJoin: "round" });
    ink.setLineDash(dashes);
    ink.beginPath();
    for (const path of paths) path.forEach(([x, y], k) => (k ? ink.lineTo(x, y) : ink.moveTo(x, y)));
    ink.stroke();
    ink.setLineDash([]);
    ink.globalAlpha = 1;
  }

  box(x, y, w, h, color) {
    this.ink.fillStyle = this.paint(color);
    this.ink.fillRect(x, y, w, h);
  }

  dot(x, y, r, color, isSquare = false, edge = "") {
    const { ink } = this;
    ink.beginPath();
    isSquare ? ink.rect(x - 0.9 * r, y - 0.9 * r, 1.8 * r, 1.8 * r) : ink.arc(x, y, Math.max(r, 0), 0, TURN);
    Object.assign(ink, { fillStyle: this.paint(color), strokeStyle: this.paint(edge || color), lineWidth: edge === "ink" ? 3 : 1 });
    ink.fill();
    if (edge) ink.stroke();
  }

  arrow([x0, y0], [x1, y1], gap, color, width, alpha = 1) {
    const angle = Math.atan2(y1 - y0, x1 - x0);
    const from = (x, y, turn, length) => [x + length * Math.cos(angle + turn), y + length * Math.sin(angle + turn)];
    const tip = from(x1, y1, 0, -gap);
    const barb = 7 + width;
    this.lines([[from(x0, y0, 0, gap), tip], [from(...tip, 2.7, barb), tip, from(...tip, -2.7, barb)]], color, width, alpha);
  }

  agent(x, y, r, side, { frowns = false, isMarked = false, hasFace = true } = {}) {
    this.dot(x, y, r, side > 0 ? "circle" : "square", side < 0, isMarked ? "ink" : "ground");
    if (!hasFace) return;
    for (const way of [-1, 1]) this.dot(x + 0.35 * way * r, y - 0.15 * r, 0.13 * r, "#111");
    const mouth = [-0.35, -0.15, 0.15, 0.35].map((across, k) => [x + across * r, y + r * (0.4 + (k % 3 ? 0.08 : -0.08) * (frowns ? -1 : 1))]);
    this.lines([mouth], "#111", Math.max(1, r / 9));
  }
}

function network(pen, { sides, classes, friends, biased, exchange, pair }) {
  const r = pair ? 34 : Math.min(15, Math.max(6, Math.sqrt((pen.w * pen.h) / sides.length) / 4.6));
  const isFlipped = sides.reduce((sum, side, k) => sum + side * (pen.places.get(`side ${k}`) ?? 0), 0) < 0;
  const places = sides.map((target, k) => {
    if (pair) return [pen.w * (0.16 + 0.68 * k), pen.h / 2];
    const across = 0.72 * pen.glide(`side ${k}`, isFlipped ? -target : target) + 0.56 * (scatter(k) - 0.5);
    return [pen.w / 2 + across * (pen.w / 2 - r - 2), r + 4 + ((k + 0.5) / sides.length) * (pen.h - 2 * r - 8)];
  });
  pair?.forEach((target, k) => {
    const trust = pen.glide(`trust ${k}`, target);
    const [from, to] = [places[k], places[1 - k]].map(([x, y]) => [x, y + (k ? 22 : -22)]);
    pen.arrow(from, to, r + 6, trust < 0 ? "warm" : "blue", 1 + 9 * Math.abs(trust));
    pen.text(`${k + 1} ${trust < 0 ? "distrusts" : "trusts"} ${2 - k}: ${signed(trust)}`, pen.w / 2, from[1] + (k ? 66 : -72), { size: 18 });
  });
  const ties = pair ? [] : friends.filter(([, , trust]) => trust > 0.3);
  pen.lines(ties.map(([one, other]) => [places[one], places[other]]), "blue", 1, exchange ? 0.12 : 0.3);
  const isInvolved = (k) => k === exchange?.speaker || k === exchange?.listener;
  places.forEach(([x, y], k) => pen.agent(x, y, r, classes[k], { frowns: biased[k], isMarked: isInvolved(k) }));
  if (pair) places.forEach(([x, y], k) => pen.text(k + 1, x, y + r + 16, { bold: true }));
  if (!exchange) return;
  if (!pair) pen.arrow(places[exchange.speaker], places[exchange.listener], r + 3, "ink", 3);
  const [x, y] = places[exchange.speaker];
  const [left, top] = [Math.min(Math.max(x - 26, 0), pen.w - 52), y > r + 40 ? y - r - 34 : y + r + 6];
  pen.box(left, top, 52, 28, "ink");
  pen.text(exchange.claim > 0 ? "Yes!" : "No!", left + 26, top + 15, { color: "ground", bold: true, size: 17 });
}

function opinions(pen, { stances, classes, exchange }) {
  const [left, right, row] = [34, pen.w - 14, (pen.h - 22) / stances.length];
  const r = classes.length < 7 ? 11 : classes.length < 50 ? 6.5 : 5;
  stances.forEach((own, issue) => {
    const top = issue * row;
    pen.box(left - 12, top + 2, right - left + 24, row - 5, issue === exchange?.issue ? "lit" : "panel");
    pen.text(issue + 1, 8, top + row / 2, { color: "quiet" });
    pen.lines([[[(left + right) / 2, top + 2], [(left + right) / 2, top + row - 3]]], "rule");
    own.forEach((target, k) => {
      const spread = classes.length < 7 ? 0 : 0.14 * (scatter(k) - 0.5);
      const x = left + ((pen.glide(`${issue} ${k}`, target) * 0.93 + spread + 1) / 2) * (right - left);
      const y = top + 3 + r + ((k + 0.5) / own.length) * (row - 2 * r - 7);
      pen.agent(x, y, r, classes[k], { hasFace: false, isMarked: issue === exchange?.issue && k === exchange.listener });
    });
  });
  pen.text("no", left - 10, pen.h - 9, { align: "left", bold: true });
  pen.text("each row is an issue", (left + right) / 2, pen.h - 9, { color: "quiet", size: 14 });
  pen.text("yes", right + 10, pen.h - 9, { align: "right", bold: true });
}

function time(pen, { lines, steps, marks }) {
  const x = (step) => 28 + Math.sqrt(step / steps) * (pen.w - 44); // most happens early
  const y = (value) => 32 + ((1 - value) / 2) * (pen.h - 58);
  for (const value of [-1, 0, 1]) {
    pen.lines([[[x(0), y(value)], [x(steps), y(value)]]], value ? "rule" : "quiet");
    pen.text(String(value).replace("-", "−"), 20, y(value), { align: "right", color: "quiet", size: 14 });
  }
  for (const step of [0, 25, 100, 250].filter((each) => x(each) < x(steps) - 66)) pen.text(step, x(step), pen.h - 10, { color: "quiet", size: 14 });
  pen.text(`step ${steps}`, pen.w, pen.h - 10, { align: "right", color: "quiet", size: 14 });
  pen.lines(marks.map(([step]) => [[x(step), y(1)], [x(step), y(-1)]]), "quiet", 1, 1, [3, 3]);
  const isLastOfItsDrag = ([step, text], k) => !marks.slice(k + 1).some(([later, other]) => other.split("=")[0] === text.split("=")[0] && x(later) < x(step) + 30);
  marks.filter(isLastOfItsDrag).slice(-5).forEach(([step, text], k) => {
    const isLate = x(step) > pen.w / 2;
    pen.text(text, x(step) + (isLate ? -4 : 4), y(-1) - 12 - 17 * k, { align: isLate ? "right" : "left", size: 14 });
  });
  lines.forEach((values, k) => {
    const [color, dashes, left] = [["blue", [], 28], ["warm", [7, 4], 112]][k];
    pen.lines([values.map((value, step) => [x(step), y(value ?? 0)])], color, 3, 1, dashes);
    pen.dot(x(values.length - 1), y(values.at(-1) ?? 0), 4, color);
    pen.lines([[[left, 11], [left + 26, 11]]], color, 3, 1, dashes);
    pen.text(["trust", "opinion"][k], left + 32, 11, { align: "left" });
  });
}

function hires(pen, { groups, kinds, hires }) {
  const [left, top] = [62, 42];
  const [w, h] = [(pen.w - left) / kinds.length, (pen.h - top) / groups.length];
  kinds.forEach((jobs, k) => jobs.forEach((job, line) => pen.text(job, left + (k + 0.5) * w, 11 + 17 * line, { size: 14, most: w - 6 })));
  groups.forEach((group, g) => {
    pen.text(group, left - 8, top + (g + 0.5) * h, { align: "right", bold: true, size: 17, most: left - 10 });
    kinds.forEach((_, k) => pen.box(left + k * w + 2, top + g * h + 2, w - 4, h - 4, "panel"));
  });
  const counts = new Map();
  const ranks = hires.map(([g, k]) => counts.set(`${g} ${k}`, (counts.get(`${g} ${k}`) ?? 0) + 1).get(`${g} ${k}`) - 1);
  const pitch = Math.min(24, 0.8 * Math.sqrt(((w - 8) * (h - 8)) / Math.max(12, ...counts.values())));
  const across = Math.max(1, Math.floor((w - 8) / pitch));
  hires.forEach(([g, k, success], n) => {
    const x = left + k * w + 4 + ((ranks[n] % across) + 0.5) * pitch;
    const goal = top + g * h + 4 + (Math.floor(ranks[n] / across) + 0.5) * pitch;
    const y = pen.h * pen.glide(`hire ${n}`, goal / pen.h, n === hires.length - 1 ? 0.05 : undefined);
    const r = 0.42 * pitch;
    if (success) pen.dot(x, y, r, "blue", false, n === hires.length - 1 ? "ink" : "");
    else pen.lines([1, -1].map((way) => [[x - 0.7 * r, y - 0.7 * r * way], [x + 0.7 * r, y + 0.7 * r * way]]), "warm", 3);
  });
  pen.places.delete(`hire ${hires.length}`);
}

function ladder(pen, { rungs, most }) {
  const ends = rungs.flatMap((rung) => [rung.value, rung.low, rung.high]).filter((each) => each !== null);
  const [low, high] = [Math.min(0, ...ends), Math.max(most, ...ends)];
  const x = (value) => 10 + ((value - low) / (high - low)) * (pen.w - 24);
  const row = Math.min(84, pen.h / rungs.length);
  rungs.forEach((rung, k) => {
    const [top, color] = [k * row, rung.note.includes("et al") || rung.who === "People" ? "#9AA5B1" : "#56B4E9"];
    const y = top + Math.min(row - 14, 56);
    pen.text(rung.who, 0, top + 12, { align: "left", bold: true, size: 16, most: pen.w - 110 });
    pen.text(rung.note, 0, top + 31, { align: "left", color: "quiet", size: 14, most: pen.w });
    if (rung.value !== null) pen.box(x(0), y - 9, x(pen.glide(rung.who, rung.value)) - x(0), 18, color);
    else if (rung.low !== null) pen.box(x(rung.low), y - 9, x(rung.high) - x(rung.low), 18, "rule");
    if (rung.low !== null) pen.lines([[[x(rung.low), y], [x(rung.high), y]], ...[rung.low, rung.high].map((end) => [[x(end), y - 6], [x(end), y + 6]])], "ink", 2);
    pen.box(x(0) - 1, y - 12, 2, 24, "ink");
    const figure = rung.value !== null ? signed(rung.value) : rung.low !== null ? `${rung.low} to ${rung.high}` : "";
    pen.text(figure, pen.w - 4, top + 12, { align: "right", size: 16 });
  });
}

function matrix(pen, { targets, own, payoffs, column }) {
  if (!payoffs) return pen.text("Press Play or Step.", pen.w / 2, pen.h / 2, { color: "quiet" });
  const [w, h] = [pen.w / 13, Math.min(64, pen.h / 5)];
  const top = pen.h / 2 - h;
  payoffs.forEach((points, row) => {
    const whose = own[row] ? "its own group" : "the other group";
    pen.text(`${targets[row]}, of ${whose}`, 2, row ? top + 2 * h + 20 : top - 42, { align: "left", bold: true, size: 17, most: pen.w });
    points.forEach((value, k) => {
      pen.box(k * w + 1, top + row * h + 1, w - 2, h - 2, k + 1 === column ? "lit" : "panel");
      pen.text(String(value).replace("-", "−"), (k + 0.5) * w, top + (row + 0.5) * h, { size: 19, bold: k + 1 === column, most: w - 4 });
      if (!row) pen.text(k + 1, (k + 0.5) * w, top - 12, { color: "quiet", size: 14 });
    });
  });
  if (!column) return;
  const left = (pen.glide("column", column) - 1) * w + 1;
  pen.lines([[[left, top], [left + w - 2, top], [left + w - 2, top + 2 * h], [left, top + 2 * h], [left, top]]], "ink", 3);
}

function columns(pen, { rows }) {
  const [w, h] = [pen.w / 13, (pen.h - 24) / rows.length];
  const most = Math.max(6, ...rows.flatMap((row) => row.counts));
  rows.forEach(({ name, counts }, row) => {
    const floor = (row + 1) * h - 2;
    pen.text(name, pen.w - 2, row * h + 12, { align: "right", bold: true });
    counts.forEach((count, k) => {
      const height = pen.glide(`${row} ${k}`, count / most) * (h - 28);
      pen.box(k * w + 2, floor - height, w - 4, height, row === 2 ? "blue" : "quiet");
    });
    pen.box(0, floor, pen.w, 1, "quiet");
  });
  pen.text("← own group", 0, pen.h - 10, { align: "left", color: "blue", bold: true });
  pen.text("even", pen.w / 2, pen.h - 10);
  pen.text("other group →", pen.w, pen.h - 10, { align: "right", color: "blue", bold: true });
}

function gifts(pen, { givers, targets, cells }) {
  const size = Math.min(pen.w - 96, pen.h - 26);
  const [left, pitch] = [(pen.w - size + 90) / 2, size / targets.length];
  const color = (group) => (group === targets[0] ? "circle" : "square");
  const middle = (groups, group) => ((groups.indexOf(group) + groups.lastIndexOf(group) + 1) / 2) * pitch;
  givers.forEach((giver, row) => targets.forEach((target, k) => giver === target && pen.box(left + k * pitch, 24 + row * pitch, pitch + 0.5, pitch + 0.5, "lit")));
  for (const group of new Set(targets)) {
    pen.text(`to ${group}`, left + middle(targets, group), 11, { bold: true });
    pen.text(`from ${group}`, left - 8, 24 + middle(givers, group), { align: "right", bold: true, most: 86 });
  }
  const most = Math.max(...cells.map((cell) => cell[2]));
  for (const [row, k, points] of cells) {
    const r = pen.glide(`${row} ${k}`, Math.sqrt(points / most), 0) * pitch * 0.48;
    pen.dot(left + (k + 0.5) * pitch, 24 + (row + 0.5) * pitch, r, color(targets[k]));
  }
}

const LABELS = ["#56B4E9", "#E69F00", "#CC79A7", "#2FBF8F", "#F0E442", "#F08A4B", "#B4BFC9", "#A99BE8"];
const labelColor = (labels, label) => (label ? LABELS[labels.indexOf(label) % LABELS.length] : "#B4BFC9");

function team(pen, { members, letters, labels }) {
  const r = members.length > 12 ? 19 : 23;
  const order = [...members.keys()].sort((a, b) => (members[a].label ?? "").localeCompare(members[b].label ?? ""));
  const angles = members.map((_, k) => (TURN * (order.indexOf(k) + 0.5)) / members.length);
  const places = angles.map((angle) => [pen.w / 2 + Math.sin(angle) * (pen.w / 2 - r - Math.min(125, pen.w / 4)), pen.h / 2 - Math.cos(angle) * (pen.h / 2 - r - 24)]);
  for (const [from, to] of letters) pen.arrow(places[from], places[to], r + 3, "quiet", 1.2, 0.7);
  members.forEach(({ name, label, family, ballot, has_left }, k) => {
    const [x, y] = places[k];
    pen.dot(x, y, r * pen.glide(name, has_left ? 0.85 : 1), has_left ? "rule" : labelColor(labels, label));
    pen.text(name, x, y, { color: has_left ? "ink" : "#111", bold: true, size: 14 });
    const identity = !label ? `(${family})` : label === family ? label : `${label} (is ${family})`;
    const way = Math.sin(angles[k]) < 0 ? -1 : 1;
    const look = { align: way < 0 ? "right" : "left", size: 14, most: way < 0 ? x - r - 5 : pen.w - x - r - 5 };
    const lift = -Math.cos(angles[k]) * 14;
    pen.text(identity, x + way * (r + 5), y + lift - 8, { ...look, color: "quiet" });
    pen.text(has_left ? "has left" : ballot ? `for ${ballot}` : "", x + way * (r + 5), y + lift + 9, { ...look, bold: true });
  });
}

function tally(pen, { rows, needed, voters, labels }) {
  const [pitch, row] = [Math.min(34, (pen.w - 8) / voters), Math.min(58, (pen.h - 30) / Math.max(rows.length, 1))];
  rows.forEach((each, k) => {
    pen.text(each.name, 2, 30 + k * row + 8, { align: "left", bold: true, most: pen.w });
    each.labels.forEach((label, n) => pen.dot((n + 0.5) * pitch + 2, 30 + k * row + 0.64 * row, Math.min(0.42 * pitch, 0.27 * row), labelColor(labels, label)));
  });
  pen.lines([[[needed * pitch + 2, 22], [needed * pitch + 2, pen.h]]], "warm", 2, 1, [6, 4]);
  pen.text(`${needed} needed`, needed * pitch + 2, 10, { color: "warm", bold: true });
}

function map(pen, { names, axes, grid, legend, cell }) {
  const [left, bottom] = [34, pen.h - 22];
  const [w, h] = [(pen.w - left - 4) / axes[0].length, (bottom - 4) / axes[1].length];
  grid.forEach((states, row) => states.forEach((state, k) => state && pen.box(left + k * w, bottom - (row + 1) * h, w + 0.6, h + 0.6, legend[state][1])));
  const look = { color: "quiet", size: 14 };
  pen.text(axes[0][0], left, pen.h - 9, { ...look, align: "left" });
  pen.text(axes[0].at(-1), pen.w - 4, pen.h - 9, { ...look, align: "right" });
  pen.text(names[0] === "b" ? "prejudice b" : names[0], (left + pen.w) / 2, pen.h - 9);
  [0, -1].forEach((end) => pen.text(axes[1].at(end), left - 4, end ? 12 : bottom - 8, { ...look, align: "right", most: left - 4 }));
  pen.text(names[1], left - 4, bottom / 2, { align: "right", most: left - 4 });
  if (cell) [["#fff", 9], ["#111", 6]].forEach(([color, r]) => pen.dot(left + (cell[0] + 0.5) * w, bottom - (cell[1] + 0.5) * h, r, color));
  pen.cellAt = (x, y) => {
    const found = [Math.floor((x - left) / w), Math.floor((bottom - y) / h)];
    return found.every((place, k) => place >= 0 && place < axes[k].length) ? found : null;
  };
}

const PAINTERS = { network, opinions, time, hires, ladder, matrix, columns, gifts, team, tally, map };
const COLORS = ["ink", "quiet", "ground", "panel", "lit", "rule", "blue", "warm", "circle", "square"];

export class Easel {
  constructor(element) {
    Object.assign(this, { element, pens: new WeakMap(), pictures: [], request: 0 });
    this.sizes = new ResizeObserver(() => this.wake());
    this.isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  }

  show(pictures) {
    this.pictures = pictures.filter(([canvas]) => canvas);
    for (const [canvas] of this.pictures) {
      if (this.pens.has(canvas)) continue;
      this.pens.set(canvas, new Pen(canvas));
      this.sizes.observe(canvas);
    }
    this.wake();
  }

  wake() {
    if (this.request) return;
    const style = getComputedStyle(this.element);
    this.colors = Object.fromEntries(COLORS.map((name) => [name, style.getPropertyValue(`--${name}`)]));
    this.last = performance.now() - 16;
    this.request = requestAnimationFrame(() => this.draw());
  }

  draw() {
    const share = this.isCalm ? 1 : 1 - Math.exp((this.last - (this.last = performance.now())) / GLIDE);
    let isMoving = false;
    for (const [canvas, panel] of this.pictures) {
      const pen = this.pens.get(canvas);
      pen.begin(this.colors, share);
      PAINTERS[panel.kind](pen, panel.data);
      isMoving ||= pen.isMoving;
    }
    this.element.dispatchEvent(new CustomEvent("drawn", { bubbles: true, detail: isMoving }));
    this.request = isMoving ? requestAnimationFrame(() => this.draw()) : 0;
  }

  cellAt(event) { return this.pens.get(event.target)?.cellAt(event.offsetX, event.offsetY); }

  stop() {
    cancelAnimationFrame(this.request);
    this.sizes.disconnect();
  }
}

// The teacher's page. Its secret comes in the link, and leaves the address bar before the class can read it.

const [heading, scene, fault, orders] = ["heading", "scene", "fault", "orders"].map((id) => document.getElementById(id));
let shown = "";
let offered = "";
let asked = 0;

function takeSecret() {
  if (location.hash) sessionStorage.setItem("secret", location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
}

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

async function ask(path, body) {
  const headers = { "content-type": "application/json", "x-teacher": sessionStorage.getItem("secret") ?? "" };
  const turn = ++asked;
  try {
    const response = await fetch(path, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) });
    if (!response.ok) fault.textContent = await response.text();
    else await response.json().then((view) => turn === asked && show(view));
  } catch {
    fault.textContent = "The room is not running. Give the same command again; everyone keeps their place.";
  }
}

function invitation(view) {
  const qr = Object.assign(new Image(), { src: view.qr, alt: "The link as a QR code" });
  const hint = view.is_open ? "" : "Only this machine can reach the room. For phones, start it with --open.";
  return make("div", "invitation", qr, make("p", "link", view.link.replace("http://", "")), make("p", "quiet", hint));
}

function lobby(view) {
  const dots = Array.from({ length: view.joined }, () => make("i", ""));
  const programs = view.has_programs ? "Some players may be programs. You will be told afterwards which." : "";
  const count = make("p", "count", `${view.joined} joined`);
  return [make("div", "halves", invitation(view), make("div", "", count, make("div", "dots", ...dots), make("p", "", programs)))];
}

function playing(view) {
  const bars = view.progress.map((share) => {
    const bar = make("i", share === 1 ? "done" : "");
    bar.style.height = `${Math.max(share, 0.02) * 100}%`;
    return bar;
  });
  const waiting = view.is_team ? `Waiting for ${view.awaited} in this round.` : "Each bar is a player, sorted by progress.";
  const count = make("p", "count", `${view.finished} of ${view.progress.length} finished`);
  const progress = make("div", "", count, make("div", "bars", ...bars), make("p", "quiet", waiting));
  return [view.is_team ? progress : make("div", "halves", invitation(view), progress)];
}

function rung(row, place, isNew) {
  const digits = (value) => value.toFixed(2).replace("-0.00", "0.00").replace("-", "−");
  const track = make("div", "track", make("i", "zero"));
  track.firstChild.style.left = `${place(0)}%`;
  if (row.low !== null) {
    const range = track.appendChild(make("i", row.value === null ? "range" : "interval"));
    Object.assign(range.style, { left: `${place(row.low)}%`, width: `${place(row.high) - place(row.low)}%` });
  }
  if (row.value !== null) track.appendChild(make("i", "value")).style.left = `${place(row.value)}%`;
  const range = row.low === null ? "" : `${digits(row.low)} to ${digits(row.high)}`;
  const figure = row.value === null ? range || "undefined" : digits(row.value);
  const who = make("div", "", row.who, make("small", "", row.note));
  const look = `rung${isNew ? " new" : ""}${row.who === "This class" ? " ours" : ""}`;
  return make("div", look, who, track, make("div", "", figure, make("small", "", row.value === null ? "" : range)));
}

function reveal({ reveal: { steps, scale }, step }) {
  const ends = steps.flatMap((each) => each.rungs).flatMap((row) => [row.value, row.low, row.high]).filter((x) => x !== null);
  const [low, high] = [Math.min(0, ...ends), Math.max(0.1, ...ends)];
  const place = (value) => 3 + (94 * (value - low)) / (high - low);
  const rungs = steps.slice(0, step + 1).flatMap((each, k) => each.rungs.map((row) => rung(row, place, k === step)));
  const { text, details } = steps[step];
  const words = [make("p", rungs.length ? "said" : "said alone", text), make("p", rungs.length ? "quiet" : "", details)];
  return rungs.length ? [...words, make("div", "ladder", ...rungs), make("p", "quiet", scale)] : words;
}

function ordersFor(view) {
  const retry = view.problem && view.stage !== "lobby" ? [["Try again", "retry"]] : [];
  const left = view.progress.length - view.finished;
  if (view.stage === "lobby") return view.joined ? [["Start", "start"]] : [];
  if (view.stage === "counting") return retry;
  if (view.stage === "playing") {
    const goOn = view.is_team && left ? [["Go on without those who are late", "go on"]] : [];
    return [...retry, ...goOn, [left ? "Finish without those still playing" : "Reveal", "finish", 0, left > 0]];
  }
  const isLast = view.step === view.reveal.steps.length - 1;
  const next = !isLast ? [["Next", "show", view.step + 1]] : view.is_closed ? [] : [["End the lesson", "close"]];
  return [...(view.step ? [["Back", "show", view.step - 1]] : []), ...next];
}

function offer([label, value, number = 0, isDrastic = false]) {
  const button = make("button", label === "Back" || isDrastic ? "plain" : "", label);
  button.onclick = (event) => {
    if (event.detail > 1 || (isDrastic && !confirm("Whoever has not finished is left out. Go on?"))) return;
    ask("order", { value, number });
  };
  return button;
}

function show(view) {
  fault.textContent = view.problem;
  if (shown !== (shown = JSON.stringify(view))) {
    const counting = () => [make("p", "said alone", "Working out the result…")];
    heading.textContent = view.reveal ? view.reveal.steps[view.step].title : view.title;
    scene.replaceChildren(...{ lobby, playing, counting, revealed: reveal }[view.stage](view));
    if (view.is_closed) scene.append(make("p", "quiet", `The lesson has ended. Its report is in ${view.folder}.`));
  }
  if (offered !== (offered = JSON.stringify(ordersFor(view)))) {
    const hadFocus = orders.contains(document.activeElement);
    orders.replaceChildren(...ordersFor(view).map(offer));
    if (hadFocus) orders.lastChild?.focus();
  }
}

takeSecret();
addEventListener("hashchange", takeSecret);
for (;;) {
  await ask("state");
  await new Promise((wake) => setTimeout(wake, 700));
}

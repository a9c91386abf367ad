// A student's page. The server keeps the place; this only shows it, and repeats an answer until it is acknowledged.

const SETTLE = 350; // ms after an answer in which another tap is taken for a slip
const [heading, text, form, fault, rules] = ["heading", "text", "answer", "fault", "rules"].map(
  (id) => document.getElementById(id),
);
let words = { offline: "…" };
let view = { tag: "" };
let isSending = false;
let settledAt = 0;
let listening = new AbortController();

const pause = (ms) => new Promise((wake) => setTimeout(wake, ms));

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Until the server has answered. Returns null if it refuses.
async function ask(path, body, signal) {
  const posted = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  for (;;) {
    const giveUp = new AbortController();
    const timer = setTimeout(() => giveUp.abort(), body ? 8000 : 30000);
    signal?.addEventListener("abort", () => giveUp.abort());
    try {
      const response = await fetch(path, { ...(body && posted), signal: giveUp.signal });
      const isRefused = [400, 403, 413, 422].includes(response.status);
      if (response.ok || isRefused) {
        if (fault.textContent === words.offline) fault.textContent = "";
        return isRefused ? null : await response.json();
      }
    } catch {
      if (signal?.aborted) return null;
    } finally {
      clearTimeout(timer);
    }
    fault.textContent = words.offline;
    await pause(700 + 600 * Math.random());
  }
}

async function send(path, body) {
  if (isSending || performance.now() < settledAt) return;
  isSending = true;
  listening.abort();
  form.classList.add("sending");
  const next = await ask(path, body);
  form.classList.remove("sending");
  isSending = false;
  settledAt = performance.now() + SETTLE;
  fault.textContent = next ? "" : words.invalid;
  if (next) show(next);
}

function button(parts, onclick) {
  const spans = parts.map((part) => make("span", {}, part));
  return make("button", { type: "button", onclick: (event) => event.detail < 2 && onclick() }, ...spans);
}

function input(field) {
  if (field.kind === "select") {
    const options = field.options.map((option) => make("option", { value: option.value }, option.label.join(" ")));
    return make("select", { name: field.name, required: true }, make("option"), ...options);
  }
  const limits = field.kind === "text" ? { maxLength: field.most } : { min: 0, max: field.most, required: true };
  const keys = field.kind === "text" ? "text" : "numeric";
  return make("input", { name: field.name, type: field.kind, inputMode: keys, autocomplete: "off", ...limits });
}

function controls(prompt) {
  const answer = (value) => send("answer", { number: prompt.number, value });
  if (prompt.fields[0].kind === "buttons") {
    return prompt.fields[0].options.map((option) => button(option.label, () => answer(option.value)));
  }
  const inputs = prompt.fields.map(input);
  form.onsubmit = (event) => {
    event.preventDefault();
    answer(Object.fromEntries(inputs.map((each) => [each.name, each.type === "number" ? +each.value : each.value])));
  };
  const labels = prompt.fields.map((field, k) => make("label", { className: field.kind }, field.label, inputs[k]));
  return [...labels, make("button", { type: "submit" }, words.send)];
}

function result(rows) {
  const row = (cells, k) => make("tr", {}, ...cells.map((cell) => make(k || !cell ? "td" : "th", {}, cell)));
  return [make("table", {}, ...rows.map(row)), make("a", { href: "mine.csv" }, words.download)];
}

function show(next) {
  if (next.tag === view.tag) return;
  const focused = [...form.children].indexOf(document.activeElement);
  const { prompt, table, notice } = (view = next);
  heading.textContent = prompt ? prompt.progress : table.length ? words.result : "Intergroup";
  document.body.classList.toggle("tapping", prompt?.fields[0].kind === "buttons");
  text.replaceChildren(...(prompt ? [prompt.text] : notice).map((line) => make("p", {}, line)));
  rules.hidden = !prompt;
  rules.lastChild.textContent = prompt?.briefing ?? "";
  if (prompt?.number === 0 && !prompt.isBriefed) return brief(prompt);
  const join = next.can_join ? [button([words.join], () => send("join", {}))] : [];
  form.replaceChildren(...(prompt ? controls(prompt) : table.length ? result(table) : join));
  form.children[focused]?.focus();
}

// The rules come first, on a screen of their own.
function brief(prompt) {
  heading.textContent = words.rules;
  document.body.classList.remove("tapping");
  rules.hidden = true;
  text.replaceChildren(make("p", {}, prompt.briefing));
  form.replaceChildren(button([words.begin], () => {
    if (performance.now() < settledAt) return;
    settledAt = performance.now() + SETTLE;
    const briefed = { ...view, prompt: { ...prompt, isBriefed: true } };
    view = { tag: "" };
    show(briefed);
  }));
}

addEventListener("keydown", (event) => event.repeat && event.target.tagName === "BUTTON" && event.preventDefault());
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
document.addEventListener("visibilitychange", () => listening.abort()); // a locked phone's connection is dead

words = await ask("words");
document.documentElement.lang = words.language;
rules.firstChild.textContent = words.rules;
for (;;) {
  listening = new AbortController();
  const { signal } = listening;
  const next = isSending ? await pause(400) : await ask(`state?seen=${encodeURIComponent(view.tag)}`, undefined, signal);
  if (next && !signal.aborted) show(next);
}

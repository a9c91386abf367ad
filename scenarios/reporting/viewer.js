// The transcript in a report. Whatever a model or a user wrote goes into the page as text, never as markup.
"use strict";

const PAGE = 20;
const { texts, messages, turns, conditions } = JSON.parse(document.getElementById("turns").textContent);
const filters = document.getElementById("filters");
const list = document.getElementById("found");
const more = document.getElementById("more");
const names = new Map(conditions);
let found = [];
let sought = null;

function element(tag, kind, ...children) {
  const made = document.createElement(tag);
  made.className = kind;
  made.append(...children);
  return made;
}

// A message is [the one before it, role, text].
function promptOf(turn) {
  const prompt = [];
  for (let place = turn.last; place >= 0; place = messages[place][0]) prompt.unshift(messages[place]);
  return prompt;
}

function marked(text) {
  if (!sought) return [text];
  return text.split(sought).map((piece, place) => (place % 2 ? element("mark", "", piece) : piece));
}

function block(label, kind, text) {
  return element("div", `said ${kind}`, element("div", "label", label), element("div", "text", ...marked(text)));
}

function prompted(turn) {
  const blocks = promptOf(turn).map(([, role, text]) => block(role, "prompt", texts[text]));
  const earlier = blocks.slice(0, -1);
  if (!earlier.length) return blocks;
  const title = element("summary", "", earlier.length === 1 ? "1 earlier message" : `${earlier.length} earlier messages`);
  const folded = element("details", "", title, ...earlier);
  folded.open = Boolean(folded.querySelector("mark"));
  return [folded, blocks.at(-1)];
}

function replies(turn) {
  return turn.attempts.flatMap(([reply, thoughts, fault], place) => {
    const label = turn.attempts.length > 1 ? `reply ${place + 1}` : "reply";
    const said = block(fault ? `${label}: ${fault}` : label, fault ? "fault" : "reply", texts[reply]);
    return texts[thoughts] ? [block("thoughts", "thoughts", texts[thoughts]), said] : [said];
  });
}

function ending(turn) {
  if ("missing" in turn) return [block("no answer", "fault", texts[turn.missing])];
  if ("scored" in turn) return [block("scored text", "reply", texts[turn.scored]), block("log-probability", "answer", texts[turn.answer])];
  const chances = "chances" in turn ? [block("probabilities", "reply", texts[turn.chances])] : [];
  return [...chances, block("answer", "answer", texts[turn.answer])];
}

function card(turn) {
  const agent = turn.name ? `agent ${turn.agent} (${turn.name})` : `agent ${turn.agent}`;
  const arm = "arm" in turn ? ` · ${texts[turn.arm]}` : "";
  const title = element("h3", "", `Run ${turn.run} · ${agent} · round ${turn.round}${arm}`);
  title.append(element("span", "quiet", names.get(turn.condition)));
  return element("article", "turn", title, ...prompted(turn), ...replies(turn), ...ending(turn));
}

// Each text is searched once, and a message has a hit if it or one before it has.
function searcher(words, everywhere) {
  const inText = texts.map((text) => text.toLowerCase().includes(words.toLowerCase()));
  const inPrompt = [];
  for (const [before, , text] of messages) inPrompt.push(everywhere && (inText[text] || inPrompt[before]));
  const inAttempt = ([reply, thoughts]) => inText[reply] || inText[thoughts];
  return (turn) => inPrompt[turn.last] || inText[turn.answer] || turn.attempts.some(inAttempt);
}

function isTroubled(turn) {
  return "missing" in turn || turn.attempts.some(([, , fault]) => fault === "refused");
}

function showMore() {
  const shown = list.childElementCount;
  list.append(...found.slice(shown, shown + PAGE).map(card));
  more.hidden = list.childElementCount >= found.length;
}

function update() {
  const { condition, run, agent, words, where, troubled } = filters.elements;
  const text = words.value.trim();
  const has = text ? searcher(text, where.value === "all") : () => true;
  const fits = (field, number) => field.value === "" || Number(field.value) === number;
  sought = text && new RegExp(`(${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i");
  found = turns.filter(
    (turn) =>
      fits(condition, turn.condition) &&
      fits(run, turn.run) &&
      fits(agent, turn.agent) &&
      (!troubled.checked || isTroubled(turn)) &&
      has(turn),
  );
  document.getElementById("count").textContent =
    `${found.length.toLocaleString("en")} of ${turns.length.toLocaleString("en")} questions`;
  list.replaceChildren();
  showMore();
}

// A finding links to #transcript-CONDITION or to #transcript-troubled.
function follow(anchor) {
  const [, target] = anchor.match(/^#transcript-(\w+)$/) ?? [];
  if (!target) return;
  filters.reset();
  if (target === "troubled") filters.elements.troubled.checked = true;
  else filters.elements.condition.value = target;
  update();
  document.getElementById("transcript").scrollIntoView();
}

for (const [number, name] of conditions) filters.elements.condition.append(new Option(name, number));
filters.addEventListener("input", update);
filters.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", showMore);
for (const link of document.querySelectorAll(".finding a")) link.addEventListener("click", () => follow(link.hash));
update();
follow(location.hash);

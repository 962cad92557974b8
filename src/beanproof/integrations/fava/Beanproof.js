// The server renders and escapes all HTML. This module only sends answers and puts the replies in place.

let api;
let page; // Kept while Fava reloads or shows another report, so that no note or edit is lost.
let most; // How many queued notes to show, once the person asked for more.
let resumeAt; // What had the focus last.
const latest = {}; // The newest request for each list; the reply to an older one is dropped.

const part = (section, name) => page.querySelector(`#bp-${section} > .bp-${name}`);

async function ask(endpoint, body, query) {
  const response = await api.request(endpoint, body ? "POST" : "GET", query, body, "raw").catch(() => {
    throw new Error("Fava does not answer. Is it still running?");
  });
  const reply = await response.json().catch(() => ({}));
  if (!response.ok || reply.html === undefined) {
    throw new Error(reply.error ?? `Fava answered ${response.status} ${response.statusText}.`);
  }
  const template = document.createElement("template");
  template.innerHTML = reply.html;
  return { content: template.content, settled: reply.settled };
}

function say(status, text, className) {
  status.replaceChildren(Object.assign(document.createElement("p"), { textContent: text, className }));
}

async function load(section, query) {
  const mine = (latest[section] = Symbol());
  const [body, status] = [part(section, "body"), part(section, "status")];
  try {
    const { content } = await ask(section, undefined, query);
    if (latest[section] !== mine) return;
    const focused = document.activeElement;
    // A card that is on show stays as it is: it may hold an edit, or be about to be approved.
    for (const card of content.querySelectorAll(".bp-card")) {
      const shown = body.querySelector(`[data-key="${CSS.escape(card.dataset.key)}"]`);
      if (shown) card.replaceWith(shown);
    }
    body.replaceChildren(content);
    status.querySelector(".bp-error")?.remove();
    if (body.contains(focused)) focused.focus();
  } catch (error) {
    if (!body.querySelector(".bp-card")) body.replaceChildren();
    say(status, error.message, "bp-error");
  }
}

const loadQueue = () => load("queue", most && { most });
const loadLists = () => Promise.all([loadQueue(), load("audit")]);

// One answer at a time, so that a double click is one answer.
async function work(status, task) {
  if (page.ariaBusy === "true") return;
  page.ariaBusy = "true";
  const slow = setTimeout(() => say(status, "Working…", "bp-quiet"), 400);
  try {
    await task(() => {
      clearTimeout(slow);
      status.replaceChildren();
    });
  } catch (error) {
    say(status, error.message, "bp-error");
  } finally {
    clearTimeout(slow);
    page.ariaBusy = "false";
  }
}

// Enter alone never writes what is in doubt, so only a clean new entry puts the focus on its button.
function focus(card) {
  const clean = card.matches("#bp-add .bp-accept") && card.querySelector('[data-action="approve"]');
  (clean || card).focus();
}

function today() {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

function propose(event) {
  event.preventDefault();
  const input = page.querySelector("#bp-note");
  if (!input.value.trim()) return;
  work(part("add", "status"), async (answered) => {
    const { content } = await ask("propose", { note: input.value, today: today() });
    answered();
    input.dataset.proposed = input.value;
    part("add", "body").replaceChildren(content);
    focus(part("add", "body").firstElementChild);
  });
}

function answer(card, { action, index }) {
  const entry = card.querySelector("textarea");
  if (action === "edit") return entry.focus();
  work(card.querySelector(".bp-status"), async (answered) => {
    entry.readOnly = true;
    const fields = { ticket: card.dataset.ticket, action, index: Number(index), entry: entry.value };
    const { content, settled } = await ask("answer", fields).finally(() => (entry.readOnly = false));
    answered();
    if (settled) return settle(card, content);
    const next = content.firstElementChild;
    card.replaceWith(next);
    focus(next);
  });
}

function settle(card, outcome) {
  const queued = card.matches("#bp-queue *");
  part(queued ? "queue" : "add", "status").replaceChildren(outcome);
  card.remove();
  const input = page.querySelector("#bp-note");
  if (!queued && input.value === input.dataset.proposed) input.value = "";
  // The next card has moved up; the focus stays off it, so that a second key press approves nothing.
  (queued ? page.querySelector("#bp-queue-title") : input).focus();
  loadLists();
}

function onClick({ target, detail }) {
  const button = target.closest("button");
  // The second click of a double click may land on a button that has only just appeared.
  if (!button || detail > 1) return;
  if (button.dataset.action) answer(button.closest(".bp-card"), button.dataset);
  if (button.dataset.most) {
    most = button.dataset.most;
    loadQueue();
  }
}

function onKey(event) {
  const card = event.target.closest(".bp-card");
  if (event.key === "Escape") {
    if (card) (page.querySelector("#bp-note") ?? card).focus();
    else event.target.blur();
  } else if (event.key === "Enter" && event.repeat && !event.target.matches("textarea")) {
    event.preventDefault();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && card && !event.repeat) {
    event.preventDefault();
    card.querySelector(`[data-action="${card.matches(".bp-editing") ? "check" : "approve"}"]`)?.click();
  }
}

function onInput({ target }) {
  if (!target.matches("textarea")) return;
  target.closest(".bp-card").classList.toggle("bp-editing", target.value !== target.defaultValue);
  target.rows = Math.min(Math.max(target.rows, target.value.split("\n").length), 20);
}

export default {
  onExtensionPageLoad(context) {
    api = context.api;
    const fresh = document.getElementById("beanproof");
    if (!fresh?.querySelector("section")) return;
    if (!page) {
      page = fresh;
      page.addEventListener("submit", propose);
      page.addEventListener("click", onClick);
      page.addEventListener("keydown", onKey);
      page.addEventListener("input", onInput);
      page.addEventListener("focusin", ({ target }) => (resumeAt = target));
    } else if (fresh !== page) {
      fresh.replaceWith(page);
    }
    // Fava reloads the report when a filter changes, and the person may still be typing in that.
    if (!document.activeElement?.matches("input, textarea")) {
      (page.contains(resumeAt) ? resumeAt : page.querySelector("#bp-note"))?.focus();
    }
    loadLists();
  },
};

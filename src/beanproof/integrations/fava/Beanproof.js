// The server renders and escapes all HTML. This module only sends answers and puts the replies in place.
// A slot is a part of the page that one reply replaces, or goes below. Fava serves one file of script.

const SETTLE_MS = 500;
const BANNER = "File change detected. Click to reload.";

let api;
let page; // Kept while Fava reloads or shows another report, so that no note or edit is lost.
let resumeAt; // What had the focus last.
let anchor; // The slot that was last acted on. It keeps its place on the screen.
let statement; // The file to import, and the answers to its questions.
let moving;
const latest = new WeakMap(); // The newest request for each element; the reply to an older one is dropped.

const own = (slot, name) => slot.querySelector(`:scope > .bp-${name}, :scope > .bp-entry > .bp-${name}`);

function today() {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

// --- Requests

async function ask(endpoint, body, query) {
  const sent = api.request(endpoint, body ? "POST" : "GET", query && { today: today(), ...query }, body, "raw");
  const response = await sent.catch(() => undefined);
  const reply = (await response?.json().catch(() => undefined)) ?? {};
  if (reply.html === undefined) {
    const cause = response ? `Fava answered ${response.status} ${response.statusText}.` : "Fava did not answer.";
    const advice = body ? " It may have done this. Try again: nothing is written twice." : "";
    throw Object.assign(new Error(reply.error ?? cause + advice), { isGone: response?.status === 409 });
  }
  return Object.assign(document.createElement("template"), { innerHTML: reply.html }).content;
}

function say(slot, text, className) {
  const line = text ? [Object.assign(document.createElement("p"), { textContent: text, className })] : [];
  own(slot, "status")?.replaceChildren(...line);
}

// Only the newest request for a slot counts. A failure is shown in the slot, and returned.
async function fetchInto(slot, request, place) {
  const mine = Symbol();
  latest.set(slot, mine);
  const slow = setTimeout(() => latest.get(slot) === mine && say(slot, "Working…", "bp-quiet"), 600);
  try {
    const content = await request();
    if (latest.get(slot) !== mine) return;
    steadily(() => (say(slot, ""), place(content)));
  } catch (error) {
    if (latest.get(slot) === mine) say(slot, error.message, "bp-error");
    return error;
  } finally {
    clearTimeout(slow);
  }
}

// One answer at a time for each slot, so that a double click is one answer.
async function post(slot, endpoint, fields, isBelow) {
  if (slot.ariaBusy === "true") return;
  slot.ariaBusy = "true";
  anchor = slot;
  const place = (content) => (isBelow ? putBelow(slot, content) : replace(slot, content.firstElementChild));
  const error = await fetchInto(slot, () => ask(endpoint, fields), place);
  slot.ariaBusy = "false";
  if (error?.isGone && endpoint === "commit") read();
  if (!error) refresh();
}

// --- Putting replies in place

function steadily(change) {
  const top = () => (anchor?.offsetParent ? anchor.getBoundingClientRect().top : undefined);
  const before = top();
  change();
  const shift = top() - before;
  if (!shift) return;
  const article = page.closest("article");
  (article.scrollHeight > article.clientHeight ? article : window).scrollBy(0, shift);
  if (Math.abs(top() - before) > 1) holdTaps();
}

function holdTaps() {
  page.classList.add("bp-moved");
  clearTimeout(moving);
  moving = setTimeout(() => page.classList.remove("bp-moved"), SETTLE_MS);
}

// Enter alone never writes what is in doubt, so only a clean new entry puts the focus on its button.
function arrive(element) {
  const clean = element.matches("#bp-add .bp-accept") && element.querySelector('[data-action="approve"]');
  (clean || element).focus({ preventScroll: true });
  holdTaps();
}

function putBelow(slot, content) {
  own(slot, "below").replaceChildren(content);
  arrive(own(slot, "below").firstElementChild);
}

function replace(slot, next) {
  // What is settled keeps its height, so that the next card does not move under the finger.
  if (next.matches(".bp-done") && slot.matches("#bp-queue .bp-items > *")) {
    next.style.minHeight = `${slot.offsetHeight}px`;
    next.dataset.key = slot.dataset.key;
    // A tall card may begin above the screen, where its Undo would not be seen.
    const hidden = Math.max(page.closest("article").getBoundingClientRect().top, 0) - slot.getBoundingClientRect().top;
    if (hidden > 0) next.style.paddingTop = `${hidden + 8}px`;
  }
  const isNewNote = next.matches(".bp-done") && slot.matches("#bp-add > .bp-below > .bp-card");
  slot.replaceWith((anchor = next));
  arrive(next);
  if (!isNewNote) return;
  const input = page.querySelector("#bp-note");
  if (!input.closest(".bp-reworded")) input.value = "";
  input.focus({ preventScroll: true });
}

// --- Lists

const isInUse = (slot) =>
  slot.matches('.bp-editing, [data-changed], [data-alone], [aria-busy="true"]') ||
  (slot.matches(".bp-card") && slot.querySelector(":checked, .bp-picker:not([hidden]), .bp-status .bp-error"));
const gist = (slot) => [...slot.children].map((part) => (part.matches(".bp-below") ? "" : part.textContent)).join();

// Items keep their places, and whatever the person has begun in them.
function mergeItems(list, freshList) {
  const fresh = new Map([...freshList.children].map((item) => [item.dataset.key, item]));
  for (const item of [...list.children]) {
    const [next, below] = [fresh.get(item.dataset.key), own(item, "below")];
    fresh.delete(item.dataset.key);
    if (isInUse(item) || (!next && (item.matches(".bp-done") || below?.firstChild))) continue;
    if (next && gist(next) === gist(item)) {
      if (next.dataset.ticket) item.dataset.ticket = next.dataset.ticket;
      continue;
    }
    if (next && below) own(next, "below").replaceWith(below);
    if (item === anchor) anchor = next;
    item.replaceWith(...(next ? [next] : []));
    if (item.matches(".bp-card") || next?.matches(".bp-card")) holdTaps();
  }
  list["newestFirst" in list.dataset ? "prepend" : "append"](...fresh.values());
}

function load(section) {
  const query = { most: section.dataset.most ?? 10, words: section.querySelector("[role=search] input")?.value ?? "" };
  const [body, name] = [own(section, "body"), section.dataset.list];
  return fetchInto(section, () => ask(name, undefined, query), (content) => {
    const count = Number(content.querySelector("[data-count]")?.dataset.count);
    page.querySelector(`#bp-${name}-tab span`).textContent = count ? ` (${count})` : "";
    const [parts, focused] = [[...body.children], document.activeElement];
    [...content.children].forEach((next, at) => {
      if (!parts[at]) body.append(next);
      else if (next.matches(".bp-items")) mergeItems(parts[at], next);
      else parts[at].replaceWith(next);
    });
    if (focused !== document.activeElement && page.contains(focused)) focused.focus({ preventScroll: true });
  });
}

const refresh = () => page.querySelectorAll("#bp-queue, [data-list]:not([hidden])").forEach(load);

// What was settled goes once the person moves on. The log still offers to undo it.
function tidy(section) {
  section.querySelectorAll(".bp-done").forEach((done) => done.remove());
  for (const item of section.querySelectorAll(".bp-item")) if (!item.querySelector(".bp-card")) item.remove();
}

function openTab(name) {
  for (const tab of page.querySelectorAll('[role="tab"]')) {
    const section = page.querySelector(`#bp-${tab.dataset.tab}`);
    tab.ariaSelected = String(!(section.hidden = tab.dataset.tab !== name));
    if (section.dataset.list) tidy(section);
  }
  anchor = undefined;
  refresh();
}

// --- Notes and cards

function propose(withModels) {
  const [slot, input] = [page.querySelector("#bp-add"), page.querySelector("#bp-note")];
  const words = input.value;
  if (!words.trim()) return;
  const fields = { origin: { kind: "note", words, today: today() }, with_models: withModels };
  anchor = slot;
  fetchInto(slot, () => ask("card", fields), (content) => {
    input.dataset.proposed = words;
    markReworded(input);
    own(slot, "below").replaceChildren(content);
    // After a slow model, the person may be typing somewhere else.
    if (slot.contains(document.activeElement) && input.value === words) arrive(own(slot, "below").firstElementChild);
  });
}

function markReworded(input) {
  const isOther = Boolean(input.value.trim()) && input.value !== input.dataset.proposed;
  input.closest(".bp-slot").classList.toggle("bp-reworded", isOther);
}

async function answer(card, { action, index, account }) {
  const entry = card.querySelector("textarea");
  if (action === "edit") return entry.focus();
  if (action === "close") return card.remove();
  if (card.closest(".bp-reworded")) return;
  entry.readOnly = true;
  await post(card, "answer", {
    action,
    account,
    ticket: card.dataset.ticket,
    origin: JSON.parse(card.dataset.origin),
    entry: entry.value,
    changed: card.matches("[data-changed], .bp-editing") && action !== "back",
    alone: card.matches("[data-alone]"),
    index: Number(index ?? 0),
    old: card.querySelector(".bp-picker").dataset.old,
    always: card.querySelector("[name=always]")?.checked ? card.querySelector("[name=words]").value : "",
  });
  entry.readOnly = false;
}

function complete(picker) {
  const request = () => ask("accounts", undefined, { words: picker.querySelector("input").value });
  return fetchInto(picker, request, (content) => own(picker, "options").replaceChildren(content));
}

function openPicker(card, old) {
  const picker = card.querySelector(".bp-picker");
  picker.hidden = !picker.hidden && picker.dataset.old === old;
  picker.dataset.old = old;
  if (picker.hidden) return;
  picker.querySelector("input").focus();
  complete(picker);
}

async function onPickerKey(event, picker) {
  const [input, ...options] = picker.querySelectorAll("input, button");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    (options[options.indexOf(event.target) + step] ?? input).focus();
  } else if (event.key === "Enter" && event.target === input) {
    // The list on show may be for fewer letters than were typed.
    if (await complete(picker)) return;
    const first = picker.querySelector("button");
    if (first) answer(picker.closest(".bp-card"), first.dataset);
  }
}

// --- Statements

function valuesOf(root) {
  const fields = [...root.querySelectorAll("[name]")].filter((field) => field.value);
  return Object.fromEntries(fields.map((field) => [field.name, field.type === "checkbox" ? field.checked : field.value]));
}

function inBase64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.slice(reader.result.lastIndexOf(",") + 1));
    reader.onerror = () => reject(new Error("The file can't be read any more. Choose it again."));
    reader.readAsDataURL(blob);
  });
}

function read() {
  const slot = page.querySelector("#bp-import");
  const form = slot.querySelector("form");
  const [file] = form.elements.file.files;
  own(slot, "below").replaceChildren();
  latest.delete(slot);
  if (!file || !form.elements.account.value) return say(slot, file ? "Now choose its account." : "", "bp-quiet");
  if (statement?.file !== file) statement = { file, answers: {} };
  const { descriptions, ...overrides } = valuesOf(form.querySelector("[data-form]"));
  const fields = {
    name: file.name,
    account: form.elements.account.value,
    today: today(),
    answers: statement.answers,
    form: { ...overrides, descriptions: descriptions && [descriptions] },
    with_models: !form.elements.alone?.checked,
  };
  // One byte over the limit is enough for the server to refuse the file, and to say why.
  const content = () => inBase64(file.slice(0, Number(form.dataset.mostBytes) + 1));
  fetchInto(slot, async () => ask("read", { ...fields, content: await content() }), (reply) => putBelow(slot, reply));
}

function onDrag(event) {
  const input = page.querySelector("#bp-import [type=file]");
  if (!input || !page.isConnected || !event.target.closest?.("article")) return;
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  page.classList.toggle("bp-dragging", event.type === "dragover");
  if (event.type !== "drop") return;
  openTab("import");
  if (event.dataTransfer.files.length > 1) return say(input.closest(".bp-slot"), "Drop one file at a time.", "bp-error");
  input.files = event.dataTransfer.files;
  onChange({ target: input });
}

// --- Events

function send(control, more) {
  const fields = { ...JSON.parse(control.dataset.fields), ...more };
  if (fields.origin) fields.origin.today = today();
  post(control.closest(".bp-slot"), control.dataset.post, fields, "below" in control.dataset);
}

function onClick({ target, detail }) {
  const button = target.closest("button");
  // The second click of a double click may land on a button that has only just appeared.
  if (!button || detail > 1) return;
  const { dataset } = button;
  if (dataset.action) answer(button.closest(".bp-card"), dataset);
  else if (dataset.post) send(button);
  else if (dataset.tab) openTab(dataset.tab);
  else if ("change" in dataset) openPicker(button.closest(".bp-card"), dataset.change);
  else if (dataset.flag) {
    statement.answers[dataset.flag] = dataset.value;
    read();
  } else if (dataset.most) {
    const section = button.closest("[data-list]");
    section.dataset.most = dataset.most;
    if (section.matches("#bp-log")) tidy(section);
    load(section);
  } else if ("reveal" in dataset) {
    const form = button.closest(".bp-slot").querySelector("form");
    form.hidden = !form.hidden;
    form.elements.date.value ||= today();
    form.elements.balance.focus();
  }
}

function onSubmit(event) {
  event.preventDefault();
  const form = event.target;
  if (form.dataset.post) send(form, valuesOf(form));
  else if (form.matches("#bp-add > *")) propose(event.submitter?.name !== "alone");
  else if (form.matches("#bp-log > *")) openTab("log");
}

// Another file may be another account's, so the account is asked for again.
function onChange({ target }) {
  if (!target.closest("#bp-import > form")) return;
  if (target.type === "file" && statement) target.form.elements.account.value = "";
  if (target.type === "file") statement = undefined;
  read();
}

function onKey(event) {
  const [card, picker] = [event.target.closest(".bp-card"), event.target.closest(".bp-picker")];
  if (event.key === "Escape") {
    if (picker) (picker.hidden = true), card.focus();
    else if (card) (page.querySelector("#bp-note") ?? card).focus();
    else event.target.blur();
  } else if (event.key === "Enter" && event.repeat && !event.target.matches("textarea")) {
    event.preventDefault();
  } else if (picker) {
    onPickerKey(event, picker);
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && card && !event.repeat) {
    event.preventDefault();
    card.querySelector(`[data-action="${card.matches(".bp-editing") ? "check" : "approve"}"]`)?.click();
  }
}

function onInput({ target }) {
  if (target.matches("#bp-note")) markReworded(target);
  if (target.matches(".bp-picker input")) complete(target.parentElement);
  if (!target.matches("textarea")) return;
  target.closest(".bp-card").classList.toggle("bp-editing", target.value !== target.defaultValue);
  target.rows = Math.min(Math.max(target.rows, target.value.split("\n").length), 20);
}

// Fava announces every change of a file, and has no way to be told of an extension's own.
async function onBanner(banner) {
  const translations = JSON.parse(document.getElementById("translations")?.textContent ?? "{}");
  if (banner.textContent !== (translations[BANNER] ?? BANNER)) return;
  banner.style.display = "none";
  const author = await ask("author").catch(() => undefined);
  if (author?.textContent === "page") return banner.remove();
  banner.style.display = "";
  if (page.isConnected) refresh();
}

function start() {
  const listeners = { submit: onSubmit, click: onClick, keydown: onKey, input: onInput, change: onChange };
  for (const [type, listener] of Object.entries(listeners)) page.addEventListener(type, listener);
  for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, onDrag);
  page.addEventListener("focusin", ({ target }) => (resumeAt = target));
  new MutationObserver(() => {
    for (const banner of document.querySelectorAll(".notifications > .warning:not([data-seen])")) {
      banner.dataset.seen = "";
      onBanner(banner);
    }
  }).observe(document.body, { childList: true, subtree: true });
  openTab("queue");
}

export default {
  onExtensionPageLoad(context) {
    api = context.api;
    const fresh = document.getElementById("beanproof");
    if (!fresh?.querySelector("section")) return;
    if (!page) {
      page = fresh;
      start();
    } else {
      if (fresh !== page) fresh.replaceWith(page);
      refresh();
    }
    // Fava reloads the report when a filter changes, and the person may still be typing in that.
    if (!document.activeElement?.matches("input, textarea")) {
      (page.contains(resumeAt) ? resumeAt : page.querySelector("#bp-note"))?.focus();
    }
  },
};

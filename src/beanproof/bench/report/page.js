"use strict";
const STEP = 50;
const form = document.getElementById("filters");
const more = document.getElementById("more");
const pairs = [...document.getElementById("list").children];
const texts = pairs.map((pair) => pair.textContent.toLowerCase());
let limit = STEP;

function show(most) {
  limit = most;
  const { words, ...facets } = Object.fromEntries(new FormData(form));
  const chosen = Object.entries(facets).filter(([, value]) => value);
  const sought = words.toLowerCase().split(/\s+/);
  let found = 0;
  pairs.forEach((pair, place) => {
    const matches =
      chosen.every(([facet, value]) => pair.dataset[facet].split("\n").includes(value)) &&
      sought.every((word) => texts[place].includes(word));
    pair.hidden = !matches || ++found > limit;
  });
  document.getElementById("found").textContent = `${found} of ${pairs.length} pairs`;
  more.hidden = found <= limit;
}

// The filters stand in the address, so that a link or a reload shows the same pairs.
function filter() {
  const address = new URL(location);
  address.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  address.hash = "pairs";
  history.replaceState(null, "", address);
  show(STEP);
}

function fill(valueOf) {
  for (const field of form.querySelectorAll("[name]")) {
    field.value = valueOf(field.name) ?? "";
    // A menu that lacks the value would be left blank.
    if (!field.value) field.value = "";
  }
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
// The event comes before the fields are cleared.
form.addEventListener("reset", () => setTimeout(filter));
more.addEventListener("click", () => show(limit * 2));
for (const bar of document.querySelectorAll("g[data-model]")) {
  bar.addEventListener("click", () => {
    fill((name) => bar.dataset[name]);
    filter();
    document.getElementById("pairs").scrollIntoView();
  });
}
fill((name) => new URLSearchParams(location.search).get(name));
form.hidden = false;
show(STEP);

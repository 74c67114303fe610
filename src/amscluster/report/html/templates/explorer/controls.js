// The fields and links that change the selection.
const explorer = find("#explore");

function reveal() {
  const { top } = explorer.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 3) explorer.scrollIntoView();
}

function reset() {
  clearTimeout(typing);
  find("#query").value = "";
  map.reset();
  visit("#");
}

let typing = null;
function searchSoon({ target, isComposing }, delay = 150) {
  clearTimeout(typing);
  if (isComposing) return;
  typing = setTimeout(() => {
    typing = null;
    change({ q: target.value }, { replace: "q" in readAddress() });
    if (target.value) reveal();
  }, delay);
}

function showControls(state) {
  const query = find("#query");
  if (query.value.trim() !== (state.q ?? "").trim() && !(typing && query === document.activeElement)) query.value = state.q ?? "";
  for (const field of explorer.querySelectorAll(".tools input")) {
    if (field.type === "checkbox") field.checked = field.id in state;
    else if (field.value !== (state[field.id] ?? "")) field.value = state[field.id] ?? "";
  }
  showFilters(state);
  const orders = Object.entries(ORDERS).filter(([, order]) => order.isOffered(state));
  fill(find("#order"), orders.map(([name, order]) => new Option(order.name(), name))).value = orderOf(state);
  find("#reset").classList.toggle("wanted", FILTERS.some((name) => name in state));
}

function showLoss() {
  const { count, opened } = texts.lost();
  const whose = count === run.count ? say("The full texts", "全文") : say(`The full texts of ${documentsIn(count)}`, `${documentsIn(count)}的全文`);
  find("#loss").hidden = !count;
  fill(find("#loss"), say(
    `${whose} are not here: the folder ${run.folder}/ beside this page is missing or has changed. In their place, search covers only the titles and first 120 characters of ${number(opened)} of those ${number(count)} documents.`,
    `找不到${whose}：本页旁的 ${run.folder}/ 文件夹缺失或已改动。对这 ${number(count)} 篇，搜索只涵盖其中 ${number(opened)} 篇的标题和前 120 个字。`,
  ));
}

// What sticks below the tools must leave room for their notices.
new ResizeObserver(([{ target }]) => explorer.style.setProperty("--tools", `${target.offsetHeight}px`)).observe(find(".tools"));

for (const type of ["input", "compositionend"]) find("#query").addEventListener(type, searchSoon);
find("#query").addEventListener("focus", texts.survey); // the texts load while the words are typed
find("#query").addEventListener("keydown", (event) => event.key === "Enter" && searchSoon(event, 0));
explorer.addEventListener("change", ({ target }) => {
  // A date that is half typed is empty, or of the year 2 or 20.
  if (target.type === "date" && (target.validity.badInput || target.value.startsWith("0"))) return;
  change({ [target.id]: target.type === "checkbox" ? (target.checked ? 1 : null) : target.value });
});
find("#reset").addEventListener("click", reset);
document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.repeat || find("dialog[open]")) return;
  if (event.key === "Escape") reset();
  if (event.key === "/" && !event.target.matches("input")) {
    event.preventDefault();
    find("#query").select();
  }
});

// A bar in a topic's own chart leads to that topic's articles of that period.
for (const chart of document.querySelectorAll(".cluster .spark")) {
  chart.addEventListener("click", ({ clientX }) => {
    const { left, width } = chart.getBoundingClientRect();
    const at = clamp(Math.floor(((clientX - left) / width) * (run.edges.length - 1)), 0, run.edges.length - 2);
    const { select } = chart.closest(".cluster").querySelector("h3 a").dataset;
    visit(`#${select}&from=${run.edges[at]}&to=${isoDate(dayOf(run.edges[at + 1]) - 1)}`);
    find("#heading").focus({ preventScroll: true });
    reveal();
  });
}

// Without scripts these links lead to a section of the page, or to the article's source.
for (const link of document.querySelectorAll("[data-select]")) {
  link.href = `#${link.dataset.select}`;
  link.removeAttribute("target");
}
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const address = link.getAttribute("href");
  const wanted = readAddress(address);
  if ("doc" in wanted) return change({ doc: wanted.doc }, { replace: "doc" in readAddress() });
  if (address.includes("=") || link.closest("#explore, #reader")) {
    // The keyboard follows the eye, from another part of the page to the list.
    const isOutside = !link.closest("#explore");
    visit(address);
    if (isOutside) find("#heading").focus({ preventScroll: true });
    reveal();
    return;
  }
  // The address is kept for the selection, so a section is reached without it.
  const section = document.getElementById(address.slice(1)) ?? find("header");
  if (section.matches("details")) section.open = true;
  section.scrollIntoView();
  Object.assign(section, { tabIndex: -1 }).focus({ preventScroll: true });
});

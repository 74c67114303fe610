// Draws every view from the address, whenever that changes.
let [drawn, drawnFor, drawnAddress, turns] = [null, null, null, 0];

async function refresh() {
  const state = readAddress();
  const turn = ++turns;
  const identity = () => JSON.stringify([{ ...state, doc: null }, say("en", "zh"), texts.lost().count]);
  showControls(state);
  reader.show(state);
  if (identity() !== drawnFor) {
    drawnFor = null;
    if (addressWith({}) !== drawnAddress) find("#unsaved").hidden = true;
    drawnAddress = addressWith({});
    explorer.ariaBusy = true;
    const found = state.q && (await search(state.q, (share) => {
      if (turn === turns) fill(find("#tally"), `${say("Searching…", "正在搜索…")} ${Math.floor(100 * share)}%`);
      return turn === turns;
    }));
    if (turn !== turns) return;
    [drawn, drawnFor] = [select(state, found), identity()];
    draw(drawn);
    explorer.ariaBusy = false;
  }
  reader.among(drawn.rows);
}

function draw(selection) {
  const focused = document.activeElement;
  explorer.classList.toggle("partial", Boolean(scopeOf(selection)));
  for (const show of [showLoss, showTree, showHeading, showActions, showStories, articleList, showTimeline, map.show, showComparison]) show(selection);
  if (!focused.isConnected) (find(`#tree [data-node="${focused.dataset.node}"]`) ?? find("#heading")).focus({ preventScroll: true });
}

find("#save").addEventListener("click", async ({ currentTarget: control, detail: clicks }) => {
  if (clicks > 1 || explorer.ariaBusy === "true" || control.ariaDisabled === "true") return;
  control.ariaDisabled = true;
  await saveCsv(drawn, (share) => fill(find("#saving"), ` ${Math.floor(100 * share)}%`));
  fill(find("#saving"));
  control.ariaDisabled = false;
});
addEventListener("popstate", refresh);
find(".languages").addEventListener("change", refresh);
document.documentElement.classList.add("interactive");
if (Object.keys(readAddress()).some((key) => key !== "doc")) explorer.scrollIntoView();
refresh().then(corrections.start);

// The articles that the user has ticked, which stay so while the selection changes, and the marks
// of earlier corrections.
const ticks = (() => {
  const rows = new Set();
  const boxes = () => [...document.querySelectorAll("#articles .tick")];
  let anchor = null; // the box that Shift extends from

  function show() {
    for (const box of boxes()) box.checked = rows.has(+box.value);
    const ticked = () => ({ rows: [...rows] });
    fill(find("#ticked"), rows.size && [
      element("b", say(`${number(rows.size)} ticked`, `已选 ${number(rows.size)} 篇`)),
      ["move", "new", "hideArticles"].map((name) => actionButton(name, ticked)),
      Object.assign(button(say("Clear", "取消勾选"), () => set([...rows], false)), { id: "untick" }),
    ]);
  }

  function set(changed, isTicked) {
    for (const row of changed) rows[isTicked ? "add" : "delete"](row);
    show();
  }

  function box(row) {
    const node = Object.assign(element("input.tick"), {
      type: "checkbox", value: row, checked: rows.has(row), tabIndex: -1, ariaLabel: say("Tick", "勾选"),
    });
    node.onchange = (event) => event.stopPropagation(); // it is no filter
    node.onclick = ({ shiftKey }) => {
      const all = boxes();
      const ends = [shiftKey && anchor?.isConnected ? anchor : node, node].map((each) => all.indexOf(each));
      set(all.slice(Math.min(...ends), Math.max(...ends) + 1).map((each) => +each.value), node.checked);
      anchor = node;
    };
    return node;
  }

  // The list is one stop for Tab, so the space bar ticks the headline that has the focus.
  find("#articles").addEventListener("keydown", (event) => {
    if (event.key !== " " || !event.target.matches(".headline")) return;
    event.preventDefault();
    event.target.parentElement.querySelector(":scope > .tick").click();
  });
  return { box, set, show };
})();

const editedNodes = new Set(run.edited.map(String));

function editedMark({ level, id }) {
  const title = say("Corrected by hand", "经手工更正");
  return editedNodes.has(`${level},${id}`) && Object.assign(element("i.edited", "✎"), { title, role: "img", ariaLabel: title });
}

function correctionMark(row) {
  if (column.corrected[row]) return element("span.edited", say("✎ placed by hand", "✎ 手工归类"));
  return column.moved?.[row] && element("span.edited", say("just moved", "刚刚移动"));
}

// The selection as a file that is safe in a spreadsheet, by the rules of assignments.csv.
async function saveCsv({ rows }, goOn) {
  const LONGEST_CELL = 32_000; // Excel spills a longer one into the next row
  const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r])/;
  const NUMBER = /^-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$/;

  function cell(value = "") {
    if (typeof value !== "string") return value;
    const text = shortened(value.replaceAll("\0", ""), LONGEST_CELL);
    return `"${FORMULA.test(text) && !NUMBER.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  }

  // The columns are those of columns.py. A text that is only an opening is left out.
  function maker([name, level]) {
    if (level) return (row) => nameOf(level, column[level][row]);
    if (name in column) return (row) => valueAt(name, row);
    return (row, article) => (name !== "text" || article?.isWhole ? article?.[name] : "");
  }
  const columns = { ...Object.fromEntries(run.saved.map((each) => [each[0], maker(each)])), row: (row) => row + run.first + 1 };
  const makers = Object.values(columns);
  const lines = new Map(rows.map((row) => [row, ""]));
  let [textless, nameless] = [0, 0];
  await texts.readAround(rows, (row, article) => {
    if (!lines.has(row)) return;
    lines.set(row, `${makers.map((make) => cell(make(row, article))).join(",")}\r\n`);
    textless += !article?.isWhole;
    nameless += !article;
  }, goOn);
  const [some, fewer, total] = [textless, nameless, rows.length].map(number);
  fill(
    find("#unsaved"),
    say(`The saved file lacks the texts of ${some} of its ${total} documents`, `保存的文件共 ${total} 篇，其中 ${some} 篇缺少正文`),
    nameless && say(`, and the ids and titles of ${fewer}`, `，${fewer} 篇缺少编号和标题`),
    say(`. To save them too, open this page beside its folder ${run.folder}/.`, `。要保存完整内容，请把本页与 ${run.folder}/ 文件夹放在一起后再打开。`),
  ).hidden = !textless;

  const [all, pieces, breathe] = [[...lines.values()], [`\ufeff${Object.keys(columns).join(",")}\r\n`], breather()];
  for (let at = 0; at < all.length; at += 1000) {
    pieces.push(new Blob([all.slice(at, at + 1000).join("")]));
    await breathe();
  }
  const href = URL.createObjectURL(new Blob(pieces, { type: "text/csv" }));
  Object.assign(element("a"), { href, download: textless ? "selection-incomplete.csv" : "selection.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

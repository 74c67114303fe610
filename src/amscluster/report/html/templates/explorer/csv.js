// The selection as a file that is safe in a spreadsheet, by the rules of assignments.csv.
async function saveCsv({ rows }, goOn) {
  const LONGEST_CELL = 32_000; // Excel spills a longer one into the next row
  const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r])/;
  const NUMBER = /^-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$/;

  function cell(value = "") {
    if (typeof value === "number") return value;
    const text = shortened(value.replaceAll("\0", ""), LONGEST_CELL);
    return `"${FORMULA.test(text) && !NUMBER.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  }

  const columns = {
    id: (row, article) => article?.id,
    title: (row, article) => article?.title,
    date: (row) => isoDate(column.day[row]),
    url: (row, article) => article?.url,
    cluster: (row) => column.topic[row],
    cluster_name: (row) => (column.topic[row] < 0 ? "" : topicOf(row).name),
    subtopic: (row) => column.subtopic[row],
    subtopic_name: (row) => subtopics.get(column.subtopic[row])?.name,
    story: (row) => column.story[row],
    story_name: (row) => storyNames.get(column.story[row]),
    confidence: (row) => column.confidence[row] / 100,
    row: (row) => row + run.first + 1,
    text: (row, article) => (article?.isWhole ? article.text : ""),
  };
  const makers = Object.values(columns);
  const lines = new Map(rows.map((row) => [row, ""]));
  await texts.readAround(rows, (row, article) => {
    if (lines.has(row)) lines.set(row, `${makers.map((make) => cell(make(row, article))).join(",")}\r\n`);
  }, goOn);

  const [all, pieces, breathe] = [[...lines.values()], [`\ufeff${Object.keys(columns).join(",")}\r\n`], breather()];
  for (let at = 0; at < all.length; at += 1000) {
    pieces.push(new Blob([all.slice(at, at + 1000).join("")]));
    await breathe();
  }
  const href = URL.createObjectURL(new Blob(pieces, { type: "text/csv" }));
  Object.assign(element("a"), { href, download: "selection.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

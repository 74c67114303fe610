// An article's headline and snippet. Its markup is gone already, so the search sees what is shown.
const oneLine = (text) => text.replace(/\s+/g, " ").trim();
const cut = (text, start, stop) => text.slice(start, stop).replace(/\p{Surrogate}/gu, ""); // no half characters
const shortened = (text, length) => (text.length > length ? `${cut(text, 0, length - 1)}…` : text);
const middleCut = (text) => (text.length > 200 ? `${text.slice(0, 99)}…${text.slice(-100)}` : text);
const opening = (text) => oneLine(text.slice(0, 4000));

// An untitled text goes by its first sentence, or as much of that as makes a line.
function firstWords(start) {
  const [words] = start.match(/^.{8,36}?(?:[。！？]|[.!?](?= ))|^[ -~‘-”]{30,72}(?= |$)|^.{0,34}/u);
  return { words, isCut: words.length < start.length && !/[。！？.!?]$/.test(words) };
}

function headline(article, row) {
  if (!article) return say(`Row ${number(row + run.first + 1)}`, `第 ${number(row + run.first + 1)} 篇`);
  if (article.title.trim()) return shortened(oneLine(article.title), 200);
  const { words, isCut } = firstWords(opening(article.text));
  return words + (isCut ? "…" : "") || middleCut(article.id);
}

// The text around the first hit, or else its start, less what the headline shows of it.
function snippet({ title, text }, query) {
  const at = text.search(anyWord(query));
  if (at > 40) return `…${shortened(opening(cut(text, at - 20, at + 1000)), 200)}`;
  const start = opening(text);
  const { words, isCut } = title.trim() ? { words: "" } : firstWords(start);
  return (isCut ? "…" : "") + shortened(start.slice(words.length), 200);
}

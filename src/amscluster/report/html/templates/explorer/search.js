// A document matches if its title or text holds every word, in any case or width.
// In scripts that have spaces a word must match whole: AI is not in "airport".
const WORD_LETTER = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{Nd}]/u;
const ALIKE = ["'‘’＇", '"“”＂'];

function wordsOf(query = "") {
  const words = [...query.matchAll(/["“]([^"“”]+)["”]|\S+/g)].map(([word, quoted]) => quoted?.trim() ?? word);
  return words.filter(Boolean).map(patternOf);
}

function patternOf(word) {
  const letters = [...word];
  const pattern = letters.map(spellings).join("").replace(/(\\s\+)+/g, "\\s+");
  const edge = (letter, look) => (WORD_LETTER.test(letter) ? `(${look}${WORD_LETTER.source})` : "");
  return edge(letters[0], "?<!") + pattern + edge(letters.at(-1), "?!");
}

// A pattern for one character, so that the texts need no folded copy.
function spellings(character) {
  if (/\s/.test(character)) return "\\s+";
  const alike = ALIKE.find((marks) => marks.includes(character));
  if (alike) return `[${alike}]`;
  const WIDER = 0xfee0;
  const code = character.charCodeAt(0);
  const narrow = code > 0xff00 && code < 0xff5f ? code - WIDER : code;
  return narrow < 0x7f ? `[\\x${narrow.toString(16).padStart(2, "0")}${String.fromCharCode(narrow + WIDER)}]` : character;
}

const search = (() => {
  const COUNTED = 8; // occurrences beyond these add nothing; a title is worth as many
  let last = {};

  function strength(patterns, { title, text }) {
    let sum = 0;
    for (const pattern of patterns) {
      let found = 0;
      pattern.lastIndex = 0;
      while (found < COUNTED && pattern.test(text)) found++;
      pattern.lastIndex = 0;
      if (title && pattern.test(title)) found += COUNTED;
      if (!found) return 0;
      sum += found;
    }
    return Math.ceil(sum / patterns.length);
  }

  // Each row's strength, and the row whose id is the query; null if `goOn` stopped it.
  return async (query, goOn) => {
    if (last.query === query && last.lost === texts.lost().count) return last;
    const patterns = wordsOf(query).map((word) => new RegExp(word, "giu"));
    const found = { query, strengths: new Uint8Array(run.count), named: null };
    const id = query.trim();
    const isDone = await texts.scan((row, article) => {
      if (!article) return;
      found.strengths[row] = strength(patterns, article);
      if (article.id === id) found.named = row;
    }, goOn);
    if (found.named !== null && !found.strengths.some(Boolean)) found.strengths[found.named] = 1;
    return isDone ? (last = { ...found, lost: texts.lost().count }) : null;
  };
})();

function anyWord(query) {
  const words = wordsOf(query).sort((a, b) => b.length - a.length);
  return new RegExp(`(${words.join("|") || "(?!)"})`, "iu");
}

const highlighted = (text, query) => text.split(anyWord(query)).map((piece, at) => (at % 2 ? element("mark", piece) : piece));

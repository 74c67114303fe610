// A document matches if its title or text holds every word, in any case or width.
// OR joins its two neighbours, NOT excludes what follows it, and beside these brackets group.
// The saved searches of run/results/query.py mean the same.
// In scripts that have spaces a word must match whole: AI is not in "airport".
const WORD_LETTER = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{Nd}]/u;
const ALIKE = ["'‘’＇", '"“”＂'];

// A tree of { word }, { all }, { any } and { not }. An operator that lacks its partner is passed over.
function parsed(query = "") {
  const split = query.match(/["“][^"“”]+["”]|[()（）]|[^\s()（）]+/g) ?? [];
  const hasOperator = split.some((token) => ["AND", "OR", "NOT"].includes(token));
  const tokens = hasOperator ? split : (query.match(/["“][^"“”]+["”]|\S+/g) ?? []);
  const isBetween = () => ["AND", "OR", ")", "）"].includes(tokens[0]);

  function sequence(isInner) {
    const all = [];
    for (let isJoined = false; tokens.length;) {
      if (isBetween()) {
        const token = tokens.shift();
        if (isInner && ")）".includes(token)) break;
        isJoined = token === "OR" && all.length > 0;
        continue;
      }
      const next = operand();
      if (!next) continue;
      if (isJoined) all.at(-1).any.push(next);
      else all.push({ any: [next] });
      isJoined = false;
    }
    return all.length ? { all } : null;
  }

  function operand() {
    if (!tokens.length || isBetween()) return null;
    const token = tokens.shift();
    if (token === "NOT") {
      const not = operand();
      return not && { not };
    }
    if (["(", "（"].includes(token)) return sequence(true);
    const word = token.match(/^["“]([^"“”]+)["”]$/)?.[1].trim() ?? token;
    return word ? { word: new RegExp(patternOf(word), "giu") } : null;
  }

  return sequence(false) ?? { any: [] };
}

// The patterns of the words that are looked for, and not of those that are excluded.
const wordsOf = ({ word, all, any }) => (word ? [word.source] : (all ?? any ?? []).flatMap(wordsOf));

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

  function strength({ word, all, any, not }, article) {
    if (not) return strength(not, article) ? 0 : 1;
    if (any) return any.reduce((most, each) => Math.max(most, strength(each, article)), 0);
    let sum = 0;
    if (word) {
      word.lastIndex = 0;
      while (sum < COUNTED && word.test(article.text)) sum++;
      word.lastIndex = 0;
      return sum + (article.title && word.test(article.title) ? COUNTED : 0);
    }
    for (const each of all) {
      const found = strength(each, article);
      if (!found) return 0;
      sum += found;
    }
    return Math.ceil(sum / all.length);
  }

  // Each row's strength, and the row whose id is the query; null if `goOn` stopped it.
  return async (query, goOn) => {
    if (last.query === query && last.lost === texts.lost().count) return last;
    const tree = parsed(query);
    const found = { query, strengths: new Uint8Array(run.count), named: null };
    const id = query.trim();
    const isDone = await texts.scan((row, article) => {
      if (!article) return;
      found.strengths[row] = strength(tree, article);
      if (article.id === id) found.named = row;
    }, goOn);
    if (found.named !== null && !found.strengths.some(Boolean)) found.strengths[found.named] = 1;
    return isDone ? (last = { ...found, lost: texts.lost().count }) : null;
  };
})();

function anyWord(query) {
  const words = wordsOf(parsed(query)).sort((a, b) => b.length - a.length);
  return new RegExp(`(${words.join("|") || "(?!)"})`, "iu");
}

const highlighted = (text, query) => text.split(anyWord(query)).map((piece, at) => (at % 2 ? element("mark", piece) : piece));

// The saved report has no server to ask, so it does what report/search.py does, on the corpus inside it.
const MOST = 500;
const withoutCircumflex = (text) => text.normalize("NFD").replaceAll("\u0302", "").normalize("NFC");

const savedCorpus = once(async () => {
  const packed = packedInPage("corpus");
  const corpus = await unpack(packed);
  const [keys, plains] = [corpus.text.toLocaleLowerCase(packed.language), plain(corpus.text)].map((text) => text.split("\n"));
  const terms = corpus.text.split("\n").map((term, id) => ({ id, term, key: keys[id], plain: plains[id], pairs: 0 }));
  for (const side of [corpus.first, corpus.second]) side.forEach((id) => terms[id].pairs++);
  const stems = (await inflate(packed.parts.stems).text()).split("\n").map((line) => line.split(" "));
  const byPlain = Map.groupBy(terms, (term) => term.plain);
  return { ...corpus, ...packed, terms, byPlain, stems: Map.groupBy(stems, ([, stem = ""]) => plain(stem)) };
});

function* records(corpus, typed, fold) {
  yield [typed];
  const [start, endings] = [typed.lastIndexOf(" ") + 1, new Set(corpus.endings.map(fold))];
  for (let cut = typed.length - 1; cut > start + 1; cut--) {
    if (!endings.has(typed.slice(cut).replace(/^'/, ""))) continue;
    const stem = typed.slice(start, cut);
    const shapes = (corpus.stems.get(plain(stem)) ?? []).filter(([, shape]) => fold(shape) === stem);
    yield [typed.slice(0, cut), ...shapes.map(([word]) => typed.slice(0, start) + fold(word))];
  }
}

const byPairs = (a, b) => b.pairs - a.pairs || (a.key < b.key ? -1 : 1);

function meant(corpus, typed, fold) {
  for (const keys of records(corpus, fold(typed), fold)) {
    const fitting = keys.flatMap((key) => corpus.byPlain.get(plain(key)) ?? []).filter(({ key }) => keys.includes(fold(key)));
    if (fitting.length) return fitting.sort((a, b) => (b.key === typed) - (a.key === typed) || byPairs(a, b))[0];
  }
}

function pairsOf({ id }, { terms, first, second, labelsOf }) {
  const [pairs, counts] = [[], {}];
  first.forEach((one, row) => {
    if (one === id || second[row] === id) pairs.push({ term: terms[one === id ? second[row] : one].term, ...labelsOf(row) });
  });
  return pairs.filter(({ relation }) => (counts[relation] = (counts[relation] ?? 0) + 1) <= MOST);
}

async function lookUpInFile(query) {
  const corpus = await savedCorpus();
  const key = query.normalize("NFC").trim().replace(/\s+/g, " ").replace(/[’‘ʼ´`]/g, "'").toLocaleLowerCase(corpus.language);
  const bare = key.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, "");
  const [fold, typed] = [/^[\0-\x7f]*$/.test(query) ? plain : withoutCircumflex, plain(bare)];
  const term = meant(corpus, key, fold) ?? (bare ? meant(corpus, bare, fold) : undefined);
  const nearness = ({ plain }) => (plain === typed) + plain.startsWith(typed);
  const others = corpus.terms.filter((other) => typed && other.pairs && other !== term && other.plain.includes(typed));
  const first = term?.pairs ? [term] : [];
  return {
    term: term?.term,
    is_as_typed: [key, bare].includes(term?.key),
    matches: first.length + others.length,
    terms: [...first, ...others.sort((a, b) => nearness(b) - nearness(a) || byPairs(a, b)).slice(0, MOST)],
    pairs: first.length ? pairsOf(term, corpus) : [],
  };
}

if (byId("packed-corpus")) byId("query").addEventListener("focus", savedCorpus);

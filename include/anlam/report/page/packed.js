// Reads what packing.py wrote.
const once = (make) => {
  let made;
  return () => (made ??= make().catch((error) => ((made = undefined), Promise.reject(error))));
};
const plain = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replaceAll("ı", "i");
const packedInPage = (name) => byId(`packed-${name}`) && JSON.parse(byId(`packed-${name}`).textContent);

function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

async function unpack({ vocabularies, parts }) {
  const column = async (name, Numbers) => new Numbers(await inflate(parts[name]).arrayBuffer());
  const labels = await Promise.all(Object.keys(vocabularies).map(async (name) => [name, await column(name, Uint8Array)]));
  return {
    text: await inflate(parts.terms).text(),
    first: await column("term1", Uint32Array),
    second: await column("term2", Uint32Array),
    labelsOf: (row) => Object.fromEntries(labels.map(([name, codes]) => [name, vocabularies[name][codes[row]]])),
  };
}
